import copy
import re
from dataclasses import replace

import pytest
import torch
from torch import nn

import farcheck as fc
from farcheck.commands.audit import claims
from farcheck.commands.audit.methods import TunedMethods
from farcheck.impl.predictors.links import closed_forms
from farcheck.impl.predictors.tempering import density, predictor
from farcheck.theorems import catalog
from farcheck.theorems.notation.needs import Needs

pytestmark = pytest.mark.filterwarnings("ignore:no finite temperature")


def mlp(outputs, activation=nn.ReLU, bias=True):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        return nn.Sequential(nn.Linear(2, 6, bias), activation(), nn.Linear(6, outputs, bias))


@pytest.fixture
def check(train):
    def run(model):
        labelled = train[0], fc.MAP(model).predict(train[0].roll(1, 1) + train[0])
        laplace = fc.Laplace(model).fit(labelled)
        tempered = fc.DynamicTempering(laplace, 0.3).fit(labelled)
        methods = TunedMethods(fc.MAP(model), fc.TemperatureScaling(model).fit(labelled), laplace, tempered)
        inputs = torch.tensor([[0.3, 0.4], [-1.5, 1.0], [9.0, -7.0]])
        return {each.id: each for each in claims.check_claims(methods, inputs, train[0], 0.01)}

    return run


def having(status, checks):
    return {name for name, each in checks.items() if each.status == status}


def test_an_audit_accounts_for_every_proved_claim(result):
    checks = {each.id: each for each in result.claims}
    proved = {claim.id for claim in catalog.claims() if claim.fault is None}
    assert checks.keys() == proved
    assert not having("failed", checks)
    assert having("held", checks) >= {"far.ratio", "far.radius", "laplace.limit", "dpt.theorem2.repaired"}
    assert 0 < checks["far.radius"].held < checks["far.radius"].inputs
    assert all((each.reason is None) == (each.status == "held") for each in checks.values())
    page = result._repr_markdown_()
    assert all(page.count(f"`{name}`") >= 1 for name in checks)


@pytest.mark.parametrize(
    ("model", "held", "reasons"),
    [
        (mlp(1), {"relu.outer-region"}, {"relu.homogeneous": "without biases", "map.tanh": "tanh"}),
        (mlp(1, bias=False), {"relu.homogeneous", "dpt.theorem1.repaired", "dpt.theorem1.limit"}, {}),
        (mlp(1, nn.ReLU6, bias=False), {"laplace.limit"}, {"relu.homogeneous": "without biases"}),
        (mlp(1, nn.Tanh).double(), {"map.tanh", "far.radius"}, {"laplace.limit": "not piecewise affine"}),
        (mlp(3), {"far.multiclass", "multiclass.pooled", "map.temperature"}, {"far.ratio": "has 3"}),
        (mlp(3, nn.GELU), {"far.multiclass"}, {"multiclass.finite": "not piecewise affine"}),
        (mlp(2), {"dpt.t-bounds"}, {"inactive.growth": "inactive"}),
    ],
)
def test_which_claims_apply(check, model, held, reasons):
    checks = check(model)
    assert not having("failed", checks)
    assert having("held", checks) >= held
    for name, reason in reasons.items():
        assert (checks[name].status, reason in checks[name].reason) == ("inapplicable", True)
    assert all(checks[name].reason.startswith("in need of every") for name in having("unchecked", checks))


def test_what_a_claim_requires_decides_and_not_its_id_or_its_letters(check, monkeypatch):
    (limit,) = catalog.select(["laplace.limit"])
    renamed, for_tanh = replace(limit, id="renamed"), replace(limit, requires={Needs.TANH})
    monkeypatch.setattr(catalog, "claims", lambda: [renamed, for_tanh])
    checks = check(mlp(1))
    assert checks["renamed"].status == "held"
    assert checks["laplace.limit"].reason == "stated for tanh features"


def test_a_shared_head_has_no_claim_about_the_certificate(check):
    layer = nn.Linear(2, 2)
    checks = check(nn.Sequential(layer, nn.ReLU(), layer))
    assert "shares no weights" in checks["far.multiclass"].reason
    assert checks["dpt.t-bounds"].status == "held"


def test_with_many_classes_the_certificate_is_still_checked(check):
    checks = check(mlp(claims.MOST_CLASSES + 1))
    assert (checks["far.multiclass"].status, checks["multiclass.pooled"].status) == ("held", "unchecked")


def test_half_precision_is_not_passed_as_checked(check, model):
    checks = check(copy.deepcopy(model).bfloat16())
    assert having("unchecked", checks) == checks.keys()


def smaller_constant(*arguments, certify=predictor.certify):
    certificate = certify(*arguments)
    return replace(certificate, K=certificate.K / 1000)


@pytest.mark.parametrize(
    ("module", "name", "fault", "one_logit", "several"),
    [
        (closed_forms, "PROBIT_SCALE", 0.39, "probit.shrinks", "multiclass.finite"),
        (density, "_exponent", lambda d, scale: -((d / scale) ** 2), "dpt.t-bounds", "dpt.t-bounds"),
        (predictor, "certify", smaller_constant, "far.ratio", "far.multiclass"),
    ],
)
def test_a_faulty_predictor_fails(check, monkeypatch, module, name, fault, one_logit, several):
    monkeypatch.setattr(module, name, fault)
    assert one_logit in having("failed", check(mlp(1)))
    assert several in having("failed", check(mlp(3)))


@pytest.mark.parametrize(
    ("owner", "name", "fault", "symbol"),
    [
        (density, "_log_row_sums", lambda terms: terms.amax(1).log(), "t"),
        (density.Density, "_in_units", lambda _, differences: differences * 1.001, "[dt]"),
    ],
    ids=["only the nearest point", "all distances stretched"],
)
def test_t_and_d_are_compared_with_their_definitions(check, monkeypatch, owner, name, fault, symbol):
    """Both faults keep t between its bounds in terms of d, so that the statement alone cannot show them."""
    monkeypatch.setattr(owner, name, fault)
    bounds = check(mlp(3))["dpt.t-bounds"]
    assert bounds.status == "failed"
    assert re.match(rf"{symbol} is \S+ where its definition gives", bounds.reason)


def test_symbols_that_are_not_recomputed_are_named(check):
    checks = check(mlp(3))
    assert (checks["dpt.t-bounds"].not_recomputed, checks["far.multiclass"].not_recomputed) == (
        [],
        ["K", "V"],
    )


def test_a_failure_is_told_in_the_summary_and_the_report(brief, monkeypatch, model, train, val):
    monkeypatch.setattr(closed_forms, "PROBIT_SCALE", 0.39)
    faulty = fc.audit(model, train, val)
    assert "FAILED (dpt.boundary" in str(faulty)
    assert str(faulty).startswith("Do not rely on this audit")
    assert "**Failed:** z" in faulty._repr_markdown_()
