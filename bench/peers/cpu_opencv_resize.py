"""OpenCV's INTER_AREA on the photograph of bench/resizing.cpp. It averages encoded integers, where kiln mixes light."""

import cv2
import numpy as np
from timing import report

photograph = np.random.default_rng(1).integers(0, 256, (4000, 6000, 3), dtype=np.uint8)
smaller = np.empty((1000, 1500, 3), np.uint8)

report(
    "resize: photograph, box",
    "OpenCV",
    lambda: cv2.resize(photograph, (1500, 1000), dst=smaller, interpolation=cv2.INTER_AREA),
)
