"""The local user's own surfaces and optimizers: in Python, in files and in the server."""

import json

import httpx
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

import talweg
from figures import ask, assert_true_to_jax, embedded, ready, show
from live_server import LiveServer
from support import command, run_one
from talweg.api.scenes import problem_of
from talweg.export.package import Package
from talweg.optimizers import OPTIMIZERS
from talweg.problems.surface.catalogue import ADDED

MOONS = {"network": {"dataset": "moons", "hidden": [4]}, "steps": 10}
PLUGIN = """
import jax.numpy as jnp, optax, talweg
talweg.add_surface("ripple", lambda x, y, k: x**2 + y**2 + jnp.sin(k * x), sliders={"k": 2})
talweg.add_optimizer("yogi", optax.yogi, lr=0.1, sliders={"b1": {"default": 0.9, "scale": "complement"}})
"""


@pytest.fixture(autouse=True)
def _leave_the_catalogues_as_they_were():
    built_in = set(OPTIMIZERS)
    yield
    ADDED.clear()
    for name in OPTIMIZERS.keys() - built_in:
        del OPTIMIZERS[name]


def test_any_function_of_two_numbers_is_a_surface():
    def rosenbrock(point):
        return jnp.sum(100 * (point[1:] - point[:-1] ** 2) ** 2 + (1 - point[:-1]) ** 2)

    own, built_in = (run_one(surface, "adam", [-1.2, 1], 50, lr=0.1) for surface in (rosenbrock, "rosenbrock"))
    assert own.path == pytest.approx(built_in.path)


def test_each_function_stays_the_one_that_its_scene_was_loaded_with():
    scenes = []
    for centre in (1, -2):
        scenes.append(talweg.load({"surface": lambda x, y: (x - centre) ** 2 + y**2, "runs": ["lbfgs"]}))  # noqa: B023
    assert [talweg.run(scene).runs[0].path[-1, 0] for scene in scenes] == pytest.approx([1, -2])


def test_a_function_gets_sliders_rates_and_a_start_and_can_be_replaced():
    for centre in (1, -2):
        talweg.add_surface("mine", lambda x, y, k, c=centre: 1e4 * ((x - c) ** 2 + (y - k) ** 2), sliders={"k": 0.5})
        assert run_one({"name": "mine", "params": {"k": 2}}, "sgd").path[-1] == pytest.approx([centre, 2])


@pytest.mark.parametrize(
    ("build", "declared", "options", "reference"),
    [
        (optax.yogi, {"sliders": {"b1": 0.9}}, {"lr": 0.1, "b1": 0.5}, optax.yogi(0.1, 0.5)),
        (optax.adabelief(0.05), {}, {}, optax.adabelief(0.05)),
        (
            lambda lr, every: optax.MultiSteps(optax.sgd(lr), every).gradient_transformation(),
            {"sliders": {"every": 2}},
            {"lr": 0.1, "every": 3},
            optax.MultiSteps(optax.sgd(0.1), 3).gradient_transformation(),
        ),
    ],
)
def test_an_optax_transformation_steps_as_it_does_by_itself(build, declared, options, reference):
    run = run_one("bowl", talweg.add_optimizer("mine", build, **declared), [1, 2], 7, **options)
    with jax.enable_x64():
        point = jnp.array([1.0, 2.0])
        state, update = reference.init(point), jax.jit(reference.update)
        for _ in range(7):
            step, state = update(point, state, point)
            point = point + step
    assert run.path[-1] == pytest.approx(np.asarray(point))


def test_a_matrix_rule_is_refused_on_a_surface_and_gets_a_networks_matrices():
    talweg.add_optimizer("mine", optax.contrib.muon, lr=0.02)
    with pytest.raises(ValueError, match="weight matrices"):
        talweg.run({"surface": "bowl", "runs": ["mine"]})
    own, built_in = talweg.run({**MOONS, "runs": ["mine", {"optimizer": "muon", "lr": 0.02}]}).runs
    assert own.loss == pytest.approx(built_in.loss, rel=1e-3)


def test_on_a_network_a_slider_is_the_rules_own_or_is_refused():
    talweg.add_optimizer("mine", lambda lr, gain: optax.sgd(lr * gain), lr=0.1, sliders={"gain": 2.0})
    own, built_in = talweg.run({**MOONS, "runs": ["mine", {"optimizer": "sgd", "lr": 0.2}]}).runs
    assert own.loss == pytest.approx(built_in.loss, rel=1e-5)
    for name in ("dropout", "noise"):
        talweg.add_optimizer("mine", lambda lr, **sliders: optax.sgd(lr), sliders={name: 0.5})
        with pytest.raises(ValueError, match=f"already has '{name}'"):
            talweg.run({**MOONS, "runs": ["mine"]})


