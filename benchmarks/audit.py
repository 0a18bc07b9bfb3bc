"""Time an audit of a ResNet-18 on 300 images of 64 × 64 pixels.

    python benchmarks/audit.py

It uses only what release 872fe91 had, so that release can be timed by putting a checkout of it on PYTHONPATH.
It needs timm, which downloads the weights, and Debian's package dataset-fashion-mnist.
"""

import gzip
import time
from pathlib import Path

import numpy as np
import timm
import torch
from torch import Tensor, nn

import farcheck as fc

FOLDER = Path("/usr/share/datasets/fashion-mnist")
TRAIN, VAL, OUTLIERS, CLASSES, SIDE = 240, 60, 60, 8, 64


def fashion() -> tuple[Tensor, Tensor]:
    """The first images of Fashion-MNIST, enlarged and in three channels, with their labels."""
    pixels, labels = (
        torch.tensor(np.frombuffer(gzip.decompress((FOLDER / name).read_bytes()), np.uint8, offset=offset))
        for name, offset in (("t10k-images-idx3-ubyte.gz", 16), ("t10k-labels-idx1-ubyte.gz", 8))
    )
    images = nn.functional.interpolate(pixels.reshape(-1, 1, 28, 28)[:500] / 255, SIDE, mode="bilinear")
    return images.repeat(1, 3, 1, 1), labels[:500].long()


def fine_tuned(images: Tensor, labels: Tensor) -> nn.Module:
    """The pretrained network, with a new head that is trained on these images."""
    torch.manual_seed(0)
    model = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=CLASSES).eval()
    with torch.no_grad():
        features = model.forward_head(model.forward_features(images), pre_logits=True)
    optimiser = torch.optim.Adam(model.fc.parameters(), 0.01, weight_decay=1e-3)
    for _ in range(200):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model.fc(features), labels).backward()
        optimiser.step()
    return model


def main() -> None:
    images, labels = fashion()
    known = labels < CLASSES
    train, val, _ = zip(
        *(part[known].tensor_split([TRAIN, TRAIN + VAL]) for part in (images, labels)), strict=True
    )
    model, audit = fine_tuned(*train), fc.audit
    wall, cpu = time.perf_counter(), time.process_time()
    print(audit(model, train, val, ood=images[~known][:OUTLIERS]))
    print(
        f"\n{time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU time, "
        f"with {torch.get_num_threads()} threads and torch {torch.__version__}"
    )


if __name__ == "__main__":
    main()
