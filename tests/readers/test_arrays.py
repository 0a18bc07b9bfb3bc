import numpy as np
import pandas as pd
import pytest
import safetensors.torch
import torch
from torch.utils.data import DataLoader, Subset, TensorDataset

from farcheck import InputError
from farcheck.readers.outliers import outlier_sets
from farcheck.readers.sources import read_data
from farcheck.readers.tables.reader import TableOptions

X = torch.arange(10.0).reshape(5, 2)
Y = torch.tensor([0, 1, 1, 0, 1])


def read(source, role="train"):
    return read_data(source, role, TableOptions())


def assert_reads(source, role="train"):
    data = read(source, role)
    assert (data.inputs.tolist(), data.labels.tolist()) == (X.tolist(), Y.tolist())


@pytest.mark.parametrize(
    "names",
    [
        ("X", "y"),
        ("x", "Y"),
        ("arr_0", "arr_1"),
        ("images", "labels"),
        ("data", "target"),
        ("X_train", "y_train"),
    ],
)
def test_the_usual_names(tmp_path, names):
    np.savez_compressed(tmp_path / "d.npz", **dict(zip(names, [X.numpy().astype(">f8"), Y], strict=True)))
    assert_reads(tmp_path / "d.npz")


def test_one_file_with_several_splits_gives_each_role_its_own(tmp_path):
    np.savez(tmp_path / "d.npz", train_images=X + 1, train_labels=Y, x_test=X, y_test=Y)
    assert_reads(tmp_path / "d.npz", "val")
    assert read(tmp_path / "d.npz").inputs.tolist() == (X + 1).tolist()


@pytest.mark.parametrize(
    "content",
    [
        (X, Y),
        {"X": X, "y": Y},
        (X.bfloat16(), Y.tolist()),
        TensorDataset(X, Y),
        Subset(TensorDataset(X, Y), [*range(5)]),
    ],
)
def test_tensor_files(tmp_path, content):
    torch.save(content, tmp_path / "d.pt")
    assert_reads(tmp_path / "d.pt")


def test_outliers_are_one_array_of_any_name(tmp_path):
    np.save(tmp_path / "d.npy", X)
    np.savez(tmp_path / "d.npz", noise=X)
    torch.save(X, tmp_path / "d.pt")
    safetensors.torch.save_file({"x": X}, tmp_path / "d.safetensors")
    for path in tmp_path.iterdir():
        assert torch.equal(read(path, "ood").inputs, X)
        with pytest.raises(InputError, match="has no labels"):
            read(path)


@pytest.mark.parametrize(
    "data",
    [
        (X, Y),
        (X, Y, Y + 7),
        (X.tolist(), Y.tolist()),
        list(zip(X, Y.tolist(), strict=True)),
        [X.numpy(), Y.tolist()],
        (pd.DataFrame(X.numpy()), pd.Series(Y.numpy())),
        TensorDataset(X, Y),
        DataLoader(TensorDataset(X, Y, Y + 7), batch_size=2),
        [(X[:2], Y[:2]), (X[2:2], Y[2:2]), (X[2:], Y[2:])],
        [{"pixel_values": X, "labels": Y}],
        [({"x": X}, Y, torch.arange(5))],
        {"x": X, "index": torch.arange(5), "y": Y},
    ],
)
def test_data_in_memory(data):
    assert_reads(data)


def test_data_from_code(tmp_path):
    (tmp_path / "sets.py").write_text(
        "import torch\nfrom torch.utils.data import TensorDataset\n"
        f"ready = TensorDataset(torch.tensor({X.tolist()}), torch.tensor({Y.tolist()}))\n"
        "build = lambda: torch.utils.data.DataLoader(ready, 2)\nbroken = (1 / 0 for _ in [0])\n"
    )
    assert_reads(f"{tmp_path}/sets.py:ready")
    assert_reads(f"{tmp_path}/sets.py:build")
    with pytest.raises(InputError, match="failed: ZeroDivisionError"):
        read(f"{tmp_path}/sets.py:broken")


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"a": X, "b": Y}, "no array named X; it has 'a', 'b'"),
        ({"inputs": X, "features": X, "y": Y}, "any of 'inputs', 'features'"),
        ({"X": np.array([["a"]]), "y": Y}, "not numbers"),
    ],
)
def test_doubtful_arrays_are_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "d.npz", **arrays)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "d.npz")


