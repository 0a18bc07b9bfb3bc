"""farcheck needs no call that only Unix has. These tests remove such calls; they do not run on Windows."""

import os
import subprocess
import sys

WITHOUT_UNIX = """
import os, select, signal, sys
import subprocess  # On Unix it needs some of what is removed below; on Windows it has other code.

for module, names in {
    os: "fork forkpty register_at_fork sched_getaffinity sched_setaffinity getuid geteuid getgid getpgid "
        "getpgrp setpgid setsid killpg nice wait wait3 wait4 mkfifo chown fchown getloadavg pipe2 pread",
    signal: "setitimer getitimer alarm pause pthread_kill pthread_sigmask ITIMER_PROF ITIMER_REAL SIGALRM "
        "SIGPROF SIGHUP SIGPIPE SIGCHLD SIGQUIT SIGUSR1 SIGUSR2 SIGXCPU",
    select: "poll epoll kqueue",
}.items():
    for name in names.split():
        vars(module).pop(name, None)
for name in ("fcntl", "resource", "pwd", "grp", "termios", "pty", "tty", "syslog"):
    sys.modules[name] = None
"""
EVERY_MODULE = """
import importlib, pkgutil, farcheck
for module in pkgutil.walk_packages(farcheck.__path__, "farcheck."):
    try:
        importlib.import_module(module.name)
    except Exception as error:  # The optional libraries may be missing.
        if getattr(error.__cause__ or error, "name", None) not in ("cvc5", "laplace"):
            raise
"""
PROOFS = """
import os
from functools import partial
import farcheck as fc
from farcheck.support.processes.pool import run_jobs
print(fc.prove("exp(x) > x").verdict, fc.prove("x^2 > x").verdict)
print(run_jobs("testing", {"can fork": partial(eval, "hasattr(__import__('os'), 'fork')")}))
"""


def run_without_unix(folder, code, first=""):
    """Python runs `sitecustomize` when it starts, so the pool's workers lose the same calls."""
    (folder / "sitecustomize.py").write_text(first + WITHOUT_UNIX, encoding="utf-8")
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    done = subprocess.run(
        [sys.executable, "-c", "import os; assert not hasattr(os, 'fork')\n" + code],
        env={**os.environ, "PYTHONPATH": path},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_module_can_be_imported(tmp_path):
    # Torch's build for Unix does need such calls, so it is loaded before they are removed.
    printed = run_without_unix(tmp_path, EVERY_MODULE + "print('imported')", first="import torch")
    assert printed == "imported\n"


def test_claims_are_decided_and_the_pool_runs(tmp_path):
    assert run_without_unix(tmp_path, PROOFS) == "proved refuted\n{'can fork': False}\n"
