"""Run as `arrays.py DEVICE COUNT OP NAME=VALUE...`. Filters arrays in a plain loop; devices.py times the process."""

import sys

import numpy as np

import kiln

device, count, op, *settings = sys.argv[1:]
engine = kiln.Engine(device=device)
parameters = {name.replace("-", "_"): value for name, value in (setting.split("=") for setting in settings)}
photo = np.random.default_rng(1).integers(0, 256, (3000, 4000, 3), np.uint8)
for _ in range(int(count)):
    kiln.from_array(photo).then(op, **parameters).to_array(engine=engine)
