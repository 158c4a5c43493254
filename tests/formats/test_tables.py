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
        ("file,yaw_deg\na.png", "yaw_deg is ''"),
        ("a.png,1", "needs a header"),
        ("file,yaw_deg\né.png,1".encode("cp1252"), "not UTF-8"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        yaws(tmp_path, data)


def test_the_size_limit(tmp_path):
    with pytest.raises(InputError, match="limit"):
        yaws(tmp_path, bytes(MAX_TABLE_BYTES + 1))
