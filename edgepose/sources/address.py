"""A network camera's address, which may hold a password before the host, in the path or in the query."""

import re
from pathlib import Path
from urllib.parse import SplitResult, quote, urlsplit

from ..core.errors import InputError
from ..system.files import read_secret

CREDENTIAL = "camera-password"  # the name to give systemd's LoadCredential=
_SCHEMES = ("rtsp", "rtsps", "http", "https")
FORM = f"rtsp://[user@]host[:port]/path, or the same with {', '.join(_SCHEMES[1:])}"
_LOGIN = re.compile(r"(?<![^\s/])[^\s/:]*:(?!//)\S*@")
# Cameras part their fields with &, ; or _, as in /user=me_password=x_channel=1.
_SECRET_FIELD = re.compile(
    r"(?:pass|pwd?|pas|(?<![a-z])p|token|key|auth|secret|sig|credential)(?:word|wd|nature|orization)?"
    r"=\S*?(?=[&;\s]|_[a-z]+=|$)",
    re.IGNORECASE,
)


def is_address(source: str) -> bool:
    return "://" in source


def may_hold_password(text: str) -> bool:
    """However it is mistyped, an address needs one of these marks to carry one."""
    return re.search("[:@?=]", text) is not None


def redacted(message: str) -> str:
    """For a message that may repeat an address which was given where something else belongs."""
    return _LOGIN.sub("***@", _SECRET_FIELD.sub("***", message))


def _parts(address: str) -> SplitResult:
    try:
        parts = urlsplit(address)
        if address.partition("://")[0] not in _SCHEMES or not parts.hostname or parts.port == 0:
            raise ValueError
    except ValueError:  # also of a port that is no number, which is how a password looks without its @
        raise InputError(f"a stream's address must be {FORM}; --camera-password-file takes any password") from None
    return parts


def public_name(source: str) -> str:
    """The source as it may be logged."""
    if not is_address(source):
        return source
    parts = _parts(source)
    # With a later @, what looks like the host may be a piece of the password.
    sure = source.count("@") == parts.netloc.count("@")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2] if sure else '...'}"


def identity(source: str) -> str:
    """What tells a camera from the others on its host, and stays when its password changes."""
    if not is_address(source):
        return source
    scheme, _, rest = source.partition("://")
    login, rest = re.findall(r"(?s)([^/?#]*@)?(.*)", rest)[0]
    rest = _SECRET_FIELD.sub("", rest)
    return f"{scheme}://{rest.rpartition('@')[2] if login else rest}"


def with_password(address: str, password_file: Path | None) -> str:
    """The address to open, with the password from the file or from systemd's credential."""
    parts = _parts(address)
    if not parts.username or parts.password is not None:
        if password_file:
            raise InputError("with a password file, give the camera's user and no password: rtsp://user@host/path")
        return address
    if (password := read_secret(password_file, CREDENTIAL)) is None:
        return address
    user, _, host = parts.netloc.rpartition("@")
    return address.replace(parts.netloc, f"{user}:{quote(password, safe='')}@{host}", 1)
