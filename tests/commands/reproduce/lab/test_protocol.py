"""The data, the training and the tuning are what the report says they are."""

import copy
from dataclasses import replace

import pytest
import torch
from torch.nn import functional

from farcheck.commands.reproduce.data import fashion_files, tasks
from farcheck.commands.reproduce.lab import methods, networks
from farcheck.commands.reproduce.lab.checkpoints import Checkpoints
from farcheck.commands.reproduce.sizes import QUICK


def rows(inputs):
    return set(map(tuple, inputs.tolist()))


@pytest.mark.parametrize("name", ["moons", "clusters", "digits", "fashion-mnist"])
def test_a_seed_fixes_splits_that_share_no_input(lab, fashion_folder, name):
    lab = replace(lab, fashion=fashion_files.read(fashion_folder, least_train=1, least_test=1))
    task = lab.task(name, 0)
    parts = [
        task.train.inputs,
        task.val.inputs,
        task.test.inputs,
        task.tuning_outliers,
        task.outliers["noise"],
    ]
    assert len(rows(torch.cat(parts))) == sum(map(len, parts))
    assert torch.equal(task.train.inputs, lab.task(name, 0).train.inputs)
    assert not torch.equal(task.train.inputs, lab.task(name, 1).train.inputs)


def test_five_seeds_hold_out_each_class_once(lab):
    held_out = []
    for seed in range(5):
        whole = lab.task("digits", seed)
        task = tasks.hold_out(whole, 1000)
        digit = {
            tuple(image.tolist()): int(label)
            for split in (whole.train, whole.val, whole.test)
            for image, label in zip(*split, strict=True)
        }
        unknown = {digit[row] for row in rows(task.outliers["held-out"])}
        known = sorted(set(range(10)) - unknown)
        for split in (task.train, task.val, task.test):
            assert [known[label] for label in split.labels] == [
                digit[tuple(x)] for x in split.inputs.tolist()
            ]
        held_out += unknown
    assert sorted(held_out) == list(range(10))


@pytest.mark.parametrize(("name", "activation"), [("moons", "tanh"), ("clusters", "relu")])
def test_training_together_is_training_alone(lab, name, activation):
    group = [lab.task(name, seed) for seed in range(2)]
    together = [networks.build(task, QUICK, activation) for task in group]
    alone = copy.deepcopy(together[1]).train()
    networks.train_together(together, group, 40)
    sgd = torch.optim.SGD(alone.parameters(), 1e-3, momentum=0.9, weight_decay=5e-4)
    inputs, labels = group[1].train
    for _ in range(40):
        sgd.zero_grad()
        logits = alone(inputs)
        functional.cross_entropy(functional.pad(logits, (int(name == "moons"), 0)), labels).backward()
        sgd.step()
    torch.testing.assert_close(together[1](inputs), alone.eval()(inputs))


def test_no_predictor_depends_on_test_data(lab, tmp_path):
    task = lab.task("digits", 0)
    blind = replace(task, test=None, outliers=None)
    fresh = replace(lab, checkpoints=Checkpoints(tmp_path, "blind"))
    without = methods.lineup(fresh, blind).by_name
    for name, tuned in methods.lineup(lab, task).by_name.items():
        expected = tuned.predictor.predict_proba(task.test.inputs)
        torch.testing.assert_close(without[name].predictor.predict_proba(task.test.inputs), expected)
