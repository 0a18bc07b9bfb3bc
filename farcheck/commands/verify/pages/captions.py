"""The caption of each claim that has a figure. Unlike `figures`, this loads neither Torch nor Matplotlib."""

CAPTIONS = {
    "dpt.theorem1": "The witness's ray, computed by Torch. In the shaded stretch, Theorem 1 of the draft "
    "promises a confidence of at most ½ + ε, but the confidence is higher. Beyond the repaired radius the "
    "promise holds.",
    "dpt.near-data": "The witness's network around its training input, computed by Torch. At that input, "
    "the tempered confidence differs by more than 0.05 from both the network's and the Laplace confidence.",
    "laplace.bound": "The witness's ray, computed by Torch. The Laplace confidence exceeds the printed "
    "bound, and tends to the repaired one.",
    "far.radius": "A network with biases and two training inputs. Each dot is an input on a plane grid, "
    "computed by Torch. None lies above the bound, which meets ½ + ε at the certified radius.",
}
