"""Which MQTT broker to use, how to prove who we are, and what the topics are called."""

import hashlib
import os
import re
import socket
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ..core.errors import InputError
from ..system.files import read_secret

CREDENTIAL = "mqtt-password"  # the name to give systemd's LoadCredential=
# A Pi's serial number comes first: devices flashed from one image may share their host name and machine id.
_IDENTITY_FILES = (Path("/sys/firmware/devicetree/base/serial-number"), Path("/etc/machine-id"))


def default_device(identity_files: tuple[Path, ...] = _IDENTITY_FILES) -> str:
    identity = next((path.read_bytes() for path in identity_files if os.access(path, os.R_OK)), b"")
    host = re.sub(r"[^A-Za-z0-9_-]", "-", socket.gethostname().partition(".")[0])[:40]
    return f"{host}-{hashlib.sha256(b'edgepose' + identity).hexdigest()[:8]}"


def check_device(name: str) -> str:
    """A device's name is one level of a topic and part of a file name, so it holds nothing special to either."""
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
        raise InputError(f"the device name {name!r} must be 1 to 64 of the letters A-Z and a-z, digits, - and _")
    return name


def topic(device: str, leaf: str) -> str:
    return f"edgepose/{device}/{leaf}"


def _tls(ca: Path | None, certificate: Path | None) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca)
    except OSError:
        raise InputError(f"cannot read the CA certificate {ca}: it must be a readable PEM file") from None
    # Python 3.13 demands extensions that mosquitto's recipe leaves out. Chain, dates and name are checked as before.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    try:
        if certificate:
            context.load_cert_chain(certificate, password="")
    except OSError:
        raise InputError(f"cannot read {certificate}: it must be PEM, with a certificate and its plain key") from None
    return context


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    tls: ssl.SSLContext | None = None

    @classmethod
    def from_url(
        cls, url: str, password_file: Path | None = None, ca: Path | None = None, certificate: Path | None = None
    ) -> "Broker":
        """`mqtt://[user@]host[:port]`, or `mqtts://` for TLS with the broker's certificate and name verified."""
        try:
            parts = urlsplit(url)
            port = parts.port or {"mqtt": 1883, "mqtts": 8883}[parts.scheme]
            if parts.scheme not in ("mqtt", "mqtts") or not parts.hostname or parts.path.strip("/") or parts.query:
                raise ValueError
        except (ValueError, KeyError):  # the address is not repeated: it may hold a password
            raise InputError("the broker's address must be mqtt://[user@]host[:port] or mqtts://...") from None
        if parts.password is not None:
            raise InputError("a password in the broker's address shows in process lists: use --mqtt-password-file")
        if (ca or certificate) and parts.scheme != "mqtts":
            raise InputError("a certificate was given, but mqtt:// is not encrypted: use mqtts://")
        if password_file and not parts.username:
            raise InputError("a password needs a user: give the broker as mqtt://user@host")
        user = parts.username and unquote(parts.username)
        tls = _tls(ca, certificate) if parts.scheme == "mqtts" else None
        return cls(parts.hostname, port, user, read_secret(password_file, CREDENTIAL) if user else None, tls)

    def __str__(self) -> str:
        return f"broker {self.host}:{self.port}"
