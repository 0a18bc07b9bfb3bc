"""Load a saved predictor onto its model."""

import os

from torch import nn

from farcheck.impl.model.fingerprint import Fingerprint
from farcheck.impl.model.headless import AnyClassifier
from farcheck.impl.model.network import Classifier
from farcheck.impl.predictors import storage
from farcheck.impl.predictors.base import Predictor
from farcheck.impl.predictors.laplace import Laplace
from farcheck.impl.predictors.point import MAP, TemperatureScaling
from farcheck.impl.predictors.tempering.predictor import DynamicTempering
from farcheck.support.errors import InputError

_PREDICTORS: tuple[type[Predictor], ...] = (MAP, TemperatureScaling, Laplace, DynamicTempering)


def load(path: str | os.PathLike[str], model: nn.Module) -> Predictor:
    """Read a predictor that was written by its `save` method.

    Args:
        path: The saved file.
        model: The model, which must have the weights that it had when the predictor was saved.

    >>> import torch, farcheck as fc
    >>> laplace = fc.Laplace(torch.nn.Linear(2, 3)).fit((torch.eye(2), [0, 1]))
    >>> laplace.save("laplace.safetensors")
    >>> fc.load("laplace.safetensors", laplace.model).hessian_structure
    'full'
    """
    network: Classifier = AnyClassifier(model)
    saved = storage.read(path, network.device)
    try:
        record = saved.record
        predictor = {kind.kind: kind for kind in _PREDICTORS}[record["kind"]]
        if record["weights"] != Fingerprint(network.model).value:
            raise InputError(f"{path} was saved for other weights; load those into the model, or fit again")
        if not issubclass(predictor, MAP):
            network = Classifier(model)
        if record["head"] is not None:
            network.restore_head(record, saved.under("example.") or saved.tensors["example"])
        network.columns = tuple(record.get("columns", ()))
        return predictor._restore(network, saved)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{path} does not fit this model ({error!r}); fit and save again") from error
