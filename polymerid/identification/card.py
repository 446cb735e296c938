"""What results keep of a model. Opening them needs neither the model nor scikit-learn."""

from __future__ import annotations

from typing import NamedTuple, TypedDict


class Library(NamedTuple):
    """What a model records of a library that it was trained on."""

    name: str
    checksum: str


class LibraryFacts(TypedDict):
    """`title` fits into a sentence. `citations` are whole entries, with their DOIs."""

    name: str
    checksum: str
    title: str
    citations: list[str]


class ModelFacts(TypedDict):
    """Every value can be written as JSON.

    Attributes:
        score_name: "confidence", or "correlation r" for a score that is not a probability.
        ranges: The lowest and highest wavenumber of each stretch that the model reads.
        unknown_rules: A sentence for each rule that makes a spectrum unknown, and each exception.
        sentences: The model's whole part of a methods paragraph, those rules included.
        citations: The entry of each source that `sentences` cite.
    """

    score_name: str
    ranges: list[list[int]]
    unknown_rules: list[str]
    libraries: list[LibraryFacts]
    sentences: list[str]
    citations: list[str]


class ModelCard(NamedTuple):
    """See `Model` and its classifier."""

    name: str
    method: str
    description: str
    threshold: float
    reference_count: int
    materials: dict[str, str]
    libraries: list[Library]
    facts: ModelFacts
    technique: str = "infrared"
