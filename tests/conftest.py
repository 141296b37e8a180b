from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

collect_ignore = ["spark"]  # `make test-spark` names the folder.


@pytest.fixture(scope="session")
def shared():
    """The folder of outside reference values and cases, which is not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "reference").is_dir():
        pytest.skip("no shared/ folder of reference values beside the checkout")
    return folder
