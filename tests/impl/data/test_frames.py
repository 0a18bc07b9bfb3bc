"""Data frames are matched by their columns' names, and other forms are read or refused with a remedy."""

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn

import farcheck as fc

pytestmark = pytest.mark.filterwarnings("ignore:.*edge of the search", "ignore:no finite temperature")


@pytest.fixture
def problem(mlp, data):
    x, y = data(9, 3, 3)
    return mlp(3, 4, 3), x, y


@pytest.mark.parametrize("names", [["age", "height", "weight"], [0, 1, 2]])
def test_columns_in_another_order_are_matched_by_name(problem, close, tmp_path, names):
    def predictors(train, val):
        la = fc.Laplace(model).fit((train, y)).optimize_prior_precision("gridsearch", val=(val, y))
        on_arrays = fc.Laplace(model).fit((x, y))
        tempered = [fc.DynamicTempering(each).fit((train, y), (val + 0.1, y)) for each in (la, on_arrays)]
        return [la, *tempered, fc.TemperatureScaling(model).fit([(train[:4], y[:4]), (val[4:], y[4:])])]

    model, x, y = problem
    frame = pd.DataFrame(x.numpy(), columns=names)
    other = frame.iloc[:, [2, 0, 1]]
    for predictor, expected in zip(predictors(frame, other), predictors(x, x), strict=True):
        predictor.save(tmp_path / "saved")
        for each in (predictor, fc.load(tmp_path / "saved", model)):
            close(each.predict_proba(other.assign(remark="text")), expected.predict_proba(x))
            close(each.limit_proba(other), expected.limit_proba(x))
            assert torch.equal(each.predict(other), expected.predict(x))
            if isinstance(each, fc.DynamicTempering):
                close(each.distance(other), torch.zeros(9))
                close(each.log_t(other), expected.log_t(x))


def test_a_missing_column_is_refused_and_inputs_without_names_are_taken_as_they_come(problem, close):
    model, x, y = problem
    frame = pd.DataFrame(x.numpy(), columns=["a", "b", "c"])
    la = fc.Laplace(model).fit((frame, y))
    with pytest.raises(fc.InputError, match="lacks the training data's column 'b'"):
        la.predict(frame.rename(columns={"b": "d"}))
    for unnamed in (x, pd.DataFrame(x.numpy())):
        close(la.predict_proba(unnamed), la.predict_proba(frame))


@pytest.mark.parametrize(
    "types",
    [
        ("float64", "bool", "int64"),
        ("Float64", "boolean", "Int64"),
        ("bool",) * 3,
        ("int64",) * 3,
        ("O",) * 3,
    ],
)
def test_columns_of_any_numeric_type(problem, close, types):
    model, x, y = problem
    x = (x > 0).double()
    frame = pd.DataFrame(x.numpy()).astype(dict(enumerate(types)))
    labels = pd.Series(y.numpy(), dtype="Int64")
    found, expected = (
        fc.DynamicTempering(fc.Laplace(model).fit(each), 1.0).fit(each) for each in [(frame, labels), (x, y)]
    )
    close(found.predict_proba(frame), expected.predict_proba(x))


def test_a_gap_in_a_nullable_column_is_named(problem):
    frame = pd.DataFrame({"a": [1.0], "b": pd.array([None], "Int64"), "c": [True]})
    with pytest.raises(fc.InputError, match="impute"):
        fc.MAP(problem[0]).predict(frame)


def test_a_frame_of_tokens_stays_whole_numbers(close):
    model, tokens = nn.Sequential(nn.EmbeddingBag(5, 3), nn.Linear(3, 2)), torch.tensor([[1, 4], [0, 2]])
    close(fc.MAP(model).logits(pd.DataFrame(tokens.numpy())), model(tokens), 1e-6)


@pytest.mark.parametrize(
    "keys", [("x", "y"), ("image", "label"), ("x", "y", "index"), ("input", "labels", "id")]
)
def test_a_model_that_takes_a_tensor_gets_it_out_of_a_dict(problem, close, keys):
    model, x, y = problem
    batch = dict(zip(keys, (x, y, torch.arange(9)), strict=False))
    found, expected = (
        fc.DynamicTempering(fc.Laplace(model).fit(each)).fit(each) for each in ([batch], (x, y))
    )
    close(found.predict_proba(batch), expected.predict_proba(x))
    close(fc.MAP(model).logits(batch), model(x))


def test_arrays_in_another_byte_order(problem, close):
    model, x, _ = problem
    close(fc.MAP(model).logits(x.numpy().astype(np.dtype(float).newbyteorder())), model(x))


def test_a_refusal_says_what_to_write(problem, close):
    model, x, y = problem
    la = fc.Laplace(model).fit((x, y))
    for call in (
        lambda: la.predict([x, x]),
        lambda: la.predict([x[:2], x[2:]]),
        lambda: fc.Laplace(model).fit(([x, x], y)),
        lambda: fc.Laplace(model).fit([((x, x[:, :2]), y)]),
    ):
        with pytest.raises(fc.InputError, match=r"torch\.cat\(x\) if they are batches.*or a dict"):
            call()
    close(la.predict_proba(list(x)), la.predict_proba(x))
    with pytest.raises(fc.InputError, match=r"fc\.Laplace\(predictor\.model\)"):
        fc.Laplace(fc.TemperatureScaling(model))
