"""`python -m surescore` is the command."""

import sys

from surescore.cli import main

if __name__ == "__main__":
    sys.exit(main())
