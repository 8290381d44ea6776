"""Writes Python's standard library for the offline host, with bytecode for the modules that the panel starts with.

Compiling those took half of each start. compile-library.ts runs this, and mounts the two folders.
"""

import marshal
import sys
from importlib import import_module
from importlib.util import MAGIC_NUMBER
from zipfile import ZIP_DEFLATED, ZipFile

# Cloudflare's SDK can't be imported outside a Worker. The last three stand for what it imports.
STARTUP_IMPORTS = ("panel.api.app", "http.client", "pyodide.http", "email.parser")
# PEP 552: a .pyc that Python trusts without reading the source.
HEADER = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)

library = next(path for path in sys.path if path.endswith(".zip"))
sys.dont_write_bytecode = True
sys.path += ["/panel/src", "/panel/python_modules"]
for name in STARTUP_IMPORTS:
    import_module(name)
used = {getattr(module, "__file__", None) for module in list(sys.modules.values())}

with ZipFile(library) as original, ZipFile("/build/library.zip", "w", ZIP_DEFLATED, compresslevel=1) as compiled:
    for name in original.namelist():
        source = original.read(name)
        compiled.writestr(name, source)
        if f"{library}/{name}" in used:
            compiled.writestr(f"{name}c", HEADER + marshal.dumps(compile(source, name, "exec", dont_inherit=True)))
