import shutil
from pathlib import Path

import pytest


@pytest.fixture
def logs(tmp_path, monkeypatch):
    """A copy of the logs that the tools wrote, as the working directory."""
    shutil.copytree(Path(__file__).parent / "written", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path
