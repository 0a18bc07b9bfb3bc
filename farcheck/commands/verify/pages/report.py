"""Lists the files of a verification report, and fills each page's template with its data."""

import shlex
from collections import Counter, defaultdict

from farcheck.commands.verify import record
from farcheck.commands.verify.outcome import CheckedClaim, Options, Verification
from farcheck.commands.verify.pages import graph, numeric
from farcheck.commands.verify.pages.claim_pages import (
    PAGES,
    SPECIFICATIONS_PAGE,
    fault_text,
    image,
    markup_for,
    page_of,
    repair_text,
)
from farcheck.commands.verify.pages.kernel_rules import kernel_rules
from farcheck.commands.verify.pages.papers import (
    FAULTS,
    PAPERS,
    Paper,
    paper_of,
    place,
    position,
    short_source,
)
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.tactics.results import Verdict
from farcheck.reporting import steps
from farcheck.reporting.markdown.markup import Markup
from farcheck.reporting.markdown.page import BADGES
from farcheck.reporting.markdown.points import describe
from farcheck.reporting.markdown.proofs import stated
from farcheck.reporting.markdown.statement import outline, typeset
from farcheck.reporting.oracles import BELIEFS
from farcheck.support.templates import render
from farcheck.support.text import printable
from farcheck.theorems import catalog, library
from farcheck.theorems.specifications import SPECIFICATIONS

HEADLINES = ("laplace.limit", "dpt.theorem2.repaired", "dpt.boundary", "far.radius")
"""The claims that the overview names as the main results, if they are proved."""


def report_files(outcome: Verification) -> dict[str, str | bytes]:
    """The content of each file, by its path. Only a run on all claims has errata and the certificate."""
    files: dict[str, str | bytes] = {record.FILE: record.as_json(outcome), "facts.md": _facts(outcome)}
    files |= {f"{PAGES}/{id}.md": page_of(id, outcome) for id in outcome.results}
    files |= {f"figures/{id}.png": png for id, png in outcome.figures.items()}
    if outcome.specifications:
        files[SPECIFICATIONS_PAGE] = _specifications(outcome)
    if outcome.options.implementation is not None:
        return files | {"README.md": _conformance(outcome)}
    if outcome.covers_papers:
        files |= {paper.errata: _errata(paper, outcome) for paper in PAPERS}
        files["certificate.md"] = _filled("certificate.md.j2", outcome, picture=image("far.radius", outcome))
    return files | {"README.md": _overview(outcome), "graph.md": _graph(outcome)}


def _filled(template: str, outcome: Verification, **values: object) -> str:
    shared = {"outcome": outcome, "markup": markup_for(outcome), "command": _command(outcome)}
    return render(__package__, template, {**shared, "tally": numeric.tally_cell, "papers": PAPERS, **values})


def _command(outcome: Verification) -> str:
    """The command line that repeats this run."""
    words = ["farcheck", "verify", *(() if outcome.complete else [*outcome.entries, *outcome.specifications])]
    for name, value in vars(outcome.options).items():
        if value != getattr(Options(), name):
            words += [f"--{name}", str(value)]
    return printable(shlex.join(words))


def _made_by(paper: Paper, outcome: Verification) -> list[CheckedClaim]:
    """The claims that the paper makes, in its own order."""
    own = (entry for entry in outcome.entries.values() if paper_of(entry.claim) == paper)
    return sorted(own, key=lambda entry: position(entry.claim, paper))


