"""Where a launcher put this process. torch's says so in one set of variables, and each MPI in another."""

import os
from typing import NamedTuple

_ENDINGS = ("SIZE", "RANK", "LOCAL_SIZE", "LOCAL_RANK")
#: Each launcher's names for the fields of `Launch`: torch's, Open MPI's, MVAPICH's and MPICH's.
_VARIABLES = (
    ("WORLD_SIZE", "RANK", "LOCAL_WORLD_SIZE", "LOCAL_RANK"),
    tuple(f"OMPI_COMM_WORLD_{name}" for name in _ENDINGS),
    tuple(f"MV2_COMM_WORLD_{name}" for name in _ENDINGS),
    ("PMI_SIZE", "PMI_RANK", "MPI_LOCALNRANKS", "MPI_LOCALRANKID"),
)


class Launch(NamedTuple):
    """The number of processes and this one's place: among all, and on this machine."""

    size: int
    rank: int
    local_size: int
    local_rank: int

    def announce(self) -> None:
        """Say it in torch's variables, since on GPUs Accelerate reads no others."""
        os.environ.update(zip(_VARIABLES[0], map(str, self), strict=True))
        os.environ.setdefault("MASTER_PORT", "29500")
        if self.local_size == self.size:
            os.environ.setdefault("MASTER_ADDR", "127.0.0.1")


def current_launch() -> Launch | None:
    """None for a process that is alone."""
    size, rank, local_size, local_rank = (
        next((int(value) for name in names if (value := os.environ.get(name, "")).isdigit()), None)
        for names in zip(*_VARIABLES, strict=True)
    )
    if size is None or size < 2 or (rank is None and local_rank is None):
        return None
    return Launch(size, rank or 0, local_size or 1, (rank or 0) if local_rank is None else local_rank)
