"""`farcheck list` and `farcheck show`."""

import click


@click.command("list")
@click.argument("ids", metavar="[ID]...", nargs=-1)
def list_claims(ids: tuple[str, ...]) -> None:
    """List the claims with their recorded verdicts, without checking them."""
    from farcheck.commands.verify import terminal
    from farcheck.theorems import catalog

    click.echo(terminal.catalogue(catalog.select(ids)))


@click.command()
@click.argument("id")
def show(id: str) -> None:
    """Check a claim's proof, and show its statement, steps and witness.

    An ID also selects the claims under it. A lemma or a fact that a proof cites can be shown too.
    """
    from farcheck.commands.verify import terminal
    from farcheck.proof.tactics.checker import Checker
    from farcheck.theorems import catalog, library

    cited = [claim for name, claim in library.by_id().items() if name == id and claim not in catalog.claims()]
    checker = Checker()
    for position, claim in enumerate(cited or catalog.select([id])):
        click.echo("\n" * (position > 0) + terminal.details(checker.check(claim)))
