"""Dynamic tempering: the logits' variance is divided by t(x), a kernel sum over the training inputs."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self, Unpack

import torch
from torch import Tensor

from farcheck.impl.data import arguments
from farcheck.impl.data.batches import Batch, batches
from farcheck.impl.data.frames import column_names, in_order
from farcheck.impl.data.inputs import Inputs, as_points
from farcheck.impl.model.network import Classifier
from farcheck.impl.predictors.gaussian import Fit, GaussianPredictor, fit_of
from farcheck.impl.predictors.laplace import Laplace
from farcheck.impl.predictors.links.closed_forms import Link, LinkOptions
from farcheck.impl.predictors.storage import Saved
from farcheck.impl.predictors.tempering.certificate import Certificate, certify
from farcheck.impl.predictors.tempering.density import Density
from farcheck.impl.predictors.tempering.lengthscale import tune
from farcheck.impl.predictors.tempering.scales import checked_scales, scales_for
from farcheck.support.errors import InputError


class DynamicTempering(GaussianPredictor):
    """A `Laplace` whose variance grows far from the training inputs, so that predictions become uniform.

    The variance is divided by t(x) = Σᵢ exp(−‖x − xᵢ‖²/(2ℓ²)), a sum over the training inputs. Call `fit`
    before predicting.

    Args:
        laplace: A fitted `Laplace`. Later changes to its prior precision apply here too.
        lengthscale: The distance ℓ over which a training input counts. By default `fit` tunes it.
        scales: The unit of distance in each column, for columns in different units. "std" takes each one's
            standard deviation over the training inputs. Or give positive numbers that broadcast to one input.
            The length-scale, `distance` and the certificate are then in those units.

    >>> import torch, farcheck as fc
    >>> laplace = fc.Laplace(torch.nn.Linear(2, 3)).fit((torch.eye(2), [0, 1]))
    >>> tempered = fc.DynamicTempering(laplace, lengthscale=1.0).fit(torch.eye(2))
    >>> tempered.predict_proba([[50.0, 50.0]])
    tensor([[0.3333, 0.3333, 0.3333]], dtype=torch.float64)
    """

    kind = "tempering"

    def __init__(self, laplace: Laplace, lengthscale: float | None = None, *, scales: Any = None) -> None:
        if not isinstance(laplace, Laplace):
            raise InputError(f"DynamicTempering takes a fitted Laplace, not {type(laplace).__name__}")
        self.laplace = laplace
        self._tunes = lengthscale is None
        self._lengthscale = None if lengthscale is None else arguments.positive("lengthscale", lengthscale)
        self._asked_scales = checked_scales(scales)
        self._stored_density: Density | None = None
        self._columns: tuple[str, ...] = ()

    def fit(self, train: Any, val: Any = None, *, max_nll: float | None = None) -> Self:
        """Keep a copy of the training inputs, tune the length-scale if none was given, and return self.

        Args:
            train: The training data: `(X, y)`, a Dataset, a DataLoader or a list of batches. It needs labels
                only if the length-scale is tuned without `val`.
            val: Labelled held-out data to tune on. Without it, up to 2,000 training points are used, each
                left out of its own t.
            max_nll: The highest held-out negative log-likelihood that you accept. Tuning takes the smallest
                length-scale that keeps to it. By default it is about that without tempering.

        >>> import torch, farcheck as fc
        >>> laplace = fc.Laplace(torch.nn.Linear(2, 3)).fit((torch.eye(2), [0, 1]))
        >>> fc.DynamicTempering(laplace, lengthscale=0.5).fit(torch.eye(2)).lengthscale
        0.5
        """
        fit = fit_of(self.laplace)
        if max_nll is not None:
            max_nll = arguments.positive("max_nll", max_nll)
            if not self._tunes:
                raise InputError("max_nll chooses the length-scale, so give only one of the two")
        columns = self._network.columns

        def read(x: Any) -> Inputs:
            nonlocal columns
            columns = columns or column_names(x)
            return self._network.read(in_order(x, columns, "the data frame"))

        points, labels = _collect(batches(train, "train", read), self._network)
        density = Density(points, scales_for(points, self._asked_scales))
        if self._tunes:
            held_out = None if val is None else batches(val, "val", read)
            self._lengthscale = tune(fit, self._link, density, labels, held_out, max_nll)
        self._stored_density, self._columns = density, columns
        return self

    @property
    def scales(self) -> Tensor | None:
        """The unit of distance for each entry of an input, or None if distance is plainly Euclidean."""
        scales = self._kernel[0].scales
        return None if scales is None else scales.clone()

    @property
    def lengthscale(self) -> float | None:
        """The given or tuned ℓ; None until it is tuned. Setting it needs no new fit."""
        return self._lengthscale

    @lengthscale.setter
    def lengthscale(self, value: float) -> None:
        self._lengthscale, self._tunes = arguments.positive("lengthscale", value), False

    def log_t(self, x: Any) -> Tensor:
        """log t(x) = log Σᵢ exp(−‖x − xᵢ‖²/(2ℓ²)), shaped (N,). It stays finite where t rounds to 0.

        Args:
            x: A batch of N inputs, as one floating-point tensor or array.

        >>> import torch, farcheck as fc
        >>> laplace = fc.Laplace(torch.nn.Linear(2, 3)).fit((torch.eye(2), [0, 1]))
        >>> tempered = fc.DynamicTempering(laplace, lengthscale=1.0).fit(torch.eye(2))
        >>> round(tempered.log_t([[101.0, 0.0]]).item())
        -5000
        """
        return self._log_t(self._inputs(x))

    def distance(self, x: Any) -> Tensor:
        """The Euclidean distance to the nearest training input, in the units of `scales`, shaped (N,).

        Args:
            x: A batch of N inputs, as one floating-point tensor or array.

        >>> import torch, farcheck as fc
        >>> laplace = fc.Laplace(torch.nn.Linear(2, 3)).fit((torch.eye(2), [0, 1]))
        >>> tempered = fc.DynamicTempering(laplace, lengthscale=1.0).fit(torch.eye(2))
        >>> tempered.distance([[4.0, 0.0]])
        tensor([3.], dtype=torch.float64)
        """
        density, _ = self._kernel
        return density.nearest(as_points(self._inputs(x), "tempering"))

    def predict(self, x: Any, **options: Unpack[LinkOptions]) -> Tensor:
        if not self._link.overridden(options).keeps_class(self._fit.subset.layout.outputs):
            return super().predict(x, **options)
        return self._untempered_classes(x, options)

    def certificate(self, eps: float = 0.01, *, link_approx: str | None = None) -> Certificate:
        """A `Certificate`: beyond its `radius` from the data, the confidence is at most 1/classes + eps.

        The radius is in the units of `distance`. It is refused for Monte Carlo, for a head that shares
        weights with the features, and if the model's weights have changed in any way since the fit.

        Args:
            eps: How far above uniform the confidence may be. It lies strictly between 0 and 1 − 1/classes.
            link_approx: "pooled" or "probit", for this call only. By default the predictor's own link is
                used.

        >>> import torch, farcheck as fc
        >>> laplace = fc.Laplace(torch.nn.Linear(2, 3)).fit((torch.eye(2), [0, 1]))
        >>> tempered = fc.DynamicTempering(laplace, lengthscale=1.0).fit(torch.eye(2))
        >>> tempered.certificate(eps=0.001).radius >= tempered.certificate(eps=0.1).radius
        True
        """
        density, lengthscale = self._kernel
        link = self._link.overridden({"link_approx": link_approx})
        self._verified_weights()
        return certify(self._fit, link, len(density.points), lengthscale, eps)

    @property
    def _kernel(self) -> tuple[Density, float]:
        """The training inputs, on the model's device, and the length-scale. Raises if there is no fit."""
        if self._stored_density is None or self._lengthscale is None:
            raise InputError("this DynamicTempering is not fitted; call fit(train) first")
        points, scales, device = (
            self._stored_density.points,
            self._stored_density.scales,
            self._network.device,
        )
        if points.device != device:
            self._stored_density = Density(points.to(device), None if scales is None else scales.to(device))
        return self._stored_density, self._lengthscale

    @property
    def _network(self) -> Classifier:
        return self.laplace._network

    @property
    def _fit(self) -> Fit:
        return fit_of(self.laplace)

    @property
    def _link(self) -> Link:
        return self.laplace._link

    def _untempered_classes(self, x: Any, options: LinkOptions) -> Tensor:
        """The classes under a link for which t cannot change them, so that t need not be computed."""
        density, _ = self._kernel
        return self.laplace.predict(density.checked(as_points(self._inputs(x), "tempering")), **options)

    def _inputs(self, x: Any) -> Inputs:
        return self._network.read(in_order(x, self._columns, "the data frame"))

    def _log_t(self, inputs: Inputs) -> Tensor:
        density, lengthscale = self._kernel
        return density.log_t(as_points(inputs, "tempering"), [lengthscale])[0]

    def _has_exact_limit(self, link: Link) -> bool:
        # The certificate's bound holds for any features, so they need not be piecewise affine.
        return not link.is_monte_carlo and self._fit.head_is_separate

    def _exact_limit(self, rays: Tensor, link: Link) -> Iterator[Tensor]:
        """Uniform, except on the ray x = 0, which never leaves the origin."""
        origin = self.predict_proba(torch.zeros_like(rays[:1]), link_approx=link.link_approx)
        moves = rays.reshape(len(rays), -1).any(1, keepdim=True).to(origin.device)
        yield torch.where(moves, 1 / origin.shape[1], origin)

    def _state(self) -> Saved:
        density, lengthscale = self._kernel
        record, tensors = self.laplace._state()
        record |= {"lengthscale": lengthscale, "tuned": self._tunes}
        tensors |= {"points": density.points}
        if self._columns:
            record["columns"] = self._columns
        if density.scales is not None:
            record["scales"] = self._asked_scales if isinstance(self._asked_scales, str) else "given"
            tensors["scales"] = density.scales
        return Saved(record, tensors)

    @classmethod
    def _restore(cls, network: Classifier, saved: Saved) -> Self:
        record, tensors = saved
        scales = tensors["scales"] if "scales" in record else None
        asked = scales if record.get("scales") == "given" else record.get("scales")
        tempering = cls(Laplace._restore(network, saved), record["lengthscale"], scales=asked)
        tempering._tunes, tempering._stored_density = record["tuned"], Density(tensors["points"], scales)
        return tempering


