import zipfile
from dataclasses import fields

import numpy as np
import pytest

from edgepose import Bundle, InputError
from edgepose.core.sizes import ATOM_SCALE
from edgepose.face.codebook import Codebook
from edgepose.formats.bundle import MAX_UNPACKED_BYTES, NETWORK_SHA256, VERSION
from tools.check.fuzz_targets import repacked, unpacked


def rewritten(source, target, change, checksums=True):
    manifest, members = unpacked(source)
    change(manifest, members)
    return repacked(target, manifest, members, checksums)


def test_saving_what_was_loaded_gives_the_same_private_file(bundle, bundle_file, tmp_path):
    bundle.save(tmp_path / "copy.epb")
    assert (tmp_path / "copy.epb").read_bytes() == bundle_file.read_bytes()
    assert (tmp_path / "copy.epb").stat().st_mode & 0o077 == 0
    assert b"Apache License" in bundle.networks.notice


def test_the_stored_factor_inverts_its_dictionary(bundle):
    codebook = bundle.people[0].codebook
    corners = codebook.atoms[0, 6:8, 9:11, 3].reshape(4, -1)
    atoms = np.vstack([corners, codebook.negatives[3]]) / ATOM_SCALE
    identity = np.eye(len(atoms))
    codebook.supply(6, 9)
    assert codebook.square_factors[6, 9, 3] @ (identity + atoms @ atoms.T) == pytest.approx(identity, abs=5e-3)


def test_a_failed_save_leaves_the_old_file(bundle, tmp_path, monkeypatch):
    target = tmp_path / "me.epb"
    target.write_bytes(b"old")
    monkeypatch.setattr(zipfile.ZipFile, "writestr", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        bundle.save(target)
    assert (target.read_bytes(), list(tmp_path.iterdir())) == (b"old", [target])


@pytest.mark.parametrize("seed", range(12))
def test_damage_anywhere_is_refused_or_harmless(bundle, bundle_file, tmp_path, seed):
    rng = np.random.default_rng(seed)
    data = bytearray(bundle_file.read_bytes())
    place = int(rng.integers(len(data)) if seed % 2 else len(data) - 1 - rng.integers(1200))
    data[place] ^= 0x55
    (tmp_path / "bad.epb").write_bytes(data[:place] if seed % 3 == 0 else data)
    try:
        loaded = Bundle.load(tmp_path / "bad.epb")
    except InputError as error:
        assert "bad.epb" in str(error)
    else:
        assert loaded.networks == bundle.networks
        for field in fields(Codebook):
            assert np.array_equal(*(getattr(each.people[0].codebook, field.name) for each in (loaded, bundle)))


def test_a_changed_member_fails_its_checksum(bundle_file, tmp_path):
    def change(_, members):
        members["people/0/pivot_mm"] = bytes(12)

    with pytest.raises(InputError, match="checksum"):
        Bundle.load(rewritten(bundle_file, tmp_path / "b.epb", change, checksums=False))


def entry(manifest, name):
    return manifest["people"][0]["codebook"][name]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest, _: manifest.update(version=VERSION + 1), "upgrade edgepose"),
        (lambda manifest, _: entry(manifest, "points_mm")["shape"].reverse(), "points_mm"),
        (lambda manifest, _: entry(manifest, "atoms").update(dtype="O"), "damaged"),
        (lambda _, members: members.update({"people/0/pivot_mm": b"\xff" * 12}), "out of range"),
        (lambda _, members: members.pop("people/0/factors"), "damaged"),
    ],
)
def test_valid_checksums_do_not_excuse_bad_contents(bundle_file, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        Bundle.load(rewritten(bundle_file, tmp_path / "b.epb", change))


@pytest.mark.parametrize("name", NETWORK_SHA256)
def test_an_altered_network_never_reaches_the_engine(bundle_file, tmp_path, name):
    def change(_, members):
        members[name] = members[name].replace(b"Conv", b"Relu", 1)

    with pytest.raises(InputError, match="not the network"):
        Bundle.load(rewritten(bundle_file, tmp_path / "b.epb", change))


def test_size_is_checked_before_unpacking(tmp_path):
    with zipfile.ZipFile(tmp_path / "b.epb", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("manifest.json", bytes(MAX_UNPACKED_BYTES + 1))
    with pytest.raises(InputError, match="limit"):
        Bundle.load(tmp_path / "b.epb")
