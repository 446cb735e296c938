"""Maps that consist of several files: which is the main file, and which are its companions."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

ENVI_VALUES = (
    *(".dat", ".img", ".raw", ".bsq", ".bil", ".bip", ".bin", ".dms", ""),
    *(".gz", ".dat.gz", ".img.gz"),
)
AGILENT_HEADERS = (".dmt", ".bsp")
AGILENT_INTERFEROGRAMS = (".seq", ".drd")
AGILENT_SIGNATURE = b"\0rG\0"
AGILENT_TILE = re.compile(r"(.*)_(\d{4})_(\d{4})(\.dmd|\.drd)")

_AGILENT = {".dms", ".dat", ".dmd", ".hdr", *AGILENT_HEADERS, *AGILENT_INTERFEROGRAMS}


def find_companions(names: Iterable[str]) -> dict[str, str]:
    """The main file of each companion file. Case is ignored, since Agilent's names mix it."""
    by_lower = {name.lower(): name for name in names}
    sets: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for lower, name in by_lower.items():
        if lower[-4:] in _AGILENT:
            tile = AGILENT_TILE.fullmatch(lower)
            sets[tile[1] if tile else lower[:-4]].append((lower[-4:], name))

    companions: dict[str, str] = {}
    for stem, files in sets.items():
        by_suffix = dict(files)
        # The main file is Agilent's whole image, else its tiles' header, else ENVI's header.
        ranked = [".dmt", ".hdr"] if ".dmd" in by_suffix else [".hdr"]
        if not by_suffix.keys().isdisjoint(AGILENT_HEADERS):
            ranked = [".dms", ".dat", *ranked]
        if main := next((by_suffix[suffix] for suffix in ranked if suffix in by_suffix), None):
            others = [name for _, name in files]
            if ".hdr" in by_suffix:
                others += filter(None, (by_lower.get(stem + suffix) for suffix in ENVI_VALUES))
            companions |= {name: main for name in others if name != main}
    return companions
