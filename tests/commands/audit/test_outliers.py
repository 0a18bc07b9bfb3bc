"""What an audit says of the user's own outliers."""

import copy

import numpy as np
import pytest
import torch
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import train_test_split
from torch import nn

import farcheck as fc
from farcheck.commands.audit.outliers.detection import clearly_better, compare
from farcheck.commands.audit.outliers.scores import SCORE_TITLES
from farcheck.commands.audit.units import _has_mixed_units


class Standardised(nn.Module):
    def __init__(self, x):
        super().__init__()
        self.register_buffer("mean", x.mean(0))
        self.register_buffer("deviation", x.std(0))
        self.layers = nn.Sequential(nn.Linear(30, 32), nn.ReLU(), nn.Linear(32, 2))

    def forward(self, x):
        return self.layers((x - self.mean) / self.deviation)


@pytest.fixture(scope="module")
def cancer():
    """A model with its scaler inside, and outliers that have one column in the wrong unit."""
    frame, labels = load_breast_cancer(return_X_y=True, as_frame=True)
    x, x_val, y, y_val = train_test_split(frame, labels, stratify=labels, random_state=0)
    inputs = torch.tensor(x.to_numpy()).float()
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = Standardised(inputs)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=1e-3)
    for _ in range(100):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(inputs), torch.tensor(y.to_numpy())).backward()
        optimiser.step()
    return model, (x, y), (x_val, y_val), x_val.assign(**{"mean smoothness": 100 * x_val["mean smoothness"]})


def first_paragraph(result):
    return result._repr_markdown_().split("\n\n")[1]


@pytest.mark.parametrize("form", [lambda part: part, np.asarray], ids=["frames", "arrays"])
def test_a_table_is_measured_per_standard_deviation(brief, cancer, form):
    model, train, val, outliers = cancer
    result = fc.audit(model, tuple(map(form, train)), tuple(map(form, val)), ood=form(outliers))
    found = result.outliers["outliers"]
    assert result.methods["tempered"].auroc == found.scores["tempered"].auroc >= 0.99
    assert (found.verdict, found.beyond_radius) == ("detects", 1)
    assert "standard deviations from the nearest training input" in first_paragraph(result)
    assert result.predictor.scales.tolist() == pytest.approx(train[0].std(ddof=0).tolist(), rel=1e-6)
    assert not result.certificate.broken
    statuses = {claim.id: claim.status for claim in result.claims}
    assert (statuses["dpt.t-bounds"], "failed" in statuses.values()) == ("held", False)


def test_without_the_scaling_the_first_paragraph_says_that_tempering_failed(brief, cancer):
    model, train, val, outliers = cancer
    result = fc.audit(model, train, val, ood=outliers, scales="none")
    assert result.methods["tempered"].auroc < 0.5
    assert "Tempering failed on these outliers" in first_paragraph(result)
    assert "The guarantee covers 0% of these 143" in first_paragraph(result)


def test_flattened_images_and_embeddings_are_not_taken_for_tables():
    embeddings = nn.functional.normalize(torch.randn(200, 64, generator=torch.Generator().manual_seed(0)))
    assert not any(map(_has_mixed_units, [torch.tensor(load_digits().data), embeddings]))


def test_a_radius_that_covers_no_possible_input_is_said_to(brief, model, train, val):
    train, val = ((nn.functional.normalize(x), y) for x, y in (train, val))
    said = first_paragraph(fc.audit(model, train, val, lengthscale=0.5))
    assert "lie up to about 2 apart. They all have the length 1, and it covers no such input." in said
    assert "No outliers were given" in said


def test_confidences_that_round_to_one_are_still_ranked(brief):
    model = nn.Linear(1, 1, bias=False)
    nn.init.ones_(model.weight)
    margins = torch.linspace(50, 60, 20)[:, None]
    x, y = torch.cat([margins, -margins]), (torch.arange(40) < 20).long()
    result = fc.audit(model, (x, y), (x * 1.001, y), ood=torch.linspace(40, 45, 9)[:, None])
    assert (result.methods["map"].mean_confidence, result.methods["map"].auroc) == (1, 1)


