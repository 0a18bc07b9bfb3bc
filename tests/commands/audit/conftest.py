import numpy as np
import pytest
import torch
from sklearn.datasets import make_moons
from torch import nn

import farcheck as fc
from farcheck.commands.audit.pages import figures
from farcheck.commands.audit.search.effort import SearchEffort

NETWORK = "nn.Sequential(nn.Linear(2, 16), nn.ReLU(), nn.Linear(16, 1))"
FIGURES = ["confidence.png", "lengthscale.png", "outliers.png", "reliability.png"]


def moons(count, seed):
    inputs, labels = make_moons(count, noise=0.25, random_state=seed)
    return torch.tensor(inputs, dtype=torch.float32), torch.tensor(labels)


@pytest.fixture(scope="session")
def train():
    return moons(120, 0)


@pytest.fixture(scope="session")
def val():
    return moons(80, 1)


@pytest.fixture(scope="session")
def model(train):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        network = eval(NETWORK, {"nn": nn})
    optimiser = torch.optim.Adam(network.parameters(), 0.05, weight_decay=1e-3)
    for _ in range(100):
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(network(train[0])[:, 0], train[1].float()).backward()
        optimiser.step()
    return network


@pytest.fixture(scope="session")
def result(model, train, val):
    """One audit at full effort, with its figures."""
    return fc.audit(model, train, val, ood=train[0] + 5)


@pytest.fixture
def brief(monkeypatch):
    """Few rays and no figures, for tests that are about something else."""
    monkeypatch.setattr(
        SearchEffort, "affordable", lambda *_: SearchEffort(rays=6, rounds=1, starts=2, tries=3)
    )
    monkeypatch.setattr(figures, "draw", lambda *_: dict.fromkeys(FIGURES, b""))


@pytest.fixture
def files(tmp_path, monkeypatch, model, train, val):
    """The working folder holds net.py, weights.pt, train.npz and val.npz."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.py").write_text(f"from torch import nn\nbuild = lambda: {NETWORK}\n")
    torch.save(model.state_dict(), "weights.pt")
    np.savez("train.npz", X=train[0], y=train[1])
    np.savez("val.npz", X=val[0], y=val[1])
    return tmp_path
