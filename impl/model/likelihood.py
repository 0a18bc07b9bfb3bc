"""The Bernoulli likelihood of one logit and the softmax likelihood of several, with their Hessians."""

import torch
from torch import Tensor


def columns(logits: Tensor) -> Tensor:
    """The logits with one column for each class. A single logit f becomes (0, f)."""
    return torch.cat([torch.zeros_like(logits), logits], -1) if logits.shape[-1] == 1 else logits


def log_proba(logits: Tensor) -> Tensor:
    """Log-probabilities, with one column for each class."""
    if logits.shape[-1] == 1:
        return torch.nn.functional.logsigmoid(torch.cat([-logits, logits], -1))
    return logits.log_softmax(-1)


def label_loss(log_probabilities: Tensor, classes: Tensor) -> Tensor:
    """The negative log-likelihood, summed over the examples, which are on the second axis from the end."""
    return -log_probabilities[..., torch.arange(len(classes), device=classes.device), classes].sum(-1)


def hessian_diagonal(logits: Tensor) -> Tensor:
    """p(1 − p) for each logit. The top class's 1 − p is summed from the others, so that it stays accurate."""
    proba = columns(logits).softmax(1)
    top = proba.argmax(1, keepdim=True)
    rest = (1 - proba).scatter(1, top, proba.scatter(1, top, 0.0).sum(1, keepdim=True))
    return (proba * rest)[:, -logits.shape[1] :]


def hessian_sum(logits: Tensor) -> Tensor:
    """The sum over the examples of diag(p) − ppᵀ."""
    proba = logits.softmax(1)
    return (-proba.T @ proba).diagonal_scatter(hessian_diagonal(logits).sum(0))


def times_hessian_root(logits: Tensor, gradients: Tensor) -> Tensor:
    """R·gradients for each example, where RᵀR is the Hessian in the logits. The logits are axis 1."""
    shape = (*logits.shape, *[1] * (gradients.ndim - 2))
    if logits.shape[1] == 1:
        return hessian_diagonal(logits).sqrt().reshape(shape) * gradients
    proba = logits.softmax(1).reshape(shape)
    return proba.sqrt() * (gradients - (proba * gradients).sum(1, keepdim=True))
