"""Agreement with laplace-torch, where it is installed."""

import pytest
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

import farcheck as fc

laplace = pytest.importorskip("laplace")


@pytest.mark.parametrize("structure", ["full", "kron", "diag"])
@pytest.mark.parametrize("subset", ["last_layer", "all"])
@pytest.mark.parametrize("convolutional", [False, True])
def test_probabilities_and_evidence_agree(mlp, data, close, subset, structure, convolutional):
    model, (x, y) = mlp(8, 7, 6, 4), data(50, (1, 3, 3) if convolutional else 8, 4)
    if convolutional:
        model = nn.Sequential(nn.Conv2d(1, 2, 2), nn.ReLU(), nn.Flatten(), *model).double()
    train = DataLoader(TensorDataset(x, y), batch_size=16)
    # Its default backend builds the full curvature in single precision.
    backend = {"backend": laplace.curvature.GGNInterface} if structure == "full" else {}
    theirs = laplace.Laplace(model, "classification", subset, structure, prior_precision=0.7, **backend)
    theirs.fit(train)
    ours = fc.Laplace(model, subset, structure, link_approx="probit", prior_precision=0.7).fit(train)
    queries = torch.cat([x, 10 * x])
    close(ours.predict_proba(queries), theirs(queries, pred_type="glm", link_approx="probit"), 1e-9)
    close(ours.log_marginal_likelihood(), theirs.log_marginal_likelihood(), 1e-9)
