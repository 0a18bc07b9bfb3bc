"""A GPU gives what the CPU gives."""

import copy

import pytest
import torch
from torch import nn

import farcheck as fc

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"),
    pytest.mark.filterwarnings("ignore:.*edge of the search", "ignore:no finite temperature"),
]


@pytest.fixture
def models(data):
    torch.manual_seed(0)
    layers = nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(8, 3)
    model = nn.Sequential(*layers).double()
    x, _ = data(40, (1, 6, 6), 3)
    return model, copy.deepcopy(model).cuda(), (x, fc.MAP(model).predict(x + x.flip(0)))


@pytest.mark.parametrize("structure", ["full", "kron", "diag"])
@pytest.mark.parametrize("subset", ["last_layer", "all"])
def test_the_whole_interface(models, close, tmp_path, subset, structure):
    cpu, gpu, (x, y) = models

    def results(model):
        la = fc.Laplace(model, subset, structure).fit((x, y)).optimize_prior_precision()
        la.optimize_prior_precision("ood", val=(x, y), ood=9 * x, grid_size=9)
        tempered = fc.DynamicTempering(la).fit((x, y))
        predictors = [la, tempered, fc.MAP(model), fc.TemperatureScaling(model).fit((x, y))]
        found = [call(x[:5]) for p in predictors for call in (p.predict_proba, p.predict, p.limit_proba)]
        return tempered, [*found, la.logit_covariance(x), tempered.distance(2 * x)]

    random_state = torch.cuda.get_rng_state()
    (on_cpu, expected), (on_gpu, found) = results(cpu), results(gpu)
    for ours, theirs in zip(found, expected, strict=True):
        assert ours.is_cuda
        close(ours, theirs, 1e-7)
    close(on_gpu.certificate().radius, on_cpu.certificate().radius, 1e-7)
    for pred_type in ("glm", "nn"):
        options = {"link_approx": "mc", "pred_type": pred_type, "n_samples": 20_000}
        sampled = on_gpu.laplace.predict_proba(x[:2].cuda(), generator=torch.Generator("cuda"), **options)
        close(sampled, on_cpu.laplace.predict_proba(x[:2], **options), 0.02)
    assert torch.equal(torch.cuda.get_rng_state(), random_state)

    on_gpu.save(tmp_path / "saved")
    close(fc.load(tmp_path / "saved", cpu).predict_proba(x[:5]), expected[3], 1e-7)
    cpu.cuda()
    assert on_cpu.predict_proba(x[:5]).is_cuda
    close(on_cpu.predict_proba(x[:5]), expected[3], 1e-7)


def test_the_exact_hessian_and_inactive_units(models, close):
    cpu, gpu, (x, y) = models

    def precision(model):
        wider = fc.train_inactive_units(fc.add_inactive_units(model, 3), (x, y), ood=5 * x, steps=3)
        return (
            fc.Laplace(wider, "all", curvature="hessian", prior_precision=1e3).fit((x, y)).posterior_precision
        )

    close(precision(gpu), precision(cpu), 1e-7)
