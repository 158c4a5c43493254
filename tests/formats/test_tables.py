import unicodedata

import pytest

from edgepose import InputError
from edgepose.formats.tables import MAX_TABLE_BYTES, read_table


def yaws(tmp_path, data):
    (tmp_path / "labels.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
    rows = read_table(tmp_path / "labels.csv", ("file", "yaw_deg"))
    return [(row.cells["file"], row.number("yaw_deg")) for row in rows]


@pytest.mark.parametrize(
    "text",
    [
        "file,yaw_deg\né 1.png,-12.5\n",
        '\ufeff"File","Yaw (deg)"\r\n"é 1.png","-12.5"',
        "file,yaw_deg\ré 1.png,-12.5\r",
        "sep=;\nfile;yaw_deg;\né 1.png;-12,5;\n;;\n",
        "Poses\n\nnote\tyaw_deg\tfile\n\t\N{MINUS SIGN}12.5\t é 1.png \n",
    ],
)
def test_as_spreadsheets_save_it(tmp_path, text):
    assert yaws(tmp_path, text) == [("é 1.png", -12.5)]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("file,yaw_deg\na.png,-12,5", "line 2 has more values"),
        ("file,yaw_deg\na.png,1\nb.png,nan", "line 3: yaw_deg is 'nan'"),
        ("file,yaw_deg\na.png", "line 2: yaw_deg is empty"),
        ("file,yaw_deg\n,\n", "no rows"),
        ("a.png,1", "needs a header"),
        ("file,yaw_deg\né.png,1".encode("cp1252"), "not UTF-8"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        yaws(tmp_path, data)


@pytest.mark.parametrize("on_disk", ["NFC", "NFD"])
@pytest.mark.parametrize("in_table", ["NFC", "NFD"])
def test_a_file_is_found_however_its_accents_are_stored(tmp_path, on_disk, in_table):
    (tmp_path / "faces").mkdir()
    (tmp_path / "faces" / unicodedata.normalize(on_disk, "é.png")).write_bytes(b"the picture")
    (tmp_path / "labels.csv").write_bytes(unicodedata.normalize(in_table, "file\nfaces\\é.png\ne.png").encode())
    found, absent = read_table(tmp_path / "labels.csv", ["file"])
    assert found.file("file", tmp_path).read_bytes() == b"the picture"
    with pytest.raises(InputError, match="line 3: there is no file"):
        absent.file("file", tmp_path)


def test_the_size_limit(tmp_path):
    with pytest.raises(InputError, match="limit"):
        yaws(tmp_path, bytes(MAX_TABLE_BYTES + 1))
