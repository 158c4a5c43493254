"""What Python's own TLS defaults decide. It needs only pytest, so that `.ci/run` can run it on Python 3.13 too."""

import ssl
import subprocess
from contextlib import suppress

import pytest

from edgepose.links.broker import Broker


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The recipe of `man mosquitto-tls`: its CA states no key usage, and its server has only a common name."""
    folder = tmp_path_factory.mktemp("certificates")
    authority = "req -new -x509 -days 2 -extensions v3_ca -nodes -subj /CN=authority -keyout {0}.key -out {0}.crt"
    for step in (
        authority.format("ca"),
        authority.format("other"),
        "genrsa -out server.key 2048",
        "req -out server.csr -key server.key -new -subj /CN=broker",
        "x509 -req -in server.csr -CA ca.crt -CAkey ca.key -CAcreateserial -out server.crt -days 2",
    ):
        subprocess.run(["openssl", *step.split()], cwd=folder, check=True, capture_output=True)
    return folder


def verified_name(folder, url, ca):
    """After a handshake in memory."""
    broker, serving = Broker.from_url(url, ca=ca and folder / ca), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    serving.load_cert_chain(folder / "server.crt", folder / "server.key")
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    client, server = broker.tls.wrap_bio(down, up, server_hostname=broker.host), serving.wrap_bio(up, down, True)
    for end in client, server, client, server, client:
        with suppress(ssl.SSLWantReadError):
            end.do_handshake()
    return dict(client.getpeercert()["subject"][0])["commonName"]


def test_a_ca_made_by_mosquittos_recipe_is_trusted(folder):
    assert verified_name(folder, "mqtts://broker", "ca.crt") == "broker"


@pytest.mark.parametrize(("host", "ca"), [("broker", "other.crt"), ("broker", None), ("elsewhere", "ca.crt")])
def test_another_ca_or_name_is_not(folder, host, ca):
    with pytest.raises(ssl.SSLCertVerificationError):
        verified_name(folder, f"mqtts://{host}", ca)
