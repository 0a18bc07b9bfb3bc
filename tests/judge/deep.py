"""The deep run: `python -m tests.judge.deep --count 20000 --processes 2 --log deep.jsonl`.

A seed fixes the sequence of statements. With `--log`, a run that was stopped goes on where it was, and a
larger `--count` extends it. The exit status is 1 if any verdict is wrong or any trial crashed.
"""

import json
import multiprocessing
import os
import signal
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path

import click
from tqdm import tqdm

from tests.judge.structures.templates import FAMILIES as STRUCTURED_FAMILIES
from tests.judge.trials import ALL_FAMILIES, TIMEOUT, Trial, mixed_statements, run_trial, summary

LOG_FORMAT = 1


def _logged(log, settings):
    """The trials in a log, which is started if it is not there. A line that was cut off is dropped."""
    lines = log.read_text(encoding="utf-8").split("\n")[:-1] if log.exists() else [json.dumps(settings)]
    if lines[:1] != [json.dumps(settings)]:
        raise click.UsageError(f"{log} is not the log of a run with this seed and these families")
    log.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return [Trial(*json.loads(line)) for line in lines[1:]]


def _run_trial(job):
    return run_trial(*job)


@click.command(help=__doc__)
@click.option("--count", default=20_000, help="How many statements to judge, those in the log included.")
@click.option("--seed", default=0)
@click.option("--processes", default=1)
@click.option("--family", "families", multiple=True, type=click.Choice(ALL_FAMILIES), help="By default, all.")
@click.option(
    "--structured", is_flag=True, help="Take the families of vectors, matrices, functions and chance."
)
@click.option("--timeout", default=TIMEOUT, help="The seconds that the checker gets for one statement.")
@click.option("--log", type=click.Path(dir_okay=False, path_type=Path), help="A file that keeps the results.")
def main(count, seed, processes, families, structured, timeout, log):
    families = tuple(dict.fromkeys([*families, *(STRUCTURED_FAMILIES if structured else ())])) or ALL_FAMILIES
    trials = _logged(log, {"format": LOG_FORMAT, "seed": seed, "families": families}) if log else []
    for trial in trials:
        if trial.complaint:
            print(trial.complaint)
    jobs = ((*each, timeout) for each in islice(mixed_statements(seed, families), len(trials), count))
    ignore_interrupts = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), **ignore_interrupts)
    try:
        with Path(log or os.devnull).open("a", encoding="utf-8") as file:
            results = pool.map(_run_trial, jobs, chunksize=10)
            for trial in tqdm(results, total=count, initial=len(trials), disable=None):
                trials.append(trial)
                print(json.dumps(trial), file=file, flush=True)
                if trial.complaint:
                    tqdm.write(trial.complaint)
    finally:
        pool.shutdown(cancel_futures=True)
        print(summary(trials))
    sys.exit(1 if any(trial.is_wrong or trial.verdict == "crashed" for trial in trials) else 0)


if __name__ == "__main__":
    main()
