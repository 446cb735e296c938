import pytest

from polymerid.config import load_config
from polymerid.errors import InputError
from polymerid.models.recipes import recipes_of
from polymerid.workflow.libraries import chosen_libraries


def test_command_line_text_gets_its_types():
    config = load_config(
        {
            "noise_levels": ["0", "2.5"],
            "results": 2027,
            "transforms": "sg",
            "models": "pca_forest",
            "resampling": {"nested": "true", "repeats": "2"},
            "steps": {"savgol": {"window": "21"}},
        }
    )
    assert (config["noise_levels"], config["results"]) == ([0, 2.5], "2027")
    assert config["resampling"] == load_config()["resampling"] | {"nested": True, "repeats": 2}
    [recipe] = recipes_of(config)
    assert recipe.steps[0] == {"name": "savgol", "settings": {"window": 21, "degree": 3}}
    assert [step["name"] for step in recipe.steps] == ["savgol", "mask", "pca", "forest"]


def own_chain(*steps):
    return {"transforms": ["mine"], "transform_steps": {"mine": list(steps)}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"noise_level": [0]}, "Did you mean 'noise_levels'.*Allowed: .*transforms"),
        ({"resampling": {"repeat": 1}}, "resampling: 'repeat' is not a setting.*repeats"),
        ({"transforms": ["sg.d3"]}, "'sg.d3' is not a transform.*raw, raw.d1"),
        ({"models": ["tree"]}, "'tree' is not a model.*pca_forest"),
        ({"noise": {"kind": "pink"}}, "noise.kind.*jitter"),
        ({"noise_levels": [-1]}, "noise_levels.0.*minimum"),
        ({"noise_levels": ["ten"]}, "'ten' is not of type 'number'"),
        ({"steps": {"savgol": {"window": 10}}}, "10 must be an odd number"),
        ({"steps": {"savgol": {"window": {"grid": [5, 10]}}}}, "10 must be an odd number"),
        ({"steps": {"difference": {"lag": "3 nm"}}}, "such as .20 cm-1"),
        ({"steps": {"forest": {"trees": 3}}}, "'trees' is not a setting.*n_estimators"),
        ({"steps": {"pca": {"variance": {"grid": [0.9, 99]}}}}, "99 is greater"),
        ({"model_steps": {"robust": ["sklearn.linear_model.Ridge"]}}, "not a classifier"),
        (own_chain("savgo"), "Did you mean 'savgol'"),
        (own_chain("forest"), "classifier comes last"),
        (own_chain("no.such.Step"), "cannot be imported"),
        (own_chain({"sklearn.preprocessing.Normalizer": {"nrom": "l1"}}), "nrom"),
        ({"library": "primpke"}, "Did you mean 'primpke2018'"),
        ({"library": {"path": "simulated", "name": "primpke2018"}}, "cannot go in a folder"),
        ({"library": ["a/x.csv", "b/x.csv"]}, "cannot go in a folder named 'x'"),
    ],
)
def test_mistakes_are_refused_with_what_is_allowed(changes, message):
    def start_run():
        config = load_config(changes)
        recipes_of(config)
        chosen_libraries(config)

    with pytest.raises(InputError, match=message):
        start_run()
