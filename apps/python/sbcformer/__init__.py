"""The SBCFormer image classifier, with PyTorch's answers and without PyTorch.

for guess in sbcformer.Classifier().classify("photo.jpg"):
    print(guess.label, guess.probability)
"""

from ._classifier import Classifier
from ._inputs import Normalized
from ._jobs import convert
from ._native import Error
from ._native import version as _version
from ._results import Features, Guess, Guesses, Result

__all__ = ["Classifier", "Error", "Features", "Guess", "Guesses", "Normalized", "Result", "convert"]
__version__: str = _version()
