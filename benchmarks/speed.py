"""Time farcheck beside bare Torch, laplace-torch and scikit-learn, and check that the answers agree.

python benchmarks/speed.py [bare] [libraries] [--only TEXT] [--device cuda] [--threads N] [--cpu-time]

Run it on an idle machine. Only the part `libraries` needs laplace-torch.
"""

import argparse
import math
import platform
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib.metadata import version
from itertools import pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

import farcheck as fc
from farcheck.support.text import table

POINTS = 5000
BATCH = 500
VALIDATION_POINTS = 1000
PRIORS = 10
LEAST_RUNS, LEAST_SECONDS = 5, 4.0
WIDE, DEEP = (64, 128, 10), (2, 20, 20, 4)

Work = Callable[[], Tensor]


class Comparison(NamedTuple):
    """The same work done by farcheck and by something else.

    `prepare` gives the two sides, farcheck's first. Each returns a tensor, so that the answers can be
    compared. `target`, if there is one, is the most that farcheck's time may be, divided by the other's.
    """

    work: str
    target: float | None
    prepare: Callable[[], tuple[Work, Work]]


@cache
def problem(widths: tuple[int, ...], device: str) -> tuple[nn.Module, Any]:
    """A briefly trained ReLU MLP and its data."""
    torch.manual_seed(0)
    layers = [part for pair in pairwise(widths) for part in (nn.Linear(*pair), nn.ReLU())]
    model = nn.Sequential(*layers[:-1]).to(device, torch.float64)
    x = torch.randn(POINTS, widths[0], dtype=torch.float64, device=device)
    scores = x @ torch.randn(widths[0], widths[-1], dtype=torch.float64, device=device)
    y = torch.multinomial(scores.softmax(1), 1)[:, 0]
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(20):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(x), y).backward()
        optimiser.step()
    return model, (x, y)


class Batches(torch.utils.data.TensorDataset):
    """Hands out whole batches, so that neither side spends time on joining single examples."""

    def __getitems__(self, rows: list[int]) -> tuple[Tensor, ...]:
        return tuple(tensor[rows[0] : rows[-1] + 1] for tensor in self.tensors)


def loader(data: tuple[Tensor, Tensor], points: int = POINTS) -> Any:
    return torch.utils.data.DataLoader(Batches(*(part[:points] for part in data)), BATCH, collate_fn=tuple)


def fit_ours(model: nn.Module, data: Any, subset: str, structure: str) -> fc.Laplace:
    return fc.Laplace(model, subset, structure, link_approx="probit").fit(loader(data))


def fit_theirs(model: nn.Module, data: Any, subset: str, structure: str) -> Any:
    import laplace

    # The default backend of 0.5.1 fails for a full curvature on a GPU.
    backend = laplace.curvature.GGNInterface if structure == "full" and data[0].is_cuda else None
    fitted = laplace.Laplace(model, "classification", subset, structure, backend=backend)
    fitted.fit(loader(data))
    return fitted


def in_batches(predict: Callable[[Tensor], Tensor], x: Tensor, rows: int = BATCH) -> Work:
    batches = x.split(rows)
    return lambda: torch.cat([predict(batch) for batch in batches])


class OwnForward(nn.Sequential):
    """farcheck cannot know what a subclass does, and so has to watch its head with a hook."""


def bare_formula(
    device: str, points: int, rows: int, kind: type[nn.Sequential] = nn.Sequential
) -> tuple[Work, Work]:
    """A diagonal last-layer posterior's prediction, and its formula with no check of any kind."""
    model, data = problem(WIDE, device)
    ours, body, head = fit_ours(kind(*model), data, "last_layer", "diag"), model[:-1], model[-1]
    of_weight, of_bias = ours.posterior_covariance.diagonal().split(head.weight.numel())
    of_weight, of_bias = of_weight.reshape(head.weight.shape).T.contiguous(), of_bias.contiguous()

    @torch.no_grad()
    def bare(x: Tensor) -> Tensor:
        features = body(x)
        variance = features.square() @ of_weight + of_bias
        return (head(features) / (1 + math.pi / 8 * variance).sqrt()).softmax(1)

    return in_batches(ours.predict_proba, data[0][:points], rows), in_batches(bare, data[0][:points], rows)


def tempering(points: Tensor, lengthscale: float) -> fc.DynamicTempering:
    model = nn.Linear(points.shape[1], 1).to(points)
    return fc.DynamicTempering(fc.Laplace(model).fit((points[:2], [0, 1])), lengthscale).fit(points)


def bare_product(device: str) -> tuple[Work, Work]:
    """log t of one row, and the matrix product that it cannot do without."""
    torch.manual_seed(0)
    points, query = torch.rand(20_001, 784, dtype=torch.float64, device=device).split(20_000)
    return partial(tempering(points, 2.5).log_t, query), lambda: query @ points.T


def prediction(device: str, widths: tuple[int, ...], subset: str, structure: str) -> tuple[Work, Work]:
    """Predict all points, with posteriors that were fitted beforehand."""
    model, data = problem(widths, device)
    ours, theirs = (fit(model, data, subset, structure) for fit in (fit_ours, fit_theirs))
    their_prediction = partial(theirs, pred_type="glm", link_approx="probit")
    return in_batches(ours.predict_proba, data[0]), in_batches(their_prediction, data[0])


def fitting(device: str) -> tuple[Work, Work]:
    """Both sides put off some work until the first prediction, so both also predict one point."""
    model, data = problem(WIDE, device)
    point, settings = data[0][:1], (model, data, "last_layer", "full")
    return (
        lambda: fit_ours(*settings).predict_proba(point),
        lambda: fit_theirs(*settings)(point, pred_type="glm", link_approx="probit"),
    )


