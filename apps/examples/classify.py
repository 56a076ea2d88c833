"""Names what a photo shows:  python classify.py PHOTO"""

import sys

import sbcformer

if len(sys.argv) != 2:
    sys.exit(f"usage: {sys.argv[0]} PHOTO")
try:
    for guess in sbcformer.Classifier().classify(sys.argv[1], top=3):
        print(f"{100 * guess.probability:5.1f}%  {guess.label}")
except sbcformer.Error as error:
    sys.exit(str(error))
