"""Fetch the pieces of NLTK's data that the chapters read, and any more that are named.

    python tools/fetch_nltk.py CONDA [--all] [CORPUS ...]

The workbook fetches each piece on first use. The Makefile runs this first, for machines that reach only the package
registries. There the pieces come out of conda-forge's package of all 3.5 GB, and the rest of it is deleted.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from w2s_helpers.machine.downloads import nltk_folder, nltk_path
from w2s_helpers.machine.errors import MissingDataError


def corpora(names: str) -> list[str]:
    return [f"corpora/{name}" for name in names.split()]


FOR_CHAPTERS = corpora("abc brown comtrans gutenberg inaugural propbank rte state_union stopwords treebank wordnet")
FOR_CHAPTERS += ["models/word2vec_sample"]
FOR_THE_REST = corpora("europarl_raw reuters senseval sentence_polarity udhr")  # appendices and tests


def take_from_conda(conda: str, pieces: list[str]) -> None:
    folder = nltk_folder()
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as scratch:
        create = [conda, "create", "--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
        own_cache = os.environ | {"CONDA_PKGS_DIRS": f"{scratch}/packages"}
        subprocess.run([*create, "--prefix", f"{scratch}/all", "nltk_data=2022.05.27"], env=own_cache, check=True)
        for piece in pieces:
            if not (folder / piece).exists():
                (folder / piece).parent.mkdir(exist_ok=True)
                Path(scratch, "all/lib/nltk_data", piece).rename(folder / piece)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("conda", help="micromamba, mamba or conda")
    parser.add_argument("--all", action="store_true", help="also the pieces that the appendices and the tests read")
    parser.add_argument("corpora", nargs="*")
    options = parser.parse_intermixed_args()
    pieces = FOR_CHAPTERS + corpora(" ".join(options.corpora))
    try:
        for piece in pieces + (FOR_THE_REST if options.all else []):
            nltk_path(piece)
    except MissingDataError:
        print("NLTK's data is out of reach, so it comes from conda-forge, in some minutes.", file=sys.stderr)
        take_from_conda(options.conda, pieces + FOR_THE_REST)  # which could not be fetched on first use


if __name__ == "__main__":
    main()
