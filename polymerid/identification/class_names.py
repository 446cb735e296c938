"""Our classes' names spelt out. A user's own class has none."""

from polymerid.classes import OTHER_NATURAL, OTHER_SYNTHETIC, UNKNOWN

LONG_NAMES = {
    "PE": "polyethylene",
    "PP": "polypropylene",
    "PS": "polystyrene",
    "PET": "polyethylene terephthalate",
    "PA": "polyamide",
    "PC": "polycarbonate",
    "PUR": "polyurethane",
    "PVC": "polyvinyl chloride",
    "PMMA": "polymethyl methacrylate",
    "ABS": "acrylonitrile butadiene styrene",
    "EVA": "ethylene-vinyl acetate",
    "PLA": "polylactic acid",
    "PAN": "polyacrylonitrile",
    "CA": "cellulose acetate",
    "POM": "polyoxymethylene",
    "PTFE": "polytetrafluoroethylene",
    "SILICONE": "silicone",
    "RUBBER": "rubber",
    "CELLULOSE": "cellulose",
    "PROTEIN": "protein",
    "CHITIN": "chitin",
    OTHER_SYNTHETIC: "other synthetic materials",
    OTHER_NATURAL: "other natural materials",
    UNKNOWN: "not identified",
}

# What else people call a class, or a material of it.
ALSO_CALLED = {
    "PE": ("HDPE", "LDPE", "LLDPE", "PE-HD", "PE-LD", "polythene"),
    "PS": ("EPS", "expanded polystyrene"),
    "PET": ("polyester", "PES", "PBT"),
    "PA": ("nylon", "nylon 6", "nylon 66", "PA6", "PA66"),
    "PUR": ("PU", "elastane", "spandex"),
    "PMMA": ("acrylic", "acrylic glass"),
    "ABS": ("SAN",),
    "PAN": ("acrylic", "acrylic fibre", "modacrylic"),
    "PTFE": ("Teflon",),
    "SILICONE": ("PDMS",),
    "RUBBER": ("tyre", "tire", "SBR", "EPDM", "latex"),
    "CELLULOSE": ("cotton", "viscose", "rayon", "linen", "paper", "wood"),
    "PROTEIN": ("wool", "silk", "fur", "hair"),
}

# What a class takes in beyond its name. Each follows the word "includes".
INCLUDES = {
    "PE": "high- and low-density grades",
    "PET": "polyester fibre and polybutylene terephthalate (PBT)",
    "PA": "the nylons",
    "PUR": "foams, coatings and elastane",
    "PVC": "plasticised grades",
    "ABS": "styrene acrylonitrile (SAN)",
    "PAN": "acrylic and modacrylic fibre",
    "CA": "the other cellulose esters",
    "RUBBER": "natural, synthetic and tyre rubber",
    "CELLULOSE": "cotton, other plant fibres, viscose and wood",
    "PROTEIN": "wool, fur and silk",
    OTHER_SYNTHETIC: "the library's synthetic substances that no class covers",
    OTHER_NATURAL: "the library's natural substances that no class covers",
}


def spelt_out(name: str) -> str:
    """As "polyethylene (PE)" or "cellulose". A user's own class stays as it is."""
    long_name = LONG_NAMES.get(name, name)
    return f"{long_name} ({name})" if name in LONG_NAMES and len(name) <= 4 else long_name
