import json
import re
from io import StringIO

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML
from sweep_support import SWEEP, TOY

from critsweep.analysis.dotted import flatten
from critsweep.envs.errors import BadInputError
from critsweep.sweep.plan import make_plan
from critsweep.sweep.reader import read

CLEAN = f"""experiment: {json.dumps(TOY)}
episodes: 200000  # à la thèse
noise: 0.001
fault:
  above: 0.25
sweep:
  space:
    size: {{low: 2, high: 100, log: true}}
    fault.episode: [1, 2]
"""
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def plan_of(*sources):
    return make_plan("run", read(sources))


def meaning(tmp_path, content):
    (file := tmp_path / "mon balayage é.yaml").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    plan = plan_of(file)
    return plan.base.run_id(0), plan.base.values, plan.sweep


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("200000", "200_000"),
        CLEAN.replace("200000", "2e5"),
        CLEAN.replace("0.001", "1e-3"),
        CLEAN.replace("high: 100", "high: 1e2"),
        CLEAN.replace("fault:\n  above", "fault.above"),
        CLEAN.replace("fault.episode:", "fault:\n      episode:"),
        f"---\n{CLEAN}extras:\n  baseline:\n".replace("extras:\n  baseline:", "  baseline:\nextras:"),
    ],
    ids=range(10),
)
def test_a_file_as_people_save_it_means_what_it_says(tmp_path, saved):
    assert meaning(tmp_path, saved) == meaning(tmp_path, CLEAN)
    assert (
        meaning(tmp_path, saved)[1].items()
        >= {"episodes": 200_000, "noise": 0.001, "fault.above": 0.25}.items()
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            CLEAN + "noise: 2\n",
            'line 10, column 1: while constructing a mapping, found duplicate key "noise"',
        ),
        (CLEAN + "fault.above: 2\n", "fault.above is given twice"),
        (CLEAN.replace("  above", "\tabove"), "line 5"),
        (CLEAN.encode("latin-1"), "saved as UTF-8"),
        ("", "should hold `key: value` lines"),
        ("- a\n", "should hold `key: value` lines"),
        ("#" * 200_000, "limit of 128 KiB"),
        ("a: " + "[" * 100_000, "limit of 16 levels"),
        ("a: &a [*a]", "limit of 16 levels"),
        ("a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)), "50,000"),
        ("a: !!python/object/apply:print [1]", "could not determine a constructor"),
    ],
    ids=range(11),
)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(BadInputError, match=re.escape(message)):
        meaning(tmp_path, content)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("nosie=1", "Unknown key nosie. Did you mean noise?"),
        ("fault.abvoe=1", "Did you mean fault.above?"),
        ("trials=5", "Did you mean sweep.trials?"),
        ("swep.trials=5", "Did you mean sweep.trials?"),
        ("sweep.trails=5", "Did you mean sweep.trials?"),
        ("sweep.space.nosie=[1, 2]", "Did you mean sweep.space.noise?"),
        ("sweep.space.x.logg=true", "Did you mean sweep.space.x.log?"),
        ("sweep.objectives.scroe=max", "Did you mean sweep.objectives.score?"),
        ("sweep.objectives.score=up", "should be 'max' or 'min'"),
        ("sweep.baseline.sise=3", "In sweep.baseline: Unknown key sise"),
        ("episodes=many", "episodes='many': should be a valid integer"),
        ("episodes=2.5", "episodes=2.5: should be a valid integer"),
        ("episodes=true", "episodes=True: should be a number"),
        ("noise=.nan", "noise=nan: should be a finite number"),
        ("noise=NaN", "should be a finite number"),
        ("noise=0,5", "noise='0,5': should be a valid number"),
        ("noise=[1, 2]", "belongs under sweep.space"),
        ("noise={low: 1, high: 2}", "belongs under sweep.space"),
        ("fault=3", "fault=3: should be a group"),
        ("sweep.space=3", "should be a group"),
        ("noise=", "should have the form KEY=VALUE"),
        ("sweep.trials=0", "sweep.trials=0: should be greater than or equal to 1"),
        ("sweep.space.x=[]", "one or more"),
        ("sweep.space.x={}", "should be a list of choices, or a range"),
        ("sweep.space.x=[0.1, 0.1]", "listed twice"),
        ("sweep.space.x=[0.1, .nan]", "finite"),
        ("sweep.space.x={low: 0.9, high: 0.1}", "sweep.space.x: low (0.9) should be below high (0.1)"),
        ("sweep.space.x.log=true", "log range should begin above 0"),
        ("sweep.space.noise.low=1", "sweep.space.noise.high: Field required"),
        ("sweep.space.x.high=2", "sweep.space.x reaches 2.0, which is not allowed"),
        ("sweep.space.size.low=1.5", "it is a count"),
        ("sweep.space.shape={low: 0, high: 1}", "give a list of choices"),
        ("sweep.space.curve=[1, 2]", "no effect: shape is flat"),
        ("sweep.space.seed=[1, 2]", "cannot be searched"),
        ("sweep.sampler=grid", "needs a list, or a range with a step"),
        ("sweep.first=[{noise: 1}]", "cannot set noise"),
        ("most_size=1", "size is 4: it must not exceed most_size"),
    ],
)
def test_bad_input_names_the_key_and_what_is_allowed(override, message):
    with pytest.raises(BadInputError, match=re.escape(message)):
        plan_of(SWEEP, override)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (
            ["boxes.placement=critical", "sweep.space.boxes.mu_critical={low: 5, high: 7}"],
            "no divergence exceeds",
        ),
        (["boxes.placement=critical", "boxes.lm=2", "boxes.ld=1"], "must fit in boxes.ld"),
        (["boxes.placement=none", "sweep.space.boxes.size=[1, 2]"], "boxes.placement is none"),
        ([{"grid.ranges.x": [-1, 1], "env": "cartpole"}, "grid.ranges.x.low=0"], "both whole and by its key"),
        (["grid.postions=3"], "Did you mean grid.positions?"),
        (["sweep.space.env=[biped, cartpole]"], "cannot mix tasks"),
        (["sweep.baseline.env=cartpole"], "cannot mix tasks"),
    ],
)
def test_the_actor_critics_own_faults_are_refused(overrides, message):
    with pytest.raises(BadInputError, match=re.escape(message)):
        plan_of(*overrides)


