"""Nearest neighbours and small networks, trained the usual way or by evolution, and honestly scored."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
