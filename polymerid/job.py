"""Runs one workflow job: python -m polymerid.job CALL THREADS < FILES

CALL is JSON that names a function and its settings. FILES is JSON of the rule's named inputs and
outputs, which may be too long for an argument. The function is given its settings, and those of
the files and `threads` that it has parameters for.
"""

import gc
import importlib
import inspect
import json
import os
import sys
import traceback

from polymerid.errors import InputError, in_one_line

# Threaded linear algebra sums in an order that depends on the thread count, and so would results.
_SINGLE_THREADED = ("OMP", "OPENBLAS", "MKL", "NUMEXPR")


def main() -> None:
    call, threads = json.loads(sys.argv[1]), int(sys.argv[2])
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in _SINGLE_THREADED})
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    module, name = call["function"].split(":")

    # Imports make many objects and no garbage: sweeping them is a tenth of a short job.
    gc.disable()
    function = getattr(importlib.import_module(module), name)
    gc.freeze()
    gc.enable()

    offered = {**json.load(sys.stdin), "threads": threads}
    wanted = inspect.signature(function).parameters
    try:
        function(**{key: offered[key] for key in offered if key in wanted}, **call["settings"])
    except (InputError, OSError) as error:
        if error.__cause__:
            traceback.print_exception(error.__cause__)
        sys.exit(f"Error: {error}")
    except Exception as error:
        traceback.print_exc()
        sys.exit(f"Error: {in_one_line(error)}")
    gc.freeze()  # Else the interpreter sweeps everything on its way out.


if __name__ == "__main__":
    main()
