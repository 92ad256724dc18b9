"""OpenCV on the photographs of bench/medians.cpp. It has only squares, and the circle of radius 1 is one."""

import cv2
import numpy as np
from medians import PHOTOGRAPH
from timing import report

photograph = np.random.default_rng(1).integers(0, 256, PHOTOGRAPH, dtype=np.uint8)
result = np.empty_like(photograph)

for shape, radius in (("circle", 1), ("square", 2)):
    report(f"medians: photograph, {shape} of radius {radius}", "OpenCV",
           lambda: cv2.medianBlur(photograph, 2 * radius + 1, dst=result))
