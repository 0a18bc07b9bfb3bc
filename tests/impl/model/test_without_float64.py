"""A model on a device that has no float64, such as Apple's MPS.

No such device is needed. Tensors that claim to be on the meta device stand in for it: they hold their numbers
on the CPU, and refuse float64 and operands on another device, as MPS does.
"""

import copy

import pytest
import torch
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

import farcheck as fc
from farcheck.impl.data.devices import algebra_device

DEVICE = torch.device("meta")


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, numbers):
        if numbers.dtype == torch.float64:
            raise TypeError("this device does not support float64")
        tensor = cls._make_wrapper_subclass(
            cls, numbers.shape, strides=numbers.stride(), dtype=numbers.dtype, device=DEVICE
        )
        tensor.numbers = numbers
        return tensor

    @classmethod
    def __torch_dispatch__(cls, function, types, args=(), kwargs=None):
        operands, kwargs = tree_leaves([args, kwargs]), dict(kwargs or {})
        stays = kwargs.get("device") in (None, DEVICE)
        if any(type(each) is torch.Tensor and each.ndim for each in operands) and "copy" not in str(function):
            raise RuntimeError(f"{function} got tensors on two devices")
        if kwargs.get("dtype") == torch.float64:
            raise TypeError("this device does not support float64")
        if "device" in kwargs:
            kwargs["device"] = torch.device("cpu")
        args, kwargs = tree_map_only(cls, lambda each: each.numbers, (args, kwargs))
        result = function(*args, **kwargs)
        return tree_map_only(torch.Tensor, cls, result) if stays else result


class DeviceWithoutFloat64(TorchDispatchMode):
    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if kwargs.get("device") == DEVICE and OnDevice not in types:
            return OnDevice(function(*args, **kwargs | {"device": torch.device("cpu")}))
        return function(*args, **kwargs)


@pytest.fixture
def device():
    algebra_device.cache_clear()
    with DeviceWithoutFloat64():
        yield DEVICE
    algebra_device.cache_clear()


@pytest.mark.filterwarnings("ignore:.*edge of the search", "ignore:no finite", "ignore:the sampled")
@pytest.mark.parametrize("subset", ["last_layer", "all"])
def test_the_algebra_runs_on_the_cpu(mlp, data, close, device, tmp_path, subset):
    def results(model, x, y):
        la = fc.Laplace(model, subset).fit((x, y)).optimize_prior_precision(grid_size=5)
        fc.DynamicTempering(la, scales="std").fit((x, y)).save(tmp_path / "saved")
        tempered, scaled = fc.load(tmp_path / "saved", model), fc.TemperatureScaling(model).fit((x, y))
        found = [each.predict_proba(x) for each in (la, tempered, scaled)]
        return torch.stack([*found, la.limit_proba(x), scaled.limit_proba(x)]) * tempered.certificate().K

    model, (x, y) = mlp(2, 3, 3).float(), data(5, 2, 3)
    moved = copy.deepcopy(model)
    for layer in moved[::2]:
        layer.weight, layer.bias = (nn.Parameter(part.detach().to(device)) for part in layer.parameters())
    with pytest.raises(TypeError, match="float64"):
        moved[0].weight.double()
    found = results(moved, x.float().to(device), y.to(device))
    assert (found.device.type, found.dtype) == ("cpu", torch.float64)
    close(found, results(model, x.float(), y), 1e-6)
