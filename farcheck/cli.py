"""The `farcheck` command. Each subcommand's module imports Torch or SymPy only when it runs."""

import signal
import sys

import click

from farcheck import __version__
from farcheck.commands.audit.command import audit
from farcheck.commands.prove.command import prove
from farcheck.commands.reproduce.command import reproduce
from farcheck.commands.trust.command import trust
from farcheck.commands.verify.browse import list_claims, show
from farcheck.commands.verify.command import verify
from farcheck.support.errors import InputError
from farcheck.support.text import printable


class _Commands(click.Group):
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


commands.add_command(audit)
commands.add_command(prove)
commands.add_command(reproduce)
commands.add_command(verify)
commands.add_command(list_claims)
commands.add_command(show)
commands.add_command(trust)


def main() -> None:
    """Run the command line."""
    # Unwinding on SIGTERM lets staged output and child processes clean up after themselves.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    commands(prog_name="farcheck")
