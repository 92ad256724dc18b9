"""NumPy, which uses one core, on the expression of bench/shapes.cpp."""

import numpy as np
from timing import report

a = np.random.default_rng(1).uniform(0.1, 1, (4096, 4096)).astype(np.float32)
report("shapes: expression of ten operations", "NumPy",
       lambda: np.sqrt(np.abs(a * 2 - 1)) * 0.5 + np.minimum(a * a, 0.7) / (a + 3))
