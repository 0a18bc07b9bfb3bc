"""Run the chosen experiments and write their report."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path

from farcheck.commands.reproduce import experiments
from farcheck.commands.reproduce.data import fashion_files
from farcheck.commands.reproduce.experiment import Experiment
from farcheck.commands.reproduce.lab.checkpoints import FOLDER, Checkpoints, fingerprint
from farcheck.commands.reproduce.lab.workbench import Lab
from farcheck.commands.reproduce.pages import report
from farcheck.commands.reproduce.reproduction import FinishedExperiment, Reproduction
from farcheck.commands.reproduce.results.measurements import MeasurementsBySeed
from farcheck.commands.reproduce.sizes import RunSizes
from farcheck.support.output import staged, write_files
from farcheck.support.progress import track

DEBIAN_FOLDER = Path("/usr/share/datasets/fashion-mnist")

EXPERIMENTS: dict[str, Experiment] = {
    name: import_module(f"{experiments.__name__}.{name.replace('-', '_')}").EXPERIMENT
    for name in experiments.NAMES
}


def reproduce(
    names: Sequence[str], sizes: RunSizes, out: Path, fashion_folder: Path | None, say: Callable[[str], None]
) -> Reproduction:
    """Run the experiments in `names`, or all of them if it is empty, and replace the report in `out`.

    Fashion-MNIST is read from `fashion_folder`, or else from Debian's folder. `say` gets progress messages.
    """
    wall_start, cpu_start = time.perf_counter(), time.process_time()
    chosen = {name: experiment for name, experiment in EXPERIMENTS.items() if name in names or not names}
    fashion, lacks_fashion = None, False
    if any(experiment.fashion != "unused" for experiment in chosen.values()):
        # If the user names the folder, or an experiment that needs it, missing data is an error.
        asked_for = fashion_folder or any(chosen[name].fashion == "needed" for name in names)
        if asked_for or DEBIAN_FOLDER.is_dir():
            fashion = fashion_files.read(
                fashion_folder or DEBIAN_FOLDER,
                least_train=sizes.fashion_train + sizes.fashion_val,
                least_test=sizes.fashion_test,
            )
        else:
            lacks_fashion = True
            chosen = {
                name: experiment for name, experiment in chosen.items() if experiment.fashion != "needed"
            }
            say(f"Going on without Fashion-MNIST. To include it, {fashion_files.HOW_TO_GET}.")
    other_images = fashion is not None and fashion.digest != fashion_files.KNOWN_DIGEST
    if other_images:
        say("These images differ from Fashion-MNIST as Debian ships it. The report will say so.")
    lab = Lab(sizes, Checkpoints(out / FOLDER, fingerprint(sizes)), fashion)
    with staged(out, "reproduce") as folder:
        finished = {}
        for number, (name, experiment) in enumerate(chosen.items(), start=1):
            say(f"[{number}/{len(chosen)}] {name}")
            finished[name] = _run_every_seed(name, experiment, lab)
        say("Drawing the figures")
        write_files(folder, report.figure_files(finished, sizes))
        resumed = lab.checkpoints.resumed
        run = Reproduction(
            sizes,
            finished,
            lacks_fashion,
            other_images,
            resumed_steps=len(resumed),
            wall_seconds=time.perf_counter() - wall_start,
            cpu_seconds=time.process_time() - cpu_start + sum(resumed.values()),
        )
        write_files(folder, {"README.md": report.markdown(run), "experiments.json": report.as_json(run)})
    lab.checkpoints.discard()
    return run


def _run_every_seed(name: str, experiment: Experiment, lab: Lab) -> FinishedExperiment:
    uses_fashion = experiment.fashion != "unused"
    seeds = [
        lab.step(f"{name}-{seed}", partial(experiment.measure, lab, seed), uses_fashion=uses_fashion)
        for seed in track(range(lab.sizes.seeds), "seeds")
    ]
    return FinishedExperiment(experiment, MeasurementsBySeed(seeds))
