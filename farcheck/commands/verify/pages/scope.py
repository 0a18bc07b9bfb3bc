"""Says on a claim's page which networks the claim covers. That is read from its statement."""

from farcheck.proof.syntax.claim import Claim
from farcheck.proof.tactics.results import Result
from farcheck.theorems.notation import binary, classes, network

_WIDE = (
    "the draft's whole class, with convolutions, leaky ReLUs, and max and average pooling, and also with "
    "residual sums and batch normalisation in evaluation mode. Each of these is a particular choice of the "
    "weights W and the slopes γ. For example, max(a, b) is a linear unit a plus a ReLU of b − a"
)
_BY_SYMBOL = {
    "W": "fully connected ReLU networks of any depth and widths",
    "pre": "any network whose last hidden layer is a tanh",
    **dict.fromkeys(
        ["f", "fk", "g", "f_data", "phiw", "features"],
        "any network, since the logits and their gradients may be any numbers that meet the hypotheses",
    ),
}
_LINEAR_HEADS = [
    place.linear_head for notation in (binary, classes) for place in (notation.point, notation.ray)
]
_LINEAR_HEAD = (
    "**The hypothesis f = aᵀg** (f = ga for several logits) says that the network ends in a linear layer "
    "f = wᵀφ + b, whose w and b are in the posterior and are not used by the features φ. The gradient g then "
    "has the entries φ and 1 for them, and the vector a holds w and b there and 0 elsewhere."
)


def networks_covered(result: Result) -> str:
    """A sentence on the class of networks that the statement is about."""
    names = result.statement.signature()
    covered = next((text for name, text in _BY_SYMBOL.items() if name in names), None)
    if "leak" in names and network.ONLY_RELUS not in result.claim.setting:
        covered = _WIDE
    return f"**Networks covered:** {covered or 'any, since the statement does not depend on the network'}."


def linear_head_text(claim: Claim) -> str:
    """What the hypothesis on the last layer means, if the claim has it."""
    return _LINEAR_HEAD if any(each in _LINEAR_HEADS for each in claim.setting) else ""
