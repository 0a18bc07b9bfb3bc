"""Says in words what the kernel believes when it asks each oracle."""

from farcheck.proof.kernel.logic.theorem import Oracle

BELIEFS = {
    Oracle.Z3: "When Z3 answers that polynomial constraints have no real solution (`unsat`), they have none.",
    Oracle.BALLS: "The intervals (balls) that the library Arb computes contain the true values.",
    Oracle.POLYNOMIALS: "Exact arithmetic on polynomials decides whether two rational functions are equal.",
    Oracle.SUMS: "A finite sum, or an entry of a product of matrices, equals its normal form.",
    Oracle.SERIES: "A function's expansion at +∞ gives its limit.",
    Oracle.POINTS: "Putting exact values in place of the symbols gives a formula's value at that point.",
}
