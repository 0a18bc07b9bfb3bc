import numpy as np
import pytest
import torch

from farcheck import InputError
from farcheck.readers.data import Data
from farcheck.readers.labels import encode_labels


def encode(*sets, count=2, classes=None):
    data = [Data("data", torch.zeros(len(labels), 1), np.array(labels)) for labels in sets]
    encoded, names = encode_labels(data, count, classes)
    return [labels.tolist() for labels in encoded], names


@pytest.mark.parametrize(
    "labels",
    [[1, 0], [1.0, 0.0], [True, False], [[1], [0]], [[0, 1], [1, 0]], ["1,0", "0.000"], ["TRUE", "false"]],
    ids=str,
)
def test_class_numbers_in_any_spelling(labels):
    assert encode(labels) == ([[1, 0]], None)


def test_text_is_numbered_in_sorted_order_across_the_sets():
    assert encode(["dog", "café"], [b"dog"], ["cafe\u0301"]) == ([[1, 0], [1], [0]], ["café", "dog"])


def test_classes_give_the_order_and_may_differ_in_case_alone():
    assert encode(["a", "A"], count=3, classes=["a", "b", "A"]) == ([[0, 2]], ["a", "b", "A"])
    assert encode([-1.0, 1.0], classes=[1, -1])[0] == [[1, 0]]


@pytest.mark.parametrize(
    ("labels", "classes", "message"),
    [
        ([1, 2], None, "label '2', but the model's classes are 0 to 1.*--classes=1,2"),
        ([-1, 1], None, "--classes=-1,1"),
        ([0.5, 1], None, "not whole numbers"),
        ([0, float("nan")], None, "missing value"),
        (["cat", "Cat"], None, "look like one class"),
        (["a", "b", "c"], None, "3 different labels"),
        (["a", "a"], None, "1 different labels"),
        (["a", "b"], ["a", "c"], "--classes does not name it"),
        (["a", "b"], ["a", "a"], "needs 2 different names"),
        ([[1, 1], [0, 1]], None, "one class a row"),
        ([[3, 1, 2], [0, 1, 2]], None, r"labels of shape \(2, 3\)"),
    ],
)
def test_labels_that_do_not_fit_are_refused(labels, classes, message):
    with pytest.raises(InputError, match=message):
        encode(labels, classes=classes)
