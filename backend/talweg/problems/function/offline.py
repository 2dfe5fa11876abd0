"""The programs that keep a function's scene live with no server. Its paths are called as a surface's are."""

from talweg.core.status import STATUSES
from talweg.problems import replay
from talweg.problems.function.inputs import Inputs, chunk_length, draws_shape, setting_size
from talweg.problems.function.recorded import measuring_program
from talweg.problems.function.runner import carry_size, chunk_function, series_names
from talweg.problems.function.verdict import judge_function, summary_size
from talweg.problems.problem import Live, OptionInput, Program
from talweg.problems.surface.inputs import PathConfig
from talweg.problems.surface.offline import PathLayout, SurfaceLayout
from talweg.problems.surface.verdict import VERDICT


def live_paths(inputs: Inputs) -> Live:
    loss, scene = inputs
    configs = list(dict.fromkeys(PathConfig.for_export(loss, run) for run in scene.live_runs))
    programs, paths = {"judge": Program(judge_function(loss), ((summary_size(loss),),))}, {}
    for config in configs:
        name, carry = f"path.{config.key}", carry_size(config)
        options = [OptionInput(name=option.name, choices=list(option.choices)) for option in config.free]
        paths[config.key] = PathLayout(
            program=name, options=options, series=list(series_names(config)), carry_size=carry
        )
        shapes = (setting_size(loss) + len(options),), (carry,), draws_shape(loss)
        programs[name] = Program(chunk_function(config), shapes)
    if any(run.is_recorded for run in scene.runs):
        programs[replay.PROGRAM] = measuring_program(loss)
    layout = SurfaceLayout(
        numbers=[*(f"start.{place}" for place in range(loss.dimension)), *dict(inputs.named())],
        data_size=0,
        data_places=[],
        data_values=[],
        fixed={config.optimizer.name: list(dict(config.fixed)) for config in configs},
        paths=paths,
        optional_series={"average": ["average_loss", "average_x"]},
        chunk=chunk_length(loss),
        normals=2 * loss.dimension,
        table_rows=loss.rows,
        verdict=list(VERDICT),
        statuses=list(STATUSES),
        grid_sizes={},
    )
    return Live(programs, layout)
