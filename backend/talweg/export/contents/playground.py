"""A surface stays live."""

from talweg.export.package import Package
from talweg.problems.surface.offline import offline_programs


def add(package: Package) -> None:
    if package.scene.surface:
        package.live("paths", *offline_programs(package.scene))
        package.live("grid", {})
        package.live("floor", {})
