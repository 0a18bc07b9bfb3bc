"""The `farcheck` command.

Each folder of `farcheck/commands` is a subcommand: its `command.py` defines a Click command with the folder's
name. That file imports Torch or SymPy only when the command runs, so that `farcheck --help` is quick.
"""

import gc
import importlib
import pkgutil
import signal
import sys

import click

from farcheck import __version__
from farcheck import commands as command_folders
from farcheck.commands.verify.browse import list_claims, show
from farcheck.support.console import escape_missing_characters
from farcheck.support.errors import InputError
from farcheck.support.text import printable


class _Commands(click.Group):
    """Reports bad input and Ctrl-C with a message and an exit status, instead of a traceback."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo("farcheck: " + "\n".join(map(printable, str(error).split("\n"))), err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("farcheck: interrupted", err=True)
            ctx.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def commands() -> None:
    """Check claims about the confidence of classifiers far from their training data."""


for folder in pkgutil.iter_modules(command_folders.__path__):
    if folder.ispkg:
        module = importlib.import_module(f"farcheck.commands.{folder.name}.command")
        commands.add_command(getattr(module, folder.name))
commands.add_command(list_claims)
commands.add_command(show)


def main() -> None:
    """Run the command line."""
    # Terms are many small objects that live long. Looking for garbage among them less often saves time.
    gc.set_threshold(100_000)
    escape_missing_characters(for_json="--json" in sys.argv)
    # Exiting by an exception runs the code that removes unfinished output and stops child processes.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    commands(prog_name="farcheck")
