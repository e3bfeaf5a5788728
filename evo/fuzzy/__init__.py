"""Mamdani and Sugeno systems on scikit-fuzzy, with MATLAB's files and numbers, and their genetic tuning."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
