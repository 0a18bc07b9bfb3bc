"""The hard cases that an example reaches."""

import numpy as np
import torch

from farcheck.checks.cases.steering import alive
from farcheck.checks.symbols.recorded_calls import RecordedCalls

ILL_CONDITIONED = 1e6
FAR = 12
"""In length-scales. From here on, σ(z_t) rounds to ½."""


def reached(trial: RecordedCalls) -> list[str]:
    case = trial.case
    logits = sorted([*case.network.layers(case.x)[-1], *[0.0] * (trial.outputs == 1)])
    covariance = trial.covariance_if_read()
    tests = {
        "x = 0": not any(case.x),
        "dead ray": any(case.x) and not alive(case),
        "no biases": case.network.biases is None,
        "ill-conditioned Σ": covariance is not None and np.linalg.cond(covariance) > ILL_CONDITIONED,
        "duplicate points": len(set(map(tuple, case.inputs))) < len(case.inputs),
        "one training point": len(case.inputs) == 1,
        "tie between classes": logits[-1] == logits[-2],
        "far point": bool(case.inputs) and case.distance > FAR * case.lengthscale,
        "float32": case.dtype == torch.float32,
    }
    return [name for name, holds in tests.items() if holds]
