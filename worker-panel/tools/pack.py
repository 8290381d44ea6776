"""Zips folders into one, for the offline host. Usage: pack.py OUTPUT FOLDER..."""

import sys
from pathlib import Path
from zipfile import ZipFile

if __name__ == "__main__":
    output, *folders = map(Path, sys.argv[1:])
    with ZipFile(output, "w") as archive:
        for folder in folders:
            for file in sorted(folder.rglob("*")):
                if file.is_file() and "__pycache__" not in file.parts:
                    archive.write(file, file.relative_to(folder))
