"""The flags that a run can raise, besides those of a technique's vetoes and quality checks."""

EMPTY_FILTER = "empty_filter"
TAUGHT = "taught"
UNIT_UNSURE = "unit_unsure"
READ_AS_ABSORBANCE = "read_as_absorbance"
READ_AS_TRANSMITTANCE = "read_as_transmittance"

MEANINGS = {
    EMPTY_FILTER: "The spectrum shows only your empty filter, so it is not counted.",
    TAUGHT: "Your own examples changed the answer of the original model.",
    UNIT_UNSURE: "The unit is a guess, or the spectrum does not look like its declared unit.",
    READ_AS_ABSORBANCE: "It looks like transmittance, but fits the model better as absorbance.",
    READ_AS_TRANSMITTANCE: "It looks like absorbance, but fits the model better as transmittance.",
}
