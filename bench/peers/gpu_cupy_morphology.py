"""CuPy, with the voxels already on the GPU, on the volumes of bench/morphology.cpp."""

from functools import partial

import cupy
from cupyx.scipy import ndimage
from morphology import time_morphology

# It gives doubles unless it is told otherwise, and kiln gives floats.
distance = partial(ndimage.distance_transform_edt, float64_distances=False)
time_morphology("CuPy", cupy, ndimage, distance, cupy.cuda.Device().synchronize)
