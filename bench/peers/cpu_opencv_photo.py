"""OpenCV's blur of a photograph on all cores. It averages the encoded integers, where kiln averages light."""

import cv2
import numpy as np
from timing import report

photo = np.random.default_rng(1).integers(0, 256, (4000, 6000, 3), dtype=np.uint8)
result = np.empty_like(photo)

report("blurs: sigma 2, photograph", "OpenCV",
       lambda: cv2.GaussianBlur(photo, (13, 13), 2, dst=result, borderType=cv2.BORDER_REPLICATE))
