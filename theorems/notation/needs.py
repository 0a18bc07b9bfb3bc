"""What a claim can list in `requires`, so that an audit knows whether to check it on a user's model."""

from enum import Enum, auto


class Needs(Enum):
    """A kind of model that a claim is about, or something costly that evaluating it takes.

    The proofs ignore these: a claim still states each of its hypotheses as a formula.
    """

    INACTIVE_UNITS = auto()
    """A second network, which is the first with inactive units added."""
    ONE_LOGIT = auto()
    """A binary classifier with a single output."""
    OUTLIERS = auto()
    """A prior precision that is tuned on outliers."""
    RELU = auto()
    """A ReLU network. Any piecewise affine network will do."""
    NO_BIASES = auto()
    """A ReLU network without biases. List RELU too."""
    SEPARATE_HEAD = auto()
    """A last layer that shares no weights with the features, so that the logits are linear in it."""
    TANH = auto()
    """Features that come out of a tanh."""

    TINY_MODEL = auto()
    """Every hidden unit or gradient, a dense factorisation, or an integral in many dimensions."""
    PAIRS_OF_CLASSES = auto()
    """A term for each pair of classes."""
    DENSE_COVARIANCE = auto()
    """Every entry of the posterior covariance."""
    CLASS_GRADIENTS = auto()
    """The gradient of each class's logit, in any coordinates of the parameters."""
