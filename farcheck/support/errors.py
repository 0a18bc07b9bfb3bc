"""The exception that bad input raises, and the warnings that other code needs to recognise."""


class InputError(ValueError):
    """The input cannot be used. The message names the cause and, where there is one, the remedy."""


class EdgeOfSearch(UserWarning):
    """A tuner's best value lies at an end of the range that it searched, so a better one may lie beyond.

    `finding` says what happened, and `advice` what the caller of the tuner can do about it.
    """

    def __init__(self, finding: str, advice: str) -> None:
        super().__init__(finding, advice)
        self.finding, self.advice = finding, advice

    def __str__(self) -> str:
        return f"{self.finding}; {self.advice}"


class NoBestTemperature(UserWarning):
    """The validation loss keeps falling as the temperature tends to zero or to infinity."""


class EndsInProbabilities(UserWarning):
    """The model ends in a softmax or a sigmoid, so the logits before that are used."""
