"""laplace-torch 0.5 as an implementation: `--implementation farcheck.adapters.laplace_torch:adapter`.

laplace-torch needs at least two logits, so a single logit f is given to it as (0, f). Its probit formula then
equals the binary one.
"""

import copy
from types import SimpleNamespace
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, TensorDataset

from farcheck.support.errors import InputError

try:
    import laplace
    from laplace.curvature import CurvlinopsGGN, GGNInterface
except ImportError as error:
    raise InputError(f"this adapter needs laplace-torch ({error}); pip install laplace-torch") from error


class LaplaceTorchAdapter:
    """A laplace-torch posterior, with the members that the protocol gives to `Laplace`."""

    def __init__(
        self,
        model: nn.Sequential,
        subset_of_weights: str,
        hessian_structure: str,
        curvature: str,
        prior_precision: float,
    ) -> None:
        if curvature != "ggn":
            raise NotImplementedError("the exact Hessian")
        if next(model.buffers(), None) is not None:
            raise NotImplementedError("a frozen bias")
        if prior_precision < torch.finfo(next(model.parameters()).dtype).eps:
            raise NotImplementedError("a prior that is lost in the rounding of the curvature")
        # laplace-torch refuses a model that is a single layer.
        model = nn.Sequential(nn.Identity(), *copy.deepcopy(model))
        self._outputs = len(model[-1].get_parameter("weight"))
        if self._outputs == 1:
            # Its last-layer classes need a model that ends in a linear layer, and this one ends in padding.
            # So ask for a posterior over all weights, and freeze those that should be left out.
            model[:-1].requires_grad_(subset_of_weights == "all")
            model, subset_of_weights = model.append(nn.ZeroPad1d((1, 0))), "all"
        # The default backend builds the dense curvature in single precision, whatever the model's type.
        backend = CurvlinopsGGN if hessian_structure == "kron" else GGNInterface
        self._theirs: Any = laplace.Laplace(
            model,
            "classification",
            subset_of_weights,
            hessian_structure,
            prior_precision=prior_precision,
            backend=backend,
        )

    def fit(self, train: tuple[Tensor, Tensor]) -> Self:
        self._theirs.fit(DataLoader(TensorDataset(*train), batch_size=len(train[0])))
        return self

    def predict_proba(self, x: Tensor, link_approx: str, **options: Any) -> Tensor:
        # Its sampler needs a positive definite covariance, and that of (0, f) is singular.
        if link_approx != "probit":
            raise NotImplementedError(f"link_approx={link_approx!r}")
        return torch.as_tensor(self._theirs(x, link_approx=link_approx))

    def logit_moments(self, x: Tensor) -> tuple[Tensor, Tensor]:
        mean, covariance = self._moments(x)
        return mean, covariance.diagonal(dim1=1, dim2=2)

    def logit_covariance(self, x: Tensor) -> Tensor:
        return self._moments(x)[1]

    def jacobian(self, x: Tensor) -> Tensor:
        backend = self._theirs.backend
        jacobians = backend.last_layer_jacobians if backend.last_layer else backend.jacobians
        return torch.as_tensor(jacobians(x)[0][:, -self._outputs :])

    @property
    def posterior_precision(self) -> Tensor:
        precision = self._theirs.posterior_precision
        if not isinstance(precision, Tensor):
            return torch.as_tensor(precision.to_matrix())
        return precision if precision.ndim == 2 else precision.diag()

    @property
    def posterior_covariance(self) -> Tensor:
        precision = self._theirs.posterior_precision
        if not isinstance(precision, Tensor):
            return torch.as_tensor(precision.to_matrix(exponent=-1))
        covariance: Tensor = (
            self._theirs.posterior_covariance
            if precision.ndim == 2
            else self._theirs.posterior_variance.diag()
        )
        return covariance

    def _moments(self, x: Tensor) -> tuple[Tensor, Tensor]:
        # laplace-torch has a public call for these only in regression.
        mean, covariance = self._theirs._glm_predictive_distribution(x)
        kept = slice(-self._outputs, None)
        return mean[:, kept], covariance[:, kept, kept]


adapter = SimpleNamespace(Laplace=LaplaceTorchAdapter)
