"""The predictors and the audit read a data set in the same way."""

import pytest
import torch
from torch import nn
from torch.utils.data import DataLoader, StackDataset, TensorDataset

import farcheck as fc
from farcheck.impl.data.batches import batches
from farcheck.readers.objects import from_object

X = torch.arange(10.0).reshape(5, 2).double() / 4
Y = torch.tensor([0, 1, 1, 0, 1])

LABELLED = {
    "pair": (X, Y),
    "pair in a list": [X, Y],
    "pair of plain lists": (X.tolist(), Y.tolist()),
    "list of plain lists": [X.tolist(), Y.tolist()],
    "pair and an index": (X, Y, torch.arange(5)),
    "dataset": TensorDataset(X, Y),
    "loader": DataLoader(TensorDataset(X, Y), batch_size=2),
    "batches": [(X[:2], Y[:2]), (X[2:], Y[2:])],
    "examples": list(zip(X, Y.tolist(), strict=True)),
    "dict": {"x": X, "y": Y},
    "dict with other names": {"Target": Y, "Images": X},
    "batches of dicts": [{"x": X[:2], "y": Y[:2]}, {"x": X[2:], "y": Y[2:]}],
    "dataset of dicts": StackDataset(x=X, y=Y),
    "loader of dicts": DataLoader(StackDataset(x=X, y=Y), batch_size=2),
}
UNLABELLED = {
    "tensor": X,
    "plain rows": X.tolist(),
    "plain rows in a tuple": (X.tolist(),),
    "batches": list(X.split(2)),
    "batches with None": [(X[:2], None), (X[2:], None)],
    "dataset": TensorDataset(X),
}


@pytest.mark.parametrize("form", LABELLED.values(), ids=LABELLED)
def test_labelled_data(form):
    inputs, labels = map(torch.cat, zip(*batches(form, "train"), strict=True))
    audited = from_object("train", form, "train")
    assert inputs.tolist() == audited.inputs.tolist() == X.tolist()
    assert labels.tolist() == audited.labels.tolist() == Y.tolist()


@pytest.mark.parametrize("form", UNLABELLED.values(), ids=UNLABELLED)
def test_unlabelled_data(form):
    inputs = torch.cat([batch.inputs for batch in batches(form, "ood")])
    assert inputs.tolist() == from_object("ood", form, "ood").inputs.tolist() == X.tolist()


@pytest.mark.filterwarnings("ignore::farcheck.support.errors.EdgeOfSearch")
def test_the_predictors_fit_and_tune_on_dicts(mlp):
    def predictions(data):
        laplace = fc.Laplace(model).fit(data).optimize_prior_precision("ood", val=data, ood=data)
        tempered = fc.DynamicTempering(laplace).fit(data, val=data)
        return tempered.predict_proba(X)

    model = mlp(2, 3, 2)
    assert torch.equal(predictions([{"x": X, "y": Y}]), predictions((X, Y)))


def test_a_third_field_is_not_dropped():
    class Masked(nn.Sequential):
        def forward(self, x, mask=1, **_):
            return super().forward(x * mask)

    with pytest.raises(fc.InputError, match="under the key 'labels'"):
        fc.Laplace(Masked(nn.Linear(2, 2))).fit({"x": X, "mask": X > 1, "y": Y})


@pytest.mark.filterwarnings("ignore::farcheck.support.errors.EdgeOfSearch")
def test_a_model_may_have_inputs_called_x_and_y(mlp):
    class Difference(nn.Module):
        def __init__(self):
            super().__init__()
            self.layers = mlp(2, 3, 2)

        def forward(self, x, y):
            return self.layers(x - y)

    def prior(model, inputs):
        laplace = fc.Laplace(model).fit((inputs, Y))
        return laplace.optimize_prior_precision("ood", val=(inputs, Y), ood=inputs).prior_precision

    model, fields = Difference(), {"x": 3 * X, "y": X}
    assert prior(model, fields) == prior(model.layers, 2 * X)
    wider = fc.train_inactive_units(fc.add_inactive_units(model, 2, example=fields), fields, fields, steps=1)
    assert torch.allclose(wider(**fields), model(**fields))


def test_two_arrays_of_one_width_are_batches_for_a_predictor_and_one_hot_labels_for_the_audit():
    one_hot = torch.eye(2).double()[Y]
    assert [batch.labels for batch in batches([X, one_hot], "train")] == [None, None]
    assert from_object("train", [X, one_hot], "train").labels.tolist() == one_hot.tolist()
