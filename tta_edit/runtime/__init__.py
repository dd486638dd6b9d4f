"""Devices, precisions, loading models, and sharing work among threads and processes."""

#: Here, so that `--help` loads no torch.
DEVICE_HELP = "Such as cpu, cuda:1 or mps. By default CUDA when present, unless ACCELERATE_USE_CPU is true."
