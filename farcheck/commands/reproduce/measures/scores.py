"""What is measured of every predictor, on test data."""

import torch
from torch import Tensor

from farcheck import metrics
from farcheck.commands.reproduce.data.tasks import LearningTask
from farcheck.commands.reproduce.lab.methods import TunedPredictor
from farcheck.commands.reproduce.measures import maps
from farcheck.commands.reproduce.results.measurements import Measurements
from farcheck.commands.reproduce.sizes import RunSizes
from farcheck.impl.predictors.base import Predictor
from farcheck.impl.predictors.point import MAP


def add_scores(
    record: Measurements, row: str, tuned: TunedPredictor[Predictor], task: LearningTask, sizes: RunSizes
) -> None:
    """Add to `row` the predictor's settings, its quality on the test set, and its confidence elsewhere."""
    predictor, (inputs, labels) = tuned.predictor, task.test
    probabilities, predicted = predictor.predict_proba(inputs), predictor.predict(inputs)
    inside = metrics.confidence(probabilities)
    by_class = torch.stack([inside[labels == index].mean() for index in set(labels.tolist())])
    far = far_confidence(predictor, task, sizes.rays)
    numbers = {
        "accuracy": metrics.accuracy(predicted, labels),
        "changed": float((predicted != MAP(predictor.model).predict(inputs)).sum()),
        "nll": metrics.nll(probabilities, labels),
        "ece": metrics.calibration_error(probabilities, labels),
        "class_gap": float(by_class.max() - by_class.min()),
        "far_mean": float(far.mean()),
        "far_worst": float(far.max()),
    }
    for name, outliers in task.outliers.items():
        outside = predictor.predict_log_proba(outliers)
        confidence = metrics.confidence(outside.exp())
        numbers[f"auroc_{name}"] = metrics.auroc(inside, confidence)
        numbers[f"confidence_{name}"] = float(confidence.mean())
        if name == "noise":
            numbers["objective"] = numbers["nll"] - float(outside.mean())
    record.add(row, tuned.settings | numbers, probabilities=probabilities.float(), labels=labels)


def far_confidence(predictor: Predictor, task: LearningTask, count: int) -> Tensor:
    """The far confidence of `count` rays from each family. Every predictor gets the same rays."""
    families = task.field.families(task.test.inputs, count, task.generator())
    return task.field.confidence(predictor, torch.cat(list(families.values())))


def add_map(
    record: Measurements, row: str, predictor: Predictor, task: LearningTask, sizes: RunSizes
) -> None:
    """Add to `row` the confidence map of a toy task, its roughness, and the height of its islands."""
    assert task.half_side is not None
    side, (inputs, labels) = sizes.map_side, task.train
    logs = predictor.predict_log_proba(task.grid(side)).reshape(side, side, -1)
    confidence = metrics.confidence(logs.exp())
    heights = []
    for index in range(task.classes):
        # Start at the class's most central training point. Its mean would not do: a moon's lies off the moon.
        members = inputs[labels == index]
        centre = members[torch.cdist(members, members).sum(dim=1).argmin()]
        column, line = ((centre / task.half_side + 1) / 2 * (side - 1)).round().long().tolist()
        heights.append(maps.island_height(confidence, (line, column)))
    numbers = {
        "roughness": maps.roughness(logs.exp()),
        "kinks": maps.roughness(logs.exp(), order=2),
        "island_height": sum(heights) / len(heights),
    }
    record.add(row, numbers, confidence=confidence)
    if isinstance(predictor, MAP):
        # The plain network's dip in confidence between classes can be narrower than a pixel. So keep each
        # class's lead over its best rival, from which the figure draws the decision boundary.
        best, second = logs.topk(2).values.chunk(2, dim=-1)
        record.add(row, {}, margins=logs - torch.where(logs == best, second, best))
    record.add(task.name, {}, inputs=inputs, labels=labels, half_side=torch.tensor(task.half_side))