def test_a_whole_number_slider_is_exported_at_each_runs_value(new_app, tmp_path):
    def delayed(lr, steps_late):
        return optax.sgd(lambda count: lr * jnp.array([0] * steps_late + [1])[jnp.minimum(count, steps_late)])

    talweg.add_optimizer("mine", delayed, lr=0.1, sliders={"steps_late": 2})
    runs = [{"optimizer": "mine", "steps_late": late} for late in (1, 3)]
    contents = Package(problem_of({"surface": "bowl", "runs": runs})).contents
    assert list(contents["live"]["paths"]["paths"]) == list(contents["live"]["step"]) == ["mine,1", "mine,3"]
    assert "steps_late" not in [option.name for option in contents["description"]["runs"][0]["options"]]
    app = ready(show(new_app(), tmp_path, talweg.to_html(embedded({"surface": "bowl", "steps": 8, "runs": runs}))))
    app.handle.press("Shift+ArrowUp")
    assert_true_to_jax(state := ask(app))
    assert [run["steps_late"] for run in state["scene"]["runs"]] == [1, 3]
    assert state["scene"]["start"] != list(talweg.load({"surface": "bowl"}).start)


def test_optaxs_own_line_search_works_too():
    assert run_one("rosenbrock", talweg.add_optimizer("mine", optax.lbfgs()), steps=60).loss[-1] < 1e-12


@pytest.mark.parametrize(
    ("add", "message"),
    [
        (lambda: talweg.add_surface("bowl", lambda x, y: x), "built-in surface"),
        (lambda: talweg.add_surface("mine", lambda x, y: x if x > 0 else y), "jnp.where"),
        (lambda: talweg.add_surface("mine", lambda x, y: jnp.stack([x, y])), "one number"),
        (lambda: talweg.add_surface("mine", lambda x, y, k: x, sliders={"k": {"mim": 0}}), "Did you mean 'min'"),
        (lambda: talweg.load({"surface": lambda w: w[0] ** 2 + w[1] ** 2 + (w[2] - 5) ** 2}), "reads more.*index 2"),
        (
            lambda: talweg.load({"surface": lambda w: jax.lax.fori_loop(0, 3, lambda i, s: s + w[i], w[0])}),
            "reads more",
        ),
        (
            lambda: talweg.load({"surface": lambda x, y, z: x + y + z, "start": [1, 2]}),
            "two numbers, and this takes x, y, z",
        ),
        (lambda: talweg.load({"surface": lambda w: w @ jnp.ones(3)}), "a point of two numbers"),
        (lambda: talweg.add_optimizer("adam", optax.adam), "built-in optimizer"),
        (lambda: talweg.add_optimizer("mine", optax.adam, sliders={"clip": 1.0}), "already has 'clip'"),
    ],
)
def test_a_bad_addition_names_its_cause(add, message):
    with pytest.raises(ValueError, match=message):
        add()


def test_a_file_needs_only_a_formula_however_it_was_saved(tmp_path):
    (tmp_path / "mine.toml").write_bytes('formula = "(x − 1)² + y²"\r\n'.encode("utf-8-sig"))
    (tmp_path / "._mine.toml").write_bytes(b"\0\5\x16")
    assert talweg.add_surfaces(tmp_path) == ["mine"]
    assert run_one("mine", "sgd").path[-1] == pytest.approx([1, 0], abs=1e-9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("formula = x", "not valid TOML.*line 1"),
        ('formla = "x"', "Did you mean 'formula'"),
        ('formula = "x +* y"', "formula, character 4"),
        ('formula = "x"\ndomain = [[1, 0], [0, 1]]', "lower end first"),
        ('formula = "x"\nruns = ["adamm"]', "Did you mean 'adam'"),
        ('formula = "k x"\n[params.q]', "unknown slider 'q'"),
        ('formula = "k x"\n[params.k]\nmin = 0\nscale = "log"', "params.k: a log slider"),
        ('formula = "x u + y t"\n[table]\nu = [1, 2]\nt = [1]', "u has 2, t has 1"),
        ('formula = "x + y"\n[table]\nu = [1]', "use a column"),
        ('formula = "x u"\n[table]\nu = [1]\n[plot]\nacross = "u"\nup = "t"\nmodel = "x"', "unknown column 't'"),
        ('formula = "x u"\n[table]\nu = [1]\n[plot]\nacross = "u"\nup = "u"\nmodel = "z u"', "unknown name 'z'"),
    ],
)
def test_a_broken_file_is_named_with_its_fault(tmp_path, text, message):
    (tmp_path / "broken.toml").write_text(text)
    with pytest.raises(ValueError, match=f"broken.toml: .*{message}"):
        talweg.add_surfaces(tmp_path)


def test_the_server_offers_what_it_was_started_with_and_takes_no_code_from_a_scene(tmp_path):
    (plugin := tmp_path / "plugin.py").write_text(PLUGIN)
    (tmp_path / "mine.toml").write_text('formula = "x^2 + y^2"\nruns = ["yogi"]')
    with LiveServer("--plugin", plugin, "--surfaces", tmp_path) as server:
        scenes = [{"surface": "ripple", "runs": ["yogi"]}, {"surface": "mine"}]
        scenes += [{"surface": str(plugin)}, {"surface": "bowl", "plugin": str(plugin)}]
        answers = [httpx.post(server.url + "api/run", json=scene, timeout=60) for scene in scenes]
    assert [answer.status_code for answer in answers] == [200, 200, 422, 422]
    assert [answer.json()["runs"][0]["status"] for answer in answers[:2]] == ["converged"] * 2


def test_the_command_reports_a_broken_file_without_a_traceback(tmp_path):
    (tmp_path / "broken.toml").write_text("formula = 3")
    done = command("run", json.dumps({"surface": "broken"}), "--surfaces", tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "broken.toml: formula" in done.stderr
