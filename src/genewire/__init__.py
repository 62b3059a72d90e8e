"""Gene regulatory networks from expression tables, with a sign and a probability on every edge."""

import lazy_loader

__version__ = "0.3.0"

# The names of __init__.pyi are imported on first use, so that `genewire --help` does not wait for pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
