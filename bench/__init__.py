"""Times tapline against its peers. docs/figures.md gives the methods."""

import os

# tapline gets the environment as the user has it.
USER_ENVIRONMENT = dict(os.environ)

# Peers get one thread and the best kernels for this CPU. OpenBLAS reads these when NumPy is first imported.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