def _overview(outcome: Verification) -> str:
    entries = list(outcome.entries.values())
    authors = {f"The {paper.name}": _made_by(paper, outcome) for paper in PAPERS}
    theirs = [each for own in authors.values() for each in own]
    ours = [each for each in entries if not paper_of(each.claim)]
    authors["Our repairs"] = [each for each in ours if catalog.original(each.claim)]
    authors["Our own questions"] = [each for each in ours if not catalog.original(each.claim)]
    proved = {each.claim.id: each for each in entries if _category(each) == "proved"}
    groups = {
        title: [outcome.entries[claim.id] for claim in claims if claim.id in outcome.entries]
        for title, claims in catalog.grouped().items()
    }
    return _filled(
        "overview.md.j2",
        outcome,
        theirs=Counter(map(_category, theirs)),
        repaired=sum(f"{each.claim.id}.repaired" in proved for each in theirs),
        tallies={name: Counter(map(_category, own)) for name, own in authors.items() if own},
        headlines={proved[id].claim: catalog.original(proved[id].claim) for id in HEADLINES if id in proved},
        failing={FAULTS[fault]: [each for each in theirs if _category(each) == fault] for fault in FAULTS},
        broken=[
            each.claim for each in theirs if each.claim.id in proved and steps.broken(each.result.printed)
        ],
        groups={title: own for title, own in groups.items() if own},
        hard_cases=sum((Counter(each.evidence.hard_cases) for each in entries), Counter[str]()),
        measured=[each for each in entries if each.frequency],
        rate=numeric.rate,
        badges=BADGES,
        source=short_source,
    )


def _category(entry: CheckedClaim) -> str:
    """The column of the overview that counts this claim: `proved`, its kind of fault, or `other`."""
    if entry.result.verdict == Verdict.REFUTED and entry.claim.fault:
        return entry.claim.fault
    return "proved" if entry.result.verdict == Verdict.PROVED else "other"


def _errata(paper: Paper, outcome: Verification) -> str:
    results = [entry.result for entry in _made_by(paper, outcome)]
    faulty = [each for each in results if each.verdict != Verdict.PROVED or steps.broken(each.printed)]
    return _filled(
        "errata.md.j2",
        outcome,
        paper=paper,
        faulty=faulty,
        sound=[each for each in results if each not in faulty],
        place=place,
        outline=outline,
        describe=describe,
        fault_text=fault_text,
        repair_text=repair_text,
        broken=steps.broken,
        stated=stated,
        words=steps.WORDS,
    )


def _graph(outcome: Verification) -> str:
    diagrams = {title: graph.diagram(claims, outcome.results) for title, claims in catalog.grouped().items()}
    return _filled("graph.md.j2", outcome, diagrams=diagrams)


def _conformance(outcome: Verification) -> str:
    """The overview of a run on someone else's implementation."""
    skipped: dict[str, list[str]] = defaultdict(list)
    for id, entry in outcome.entries.items():
        if entry.evidence.skipped is not None:
            skipped[entry.evidence.skipped].append(id)
    checked = [entry for entry in outcome.entries.values() if entry.evidence.skipped is None]
    failed = [entry for entry in checked if not entry.evidence.passed]
    return _filled(
        "conformance.md.j2",
        outcome,
        # The shortest example is the easiest to read, and goes first.
        failed=sorted(failed, key=lambda each: len(v.code) if (v := each.evidence.violation) else 10**9),
        passed=[entry for entry in checked if entry.evidence.passed],
        skipped=skipped,
        lacking=sorted({name for entry in checked for name in entry.evidence.lacking}),
    )


def _specifications(outcome: Verification) -> str:
    checked, markup = [SPECIFICATIONS[id] for id in outcome.specifications], markup_for(outcome)
    return _filled(
        "specifications.md.j2",
        outcome,
        specifications=checked,
        statements={each.id: typeset(statement_of(each), markup) for each in checked},
        evidence_text=numeric.evidence_text,
    )


def _facts(outcome: Verification) -> str:
    facts = [library.by_id()[id] for id in outcome.facts]
    entries = outcome.entries.items()
    return _filled(
        "facts.md.j2",
        outcome,
        facts=facts,
        # The glossary does not apply to facts. For example, their d is a dimension and not a distance.
        statements={fact.id: typeset(statement_of(fact), Markup()) for fact in facts},
        rules=kernel_rules(),
        oracles=BELIEFS,
        users={fact.id: [id for id, each in entries if fact.id in each.result.rests_on] for fact in facts},
    )
