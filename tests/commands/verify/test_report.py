"""The report on the real proofs, with made-up numeric evidence so that each kind of it can be shown."""

import json
import posixpath
import re
from dataclasses import replace

import pytest

from farcheck.checks.evidence import Evidence, Frequency, Replay, Violation
from farcheck.commands.verify.outcome import CheckedClaim, Options, Verification
from farcheck.commands.verify.pages.report import report_files
from farcheck.proof.kernel.logic.theorem import Oracle
from farcheck.proof.kernel.record import RULES
from farcheck.proof.tactics.results import Verdict
from farcheck.theorems import catalog, library
from farcheck.theorems.facts import FACTS
from farcheck.theorems.specifications import SPECIFICATIONS

pytestmark = pytest.mark.xdist_group("proofs")

MATHS = re.compile(r"\$`(.+?)`\$|^```math\n(.+?)\n```$", re.DOTALL | re.MULTILINE)
GITHUB_BUDGET = 2000
"""GitHub stops typesetting a page once its formulas and their opening braces number this many."""


def evidence(claim):
    violation = Violation("goal", "it is false", {}, "", "print(1)") if claim.fault else None
    return Evidence(claim.id, bool(claim.fault), examples=4, hypotheses_held=3, violation=violation)


def outcome_of(checker, claims):
    cited = library.closure(claims)
    return Verification(
        Options(),
        entries={claim.id: CheckedClaim(checker.check(claim), evidence(claim)) for claim in claims},
        lemmas={each.id: checker.check(each) for each in cited if each not in [*claims, *FACTS]},
        facts={fact.id: evidence(fact) for fact in FACTS if fact in cited},
        specifications={id: evidence(each) for id, each in SPECIFICATIONS.items()},
    )


@pytest.fixture(scope="module")
def files(checker):
    return report_files(outcome_of(checker, catalog.claims()))


def pages(files):
    return {name: text for name, text in files.items() if name.endswith(".md")}


@pytest.mark.parametrize("ids", [[], ["far.integral", "dpt.lemma1.repaired"]], ids=["all", "selection"])
def test_every_link_leads_somewhere(checker, files, ids):
    files = report_files(outcome_of(checker, catalog.select(ids))) if ids else files
    for name, text in pages(files).items():
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", MATHS.sub("", text)):
            target = files[
                posixpath.normpath(posixpath.join(posixpath.dirname(name), path)) if path else name
            ]
            headings = [
                re.sub(r"[^\w -]", "", each) for each in re.findall(r"^#+ (.*)", target, re.MULTILINE)
            ]
            assert not anchor or anchor in [each.lower().replace(" ", "-") for each in headings], (
                name,
                anchor,
            )


def test_the_mathematics_survives_github(files):
    for name, text in pages(files).items():
        formulas = [inline or block for inline, block in MATHS.findall(text)]
        assert sum(1 + each.count("{") for each in formulas) < GITHUB_BUDGET, name
        for each in formulas:
            assert not re.search(r"[<>|`]|\\\\|\\operatorname|\\phantom", each), (name, each)
        assert not re.search(r"(?<!\\)\$|```math", MATHS.sub("", text)), name
        assert not any("```math" in fold for fold in re.findall("<details>.*?</details>", text, re.DOTALL)), (
            name
        )


def test_the_first_screen_counts_the_papers_own_statements(files):
    top = "\n".join(files["README.md"].splitlines()[:30])
    assert "**17 are proved and 15 are refuted**, 3 of them in substance" in top
    assert "[dpt.theorem1](claims/dpt.theorem1.md)" in top.partition("**Substantive:**")[2]
    assert "failed" not in top


def test_the_page_of_theorem_1_marks_both_false_steps_and_gives_the_repair(files):
    page = files["claims/dpt.theorem1.md"]
    first, second = re.findall(r"❌ \*\*False:\*\*.*\n(.*)", page)
    assert ("π/8" in first, "2ℓ²" in second) == (True, True)
    assert all(figure in page for figure in ("1.451480", "0.575277"))
    assert "dpt.theorem1.repaired.md), ours, ✅ proved" in page.partition("## Repair")[2]


