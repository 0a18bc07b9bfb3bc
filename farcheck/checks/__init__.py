"""The property checks: each claim's own statement, evaluated on what a Torch implementation computes.

Only `load_implementation` is public, since the Python that reproduces a failure calls it.
"""

import lazy_loader

# The names in `__init__.pyi` are imported on first use, so a process that only proves never loads Torch.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
