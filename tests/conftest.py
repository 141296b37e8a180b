from pathlib import Path

import pytest
from hypothesis import settings
from support.sweep import SWEEPING

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

collect_ignore = ["spark"]  # `make test-spark` names the folder.


def pytest_collection_modifyitems(config, items):
    slow = [] if SWEEPING else [item for item in items if item.get_closest_marker("sweep")]
    config.hook.pytest_deselected(items=slow)
    items[:] = [item for item in items if item not in slow]


@pytest.fixture(scope="session")
def shared():
    """The folder of outside reference values and cases, which is not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "reference").is_dir():
        pytest.skip("no shared/ folder of reference values beside the checkout")
    return folder


@pytest.fixture
def write(tmp_path):
    """Write text or bytes, exactly, to a file and return its path."""

    def write(content, name="a.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return write
