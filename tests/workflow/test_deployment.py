"""The conda environment, the profiles, and `polymerid run` outside a clone."""

import os
import tomllib

import pytest
import snakemake_executor_plugin_slurm as plugin
import yaml
from runs import CHECKOUT
from snakemake.cli import parse_args
from snakemake.profiles import ProfileConfigFileParser

from polymerid.cli.run import for_snakemake, with_shipped_files
from polymerid.errors import InputError


def test_the_conda_environment_has_the_projects_dependencies():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    environment = yaml.safe_load((CHECKOUT / "workflow/envs/polymerid.yaml").read_text())
    _python, *from_conda, _pip, from_pip = environment["dependencies"]
    listed = {
        each.replace("matplotlib-base", "matplotlib") for each in from_conda + from_pip["pip"]
    }
    assert listed == {each for each in project["dependencies"] if not each.startswith("snakemake")}


@pytest.mark.parametrize(
    ("accounts", "min_job_age", "command", "warns"),
    [
        (True, 60, "sacct", False),
        (False, 300, "squeue", False),
        (False, 0, "squeue", False),
        (False, 60, "squeue", True),
        (False, 2, "squeue", True),
    ],
)
def test_the_slurm_profile_asks_what_the_cluster_can_answer(
    tmp_path, monkeypatch, capsys, accounts, min_job_age, command, warns
):
    programs = {"sacct": str(accounts).lower(), "scontrol": f"echo MinJobAge = {min_job_age} sec"}
    for name, script in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    for module in (plugin, plugin.validation):  # To put back what the profile may replace.
        monkeypatch.setattr(module, "is_query_tool_available", module.is_query_tool_available)
    with (CHECKOUT / "workflow/profiles/slurm/config.yaml").open() as file:
        profile = ProfileConfigFileParser().parse(file)
    assert profile["slurm-status-command"] == command
    assert ("MinJobAge" in capsys.readouterr().err) == warns
    assert plugin.is_query_tool_available("sacct") == accounts  # Or the plugin may turn to it.


@pytest.mark.parametrize(
    "arguments",
    [
        "paper --configfile {}config/paper.yaml --cores 2",
        "--configfile={}config/paper.yaml paper",
        "--configfiles mine.yaml {}config/paper.yaml -- study",
        "--profile {}workflow/profiles/slurm config/paper.yaml",
    ],
)
def test_shipped_files_are_found_in_any_folder(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.yaml").touch()
    found = with_shipped_files(arguments.format("").split())
    assert " ".join(found) == arguments.format(f"{CHECKOUT}/")


@pytest.mark.parametrize(
    ("profile", "arguments", "logger", "retries"),
    [
        ("unused", [], ["polymerid"], 0),
        ("unused", ["--workflow-profile", "none"], [], 0),
        ("mine", ["--workflow-profile", "mine"], [], 7),
        ("mine", ["--profile", "mine"], ["polymerid"], 7),
        ("profiles/default", [], [], 7),
    ],
)
def test_our_profile_gives_way_to_the_users_but_not_to_a_folder_called_default(
    tmp_path, monkeypatch, profile, arguments, logger, retries
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "default").mkdir()
    (tmp_path / profile).mkdir(parents=True)
    (tmp_path / profile / "config.yaml").write_text("retries: 7")
    _, options = parse_args(for_snakemake(arguments))
    assert (options.logger or [], options.retries) == (logger, retries)


def test_a_config_file_here_comes_first_and_a_missing_one_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config").mkdir()
    (tmp_path / "config/paper.yaml").touch()
    assert list(with_shipped_files(["--configfile", "config/paper.yaml"]))[1] == "config/paper.yaml"
    with pytest.raises(InputError, match=r"no config file config/mine\.yaml"):
        list(with_shipped_files(["--configfile", "config/mine.yaml"]))
