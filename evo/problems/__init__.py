"""Small classic problems for the teaching scenarios: the textbook GA's, mazes and knapsacks."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
