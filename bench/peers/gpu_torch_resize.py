"""PyTorch's antialiased bicubic, with the floats of bench/resizing.cpp already on the GPU, in both of its layouts."""

from functools import partial

import torch
from timing import report


def resize(image: torch.Tensor) -> None:
    torch.nn.functional.interpolate(image, size=(1500, 1500), mode="bicubic", antialias=True)
    torch.cuda.synchronize()


planes = torch.rand((1, 4, 4096, 4096), device="cuda")
report("resize: floats", "PyTorch, planar", partial(resize, planes))
report("resize: floats", "PyTorch, interleaved", partial(resize, planes.contiguous(memory_format=torch.channels_last)))
