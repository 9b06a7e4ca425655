"""Timing, checking and training on a host that has only JAX, Flax, Optax and NumPy."""