def log_proba_by_lengthscale(tempered: DynamicTempering, x: Tensor, lengthscales: Sequence[float]) -> Tensor:
    """What `tempered` would predict at each length-scale, shaped (len(lengthscales), N, classes).

    The network and the distances are gone through only once. This is for farcheck's own code, not users.
    """
    fit, link = fit_of(tempered), tempered._link
    log_t = tempered._kernel[0].log_t(x, lengthscales)
    pieces = ((rows, fit.closed_form(at, link)) for rows, at in fit.pieces(x, link))
    return torch.cat([torch.stack(list(map(form.log_proba, log_t[:, rows]))) for rows, form in pieces], 1)


def _collect(train: Iterable[Batch], network: Classifier) -> tuple[Tensor, Tensor | None]:
    """All inputs of `train` on the model's device, and the labels if every batch has them."""
    points, labels = [], []
    for batch in train:
        points.append(as_points(batch.inputs, "tempering").to(network.device))
        if points[-1].shape[1:] != points[0].shape[1:]:
            raise InputError("tempering needs training inputs that all have one shape; resize or pad them")
        if batch.labels is not None:
            labels.append(batch.classes(points[-1].new_empty(0, network.head.out_features)))
    network.features(points[0][:1])
    return torch.cat(points), torch.cat(labels) if len(labels) == len(points) else None
