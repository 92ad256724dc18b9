"""OpenCV's INTER_AREA from each level to the next, on all cores, into arrays that it has used before."""

import cv2
import numpy as np
from timing import PICTURE_SIDE, report, wanted


def time_chain(work: str, side: int) -> None:
    if not wanted(work):
        return
    random = np.random.default_rng(1)
    levels = [random.random((side >> level, side >> level, 4), dtype=np.float32) for level in range(side.bit_length())]

    def run() -> None:
        for above, level in zip(levels, levels[1:]):
            cv2.resize(above, level.shape[:2], dst=level, interpolation=cv2.INTER_AREA)

    report(work, "OpenCV", run)


time_chain("mip chain", PICTURE_SIDE)
time_chain("mip chain, odd sizes", PICTURE_SIDE - 1)
