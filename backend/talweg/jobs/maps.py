"""Jobs that run many starts, settings or seeds at once."""

from talweg.jobs import Job
from talweg.analysis.basins import basin_stream
from talweg.analysis.cloud import cloud_stream
from talweg.analysis.hypermap import hyper_stream
from talweg.analysis.race import race_stream
from talweg.messages.maps import BasinAsk, CloudAsk, HyperAsk
from talweg.scene import Scene, validated

JOBS: dict[str, Job] = {
    "basins": lambda scene, ask: basin_stream(validated(Scene, scene), validated(BasinAsk, ask)),
    "hypermap": lambda scene, ask: hyper_stream(validated(Scene, scene), validated(HyperAsk, ask)),
    "tune": lambda scene, ask: race_stream(validated(Scene, scene)),
    "cloud": lambda scene, ask: cloud_stream(validated(Scene, scene), validated(CloudAsk, ask)),
}
