"""`python -m auie_jax` is `auie`."""

from auie_jax.cli import program

if __name__ == "__main__":
    program()
