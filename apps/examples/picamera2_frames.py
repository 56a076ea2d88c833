"""Names what a Raspberry Pi's camera sees, until Ctrl-C:  python picamera2_frames.py"""

from contextlib import suppress

from picamera2 import MappedArray, Picamera2

import sbcformer

classifier = sbcformer.Classifier(precision="int8")

with Picamera2() as camera, suppress(KeyboardInterrupt):
    # The network looks at a short side of 256, so a larger frame only costs time. A wider one
    # would lose the top and bottom of a 4:3 sensor.
    configuration = camera.create_preview_configuration({"format": "RGB888", "size": (340, 256)})
    # The mode nearest to this size has the whole scene. A small frame's own is cropped.
    configuration["sensor"] = {"output_size": (1640, 1232)}
    camera.configure(configuration)
    camera.start()
    while True:
        with camera.captured_request() as request, MappedArray(request, "main") as frame:
            # libcamera's "RGB888" is B, G, R in memory. The array is the camera's own buffer, and
            # its strides skip the padding after each row, so nothing is copied.
            (best,) = classifier.classify(frame.array, top=1, order="bgr")
        print(f"{100 * best.probability:5.1f}%  {best.label}", flush=True)
