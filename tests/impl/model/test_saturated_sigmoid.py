import pytest
import torch
from torch import nn

import farcheck as fc


def test_a_saturated_sigmoid_is_not_taken_for_a_softmax():
    model = nn.Sequential(nn.Linear(1, 1, bias=False), nn.Sigmoid())
    nn.init.constant_(model[0].weight, 100.0)
    with pytest.warns(UserWarning, match="ends in a sigmoid"):
        assert fc.outer_region(model, torch.ones(2, 1)).slope.tolist() == [[100.0], [100.0]]
