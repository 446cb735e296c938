"""The names of the default classes. A user's own library may bring any others."""

UNKNOWN = "unknown"
OTHER_SYNTHETIC = "OTHER_SYNTHETIC"
OTHER_NATURAL = "OTHER_NATURAL"

_POLYMERS = (
    *("PE", "PP", "PS", "PET", "PA", "PC", "PUR", "PVC", "PMMA"),
    *("ABS", "EVA", "PLA", "PAN", "CA", "POM", "PTFE", "SILICONE", "RUBBER"),
)
_BIOPOLYMERS = ("CELLULOSE", "PROTEIN", "CHITIN")

CLASSES = (*_POLYMERS, *_BIOPOLYMERS, OTHER_SYNTHETIC, OTHER_NATURAL)
OTHERS = frozenset({OTHER_SYNTHETIC, OTHER_NATURAL})
PLASTICS = frozenset({*_POLYMERS, OTHER_SYNTHETIC})
NATURAL = frozenset({*_BIOPOLYMERS, OTHER_NATURAL})

# How often training draws a class, roughly by how common it is. Any other class has 1.
PREVALENCE = {
    "PE": 4.0, "PP": 3.0, "PET": 2.5, "PS": 2.0, "PVC": 1.5, "PAN": 1.5, "CA": 1.5, "PUR": 1.3,
    "RUBBER": 1.3, "POM": 0.5, "SILICONE": 0.5, "CELLULOSE": 2.0, "PROTEIN": 1.5,
}  # fmt: skip
