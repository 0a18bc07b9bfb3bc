"""Keeps drawn points on the equations among the hypotheses, by solving those for some of the parameters.

Parameters in which the equations are linear come first. Then short fractions for the others make these
fractions too, and the equations hold exactly.
"""

import numpy as np

from farcheck.proof.tactics.points.templates import Template
from farcheck.proof.tactics.search.sampling import Array

_STEP = 1e-5
_MOST_STEPS = 8


class EquationSolver:
    def __init__(self, template: Template, random: np.random.Generator) -> None:
        self._template, self._equations = template, template.equations
        self.work = 0.0
        self.solved: list[int] = []
        """The parameters that the equations determine."""
        if self._equations and template.count:
            self._choose(random)

    def _residuals(self, parameters: Array) -> Array:
        """One row for each equation, with the further axes of `parameters`."""
        flat = parameters.reshape(len(parameters), -1)
        batch = self._template.batch(flat)
        rows = [row + flat[:1] * 0 for each in self._equations for row in batch.residuals(each)]
        self.work += batch.work + 20
        return np.concatenate([flat[:0], *rows]).reshape(-1, *parameters.shape[1:])

    def _choose(self, random: np.random.Generator) -> None:
        count, scales = self._template.count, self._template.scales
        starts = random.uniform(0.6, 1.9, (count, 2))
        starts[scales] = 1
        # Each parameter in turn stays, moves a little, goes to 0 and changes its sign.
        moves = np.eye(count)[:, None, :, None] * np.array([0, _STEP, -1, -2])[:, None, None]
        there, near, at_zero, mirrored = self._residuals(starts[:, None, None] * (1 + moves)).swapaxes(0, 1)
        with np.errstate(all="ignore"):
            slopes = np.nan_to_num((near - there) / (_STEP * starts), posinf=0, neginf=0)
            is_linear = (abs(there + mirrored - 2 * at_zero) < 1e-9).all(axis=(0, 2))
            is_constant = (abs(slopes[..., 0] - slopes[..., 1]) < 1e-6).all(axis=0)
            # Scaling meets an equation such as sum(p) = 1. It would meet E[X] = 0 only by making X vanish.
            can_scale = ((abs(slopes) > 1e-6) & ~(abs(at_zero) < 1e-9)).any(axis=(0, 2))

        def rank(place: int) -> tuple[int, int]:
            if place in scales:
                return 1, -place
            return (3 if not is_linear[place] else 0 if is_constant[place] else 2), -place

        left = slopes[..., 0]
        for place in sorted(range(count), key=rank):
            column = left[:, place]
            if (size := np.linalg.norm(column)) > 1e-4 and (place not in scales or can_scale[place]):
                self.solved.append(place)
                left = left - np.outer(column, column @ left) / size**2

    def solve(self, parameters: Array) -> Array:
        """Newton's method at each point. Where it fails, the point is later found to miss the equations."""
        parameters, count = parameters.copy(), len(self.solved)
        moves = np.zeros((len(parameters), count + 1, 1))
        moves[self.solved, range(1, count + 1)] = _STEP
        moving = np.arange(parameters.shape[1])
        for _ in range(_MOST_STEPS if count else 0):
            residuals = self._residuals(parameters[:, None, moving] + moves).transpose(2, 0, 1)
            error = abs(residuals[..., 0]).max(axis=1)
            is_open = (error > 1e-13) & (abs(residuals).max(axis=(1, 2)) < 1e9)
            if not is_open.any():
                break
            moving, residuals = moving[is_open], residuals[is_open]
            slopes = (residuals[..., 1:] - residuals[..., :1]) / _STEP
            normal = slopes.mT @ slopes
            normal += np.eye(count) * (1e-13 * normal.max(axis=(1, 2), keepdims=True) + 1e-30)
            step = np.linalg.solve(normal, slopes.mT @ residuals[..., :1])[..., 0]
            parameters[np.ix_(self.solved, moving)] -= step.T.clip(-1e6, 1e6)
            self.work += 20 + slopes.size / 100
            if not len(moving := moving[error[is_open] > 1e-9]):
                break
        return parameters
