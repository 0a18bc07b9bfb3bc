"""Lists the kernel's rules for facts.md, from their own docstrings, so that the list cannot go stale."""

from farcheck.proof.kernel.logic import axioms, laws, rules
from farcheck.proof.kernel.record import RULES

_GROUPS = {
    rules.__name__: "Primitive rules",
    axioms.__name__: "Axioms",
    laws.__name__: "Laws of the elementary functions",
}


def kernel_rules() -> dict[str, dict[str, str]]:
    """Under each heading, the first paragraph of each rule's docstring, by the rule's name."""
    groups: dict[str, dict[str, str]] = {heading: {} for heading in _GROUPS.values()}
    for name, rule in sorted(RULES.items(), key=lambda item: item[1].__module__):
        summary = (rule.__doc__ or "").split("\n\n")[0]
        heading = _GROUPS.get(rule.__module__, "Rules that ask an oracle")
        groups.setdefault(heading, {})[name] = " ".join(summary.split())
    return groups
