"""Small models and data, and a naive dense float64 reference that shares no code with the library."""

import math
from itertools import pairwise

import pytest
import torch
from torch import nn


class Naive:
    """Everything from its definition, one example and one logit at a time."""

    @staticmethod
    def parameters(model, subset):
        if subset == "all":
            return list(model.parameters())
        return list([layer for layer in model.modules() if isinstance(layer, nn.Linear)][-1].parameters())

    def jacobian(self, model, x, subset):
        def gradient(logit):
            parts = torch.autograd.grad(logit, weights, retain_graph=True, materialize_grads=True)
            return torch.cat([part.flatten() for part in parts])

        weights = self.parameters(model, subset)
        return torch.stack([torch.stack([gradient(f) for f in model(row[None]).flatten()]) for row in x])

    @staticmethod
    def loss(logits, y):
        if logits.shape[1] == 1:
            return nn.functional.binary_cross_entropy_with_logits(logits[:, 0], y.double(), reduction="sum")
        return nn.functional.cross_entropy(logits, y, reduction="sum")

    @staticmethod
    def logit_hessians(model, x):
        logits = model(x).detach()
        p = logits.sigmoid() if logits.shape[1] == 1 else logits.softmax(1)
        return p.diag_embed() - p[:, :, None] * p[:, None]

    def ggn(self, model, x, subset):
        jacobian = self.jacobian(model, x, subset)
        return (jacobian.mT @ self.logit_hessians(model, x) @ jacobian).sum(0)

    def hessian(self, model, x, y, subset):
        weights = self.parameters(model, subset)
        first = torch.autograd.grad(
            self.loss(model(x), y), weights, create_graph=True, materialize_grads=True
        )
        rows = [
            torch.autograd.grad(entry, weights, retain_graph=True, materialize_grads=True)
            for entry in torch.cat([part.flatten() for part in first])
        ]
        return torch.stack([torch.cat([part.flatten() for part in row]) for row in rows])

    def kron(self, model, x, subset):
        """KFAC of a Sequential of linear, 2-D convolutional and parameter-free layers."""
        hessians, blocks = self.logit_hessians(model, x), []
        for index, layer in enumerate(model):
            if not isinstance(layer, nn.Linear | nn.Conv2d) or (subset != "all" and layer is not model[-1]):
                continue
            seen = model[:index](x).detach()
            rest = torch.func.jacrev(lambda out, after=model[index + 1 :]: after(out[None].clone())[0])
            gradients = torch.stack([rest(out) for out in layer(seen).detach()]).detach()
            gradients = gradients.reshape(*gradients.shape[:3], -1)
            outputs = torch.einsum("nirt,nij,njst->rs", gradients, hessians, gradients).contiguous()
            if isinstance(layer, nn.Conv2d):
                patches = nn.functional.unfold(seen, layer.kernel_size, 1, layer.padding, layer.stride)
                seen = patches.mT.flatten(0, 1)
            blocks.append(torch.kron(outputs, seen.T @ seen / len(seen)))
            blocks += [] if layer.bias is None else [outputs]
        return torch.block_diag(*blocks)

    def precision(self, model, x, subset, structure, prior):
        curvature = self.kron(model, x, subset) if structure == "kron" else self.ggn(model, x, subset)
        curvature = curvature.diag().diag() if structure == "diag" else curvature
        return curvature + prior * torch.eye(len(curvature), dtype=torch.float64)

    @staticmethod
    def corrected(mean, covariance, link, t=1.0):
        classes = mean.shape[1]
        variance = covariance.diagonal(dim1=1, dim2=2)
        if link == "pooled" and classes > 1:
            differences = variance[:, :, None] + variance[:, None] - 2 * covariance
            variance = differences.sum((1, 2))[:, None] / (classes * (classes - 1))
        return mean / (1 + math.pi / 8 * variance / t).sqrt()

    @staticmethod
    def proba(logits):
        return torch.cat([-logits, logits], 1).sigmoid() if logits.shape[1] == 1 else logits.softmax(1)


def _mlp(*widths, bias=True, activation=nn.ReLU, seed=0):
    torch.manual_seed(seed)
    layers = [part for pair in pairwise(widths) for part in (nn.Linear(*pair, bias=bias), activation())]
    return nn.Sequential(*layers[:-1]).double()


def _data(rows, shape, outputs, seed=1):
    generator = torch.Generator().manual_seed(seed)
    x = torch.randn(rows, *([shape] if isinstance(shape, int) else shape), generator=generator)
    return x.double(), torch.randint(max(outputs, 2), (rows,), generator=generator)


def _set_weights(model, *values):
    with torch.no_grad():
        for weight, value in zip(model.parameters(), values, strict=True):
            weight.copy_(torch.tensor(value, dtype=weight.dtype))
    return model


@pytest.fixture(scope="session")
def naive():
    return Naive()


@pytest.fixture(scope="session")
def mlp():
    return _mlp


@pytest.fixture(scope="session")
def data():
    return _data


@pytest.fixture(scope="session")
def set_weights():
    return _set_weights


@pytest.fixture(scope="session")
def close():
    def check(found, expected, tolerance=1e-10):
        expected = torch.as_tensor(expected, dtype=torch.float64).detach()
        found = torch.as_tensor(found, dtype=torch.float64).detach()
        torch.testing.assert_close(found.cpu(), expected.cpu(), rtol=tolerance, atol=tolerance)

    return check


@pytest.fixture(scope="session")
def blobs():
    """A trained three-class MLP, with its training and validation data."""
    model = _mlp(2, 12, 3)
    noise, y = _data(240, 2, 3)
    x = noise + torch.tensor([[0.0, 2.0], [2.0, -1.0], [-2.0, -1.0]])[y]
    for _ in range(150):
        gradients = torch.autograd.grad(Naive.loss(model(x[:120]), y[:120]), list(model.parameters()))
        with torch.no_grad():
            for weight, gradient in zip(model.parameters(), gradients, strict=True):
                weight -= 0.005 * gradient
    return model, (x[:120], y[:120]), (x[120:], y[120:])
