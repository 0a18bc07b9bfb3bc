"""Networks that show the hypotheses of the proved claims to be met somewhere."""

from dataclasses import replace

from sympy import Rational

from farcheck.theorems.witnesses.exact import ExactNetwork, logistic

N1 = ExactNetwork([[[1]], [[1]]], x=[1], data=[([1], 1)], subset="all", tau=logistic(-1))
"""f = w₂·r(w₁x) at a stationary point, with its Laplace posterior."""

BIASED = ExactNetwork(
    [[[1, -1], [2, 1]], [[Rational(3, 2), -1]]],
    biases=[[1, -1], [Rational(1, 2)]],
    x=[2, 1],
    data=[([0, 1], 1), ([1, 0], 0)],
    covariance=[[2, 1, 0], [1, 3, -1], [0, -1, 1]],
)

THREE_CLASSES = ExactNetwork(
    [[[1]], [[2], [1], [-1]]],
    x=[2],
    data=[([1], 0), ([3], 1)],
    covariance=[[2, 1, 0], [1, 3, -1], [0, -1, 1]],
)

NARROW = ExactNetwork([[[1]], [[2]], [[0]]], biases=[[1], [-1], [0]], x=[1], data=[([2], 1), ([0], 0)])
WIDE = replace(
    NARROW,
    weights=[[[1], [3]], [[2, 0], [1, -1]], [[0, 0]]],
    biases=[[1, -2], [-1, 1], [0]],
)
"""`NARROW` with an inactive unit in each hidden layer. Its logits are 0, so its posterior is rational."""

SILENT = ExactNetwork([[[1]], [[2]], [[3]]], x=[1], data=[([-1], 1)])
SILENT_WIDE = replace(SILENT, weights=[[[1], [-3]], [[2, 0], [1, 1]], [[3, 0]]])
"""The same for a network whose logit is 0 at its datum but not at x."""
