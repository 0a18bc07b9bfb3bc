"""`farcheck export`."""

from pathlib import Path

import click

from farcheck.support.errors import InputError
from farcheck.support.output import staged, write_files
from farcheck.support.text import printable


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--out", metavar="DIR", type=Path, required=True, help="The folder to write.")
@click.option("--check", is_flag=True, help="Also compile the proofs. This needs Coq.")
@click.pass_context
def export(context: click.Context, ids: tuple[str, ...], out: Path, check: bool) -> None:
    """Write the proofs of the papers' claims as Rocq (Coq) source, which `make` checks without farcheck.

    Without an ID, it exports every proved claim. IDs select claims as in `farcheck verify`, and the lemmas
    that they cite come along. What Rocq cannot check becomes a premise, which export.json lists as unchecked.

    The exit status is 1 if a claim is not proved here although its file says so, or if Rocq rejects a proof.
    """
    from farcheck.proof.rocq import compiler, folder
    from farcheck.proof.rocq.derivation import derivations
    from farcheck.proof.tactics.checker import Checker
    from farcheck.support.progress import track
    from farcheck.theorems import catalog

    claims = [claim for claim in catalog.select(ids) if catalog.recorded_verdict(claim) == "proved"]
    if not claims:
        raise InputError("the selected claims are refuted, so there is no proof to export")
    if check:
        compiler.require_coq()
    with staged(out, "export") as scratch:
        exported = folder.export(derivations(Checker(), track(claims, "proofs")))
        write_files(scratch, exported.files)
    wanted = {claim.id for claim in claims}
    click.echo(folder.summary(exported, wanted))
    click.echo(f"To check them, run `make` in {printable(str(out))}" if not check else "Compiling them.")
    problems = [f"{id} was not proved" for id in sorted(wanted - {claim.id for claim in exported.claims})]
    if check:
        compiled = compiler.compile_export(exported)
        problems += compiled.problems
        if not compiled.problems:
            click.echo("Rocq accepts every proof, with no axioms but those of its standard library.")
    for problem in problems:
        click.echo(f"farcheck: {printable(problem)}", err=True)
    context.exit(1 if problems else 0)
