"""Run by `make test-spark`. One cluster serves every test, as classic Spark and over Connect."""

import pytest
from support.spark import cluster_environment, connect_to, free_port, start_cluster


@pytest.fixture(scope="session")
def port():
    return free_port()


@pytest.fixture(scope="session")
def classic(tmp_path_factory, port):
    folder = tmp_path_factory.mktemp("spark")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in cluster_environment(folder).items():
            patch.setenv(name, value)
        spark = start_cluster(folder, port)
        yield spark
        spark.stop()


@pytest.fixture(scope="session")
def connect(classic, port):
    spark = connect_to(port)
    yield spark
    spark.stop()


@pytest.fixture
def spark(request):
    return request.getfixturevalue(request.param)
