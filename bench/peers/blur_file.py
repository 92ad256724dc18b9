"""Blurs an OpenEXR file with OpenCV, or a NIfTI file with NiBabel and SciPy: `blur_file.py SOURCE RESULT SIGMA`."""

import os
import sys

source, result, sigma = sys.argv[1], sys.argv[2], float(sys.argv[3])
if source.endswith(".exr"):
    os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"
    import cv2

    blurred = cv2.GaussianBlur(cv2.imread(source, cv2.IMREAD_UNCHANGED), (0, 0), sigma)
    cv2.imwrite(result, blurred, [cv2.IMWRITE_EXR_TYPE, cv2.IMWRITE_EXR_TYPE_HALF])
else:
    import nibabel
    from scipy import ndimage

    volume = nibabel.load(source)
    voxels = ndimage.gaussian_filter(volume.get_fdata(dtype="f4"), sigma, truncate=3)
    nibabel.save(nibabel.Nifti1Image(voxels, volume.affine), result)
