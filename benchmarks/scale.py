"""Peak memory on large problems, and growth of time with the data. Each part runs in a fresh process.

    python benchmarks/scale.py [resnet] [tempering] [growth] [audit]

Memory is read from Linux's /proc. The ResNet needs timm, which downloads its weights, and the audit
Debian's package dataset-fashion-mnist.
"""

import multiprocessing
import re
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import nn

import farcheck as fc
from farcheck.commands.reproduce.data import fashion_files


def resident_gb(field: str) -> float:
    """One of this process's memory figures, in GB: VmRSS is the present size and VmHWM the peak."""
    match = re.search(rf"{field}:\s+(\d+) kB", Path("/proc/self/status").read_text(encoding="utf-8"))
    assert match is not None
    return int(match[1]) * 1024 / 1e9


@contextmanager
def peak_above(baseline: float, label: str) -> Iterator[None]:
    """Print the block's peak memory minus `baseline`, in GB, and its CPU time."""
    # Writing 5 resets this process's high-water mark.
    Path("/proc/self/clear_refs").write_text("5", encoding="utf-8")
    start = time.process_time()
    yield
    print(
        f"{label}: {resident_gb('VmHWM') - baseline:.2f} GB, {time.process_time() - start:.1f} CPU s",
        flush=True,
    )


def resnet() -> None:
    """The memory for a Kronecker-factored posterior of ResNet-18."""
    import timm

    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    images = torch.randn(64, 3, 224, 224)
    with torch.no_grad():
        labels = model(images).argmax(1)
    with peak_above(
        resident_gb("VmHWM"), "ResNet-18, kron, fit on 256 and predict 64, above the bare forward"
    ):
        laplace = fc.Laplace(model, hessian_structure="kron").fit([(images, labels)] * 4)
        for link in ("pooled", "probit"):
            laplace.predict_proba(images, link_approx=link)
    assert torch.equal(laplace.predict(images), labels)
    assert laplace.limit_is_exact


def image_problem(rows: int) -> tuple[nn.Module, tuple[torch.Tensor, torch.Tensor]]:
    """An untrained network, and random images that it has labelled itself."""
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(784, 64), nn.ReLU(), nn.Linear(64, 10))
    x = torch.rand(rows, 784)
    return model, (x, fc.MAP(model).predict(x))


def tempering() -> None:
    """The memory for tempering with 60,000 training inputs."""
    model, train = image_problem(60_000)
    queries = torch.rand(20_000, 784)
    laplace = fc.Laplace(model).fit((train[0][:1000], train[1][:1000]))
    baseline = resident_gb("VmRSS") + train[0].nbytes / 1e9
    with peak_above(baseline, "Tempering on 60,000 × 784, fit and tune, beyond the stored points"):
        tempered = fc.DynamicTempering(laplace).fit(train)
    for rows in (2000, 20_000):
        with peak_above(baseline, f"The same, predict {rows:,} queries"):
            tempered.predict_proba(queries[:rows])


def best_seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=3))


def seconds_by_task(rows: int) -> dict[str, float]:
    model, train = image_problem(rows)
    laplace = fc.Laplace(model).fit(train)
    tempered = fc.DynamicTempering(laplace, 2.5).fit(train)
    queries = torch.rand(500, 784)
    return {
        "Laplace fit": best_seconds(lambda: laplace.fit(train)),
        "Laplace prediction of as many points": best_seconds(lambda: laplace.predict_proba(train[0])),
        "Tempered prediction of 500 queries": best_seconds(lambda: tempered.predict_proba(queries)),
    }


def growth() -> None:
    """How the time grows when the data grows tenfold."""
    # Fewer points would fit in the processor's cache, which flatters the smaller size.
    small, large = seconds_by_task(30_000), seconds_by_task(300_000)
    for task, before in small.items():
        print(
            f"{task}, m = 30,000 to 300,000: {before:.3f} to {large[task]:.3f} s, {large[task] / before:.1f}×"
        )


def audit() -> None:
    """The time and memory for an audit on all of Fashion-MNIST."""
    data = fashion_files.read(
        Path("/usr/share/datasets/fashion-mnist"), least_train=60_000, least_test=10_000
    )
    train, val = ((part.pixels / 255, part.labels) for part in (data.train, data.test))
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 64), nn.ReLU(), nn.Linear(64, 10))
    optimiser = torch.optim.Adam(model.parameters())
    for rows in torch.cat([torch.randperm(60_000) for _ in range(4)]).split(128):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(train[0][rows]), train[1][rows]).backward()
        optimiser.step()
    with tempfile.TemporaryDirectory() as folder, peak_above(0, "Audit on Fashion-MNIST, the whole process"):
        print(fc.audit(model, train, val, ood=torch.rand(2000, 784), out=folder))


PARTS = {part.__name__: part for part in (resnet, tempering, growth, audit)}

if __name__ == "__main__":
    if not PARTS.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    for name in sys.argv[1:] or PARTS:
        with ProcessPoolExecutor(
            1, multiprocessing.get_context("spawn"), torch.set_num_threads, (1,)
        ) as pool:
            pool.submit(PARTS[name]).result()
