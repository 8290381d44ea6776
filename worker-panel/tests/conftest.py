import pytest
from hypothesis import settings

from harness import Api

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.register_profile("fuzz", derandomize=False, deadline=None, database=None, max_examples=500)
settings.load_profile("seeded")


@pytest.fixture
def api(capsys):
    api = Api()
    yield api
    api.close()
    # A request logs a failure to set the alarm, and goes on.
    log = capsys.readouterr().err
    assert "Traceback" not in log, log
