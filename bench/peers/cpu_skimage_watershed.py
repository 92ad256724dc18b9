"""scikit-image, which uses one core, on the floods of bench/watershed.cpp. CuPy has no watershed."""

from blobs import THRESHOLD, blobs
from scipy import ndimage
from skimage.segmentation import watershed
from timing import report, wanted

WITHIN_BLOBS, EVERYWHERE = "measuring: watershed, within the blobs", "measuring: watershed, no mask"

if wanted(WITHIN_BLOBS) or wanted(EVERYWHERE):
    scan = blobs()
    surface, mask = -scan, scan > THRESHOLD
    markers, _ = ndimage.label(mask & (scan == ndimage.maximum_filter(scan, 9, mode="nearest")))
    report(WITHIN_BLOBS, "scikit-image", lambda: watershed(surface, markers, mask=mask))
    report(EVERYWHERE, "scikit-image", lambda: watershed(surface, markers))
