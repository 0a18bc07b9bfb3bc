"""A fixed order on terms and on the indices of a multiple sum.

A poor order only leaves two equal sums looking different. `normal_form` checks the one property that it
relies on: an index comes after those that its size mentions.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from hashlib import blake2b

from farcheck.proof.kernel.logic.terms import Term

OPENED = "~"
"""Starts the names of variables that are open only while a term is normalised."""
_COMMUTATIVE = {"add", "mul", "eq", "max", "min"}


def _hash(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=12).hexdigest()


@lru_cache(maxsize=1 << 18)
def digest(term: Term) -> str:
    """A name for the term that is the same in every process."""
    return _hash(term.op, term.data, term.variable.value, *map(digest, term.args))


@lru_cache(maxsize=1 << 18)
def arrange(term: Term) -> Term:
    """Sort the arguments of commutative operators, and forget the names of bound variables."""
    args = list(map(arrange, term.args))
    if term.op == "lambda":
        return Term("lambda", *args, data="", variable=term.variable)
    return term.with_args(sorted(args, key=digest) if term.op in _COMMUTATIVE else args)


def order_indices(
    sizes: Mapping[Term, Term], factors: Sequence[Term], symmetric: Collection[Term]
) -> list[Term]:
    """Order the indices of a sum by their role in it, each after those that its size mentions.

    This is colour refinement: an index is coloured by where it occurs, until all colours differ.
    """

    def outline(term: Term, colours: Mapping[Term, str]) -> str:
        if not any(name.startswith(OPENED) for name in term.names):
            return digest(term)
        if not term.args:
            return colours.get(term, OPENED)
        parts = [outline(arg, colours) for arg in term.args]
        # The arguments after the first `fixed` ones can be swapped.
        fixed = len(parts) - 2 if term in symmetric else len(parts)
        if term.op in _COMMUTATIVE:
            fixed = 0
        return _hash(term.op, term.data, parts[:fixed], sorted(parts[fixed:]))

    def refine(colours: dict[Term, str]) -> dict[Term, str]:
        refined = {}
        for index, colour in colours.items():
            marked = {**colours, index: "*"}
            roles = sorted(outline(f, marked) for f in [*factors, *sizes.values()] if index.data in f.names)
            refined[index] = _hash(colour, outline(sizes[index], colours), roles)
        return refined

    def depth(index: Term) -> int:
        return max((1 + depth(other) for other in sizes if other.data in sizes[index].names), default=0)

    colours = dict.fromkeys(sizes, "")
    while (distinct := len(set(colours.values()))) < len(colours):
        colours = refine(colours)
        counts = Counter(colours.values())
        if len(counts) == distinct:
            tied = min((index for index in colours if counts[colours[index]] > 1), key=colours.__getitem__)
            colours[tied] = _hash(colours[tied], "chosen")
    return sorted(sizes, key=lambda index: (depth(index), colours[index]))
