import pytest
from django.core.exceptions import ImproperlyConfigured
from kombu import Connection
from kombu.exceptions import OperationalError
from limits import parse

from benchmarks.installation import Installation
from benchmarks.servers import Redis, free_port
from config import environment
from games.web.throttles import Limiter
from tests.servers import make_certificate, running

pytestmark = pytest.mark.processes


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("redis"), free_port()
    certificate = make_certificate(folder)
    options = f"--tls-port {port} --tls-cert-file certificate.pem --tls-key-file key.pem"
    with running(Redis, folder, *options.split(), "--tls-auth-clients", "no"):
        yield {"port": port, "trust": f"ssl_ca_certs={certificate}"}


@pytest.fixture
def read(monkeypatch, tmp_path):
    def broker_url(typed):
        monkeypatch.setenv("BROKER", typed)
        return environment.broker("BROKER", default_file=tmp_path / "unused")

    return broker_url


def broker_connects(url):
    try:
        with Connection(url) as connection:
            return bool(connection.ensure_connection(max_retries=0))
    except OperationalError:
        return False


@pytest.mark.parametrize(
    ("address", "is_accepted"),
    [
        ("127.0.0.1:{port}/0", False),
        ("localhost:{port}/0?{trust}", False),
        ("127.0.0.1:{port}/0?{trust}", True),
        ("127.0.0.1:{port}/0?{trust}&ssl_cert_reqs=CERT_REQUIRED", True),
        ("127.0.0.1:{port}/0?ssl_cert_reqs=CERT_NONE", True),
    ],
)
def test_broker_and_limiter_check_the_certificate_alike(
    server, read, monkeypatch, address, is_accepted
):
    monkeypatch.setattr("games.web.throttles._REDIS_TIMEOUT_SECONDS", 10)
    url = read(f"rediss://{address.format(**server)}")
    assert broker_connects(url) == is_accepted
    waits = [Limiter(url).seconds_to_wait(parse("1/hour"), address) for _ in range(2)]
    assert bool(waits[1]) == is_accepted


def test_celery_itself_refuses_an_unknown_certificate(server, tmp_path):
    house = Installation(tmp_path, CELERY_BROKER_URL=f"rediss://127.0.0.1:{server['port']}/0")
    script = "from config.celery import app; app.connection().ensure_connection(max_retries=0)"
    assert "CERTIFICATE_VERIFY_FAILED" in house.run("shell", "-c", script, check=False).stderr


def test_a_misspelt_check_is_refused(read):
    with pytest.raises(ImproperlyConfigured, match="ssl_cert_reqs"):
        read("rediss://127.0.0.1/0?ssl_cert_reqs=requierd")
