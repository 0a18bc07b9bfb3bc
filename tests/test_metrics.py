import math

import pytest
import torch
from sklearn.metrics import log_loss, roc_auc_score, roc_curve

from farcheck import metrics

PROBABILITIES = torch.tensor([[0.9, 0.1], [0.1, 0.9], [0.6, 0.4], [1.0, 0.0]], dtype=torch.float64)
LABELS = torch.tensor([0, 0, 0, 0])


def test_accuracy():
    assert metrics.accuracy(PROBABILITIES.argmax(1), LABELS) == 0.75


def test_nll_agrees_with_scikit_learn():
    assert metrics.nll(PROBABILITIES, LABELS) == pytest.approx(log_loss(LABELS, PROBABILITIES, labels=[0, 1]))


def test_nll_of_an_underflowed_probability_is_large_but_finite():
    assert 700 < metrics.nll(PROBABILITIES[3:], torch.tensor([1])) < math.inf


def test_nll_from_logs_is_the_same_but_has_no_cap():
    assert metrics.nll_from_logs(PROBABILITIES.log(), LABELS) == metrics.nll(PROBABILITIES, LABELS)
    assert metrics.nll_from_logs(torch.tensor([[0.0, -5000.0]]), torch.tensor([1])) == 5000


def test_nll_skips_no_label():
    with pytest.raises(IndexError):
        metrics.nll(PROBABILITIES, torch.tensor([0, 0, 0, -100]))


def test_reliability_and_calibration_error_by_hand():
    assert metrics.reliability(PROBABILITIES, LABELS) == [
        metrics.Bin(1, 0.6, 1.0),
        metrics.Bin(2, 0.9, 0.5),
        metrics.Bin(1, 1.0, 1.0),
    ]
    assert metrics.calibration_error(PROBABILITIES, LABELS) == pytest.approx((0.4 + 2 * 0.4) / 4)


def test_auroc_agrees_with_scikit_learn_on_ties():
    inside, outside = torch.tensor([1.0, 1.0, 0.7, 0.5]), torch.tensor([1.0, 0.5, 0.2])
    expected = roc_auc_score([1] * 4 + [0] * 3, torch.cat([inside, outside]))
    assert metrics.auroc(inside, outside) == pytest.approx(expected)


@pytest.mark.parametrize("kept", [0.95, 0.07, 1.0])
def test_the_false_positive_rate_agrees_with_scikit_learn_on_ties(kept):
    inside, outside = torch.randint(30, (2, 100), generator=torch.Generator().manual_seed(0)).double()
    false, true, _ = roc_curve(
        [1] * 100 + [0] * 100, torch.cat([inside + 5, outside]), drop_intermediate=False
    )
    assert metrics.false_positive_rate(inside + 5, outside, kept) == false[true >= kept][0]
