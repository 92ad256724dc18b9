"""OpenCV on all cores, into an array that it has used before."""

import cv2
import numpy as np
from timing import PICTURE_SIDE, report

picture = np.random.default_rng(1).random((PICTURE_SIDE, PICTURE_SIDE, 4), dtype=np.float32)
result = np.empty_like(picture)

for sigma in (2, 8, 32):
    side = 6 * sigma + 1
    report(f"blur, sigma {sigma}", "OpenCV",
           lambda: cv2.GaussianBlur(picture, (side, side), sigma, dst=result, borderType=cv2.BORDER_REPLICATE))
