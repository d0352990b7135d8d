"""`python -m cudec.nvcomp PROGRAM...` runs a program with cudec behind nvCOMP's batched calls."""

import argparse
import os
import re
from pathlib import Path

from . import _native, _tool


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m cudec.nvcomp", description="Runs a program with cudec as nvCOMP.")
    parser.add_argument("program")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    chosen = parser.parse_args()
    library = str(Path(_native.__file__).with_name("lib") / "cudec-nvcomp/libcudec_nvcomp.so")
    # The loader would skip such a path, and the program would run on nvCOMP.
    if re.search("[ :]", library):
        parser.error(f"LD_PRELOAD cannot hold {library}; install cudec where no name has a space or a colon")
    os.environ["LD_PRELOAD"] = f"{library} {os.getenv('LD_PRELOAD', '')}".strip()
    try:
        _tool.become(chosen.program, [chosen.program, *chosen.arguments])
    except OSError as error:
        parser.exit(127, f"{chosen.program}: {error.strerror}\n")


if __name__ == "__main__":
    main()