def test_a_data_file_cannot_run_code(tmp_path, trap):
    np.savez(tmp_path / "d.npz", X=X, y=np.array([trap]))
    np.save(tmp_path / "d.npy", np.array([trap]))
    torch.save((X, trap), tmp_path / "d.pt")
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="could run code"):
            read(path)


def test_a_file_cut_anywhere_is_refused(tmp_path):
    path = tmp_path / "d.npz"
    np.savez(path, X=X, y=Y)
    whole = path.read_bytes()
    for length in range(4, len(whole), 17):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="truncated"):
            read(path)


def test_a_small_file_that_claims_a_huge_tensor_is_refused(tmp_path):
    torch.save((torch.zeros(1, 1).expand(10**6, 10**6), Y), tmp_path / "d.pt")
    with pytest.raises(InputError, match="limit of 8 GiB"):
        read(tmp_path / "d.pt")


def test_an_unknown_format_is_named(tmp_path):
    (tmp_path / "d.h5").write_text("x")
    with pytest.raises(InputError, match="cannot tell how to read"):
        read(tmp_path / "d.h5")


@pytest.mark.parametrize(
    ("inputs", "labels"),
    [("X", "y"), ("X_train", "y_train"), ("val-images", "val-labels"), ("trainX", "trainY")],
)
def test_the_labels_of_an_npy_file_are_beside_it(tmp_path, inputs, labels):
    np.save(tmp_path / inputs, X)
    np.save(tmp_path / "y_other", 1 - Y)
    with pytest.raises(InputError, match=r"has no labels.*,y\.npy"):
        read(tmp_path / f"{inputs}.npy")
    np.save(tmp_path / labels, Y)
    assert_reads(tmp_path / f"{inputs}.npy")
    assert f"from {labels}.npy" in read(tmp_path / f"{inputs}.npy").notes[0]
    assert read(f"{tmp_path / inputs}.npy,{tmp_path}/y_other.npy").labels.tolist() == (1 - Y).tolist()


@pytest.mark.parametrize("second", [X + 0.5, X[:2], X[:, 0] + 0.5, X[:, :1] + 0.5])
def test_no_array_of_outliers_is_dropped_as_if_it_were_labels(tmp_path, second):
    first = X if second.shape[1:] == (2,) else second * 3
    torch.save([first, second], tmp_path / "d.pt")
    np.savez(tmp_path / "d.npz", first, second)
    for source in ([first, second], (first, second), [first.numpy(), second.numpy()], *tmp_path.iterdir()):
        assert read(source, "ood").inputs.tolist() == torch.cat([first, second]).tolist()


def test_outliers_may_come_with_labels_but_not_in_two_shapes():
    for labels in (Y, Y[:, None].float(), torch.eye(2)[Y], np.array(list("abcde"))):
        assert torch.equal(read([X, labels], "ood").inputs, X)
    with pytest.raises(InputError, match="two shapes"):
        read([X, X.repeat(1, 2)], "ood")


def test_frames_are_matched_by_name_and_one_alone_holds_its_labels():
    frame = pd.DataFrame(X.numpy(), columns=["a", "b"])
    labelled = frame[["b", "a"]].assign(label=Y.numpy())
    assert read((frame, Y)).columns == ("a", "b")
    for source, role in ((labelled, "val"), ((labelled, Y), "val"), (labelled, "ood")):
        assert read_data(source, role, TableOptions(), ("a", "b")).inputs.tolist() == X.tolist()
    assert read(labelled).labels.astype(float).tolist() == Y.tolist()


def test_several_sets_of_outliers_get_names():
    loader = DataLoader(X)
    assert outlier_sets({"images": X, "noise": X + 1}).keys() == {"images", "noise"}
    assert outlier_sets(["a/noise.csv.gz", "far=b.npy", "sets.py:blurred", loader]) == {
        "noise": "a/noise.csv.gz",
        "far": "b.npy",
        "blurred": "sets.py:blurred",
        "outliers 4": loader,
    }
    for one in (X, [X, X], (X, Y), {"x": X, "y": Y, "index": Y + 1}, loader):
        assert list(outlier_sets(one)) == ["outliers"]
    with pytest.raises(InputError, match="two sets of outliers are called 'x'"):
        outlier_sets(["a/x.npy", "b/x.npy"])
