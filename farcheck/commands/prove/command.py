"""`farcheck prove`."""

import re
from contextlib import nullcontext
from pathlib import Path

import click

from farcheck.support.errors import InputError
from farcheck.support.output import staged


# A claim may start with a minus sign. If -h were an option, click would find it in `-tanh(x) < 1`.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("claim", metavar="CLAIM-OR-FILE")
@click.option(
    "--assume", metavar="H", multiple=True, help='A hypothesis such as "0 < x < 1". You may give several.'
)
@click.option("--timeout", default=60.0, show_default=True, help="Give up after this many seconds.")
@click.option("--json", "as_json", is_flag=True, help="Print the answer as JSON.")
@click.option(
    "--out", metavar="DIR", type=Path, help="Also write the answer to this folder, as Markdown and JSON."
)
@click.option("--rocq", metavar="DIR", type=Path, help="Also write the proof to this folder, as Rocq source.")
@click.pass_context
def prove(
    context: click.Context,
    claim: str,
    assume: tuple[str, ...],
    timeout: float,
    as_json: bool,
    out: Path | None,
    rocq: Path | None,
) -> None:
    """Check whether a claim is true, and which steps of its derivation hold.

    \b
      farcheck prove "log(1+x) <= x" --assume "x > -1"
      farcheck prove appendix.toml
      farcheck prove claims.py:lemma

    The answer is proved, refuted, undefined, vacuous or unknown. The exit status is 0 only if the claim
    and all its steps are proved.
    """
    if claim == "-h":
        click.echo(context.get_help())
        return
    from farcheck.commands.prove import display, files, run

    source: object = claim
    if claim.lower().endswith(".toml"):
        source = Path(claim)
    elif re.fullmatch(r".+\.py(:[\w.]+)?|[\w.]+:[\w.]+", claim):
        source = files.load_claim(claim)
    elif re.fullmatch(r"[^<>=≤≥≠()]+\.(tex|md)", claim):
        raise InputError(f"to go through a paper, run `farcheck check {claim}`")
    elif re.fullmatch(r"[^<>=≤≥≠()]+\.[A-Za-z]\w*", claim):
        raise InputError(f"{claim} looks like a file, and a derivation must be a .toml or a .py file")
    with nullcontext() if out is None else staged(out, "prove") as folder:
        answer = run.prove(source, assume, timeout=timeout)
        if folder is not None:
            from farcheck.commands.prove.page import write_page

            write_page(answer, folder)
    click.echo(display.as_json(answer) if as_json else f"{answer}\n", nl=False)
    if rocq is not None:
        from farcheck.commands.prove.rocq import write_export

        click.echo(write_export(answer, rocq, timeout), err=True)
    context.exit(0 if answer else 1)