def test_the_baselines_are_those_of_their_definitions(brief, model, train, val):
    model = copy.deepcopy(model).double()
    (x, y), held_out = (train[0].double(), train[1]), val[0].double()
    sets = {"shifted": held_out + 0.5, "wider": 2.5 * held_out[:50]}
    result = fc.audit(model, train, val, ood=sets)
    features = model[:-1](x).detach()
    means = torch.stack([features[y == label].mean(0) for label in (0, 1)])
    covariance = (features - means[y]).T.cov(correction=0)
    precision = torch.linalg.inv(covariance + 1e-3 * covariance.diag().mean() * torch.eye(16))
    for name, outliers in sets.items():
        inputs = torch.cat([held_out, outliers])
        seen, logit = model[:-1](inputs).detach(), model(inputs).detach()[:, 0]
        gaps, distances = seen[:, None] - means, torch.cdist(inputs, x).amin(1)
        scores = {
            "energy": torch.cosh(logit / 2).log(),
            "distance": -distances,
            "mahalanobis": -(gaps @ precision * gaps).sum(2).amin(1),
            "neighbour": -torch.cdist(*map(nn.functional.normalize, (seen, features))).amin(1),
        }
        found = result.outliers[name]
        for score, values in scores.items():
            expected = roc_auc_score(torch.arange(len(inputs)) < 80, values)
            assert found.scores[score].auroc == pytest.approx(expected), score
        assert found.beyond_radius == (distances[80:] >= result.certificate.radius).double().mean()
    assert 0 < found.beyond_radius < 1
    together = fc.audit(model, train, val, ood=list(sets.values()))
    assert together.outliers["outliers"].examples == 130
    assert together.methods["tempered"].auroc == result.methods["tempered"].auroc


@pytest.mark.parametrize(
    ("plain", "tempered", "verdict"),
    [
        (1, 5, "detects"),
        (0, 1, "helps"),
        (1, 1, "no gain"),
        (5, 5, "no gain"),
        (3, 1, "harms"),
        (-3, 0, "fails"),
    ],
)
def test_the_verdict_on_outliers(plain, tempered, verdict):
    """The numbers say how many standard deviations the outliers' scores lie below those of the inliers."""
    inside, noise = torch.randn(2, 300, generator=torch.Generator().manual_seed(0)).double()
    outside = dict.fromkeys(SCORE_TITLES, noise - plain) | {"tempered": noise - tempered, "energy": noise - 2}
    found = compare("", dict.fromkeys(SCORE_TITLES, inside), outside, None)
    assert (found.verdict, found.better_baseline is None) == (verdict, tempered > 2)


def test_a_gain_on_a_few_outliers_may_be_chance():
    inside, first, second = (
        torch.linspace(0, 1, 50),
        torch.tensor([0.1, 0.9, 0.2]),
        torch.tensor([0.8, 0.3, 0.7]),
    )
    assert not clearly_better((inside, first), (inside, second))
    assert clearly_better((inside, first.repeat(30)), (inside.clone(), second.repeat(30) + 0.1))


def test_the_curve_is_what_a_chosen_lengthscale_gives(brief, result, model, train, val):
    point = next(each for each in result.lengthscales if each.factor == 0.5)
    chosen = fc.audit(model, train, val, ood=train[0] + 5, lengthscale=point.lengthscale)
    assert point.lengthscale == 0.5 * result.predictor.lengthscale == chosen.predictor.lengthscale
    assert point.nll == pytest.approx(log_loss(val[1], chosen.predictor.predict_proba(val[0])))
    assert point.auroc == {"outliers": chosen.methods["tempered"].auroc}
    limit = result.methods["tempered"].nll + 0.05
    paid = fc.audit(model, train, val, max_nll=limit)
    assert result.methods["tempered"].nll < paid.methods["tempered"].nll <= limit
    assert paid.certificate.radius < result.certificate.radius
