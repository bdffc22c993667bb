"""How pyrglm uses numba: compiler options, the disk cache and explicit vector arithmetic."""
