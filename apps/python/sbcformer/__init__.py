"""The SBCFormer image classifier, with PyTorch's answers and without PyTorch.

for guess in sbcformer.Classifier().classify("photo.jpg"):
    print(guess.label, guess.probability)
"""

from ._classifier import Classifier, Features, Guess
from ._inputs import Normalized
from ._native import Error
from ._native import version as _version

__all__ = ["Classifier", "Error", "Features", "Guess", "Normalized"]
__version__: str = _version()
