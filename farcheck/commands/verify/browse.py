"""`farcheck list` and `farcheck show`."""

import click


@click.command("list")
@click.argument("ids", metavar="[ID]...", nargs=-1)
def list_claims(ids: tuple[str, ...]) -> None:
    """List the claims with their recorded verdicts, without checking them.

    An ID also selects the claims under it: `dpt.theorem1` includes `dpt.theorem1.repaired`. An ID that ends
    in a slash, such as `relu/`, selects a whole folder of theorems/.
    """
    from farcheck.commands.verify import terminal
    from farcheck.theorems import catalog

    click.echo(terminal.catalogue(catalog.select(ids)))


@click.command()
@click.argument("id")
def show(id: str) -> None:
    """Check a claim's proof, and show its statement, steps and witness.

    An ID also selects the claims under it, and `relu/` selects that folder of theorems/. The ID may also be
    that of a lemma or a fact that a proof cites.
    """
    from farcheck.commands.verify import terminal
    from farcheck.proof.tactics.checker import Checker
    from farcheck.theorems import catalog, library

    cited = [claim for name, claim in library.by_id().items() if name == id and claim not in catalog.claims()]
    checker = Checker()
    for position, claim in enumerate(cited or catalog.select([id])):
        if position > 0:
            click.echo()
        click.echo(terminal.details(checker.check(claim)))
