from types import SimpleNamespace

import pytest

import farcheck as fc
from farcheck.checks import check_claim, load_implementation
from farcheck.theorems import catalog


def check(id, implementation, **options):
    return check_claim(catalog.select([id])[0], implementation, **{"examples": 15, **options})


class Bare:
    """Offers last-layer moments and a covariance, and nothing else."""

    def __init__(self, model, **options):
        if options["subset_of_weights"] == "all":
            raise NotImplementedError("all weights")
        self.inner = fc.Laplace(model, **options)

    def fit(self, train):
        self.posterior_covariance = self.inner.fit(train).posterior_covariance

    def logit_moments(self, x):
        return [part.numpy() for part in self.inner.logit_moments(x)]


def offering(laplace):
    return SimpleNamespace(Laplace=laplace)


def test_a_claim_about_a_missing_predictor_is_skipped_by_name():
    evidence = check("dpt.boundary", offering(Bare))
    assert evidence.skipped == "it needs DynamicTempering"
    assert evidence.examples == 0


def test_what_is_offered_is_checked_and_the_rest_is_named():
    evidence = check("relu.homogeneous", offering(Bare))
    assert evidence.passed and evidence.hypotheses_held
    assert evidence.compared == ("Laplace.logit_moments",)
    assert {"Laplace (all weights)", "Laplace.jacobian"} <= set(evidence.lacking)
    assert all(name.startswith("last_layer") for name in evidence.structures)


def test_a_wrong_variance_is_found_with_the_least_that_can_be_offered():
    class Halved(Bare):
        def logit_moments(self, x):
            mean, variance = super().logit_moments(x)
            return mean, variance / 2

    assert check("probit.shrinks", offering(Bare)).hypotheses_held
    assert check("probit.shrinks", offering(Bare)).passed
    assert check("probit.shrinks", offering(Halved)).problem.startswith("v is")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError"),
        (lambda: ([1.0], [1.0]), "shape"),
        (lambda: None, "raised"),
    ],
)
def test_an_error_or_a_wrong_shape_fails_the_check(answer, cause):
    class Broken(Bare):
        def logit_moments(self, x):
            return answer()

    evidence = check("probit.shrinks", offering(Broken))
    assert evidence.violation.kind == "error"
    assert cause in evidence.problem


def test_an_object_that_offers_nothing_is_refused():
    with pytest.raises(fc.InputError, match="offers nothing"):
        load_implementation("math:pi")


def test_a_seed_repeats_a_run_and_another_does_not():
    first, again, other = (check("dpt.t-bounds", None, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(("prior_factor", "passes"), [(1, True), (2, False)])
@pytest.mark.parametrize("id", ["dpt.near-data.repaired", "far.multiclass"])
def test_probabilities_alone_are_enough(id, prior_factor, passes):
    class Opaque:
        def __init__(self, predictor):
            self.predictor, self.predict_proba = predictor, predictor.predict_proba

        def fit(self, train):
            self.predictor.fit(train)

    def laplace(model, prior_precision, **options):
        return Opaque(fc.Laplace(model, prior_precision=prior_precision * prior_factor, **options))

    def tempering(laplace, lengthscale):
        return Opaque(fc.DynamicTempering(laplace.predictor, lengthscale))

    evidence = check(id, SimpleNamespace(Laplace=laplace, DynamicTempering=tempering))
    assert evidence.hypotheses_held and evidence.passed == passes, evidence.problem
