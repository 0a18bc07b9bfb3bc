"""Proves the kernel's laws of single functions from a few lemmas of the prelude about each."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations
from math import factorial

from farcheck.proof.kernel.logic import laws
from farcheck.proof.kernel.logic.binders import apply, bind
from farcheck.proof.kernel.logic.terms import ONE, PI, TRUE, ZERO, Term, eq, le, lift, lt
from farcheck.proof.kernel.oracles.smt.encoding import visible
from farcheck.proof.rocq.arithmetic.deciding import Arithmetic, Lead
from farcheck.proof.rocq.writing.equations import Equality, Equations, is_polynomial, nameless
from farcheck.proof.rocq.writing.notation import WORDS, NoTranslation, call

_HALF = lift(Fraction(1, 2))
_VALUES = {
    "exp": [(ZERO, ONE)],
    "ln": [(ONE, ZERO)],
    "sqrt": [(ZERO, ZERO)],
    "sigmoid": [(ZERO, _HALF)],
    "Phi": [(ZERO, _HALF)],
    "atan": [(-ONE, -PI / 4), (ZERO, ZERO), (ONE, PI / 4)],
    "asin": [(-ONE, -PI / 2), (ZERO, ZERO), (ONE, PI / 2)],
}
"""The functions that increase, each with the values that its lemma `_value` lists."""
_WITH_LAWS = {*_VALUES, "sin", "cos", "floor"}
_MIRROR_SUMS = {"sigmoid": ONE, "Phi": ONE, "asin": ZERO, "atan": ZERO}
MOST_RELATED_ATOMS = 8


def word(atom: Term) -> str:
    """The prelude's name for the function at the top of a term."""
    if atom.op == "root":
        return "sqrt" if atom.data == 2 else "root"
    return WORDS.get(atom.op, atom.op)


def _domain(atom: Term) -> Term:
    (u,) = atom.args
    return {"ln": lt(0, u), "sqrt": le(0, u), "asin": Term("and", le(-1, u), le(u, 1))}.get(word(atom), TRUE)


def _range(atom: Term) -> Term | None:
    """What the lemma `_range` of the function at the top says about its value."""
    (u,), y, both = atom.args, atom, partial(Term, "and")
    size = Term("abs", u)
    match word(atom):
        case "exp":
            return lt(0, y)
        case "sqrt":
            return both(le(0, y), eq(y**2, u))
        case "sigmoid":
            return both(lt(0, y), lt(y, 1))
        case "atan":
            return both(lt(-PI / 2, y), lt(y, PI / 2))
        case "floor":
            return both(le(y, u), lt(u, y + 1))
        case "sin":
            right = _if(lt(0, u), both(lt(-u, y), lt(y, u), _if(lt(u, PI), lt(0, y))))
            left = _if(lt(u, 0), both(lt(u, y), lt(y, -u), _if(lt(-PI, u), lt(y, 0))))
            return both(le(-1, y), le(y, 1), _if(eq(u, 0), eq(y, 0)), right, left)
        case "cos":
            signs = [_if(lt(size, PI / 2), lt(0, y)), _if(eq(size, PI / 2), eq(y, 0))]
            signs.append(_if(lt(PI / 2, size), lt(size, PI * 3 / 2), lt(y, 0)))
            below = _if(lt(0, size), lt(size, PI * 2), lt(y, 1))
            return both(le(-1, y), le(y, 1), _if(eq(u, 0), eq(y, 1)), *signs, below)
    return None


def _if(*formulas: Term) -> Term:
    first, *rest = formulas
    return Term("implies", first, _if(*rest)) if rest else first


