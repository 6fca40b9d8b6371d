import uuid

import pytest

from benchmarks.installation import Installation


@pytest.fixture(params=["sqlite", "postgresql"])
def empty_house(request, tmp_path):
    """An installation of its own that has never been started, once on each database."""
    variables = {"FAIRHOUSE_THROTTLE": "off"}
    if request.param == "postgresql":
        server = request.getfixturevalue("postgres_server")
        variables["DATABASE_URL"] = server.create_database(uuid.uuid4().hex)
    return Installation(tmp_path, **variables)
