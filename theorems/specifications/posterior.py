"""What a fit must give: the posterior precision, in every structure."""

from sympy import Identity

from farcheck.theorems.language import All, Claim, Define, Equal, ForAll, entry, table, when
from farcheck.theorems.notation.network import PARAMETERS
from farcheck.theorems.notation.symbols import P, Sigma, family, i, j, matrix, number, p, q, tau
from farcheck.theorems.specifications.shared import precision

rows = number("rows", "R", "the number of rows: one for each example, position and class", whole=True)
place = family("place", 1, r"\iota", "the example and position of a row", whole=True)
row_copies = family("row_copies", 1, r"\nu", "how often a row's example occurs in the data")
row_share = family("row_share", 1, r"\pi", "the network's probability of a row's class")
block = family("block", 1, r"\beta", "the block of the precision that a parameter is in", whole=True)
outward = matrix("outward", rows, P, "D", "the row's logit's derivative in the output that a parameter feeds")
inward = matrix("inward", rows, P, "U", "the input that a parameter multiplies there, or 0 if there is none")
bending = matrix(
    "bending", P, P, "E", "the logits' second derivatives, summed with their residuals as weights"
)
fisher = matrix("fisher", rows, rows, "M", "the likelihood's curvature in the logits")
counted = matrix("counted", rows, P, "V", "U with each row counted as often as it occurs")
used = matrix("used", rows, P, "T", "1 where U holds an input, and 0 elsewhere")

_ROWS, _OTHERS = (i, rows), (j, rows)
_input_mean = entry(inward.T * counted, p, q) / entry(used.T * table(_ROWS, PARAMETERS, row_copies(i)), p, p)
_in_block = entry(outward.T * fisher * outward + bending, p, q) * _input_mean

curvature = Claim(
    "impl.curvature",
    title="The posterior precision is the curvature of the whole data set, plus τI",
    reading="One formula holds for every structure. A full posterior has one block, and a diagonal one has a "
    "block for each parameter; for both, D is the Jacobian and U is 1. With Kronecker factors, each weight "
    "tensor and each bias of a linear or convolutional layer is a block, and a convolution's positions count "
    "as examples. Other parameters keep the diagonal. E is 0 unless the exact Hessian is asked for.",
    define=[
        Define(
            fisher,
            table(
                _ROWS,
                _OTHERS,
                when(
                    Equal(place(i), place(j)),
                    row_copies(i) * row_share(i) * (when(Equal(i, j), 1) - row_share(j)),
                ),
            ),
        ),
        Define(counted, table(_ROWS, PARAMETERS, row_copies(i) * entry(inward, i, p))),
    ],
    goal=All(
        ForAll(
            PARAMETERS,
            (q, P),
            Equal(
                entry(precision, p, q), when(Equal(block(p), block(q)), _in_block) + when(Equal(p, q), tau)
            ),
        ),
        Equal(Sigma * precision, Identity(P)),
    ),
)

SPECIFICATIONS = [curvature]
