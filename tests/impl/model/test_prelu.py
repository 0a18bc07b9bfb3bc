import pytest
import torch
from torch import nn

import farcheck as fc


@pytest.mark.parametrize("rows", [1, 2, 3, 4])
def test_the_jacobian_in_a_prelu_is_right_for_as_many_rows_as_logits(rows):
    model = nn.Sequential(nn.PReLU(), nn.Linear(2, 3)).double()
    x = -torch.arange(1.0, 2 * rows + 1, dtype=torch.float64).reshape(rows, 2)
    jacobian = fc.Laplace(model, "all").fit((x, [0] * rows)).jacobian(x)
    torch.testing.assert_close(jacobian[:, :, 0], x @ model[1].weight.detach().T)
