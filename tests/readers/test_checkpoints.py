import argparse
import collections
import datetime
import pathlib
import zipfile

import numpy as np
import pytest
import safetensors.torch
import torch
from torch import nn

from farcheck import InputError
from farcheck.readers.checkpoints import load_weights
from farcheck.readers.models import load_model


def network(width=3):
    return nn.Sequential(nn.Linear(2, width), nn.BatchNorm1d(width), nn.Linear(width, 2))


STATE = network().state_dict()
OTHER = network().state_dict()


def prefixed(prefix, state=STATE):
    return {prefix + name: value for name, value in state.items()}


def assert_loads(path):
    model = network()
    notes = load_weights(model, path)
    torch.testing.assert_close(model.state_dict(), STATE, rtol=0, atol=0)
    return notes


@pytest.fixture
def path(tmp_path):
    return tmp_path / "weights.ckpt"


WRAPPED = {
    "plain": STATE,
    "parallel": prefixed("module."),
    "compiled": prefixed("_orig_mod."),
    "compiled in parallel": {"state_dict": prefixed("module._orig_mod.")},
    "with the optimiser": {"model_state_dict": STATE, "optimizer": {"state": {0: {"step": torch.ones(())}}}},
    "lightning": {"state_dict": {**prefixed("net."), "loss.weight": torch.ones(2)}, "epoch": 3},
    "in a tuple": (STATE, 12),
    "beside a tensor": {**STATE, "best_accuracy": torch.ones(())},
    "no batch counter": {name: value for name, value in STATE.items() if "num_batches" not in name},
    "with the version and a history": {
        "model": STATE,
        "version": torch.__version__,
        "losses": collections.defaultdict(list, train=[0.5, 0.25]),
        "counts": collections.defaultdict(int, a=1, b=2),
        "recent": collections.deque([0.5, 0.25], maxlen=5),
        "took": datetime.timedelta(seconds=3),
    },
    "in a defaultdict": collections.defaultdict(dict, model=STATE),
    "with settings": {
        "model": STATE,
        "args": argparse.Namespace(out=pathlib.Path("runs")),
        "best": np.float64(0.9),
        "history": np.arange(3),
    },
}


@pytest.mark.parametrize("content", WRAPPED.values(), ids=WRAPPED)
@pytest.mark.parametrize("zipped", [True, False])
def test_the_weights_are_found(path, content, zipped):
    torch.save(content, path, _use_new_zipfile_serialization=zipped)
    assert assert_loads(path) == []


def test_safetensors_under_any_name(path):
    safetensors.torch.save_file(prefixed("module."), path)
    assert_loads(path)


def test_a_checkpoint_saved_on_a_gpu(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(torch.serialization, "location_tag", lambda _: "cuda:7")
        torch.save(STATE, path)
    assert b"cuda:7" in path.read_bytes()
    assert_loads(path)


def test_a_choice_among_several_sets_is_told_or_refused(path):
    torch.save({"ema": OTHER, "model": STATE}, path)
    assert "'model' was used" in assert_loads(path)[0]
    torch.save({"teacher": OTHER, "student": STATE}, path)
    with pytest.raises(InputError, match=r"several sets.*'teacher', 'student'"):
        load_weights(network(), path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (network(), r"pickled Python object.*torch.save\(model.state_dict\(\)"),
        (network(4).state_dict(), r"'0.weight' has shape \(4, 2\) in the file and \(3, 2\) in the model"),
        ({name: value for name, value in STATE.items() if name != "2.bias"}, "lacks '2.bias'"),
        ({**STATE, "3.weight": torch.ones(1)}, "the model has no '3.weight'"),
        ({**STATE, "2.bias": torch.full((2,), torch.nan)}, "NaN in '2.bias'"),
        (torch.ones(3), "no named tensors"),
    ],
)
def test_other_content_is_refused_and_the_model_is_untouched(path, content, message):
    torch.save(content, path)
    model = network()
    model.load_state_dict(OTHER)
    with pytest.raises(InputError, match=message):
        load_weights(model, path)
    torch.testing.assert_close(model.state_dict(), OTHER, rtol=0, atol=0)


@pytest.mark.parametrize("save", [torch.save, safetensors.torch.save_file])
def test_a_file_cut_anywhere_is_refused(path, save):
    save(dict(STATE), path)
    whole = path.read_bytes()
    for length in range(0, len(whole), len(whole) // 25):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="truncated" if length else "empty"):
            load_weights(network(), path)


@pytest.mark.parametrize("zipped", [True, False])
def test_a_checkpoint_cannot_run_code(path, trap, zipped):
    torch.save({"state_dict": STATE, "extra": trap}, path, _use_new_zipfile_serialization=zipped)
    with pytest.raises(InputError, match="could run code"):
        load_weights(network(), path)


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize("protocol", [4, 5])
def test_a_later_pickle_protocol_is_named_as_the_cause(path, trap, zipped, protocol):
    torch.save(
        {"model": STATE, "extra": trap}, path, pickle_protocol=protocol, _use_new_zipfile_serialization=zipped
    )
    with pytest.raises(InputError, match=f"pickle protocol {protocol}.*leave out pickle_protocol"):
        load_weights(network(), path)


def test_a_container_that_is_read_cannot_carry_code(path, trap):
    torch.save({"model": STATE, "recent": collections.deque([trap])}, path)
    with pytest.raises(InputError, match="could run code"):
        load_weights(network(), path)


def test_what_is_no_checkpoint_is_named(path):
    with pytest.raises(InputError, match="there is no file"):
        load_weights(network(), path)
    with pytest.raises(InputError, match="not a regular file"):
        load_weights(network(), path.parent)
    path.write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(InputError, match="git lfs pull"):
        load_weights(network(), path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model/constants.pkl", "")
    with pytest.raises(InputError, match="TorchScript"):
        load_weights(network(), path)


def test_a_model_is_a_module_a_class_or_a_function(tmp_path):
    source = tmp_path / "nets.py"
    source.write_text(
        "from torch.nn import Identity, Linear\nready = Identity()\nbuild = lambda: ready\nsize = 3\n"
    )
    for name in ("ready", "build", "Identity"):
        assert isinstance(load_model(f"{source}:{name}"), nn.Identity)
    assert isinstance(load_model("torch.nn:Identity"), nn.Identity)
    with pytest.raises(InputError, match=r"gives a int, not a torch\.nn\.Module"):
        load_model(f"{source}:size")
    with pytest.raises(InputError, match="without arguments failed"):
        load_model(f"{source}:Linear")
    with pytest.raises(InputError, match=r"pass net\.pt as --weights"):
        load_model("net.pt")
