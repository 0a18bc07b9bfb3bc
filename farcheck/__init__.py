"""Machine-checked claims about the confidence of ReLU classifiers far from their data.

`__init__.pyi` lists the public names. Each is imported on first use, so importing the package loads neither
Torch nor SymPy.
"""

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
