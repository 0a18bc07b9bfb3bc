"""Symbols for the results of an implementation that no claim mentions. Only the extra checks use them.

They are entered in the glossary, which refuses a claim that would give one of these names another meaning.
"""

from farcheck.theorems.notation.symbols import P, family, matrix, number
from farcheck.theorems.specifications import shared, tempering

log_t, precision = tempering.log_t, shared.precision

beta = number("beta", r"\beta", "the δ from which `outer_region` says that the network is affine")
exact_precision = matrix("exact_precision", P, P, r"\Lambda^{*}", "the same from exact derivatives")

p_one = number("p_one", "p", "Laplace's probability of class 1")
p_one_t = number("p_one_t", "p_t", "the tempered probability of class 1")
p_sampled = number("p_sampled", r"\hat p", "Laplace's Monte Carlo probability of the last class")
p_sampled_t = number("p_sampled_t", r"\hat p_t", "the tempered Monte Carlo probability of the last class")
p_sampled_t_on_ray = family("p_sampled_t", 1, r"\hat p_t(#1 x)", "the same at δx")

predicted = number("predicted", r"\hat y", "the class that Laplace predicts", whole=True)
predicted_t = number("predicted_t", r"\hat y_t", "the class that tempering predicts", whole=True)
predicted_pooled = number("predicted_pooled", r"\bar y_t", "the same with the pooled link", whole=True)

# The results of `limit_proba`.
conf_map_limit = number("conf_map_limit", r"c^\infty_{\mathrm{MAP}}", "the plain network's far confidence")
conf_limit = number("conf_limit", r"c^\infty", "Laplace's far confidence")
conf_t_limit = number("conf_t_limit", r"c^\infty_t", "the tempered far confidence")
top_T_limit = number("top_T_limit", r"c^\infty_T", "the far confidence after temperature scaling")
p_map_limit = family("p_map_limit", 1, r"p^{\mathrm{MAP},\infty}", "the plain network's far probabilities")
p_probit_limit = family("p_probit_limit", 1, r"p^\infty", "Laplace's far probabilities")
p_probit_t_limit = family("p_probit_t_limit", 1, r"p^{t,\infty}", "the tempered far probabilities")
p_pooled_limit = family("p_pooled_limit", 1, r"\bar p^{t,\infty}", "the same with the pooled link")
