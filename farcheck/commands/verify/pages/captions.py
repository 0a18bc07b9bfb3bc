"""The claims that have a figure. This stands apart from the drawing, which needs Torch and Matplotlib."""

CAPTIONS = {
    "dpt.theorem1": "The witness's ray, computed by Torch. In the shaded stretch, Theorem 1 of the draft "
    "promises a confidence of at most ½ + ε, and it is higher. Beyond the repaired radius the promise holds.",
    "dpt.near-data": "The witness's network around its training input, computed by Torch. At that input, "
    "tempering is more than 0.05 from either confidence that it might be said to keep.",
    "laplace.bound": "The witness's ray, computed by Torch. The Laplace confidence passes the printed bound, "
    "and tends to the repaired one.",
    "far.radius": "A network with biases and two training inputs. Each dot is an input on a plane grid, "
    "computed by Torch. None lies above the bound, which meets ½ + ε at the certified radius.",
}
