"""A model of which only the logits are needed, so that it may end in something other than an `nn.Linear`."""

import torch
from torch import Tensor

from farcheck.impl.data.devices import as_float64
from farcheck.impl.data.inputs import Inputs, largest, map_tensors, row_count, take, zero_example
from farcheck.impl.model.network import Classifier, NoLinearHead, logits_field
from farcheck.impl.model.runner import refuse_overflow
from farcheck.support.errors import InputError

# Logits leave the range from 0 to 1 at some of these multiples of the inputs, and probabilities never do.
_PROBES = (1, -1, 10, -10)


class AnyClassifier(Classifier):
    """A `Classifier` that takes the model's output as the logits if it finds no linear head."""

    needs_head = False

    def logits(self, inputs: Inputs) -> Tensor:
        if self.has_head or self.example is None:
            try:
                return super().logits(inputs)
            except NoLinearHead:
                if self.has_head:
                    raise
        logits = self._output(inputs)
        if self.example is None:
            self._refuse_other_outputs(inputs, logits.shape[1])
            self.example = zero_example(inputs)
        return logits

    def _output(self, inputs: Inputs) -> Tensor:
        """The model's output, shaped (N, outputs). Axes of length 1, as after a convolution, are dropped."""
        rows = row_count(inputs)
        output = logits_field(self.run(inputs, [])[0])
        lengths = [length for length in output.shape if length != 1]
        if rows > 1 and output.shape[:1] == (rows,):
            del lengths[0]
        elif rows > 1:
            raise _not_logits(output, rows)
        if len(lengths) > 1 or not output.is_floating_point():
            raise _not_logits(output, rows)
        refuse_overflow(largest(output), output.dtype)
        return as_float64(output.reshape(rows, -1))

    def _refuse_other_outputs(self, inputs: Inputs, width: int) -> None:
        """Check that the first axis counts the examples, and that the outputs are no probabilities."""
        alone = self._output(take(inputs, slice(1)))
        if alone.shape[1] != width:
            raise _not_logits(alone, 1)
        for factor in _PROBES:
            output = self._output(_times(inputs, factor))
            if not torch.equal(output.clamp(0, 1), output):
                return
        raise InputError(
            "the model's outputs all lie between 0 and 1, so they seem to be probabilities; "
            "remove its final softmax or sigmoid, so that it returns logits"
        )


def _times(inputs: Inputs, factor: int) -> Inputs:
    return map_tensors(inputs, lambda x: x * factor if x.is_floating_point() else x)


def _not_logits(output: Tensor, rows: int) -> InputError:
    return InputError(
        f"the model's output, of {output.dtype} and shaped {tuple(output.shape)} for {rows} inputs, is not "
        "one row of logits for each input; check the shape of the inputs"
    )
