"""`polymerid train`: a model from labelled libraries."""

from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer

from polymerid.cli.modelling import print_assessment, print_table, show_progress_notes
from polymerid.cli.reading import AxisUnit, LabelColumn, LabelSheet, SampleColumn, Unit, printable
from polymerid.datasets.names import DEFAULT
from polymerid.errors import InputError
from polymerid.identification.assessment import Assessment
from polymerid.identification.model import Model
from polymerid.learning import as_results, changes_in, train_and_assess
from polymerid.models.teaching import TaughtClassifier
from polymerid.storage.outputs import Kind, check_output, starts_like

MODEL_FILE = Kind("a polymerid model", starts_like(rb"PK.{28}model\.json"))


def command(
    libraries: Annotated[
        list[str],
        typer.Argument(
            help="Labelled libraries: paths, data sets, `default` or `simulated`. "
            "Or results folders, for their reviewed particles."
        ),
    ],
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    with_default: Annotated[
        bool, typer.Option("--with-default", help="Teach these spectra to the default model.")
    ] = False,
    teach: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Teach these spectra to this model."),
    ] = None,
    afresh: Annotated[
        bool,
        typer.Option("--afresh", help="Instead of teaching, train a whole new network."),
    ] = False,
    method: Annotated[
        str | None,
        typer.Option(
            help="`network` (the default), `correlation` for a plain search, or a model of the "
            "study: `robust`, `svm`, `plsda`, `pca_forest`, `forest`, `nearest` and others."
        ),
    ] = None,
    transform: Annotated[
        str | None, typer.Option(help="The study's transform before that model, such as `sg.snv`.")
    ] = None,
    augmentation: Annotated[
        str | None,
        typer.Option(help="Also train it on copies with this disturbance, such as `field`."),
    ] = None,
    configfile: Annotated[
        Path | None, typer.Option(help="A config that defines your own models and transforms.")
    ] = None,
    folds: Annotated[int, typer.Option(help="For cross-validation; 0 leaves it out.")] = 5,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same model.")] = 0,
    plastic: Annotated[
        list[str] | None, typer.Option(help="A class to count as a plastic. Repeat for more.")
    ] = None,
    natural: Annotated[
        list[str] | None, typer.Option(help="A class to count as natural. Repeat for more.")
    ] = None,
    label_column: LabelColumn = None,
    sample_column: SampleColumn = None,
    label_sheet: LabelSheet = None,
    unit: Unit = None,
    axis_unit: AxisUnit = None,
) -> None:
    """Train a model, and report its cross-validated quality."""
    show_progress_notes()
    check_output(out, MODEL_FILE)
    if teach and with_default:
        raise InputError("Give either --teach or --with-default, not both.")
    surveys = list(map(as_results, libraries))
    sources = [results or name for name, results in zip(libraries, surveys, strict=True)]
    model, assessment = train_and_assess(
        [*[DEFAULT] * with_default, *sources],
        teach=teach,
        method=method,
        transform=transform,
        augmentation=augmentation,
        config=configfile,
        afresh=afresh,
        folds=folds,
        seed=seed,
        plastic=plastic or (),
        natural=natural or (),
        label_column=label_column,
        sample_column=sample_column,
        label_sheet=label_sheet,
        unit=unit,
        axis_unit=axis_unit,
    )
    model.save(out)
    if folds:
        _print_quality(model, assessment)
    changes = model.changes
    if changes is not None:
        _print_changes(changes, len(model.classifier.references))
    for results in filter(None, surveys):
        changes = changes_in(results, model)
        folder, changed = printable(results.folder), changes["count"].sum()
        typer.echo(f"\nIn {folder}, it would rename {changed:,} of the particles not yet reviewed.")
        if changed:
            print_table(changes)
    if unassigned := [name for name, kind in model.materials.items() if kind == "unassigned"]:
        typer.echo(
            f"\nCounted as neither plastic nor natural: {printable(', '.join(unassigned))}. "
            "Say which they are with --plastic CLASS and --natural CLASS."
        )
    size = f"{len(model.classifier.references):,} spectra in {len(model.materials)} classes"
    typer.echo(f"\nWrote {printable(out)}: the model {printable(model.name)}, of {size}.")


def _print_changes(changes: pd.DataFrame, references: int) -> None:
    own, default = (
        changes[changes["spectra"] == whose].iloc[:, 1:] for whose in ("yours", "default")
    )
    print_table(own, "Your spectra, as they were named before teaching and after")
    changed, of = default["count"].sum(), references - own["count"].sum()
    typer.echo(f"\nOf the model's {of:,} references, {changed:,} changed their name.")
    if changed:
        print_table(default)
    typer.echo("`identify` gives the flag `taught` to each answer that your spectra change.")


def _print_quality(model: Model, assessment: Assessment | None) -> None:
    if assessment is None:
        typer.echo("Not cross-validated: no class has two independent samples.")
        return
    tested = assessment.predictions
    typer.echo(
        f"Cross-validated on {len(tested):,} spectra in {tested['fold'].max()} folds. Replicates "
        "and copies share a fold. Expect lower scores on another laboratory's spectra."
    )
    print_assessment(assessment)
    classifier = model.classifier
    given = (
        classifier.examples_ if isinstance(classifier, TaughtClassifier) else classifier.references
    )
    if untested := sorted(set(np.asarray(given.labels)) - set(tested["label"])):
        typer.echo(
            "\nThese classes have only one independent sample, so they were not tested: "
            f"{printable(', '.join(untested))}."
        )
