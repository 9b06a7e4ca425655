"""`python -m auie_jax` is `auie`."""

import sys

from auie_jax.cli import main

if __name__ == "__main__":
    sys.exit(main())
