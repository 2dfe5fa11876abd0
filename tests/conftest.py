import os
import signal

import pytest
from hypothesis import settings

from driver import LAPTOP, App, chromium
from live_server import LiveServer
from talweg.core.processes import collect_garbage_rarely

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
collect_garbage_rarely()


def pytest_configure(config):
    """One folder of compiled programs for the workers, the servers and the commands, and not the user's own.

    It serves later runs too, until the backend's source changes. `--cache-clear` empties it.
    """
    # A shell ignores Ctrl+C in its background jobs, and the commands under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ.setdefault("TALWEG_CACHE_DIR", str(config.cache.mkdir("talweg")))


def pytest_addoption(parser):
    parser.addoption("--seeds", help="gives the test of random use every action, once for each seed, such as 1,2,3")


@pytest.fixture(scope="session")
def server():
    with LiveServer() as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def new_app(browser):
    """Makes pages, given Playwright's context options. A script error on any fails the test."""
    apps = []

    def make(**options):
        apps.append(App(browser.new_page(**{"viewport": LAPTOP, **options})))
        return apps[-1]

    yield make
    for app in apps:
        app.page.context.close()
    assert [error for app in apps for error in app.errors] == []


@pytest.fixture
def app(new_app, server):
    """The opening scene, on a laptop."""
    return new_app().open(server.url)