class FunctionLaws:
    def __init__(self, arithmetic: Arithmetic, equations: Equations) -> None:
        self._arithmetic, self._equations, self._source = arithmetic, equations, arithmetic.source
        self._lemma = arithmetic.lemma

    def prove(self, rule: str, goal: Term, *arguments: object) -> str:
        """A proof of what the law with this name gives for these arguments."""
        if goal is TRUE:
            return "I"
        atoms = [each for each in arguments if isinstance(each, Term)]
        inner = [arg for atom in atoms for arg in atom.args]
        match rule, atoms:
            case "meaning", [atom]:
                leads = self._meaning(atom)
            case "through_exp", [atom]:
                leads = [self._lemma(goal, "sigmoid_exp", *inner)]
            case "whole", _:
                leads = [
                    Lead(
                        goal, lambda: self._source.use("whole_apart", *inner, *map(self._source.whole, inner))
                    )
                ]
            case "arc", [atom]:
                sine = inner[0] if atom.op == "asin" else inner[0] * Term("cos", atom)
                leads = [
                    self._lemma(_if(_domain(atom), eq(Term("sin", atom), sine)), f"{atom.op}_arc", *inner)
                ]
            case "power_rules", [base, exponent]:
                return self._source.use(rule, base, exponent, self._source.whole(exponent))
            case "powers", [first, second]:
                return self._arithmetic.prove(
                    goal, self._powers(first, second), {*atoms, *self._opaque(inner, atoms)}
                )
            case "related", [first, second]:
                leads = self._related(first, second)
            case "mirrored", [first, second]:
                opposite = second.with_args([-second.args[0]])
                mirror = _if(_domain(second), eq(second + opposite, _MIRROR_SUMS[word(second)]))
                leads = [
                    self._lemma(mirror, f"{word(second)}_mirror", *second.args),
                    *self._related(first, opposite),
                ]
            case _:
                raise NoTranslation(f"the law {rule} has no proof")
        if len(leads) == 1 and leads[0].formula is goal:
            return leads[0].proof()
        return self._arithmetic.prove(goal, leads, self._opaque(inner, atoms))

    def about(self, formulas: Iterable[Term]) -> list[Lead]:
        """The laws of the functions in these formulas. Each is proved only if it is used."""
        atoms = [
            atom
            for atom in visible(map(nameless, formulas), set())
            if atom.op == "div" or word(atom) in _WITH_LAWS
        ]
        atoms = [atom for atom in atoms if not is_polynomial(atom)]
        leads = [self.rough_pi(), *(lead for atom in atoms for lead in self._meaning(atom))]
        for name in _VALUES:
            alike = [atom for atom in atoms if word(atom) == name][:MOST_RELATED_ATOMS]
            leads += [lead for pair in combinations(alike, 2) for lead in self._related(*pair)]
        return leads

    def rough_pi(self) -> Lead:
        return self._lemma(Term("and", lt(3, PI), le(PI, 4)), "pi_range")

    def _opaque(self, arguments: list[Term], atoms: list[Term]) -> set[Term]:
        """The arguments that a law holds for whatever they are. Hiding them lets all uses share one lemma."""
        candidates = {each for each in arguments if each.names and each not in atoms}
        inside = {part for each in candidates for part in visible(each.args, set())}
        return set() if candidates & inside else candidates

    def _meaning(self, atom: Term) -> list[Lead]:
        name = word(atom)
        match atom.op, atom.args:
            case "div", (top, bottom):
                return [
                    self._lemma(
                        _if(Term("not", eq(bottom, 0)), eq(atom * bottom, top)), "div_meaning", top, bottom
                    )
                ]
            case "pow", _:
                return []
            case _, (u,) if name in _WITH_LAWS:
                pass
            case _:
                raise NoTranslation(f"the prelude has no laws of {name}")
        bounds = _range(atom)
        leads = [] if bounds is None else [self._lemma(_if(_domain(atom), bounds), f"{name}_range", u)]
        if name not in _VALUES:
            return [*leads, self.rough_pi()]
        if name == "Phi":
            x = Term("real", data="x")
            bounded = Term("forall", bind(x, Term("and", lt(0, Term("Phi", x)), lt(Term("Phi", x), 1))))
            given = partial(self._source.unchecked, "the law that Φ lies between 0 and 1", [], bounded)
            leads.append(Lead(apply(bounded.args[0], u), lambda: self._source.use(given(), u)))
        points = [(atom.with_args([x]), y) for x, y in _VALUES[name]]
        leads.append(self._lemma(Term("and", *(eq(*point) for point in points)), f"{name}_value"))
        return leads + [lead for known, _ in points for lead in self._related(atom, known)]

    def _related(self, first: Term, second: Term) -> list[Lead]:
        """That equal arguments give equal values, and that an increasing function keeps their order."""
        pairs = {
            n: (a, b) for n, (a, b) in enumerate(zip(first.args, second.args, strict=True)) if a is not b
        }
        equal = [eq(*pair) for pair in pairs.values()]

        def congruence() -> str:
            parts = {n: Equality(a, b, self._source.hypothesis(eq(a, b))) for n, (a, b) in pairs.items()}
            proof = self._equations.proof(self._equations.by_position(first, parts))
            for formula in reversed(equal):
                proof = self._source.assuming(formula, proof)
            return proof

        return (
            [Lead(_if(*equal, eq(first, second)), congruence), *self._orders(first, second)] if pairs else []
        )

    def _orders(self, first: Term, second: Term) -> Iterator[Lead]:
        for a, b in [(first, second), (second, first)] if word(first) in _VALUES else []:
            formula = _if(_domain(a), _domain(b), lt(*a.args, *b.args), lt(a, b))
            yield self._lemma(formula, f"{word(a)}_order", *a.args, *b.args)

    def _powers(self, first: Term, second: Term) -> list[Lead]:
        if first.data != second.data:
            low, high = sorted((first, second), key=lambda power: power.data)
            (a,), (b,) = low.args, high.args
            cases = _if(lt(1, a), lt(low, high)), _if(lt(a, 1), lt(high, low)), _if(eq(a, 1), eq(low, high))
            lemma = f"exponent_order {low.data} {high.data}"
            return [self._lemma(_if(eq(a, b), lt(0, a), Term("and", *cases)), lemma, a, b, "eq_refl")]
        leads, is_odd = [], first.data % 2
        for x, y in [(first, second), (second, first)]:
            a, b = (power.args[0] if is_odd else Term("abs", *power.args) for power in (x, y))
            formula = Term("and", _if(lt(a, b), lt(x, y)), _if(eq(a, b), eq(x, y)))
            lemma = f"{'odd' if is_odd else 'even'}_order {(first.data - 1) // 2}"
            leads.append(self._lemma(formula, lemma, *x.args, *y.args))
        return leads

    def of_taylor(self, goal: Term, atom: Term, centre: Term, count: int) -> str:
        """The law `wave_taylor`."""
        source, equations, (u,) = self._source, self._equations, atom.args
        first, step, wave = int(atom.op == "cos"), u - centre, [Term("sin", centre), Term("cos", centre)]
        polynomial, proof = ZERO, "(eq_refl 0)"
        for k in range(count):
            wave.append(-wave[-2])
            proof = source.use(f"taylor_next {first}", centre, step, str(k), polynomial, proof)
            polynomial += wave[first + k] * step**k / factorial(k)
        stated = goal.args[0].args[0].args[1].args[0]
        same = call("eq_trans", equations.proof(equations.by_ring(stated, polynomial)), proof)
        return source.use(f"wave_taylor {first} {count}", centre, u, stated, same)

    def of_angles(self, total: Term, angles: laws.Angles, turns: Term) -> str:
        """The law `angle_sum`."""
        source = self._source
        proof = source.use("angle_turns", turns, source.whole(turns))
        for angle, subtracted in angles:
            proof = source.use("angle_minus" if subtracted else "angle_plus", angle, proof)
        return source.use("angle_equal", total, proof)

    def of_exponentials(self, goal: Term, weights: laws.Weights) -> str:
        """The laws `product` and `tangent`, from the equation exp(Σ k·u)·bottom = top."""
        source, total, top, bottom = self._source, ZERO, ONE, ONE
        guards = list(dict.fromkeys(lt(0, atom.args[0]) for atom, _ in weights if atom.op == "log"))
        proof, hidden = "graph_start", list[Term]()
        for atom, k in weights:
            u, power = (atom.args[0], atom) if atom.op == "exp" else (atom, atom.args[0])
            same = (
                source.use("eq_refl", atom)
                if atom.op == "exp"
                else source.use("exp_ln", power, source.hypothesis(lt(0, power)))
            )
            if k:
                proof = source.use(
                    "graph_up" if k > 0 else "graph_down",
                    str(abs(k)),
                    total,
                    top,
                    bottom,
                    u,
                    power,
                    proof,
                    same,
                )
                total, top, bottom = (
                    total + u * k,
                    top * power**k if k > 0 else top,
                    bottom * power**-k if k < 0 else bottom,
                )
            hidden += atom.args
        line = (total + 1) * bottom
        gives = Term(
            "and",
            _if(lt(0, total), lt(bottom, top)),
            _if(lt(total, 0), lt(top, bottom)),
            _if(eq(total, 0), Term("and", eq(top, bottom), eq(line, top))),
            Term("or", eq(total, 0), lt(line, top)),
        )
        proof = source.use("graph_laws", total, top, bottom, proof)
        for guard in reversed(guards):
            proof = source.assuming(guard, proof)
        lead = Lead(_if(*guards, gives), partial(str, proof))
        return self._arithmetic.prove(goal, [lead], self._opaque(hidden, [atom for atom, _ in weights]))
