"""Runs one workflow job: python -m polymerid.job CALL THREADS < FILES

CALL is JSON that names a function and its settings. FILES is JSON of the rule's named inputs and
outputs, which may be too long for an argument. The function is given its settings, and those of
the files and `threads` that it has parameters for.
"""

import atexit
import gc
import inspect
import json
import os
import pkgutil
import sys
import traceback

from polymerid.errors import InputError, in_one_line
from polymerid.threads import ONE_BLAS_THREAD

# A job uses only the threads that it was given.
SINGLE_THREADED = ONE_BLAS_THREAD | {"OMP_NUM_THREADS": "1", "NUMEXPR_NUM_THREADS": "1"}


def raise_gc_threshold() -> None:
    """Spare a short job the collections that importing, drawing and exiting would set off."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def run(call: str, threads: str) -> int:
    """The job's exit status. A failure's cause is the last line that it prints."""
    try:
        described = json.loads(call)
        function = pkgutil.resolve_name(described["function"])
        offered = {**json.load(sys.stdin), "threads": int(threads)}
        wanted = offered.keys() & inspect.signature(function).parameters.keys()
        function(**{name: offered[name] for name in wanted}, **described["settings"])
    except Exception as error:
        expected = isinstance(error, InputError | OSError)
        unexplained = error.__cause__ if expected else error
        if unexplained:
            traceback.print_exception(unexplained)
        sys.stdout.flush()
        print(f"Error: {error if expected else in_one_line(error)}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    os.environ.update(SINGLE_THREADED)
    raise_gc_threshold()
    sys.exit(run(*sys.argv[1:]))
