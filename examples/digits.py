"""Train a small network on scikit-learn's digits, and save it with its data in build/digits for an audit.

It learns the digits 0 to 7. There are two sets of outliers: the digits 8 and 9, and uniform noise.
The digits are those of Alpaydin and Kaynak (1998), Optical Recognition of Handwritten Digits.
"""

from pathlib import Path

import numpy as np
import torch
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from torch import nn

CLASSES = 8


def network() -> nn.Module:
    """The untrained network. `farcheck audit` calls this, and loads the saved weights into the result."""
    return nn.Sequential(nn.Linear(64, 128), nn.ReLU(), nn.Linear(128, CLASSES))


def main() -> None:
    pixels, labels = load_digits(return_X_y=True)
    inputs = (pixels / 16).astype("float32")
    known = labels < CLASSES
    x_train, x_val, y_train, y_val = train_test_split(
        inputs[known], labels[known], stratify=labels[known], random_state=0
    )

    torch.manual_seed(0)
    model = network()
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=1e-4)
    for _ in range(300):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(torch.tensor(x_train)), torch.tensor(y_train)).backward()
        optimiser.step()

    folder = Path("build/digits")
    folder.mkdir(parents=True, exist_ok=True)
    torch.save(model.state_dict(), folder / "weights.pt")
    np.savez(folder / "train.npz", X=x_train, y=y_train)
    np.savez(folder / "val.npz", X=x_val, y=y_val)
    np.savez(folder / "unseen-digits.npz", X=inputs[~known])
    np.savez(folder / "noise.npz", X=np.random.default_rng(0).random((500, 64)))


if __name__ == "__main__":
    main()
