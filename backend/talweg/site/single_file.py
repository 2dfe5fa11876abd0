"""One file that keeps the optimizer and surface pickers. It holds what a site has of surfaces, but no Python."""

from pydantic_core import to_json

from talweg.core.jax_settings import own_settings
from talweg.core.stream import Stream
from talweg.export.job import ExportAsk, OfflinePage
from talweg.export.package import Package, packed_element
from talweg.export.page import page, title_of
from talweg.jobs import job_table
from talweg.jobs.declaration import job
from talweg.jobs.wire import encode
from talweg.optimizers import OPTIMIZERS
from talweg.problems import Problem
from talweg.problems.surface.catalogue import named_surface
from talweg.problems.surface.problem import SurfaceProblem
from talweg.site.contents import Contents, Selection, without_python


@own_settings()
def page_with_pickers(problem: Problem, with_3d: bool = False, selection: Selection | None = None) -> str:
    selection = selection or Selection(datasets=(), lessons=(), functions=())
    problem = without_python(problem.as_a(SurfaceProblem))
    contents = Contents(selection, more=[problem.scene])
    # It gives the scene to open, and calls for the fonts.
    opening = Package(problem, with_3d, without=job_table())
    opening.tex += [tex for name in selection.surfaces for tex in named_surface(name).tex]
    for optimizer in (OPTIMIZERS[name] for name in selection.optimizers):
        opening.tex += [to_json(optimizer.rule).decode(), *(part.tex + part.working for part in optimizer.parts)]
    files = {"index": contents.add(encode(contents.index)), "files": contents.files}
    return page(title_of(problem), [opening], more=packed_element("application/x-talweg-site", files))


@job("export_with_pickers", "long")
def export_with_pickers(problem: Problem, ask: ExportAsk) -> Stream[OfflinePage]:
    yield OfflinePage(type="page", html=page_with_pickers(problem, ask.with_3d), why_recorded="")
