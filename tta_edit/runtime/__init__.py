"""Devices, precisions and loading, for the adversary and the readers alike."""

#: Here, so that `--help` loads no torch.
DEVICE_HELP = "Such as cpu, cuda:1 or mps. By default CUDA when present, unless ACCELERATE_USE_CPU is true."
