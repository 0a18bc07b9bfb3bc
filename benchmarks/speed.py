"""Time farcheck beside laplace-torch and scikit-learn, in one process, and check that the answers agree.

python benchmarks/speed.py [--device cuda] [--threads N]
"""

import argparse
import math
import platform
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from itertools import pairwise
from typing import Any, NamedTuple

import laplace
import torch
from sklearn.neighbors import KernelDensity
from torch import Tensor, nn

import farcheck as fc
from farcheck.support.progress import track
from farcheck.support.text import table

POINTS = 5000
BATCH = 500
VALIDATION_POINTS = 1000
PRIORS = 100
SECONDS_PER_TIMING = 3.0


class Comparison(NamedTuple):
    """The same work done by farcheck and by another library.

    Each side returns a tensor, so that the answers can be compared. `target` is how many times faster
    farcheck should be.
    """

    work: str
    target: int
    ours: Callable[[], Tensor]
    theirs: Callable[[], Tensor]


def problem(widths: list[int], device: str) -> tuple[nn.Module, Any]:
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
    # The default backend of 0.5.1 fails for a full curvature on a GPU.
    backend = laplace.curvature.GGNInterface if structure == "full" and data[0].is_cuda else None
    fitted = laplace.Laplace(model, "classification", subset, structure, backend=backend)
    fitted.fit(loader(data))
    return fitted


def in_batches(predict: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    return torch.cat([predict(batch) for batch in x.split(BATCH)])


def prediction(
    name: str, target: int, model: nn.Module, data: Any, subset: str, structure: str
) -> Comparison:
    """Predict all points, with posteriors that were fitted beforehand."""
    ours, theirs = (fit(model, data, subset, structure) for fit in (fit_ours, fit_theirs))
    sides = (ours.predict_proba, partial(theirs, pred_type="glm", link_approx="probit"))
    return Comparison(
        f"{name} {structure}, predict", target, *(partial(in_batches, side, data[0]) for side in sides)
    )


def fitting(model: nn.Module, data: Any) -> Comparison:
    """Both sides put off some work until the first prediction, so both also predict one point."""
    point, settings = data[0][:1], (model, data, "last_layer", "full")
    return Comparison(
        "MLP 64-128-10, last layer full, fit and first prediction",
        6,
        lambda: fit_ours(*settings).predict_proba(point),
        lambda: fit_theirs(*settings)(point, pred_type="glm", link_approx="probit"),
    )


def prior_search(model: nn.Module, data: Any) -> Comparison:
    """Search a grid of prior precisions for the lowest validation loss."""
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

    return Comparison(
        f"The same, search {PRIORS} priors on {VALIDATION_POINTS:,} points", 20, search_ours, search_theirs
    )


def kernel_sum(device: str) -> Comparison:
    """Compute log t, which scikit-learn gives as a normalised kernel density."""
    torch.manual_seed(0)
    points, queries = torch.rand(10_000, 784, dtype=torch.float64), torch.rand(500, 784, dtype=torch.float64)
    lengthscale = 2.5
    model = nn.Linear(784, 1).to(device, torch.float64)
    fitted = fc.Laplace(model).fit((points[:2], torch.tensor([0, 1])))
    ours = fc.DynamicTempering(fitted, lengthscale).fit(points)
    theirs = KernelDensity(bandwidth=lengthscale).fit(points.numpy())
    normaliser = math.log(len(points)) + 784 / 2 * math.log(2 * math.pi * lengthscale**2)
    return Comparison(
        "log t, 500 queries, 10,000 × 784 points (scikit-learn)",
        40,
        lambda: ours.log_t(queries),
        lambda: torch.from_numpy(theirs.score_samples(queries.numpy())) + normaliser,
    )


def comparisons(device: str) -> Iterator[Comparison]:
    wide, deep = problem([64, 128, 10], device), problem([2, 20, 20, 4], device)
    for structure, target in (("full", 50), ("kron", 100), ("diag", 30)):
        yield prediction("MLP 64-128-10, last layer", target, *wide, "last_layer", structure)
    yield fitting(*wide)
    yield prior_search(*wide)
    yield prediction("MLP 2-20-20-4, all weights", 15, *deep, "all", "full")
    yield kernel_sum(device)


def timed(work: Callable[[], Tensor], clock: Callable[[], float]) -> tuple[float, Tensor]:
    """The best time of the repeats that fit in a few seconds; at least two, unless one is very slow."""
    times: list[float] = []
    while sum(times) < SECONDS_PER_TIMING * (10 if len(times) < 2 else 1):
        start = clock()
        # Copying to the CPU waits for a GPU to finish.
        result = work().detach().cpu()
        times.append(clock() - start)
    return min(times), result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--only", default="", help="run the rows whose name holds this text")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    warnings.simplefilter("ignore")
    # With one thread, CPU time is close to an idle machine's wall time, whatever else is running.
    clock = time.process_time if (options.device, options.threads) == ("cpu", 1) else time.perf_counter
    packages = ", ".join(f"{name} {version(name)}" for name in ("torch", "laplace-torch", "scikit-learn"))
    print(f"{platform.machine()}, {options.device}, {options.threads} threads; {packages}\n")
    rows, missed = [], False
    for comparison in track(comparisons(options.device), "Timing"):
        if options.only in comparison.work:
            (ours, answer), (theirs, reference) = (
                timed(comparison.ours, clock),
                timed(comparison.theirs, clock),
            )
            missed |= theirs / ours < comparison.target
            figures = (
                f"{ours * 1e3:,.1f}",
                f"{theirs * 1e3:,.0f}",
                f"{theirs / ours:.1f}×",
                f"{comparison.target}×",
            )
            rows.append([comparison.work, *figures, f"{(answer - reference).abs().max():.0e}"])
    print(table(["Work", "farcheck, ms", "Other, ms", "Ratio", "Target", "Largest difference"], rows))
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