def test_a_grid_range_may_be_a_pair():
    values = plan_of("env=cartpole", "grid.ranges.x=[-1, 2]").base.values
    assert (values["grid.ranges.x.low"], values["grid.ranges.x.high"]) == (-1, 2)


def test_overrides_win_and_take_a_setting_out_of_the_search():
    plan = plan_of(SWEEP, "x=0.7", {"sweep.space.size": np.arange(2, 5)}, {"fault": {"episode": np.int64(3)}})
    assert plan.sweep.space == {"size": [2, 3, 4]}
    assert plan.base.values.items() >= {"x": 0.7, "fault.episode": 3}.items()


finite = st.floats(allow_nan=False, allow_infinity=False)
valid = st.fixed_dictionaries(
    {},
    optional={
        "noise": finite,
        "size": st.integers(1, 10**12),
        "flag": st.booleans(),
        "fault": st.fixed_dictionaries(
            {"above": finite}, optional={"kind": st.sampled_from(["none", "raise"])}
        ),
    },
)


@settings(quick, max_examples=50)
@given(valid)
def test_a_file_its_dotted_form_and_arguments_agree(tmp_path_factory, values):
    file, flat = tmp_path_factory.mktemp("forms") / "sweep.yaml", flatten(values)
    arguments = [f"{path}={json.dumps(value)}" for path, value in flat.items()]
    for document in (values, flat):
        YAML().dump({"experiment": TOY} | document, text := StringIO())
        file.write_text(text.getvalue())
        assert read([file]).values == read([{"experiment": TOY}, *arguments]).values
    assert plan_of(file).base.values.items() >= flat.items()


keys = ["x", "size", "fault", "above", "extras", "sweep", "space", "low", "high", "log", "step", "first"]
keys += ["baseline", "objectives", "trials", "seed", "experiment", "score", ""]
paths = st.lists(st.sampled_from(keys), min_size=1, max_size=3).map(".".join)
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
documents = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(paths, inner, max_size=3),
    max_leaves=5,
)


@settings(quick, max_examples=400)
@given(
    st.sampled_from(["", "sweep.", "sweep.space.", "sweep.baseline."]),
    st.dictionaries(paths, documents, min_size=1, max_size=2),
)
def test_any_mapping_is_read_or_refused_as_bad_input(group, document):
    try:
        plan = plan_of(SWEEP, {group + path: value for path, value in document.items()})
    except BadInputError as error:
        assert len(str(error).splitlines()) <= 6  # noqa: PT017
    else:
        json.dumps([plan.base.values, plan.sweep.model_dump()], allow_nan=False)


@quick
@given(st.text("a1.:-[]{}&*!|>'\"%@`,?# \n\t=<", max_size=20).map(str.encode) | st.binary(max_size=20))
def test_any_bytes_are_read_or_refused_as_bad_input(tmp_path_factory, content):
    (file := tmp_path_factory.getbasetemp() / "any.yaml").write_bytes(content)
    try:
        assert all(isinstance(path, str) for path in read([file]).values)
    except BadInputError as error:
        assert "any.yaml" in str(error) or "twice" in str(error)  # noqa: PT017