@pytest.mark.parametrize(
    ("id", "covered", "explains_the_head"),
    [
        ("relu.outer-region", "fully connected", False),
        ("relu.outer-region.general", "the draft's whole class", False),
        ("dpt.theorem2.repaired", "the draft's whole class", True),
        ("inactive.restriction", "fully connected", False),
        ("far.radius", "any network", True),
    ],
)
def test_a_page_says_which_networks_it_covers(files, id, covered, explains_the_head):
    page = files[f"claims/{id}.md"]
    assert f"**Networks covered:** {covered}" in page
    assert ("**The hypothesis f = aᵀg**" in page) == explains_the_head


def test_the_errata_follow_the_paper_and_blame_it_for_nothing_of_ours(files):
    def listed(paper):
        return re.findall(r"^\*\*Claimed:\*\*.*?\[([\w.-]+)\]", files[f"errata-{paper}.md"], re.MULTILINE)

    assert listed("draft") == [
        *("dpt.decay", "dpt.near-data", "inactive.same-function", "inactive.variance", "map.confidence"),
        "map.almost-all",
        *("dpt.kde-mass", "dpt.lemma1", "dpt.theorem1", "dpt.theorem1.limit", "dpt.theorem2"),
    ]
    assert len(listed("review")) == 5
    assert "neither paper makes it" in files["claims/laplace.hessian-definite.md"]


def test_one_page_lists_every_fact_that_a_verdict_rests_on(files):
    trusted = {id for claim in json.loads(files["results.json"])["claims"] for id in claim["rests_on"]}
    assert set(re.findall(r"^### (.*)", files["facts.md"], re.MULTILINE)) == trusted
    assert 0 < len(trusted) <= 15


def test_the_graph_leads_from_what_is_cited_to_what_cites_it(files):
    diagram = files["graph.md"].partition("## The far-field certificate")[2]
    node = {id: name for name, id in re.findall(r'(n\d+)\["(?:. )?([\w.-]+)"\]', diagram)}
    assert f"{node['far.ratio']} --> {node['far.radius']}" in diagram
    assert f"{node['fact.orthant']} --> {node['far.multiclass-integral']}" in diagram


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda e: {"result": replace(e.result, verdict=Verdict.UNKNOWN, point=None)}, "recorded as refuted"),
        (lambda e: {"evidence": replace(e.evidence, violation=None)}, "no violation turned up"),
        (lambda e: {"evidence": Evidence(e.claim.id, skipped="it needs more")}, "skipped"),
        (lambda e: {"frequency": Frequency(1, 100, "rays", "", "")}, "fails on 1 of 100 rays"),
        (lambda e: {"replay": Replay("held", {}, "")}, "comes out as held"),
        (
            lambda e: {"replay": Replay("violated", dict.fromkeys(e.result.point.values, 9), "")},
            "another value",
        ),
    ],
)
def test_a_disagreement_fails_the_run_and_heads_the_pages(checker, change, words):
    outcome = outcome_of(checker, catalog.select(["dpt.frozen-bias"]))
    [entry] = outcome.entries.values()
    assert not outcome.problems
    files = report_files(replace(outcome, entries={entry.claim.id: replace(entry, **change(entry))}))
    assert words in files["README.md"].partition("| Proved")[0]
    assert words in files["claims/dpt.frozen-bias.md"].partition("## Statement")[0]
    assert "agrees with these verdicts" not in files["README.md"]
    assert json.loads(files["results.json"])["passed"] is False


def test_the_page_of_facts_lists_every_rule_and_oracle_of_the_kernel():
    page = report_files(Verification(Options(), {}))["facts.md"]
    for name in [*(f"`{rule}`" for rule in RULES), *Oracle]:
        assert re.search(rf"^\| {name} \| \S.* \|$", page, re.MULTILINE), name
