"""Run the chosen experiments and write their report."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from farcheck.commands.reproduce import fashion_files, report
from farcheck.commands.reproduce.catalogue import EXPERIMENTS
from farcheck.commands.reproduce.checkpoints import FOLDER, Checkpoints, fingerprint
from farcheck.commands.reproduce.lab import Lab
from farcheck.commands.reproduce.plan import Plan
from farcheck.commands.reproduce.results import Results
from farcheck.support.output import staged, write_files
from farcheck.support.progress import track

DEBIAN_FOLDER = Path("/usr/share/datasets/fashion-mnist")


def reproduce(
    names: Sequence[str], plan: Plan, out: Path, fashion_folder: Path | None, say: Callable[[str], None]
) -> report.Run:
    """Run `names`, or everything if there are none, and replace the report in `out`."""
    wall, cpu = time.perf_counter(), time.process_time()
    chosen = {name: experiment for name, experiment in EXPERIMENTS.items() if name in names or not names}
    fashion, lacks_fashion = None, False
    if any(experiment.fashion != "unused" for experiment in chosen.values()):
        # What the user asked for by name is never passed over.
        if fashion_folder or "fashion-mnist" in names or DEBIAN_FOLDER.is_dir():
            sizes = {"least_train": plan.fashion_train + plan.fashion_val, "least_test": plan.fashion_test}
            fashion = fashion_files.read(fashion_folder or DEBIAN_FOLDER, **sizes)
        else:
            lacks_fashion = True
            chosen = {
                name: experiment for name, experiment in chosen.items() if experiment.fashion != "needed"
            }
            say(f"Going on without Fashion-MNIST. To include it, {fashion_files.HOW_TO_GET}.")
    other_images = fashion is not None and fashion.digest != fashion_files.KNOWN_DIGEST
    if other_images:
        say("These images differ from Fashion-MNIST as Debian ships it. The report will say so.")
    lab = Lab(plan, Checkpoints(out / FOLDER, fingerprint(plan)), fashion)
    with staged(out) as folder:
        results = {}
        for number, (name, experiment) in enumerate(chosen.items(), start=1):
            say(f"[{number}/{len(chosen)}] {name}")
            uses_fashion = experiment.fashion != "unused"
            records = [
                lab.step(f"{name}-{seed}", partial(experiment.measure, lab, seed), uses_fashion=uses_fashion)
                for seed in track(range(plan.seeds), "seeds")
            ]
            results[name] = Results(records)
        say("Drawing the figures")
        write_files(folder, report.pictures(results, plan))
        resumed = lab.checkpoints.resumed
        seconds = time.perf_counter() - wall, time.process_time() - cpu + sum(resumed.values())
        run = report.Run(plan, results, lacks_fashion, other_images, len(resumed), *seconds)
        write_files(folder, {"README.md": report.markdown(run), "experiments.json": report.as_json(run)})
    lab.checkpoints.discard()
    return run
