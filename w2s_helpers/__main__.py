"""`python -m w2s_helpers` is the `w2s` command."""

import sys

from .workbook.cli import main

if __name__ == "__main__":
    sys.exit(main())