def prior_search(device: str) -> tuple[Work, Work]:
    """Search a grid of prior precisions for the lowest validation loss."""
    model, data = problem(WIDE, device)
    ours, theirs = (fit(model, data, "last_layer", "full") for fit in (fit_ours, fit_theirs))
    val = loader((data[0], data[1].where(data[1] % 5 > 0, data[1].flip(0))), VALIDATION_POINTS)

    def search_ours() -> Tensor:
        # Setting the prior drops the eigendecomposition, so that every repeat pays for it.
        ours.prior_precision = 1.0
        return torch.tensor(
            ours.optimize_prior_precision("gridsearch", val=val, grid_size=PRIORS).prior_precision
        )

    def search_theirs() -> Tensor:
        theirs.optimize_prior_precision("glm", "gridsearch", val_loader=val, grid_size=PRIORS)
        return theirs.prior_precision.cpu()

    return search_ours, search_theirs


def kernel_sum(device: str) -> tuple[Work, Work]:
    """Compute log t, which scikit-learn gives as a normalised kernel density."""
    from sklearn.neighbors import KernelDensity

    torch.manual_seed(0)
    points, queries = torch.rand(10_200, 784, dtype=torch.float64).split(10_000)
    lengthscale = 2.5
    theirs = KernelDensity(bandwidth=lengthscale).fit(points.numpy())
    normaliser = math.log(len(points)) + 784 / 2 * math.log(2 * math.pi * lengthscale**2)
    return (
        partial(tempering(points.to(device), lengthscale).log_t, queries),
        lambda: torch.from_numpy(theirs.score_samples(queries.numpy())) + normaliser,
    )


def bare(device: str) -> Iterator[Comparison]:
    yield Comparison(
        "MLP 64-128-10, diag, 5,000 points in batches of 500",
        1.7,
        partial(bare_formula, device, POINTS, BATCH),
    )
    yield Comparison(
        "MLP 64-128-10, diag, 100 points one at a time", 3, partial(bare_formula, device, 100, 1)
    )
    yield Comparison(
        "The same, of a class of its own", None, partial(bare_formula, device, 100, 1, OwnForward)
    )
    yield Comparison("log t, 20,000 × 784 points, one row", 2, partial(bare_product, device))


def libraries(device: str) -> Iterator[Comparison]:
    for structure, target in (("kron", 1 / 120), ("diag", 1 / 45), ("full", None)):
        sides = partial(prediction, device, WIDE, "last_layer", structure)
        yield Comparison(f"MLP 64-128-10, last layer {structure}, predict", target, sides)
    yield Comparison(
        "MLP 2-20-20-4, all weights full, predict", 1 / 25, partial(prediction, device, DEEP, "all", "full")
    )
    yield Comparison(
        "MLP 64-128-10, last layer full, fit and first prediction", None, partial(fitting, device)
    )
    yield Comparison(
        f"The same, search {PRIORS} priors on {VALIDATION_POINTS:,} points",
        None,
        partial(prior_search, device),
    )
    yield Comparison(
        "log t, 200 queries, 10,000 × 784 points (scikit-learn)", None, partial(kernel_sum, device)
    )


PARTS = {"bare": bare, "libraries": libraries}


def medians(sides: tuple[Work, Work], clock: Callable[[], float]) -> tuple[list[float], list[Tensor]]:
    """Each side's median time, and its answer. They take turns, so that a slow spell hits both alike."""
    times: list[list[float]] = [[], []]
    # The first run is not timed, since it fills caches. Copying to the CPU waits for a GPU to finish.
    answers = [work().detach().cpu() for work in sides]
    while len(times[0]) < LEAST_RUNS or sum(map(sum, times)) < LEAST_SECONDS:
        for work, seconds in zip(sides, times, strict=True):
            start = clock()
            work().cpu()
            seconds.append(clock() - start)
    return list(map(statistics.median, times)), answers


def ratio_in_words(ratio: float | None) -> str:
    if ratio is None:
        return ""
    return f"{ratio:.2f}× its time" if ratio > 0.5 else f"{1 / ratio:.0f}× faster"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="bare or libraries; by default both")
    parser.add_argument("--only", default="", help="run the rows whose name holds this text")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine, with --threads 1")
    options = parser.parse_args()
    if not PARTS.keys() >= set(options.parts):
        parser.error("a part is bare or libraries")
    torch.set_num_threads(options.threads)
    warnings.simplefilter("ignore")
    clock = time.process_time if options.cpu_time else time.perf_counter
    parts = options.parts or list(PARTS)
    packages = ["torch", "laplace-torch", "scikit-learn"] if "libraries" in parts else ["torch"]
    versions = ", ".join(f"{name} {version(name)}" for name in packages)
    print(f"{platform.machine()}, {options.device}, {options.threads} threads; {versions}\n")
    print(table(["Work", "farcheck, ms", "Other, ms", "Ratio", "Target", "Largest difference"], []))
    missed = False
    for work, target, prepare in (each for part in parts for each in PARTS[part](options.device)):
        if options.only in work:
            (ours, theirs), (answer, reference) = medians(prepare(), clock)
            missed |= target is not None and ours / theirs > target
            # The bare product is only a part of log t, so there is no answer to compare with.
            difference = (
                f"{(answer - reference).abs().max():.0e}" if answer.numel() == reference.numel() else ""
            )
            cells = [
                f"{ours * 1e3:,.1f}",
                f"{theirs * 1e3:,.1f}",
                *map(ratio_in_words, (ours / theirs, target)),
            ]
            print(f"| {' | '.join([work, *cells, difference])} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
