"""Compression, encodings, pipes and several files."""

import bz2
import gzip
import io
import lzma
import os
import threading
import time
import zipfile

import pytest

from cart_cli.data.batches import read_batches
from cart_cli.data.options import ReadOptions
from cart_cli.errors import DataError

TEXT = "x,y\n1,café\n2,thé\n"
EXPECTED = {"x": [1, 2], "y": ["café", "thé"]}


def zipped(data, names=("data.csv", "__MACOSX/._data.csv")):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, data)
    return out.getvalue()


PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "ZIP": zipped}


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_compressed_file_is_read_whole_or_not_at_all(read, contents, echo, file, suffix):
    packed = PACKERS[suffix](TEXT.encode())
    path = file(packed, f"data.csv.{suffix}")
    assert contents(read(path)) == EXPECTED
    assert echo(path) == "x,y,prediction\n1,café,p\n2,thé,p\n"
    with pytest.raises(DataError, match="damaged"):
        read(file(packed[:-6], f"cut.csv.{suffix}"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_and_not_guessed(read, contents, chunk_size, encoding):
    chunk_size(3)
    with pytest.raises(DataError, match="encoding"):
        read(TEXT.encode(encoding))
    assert contents(read(TEXT.encode(encoding), encoding=encoding)) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf\r\n \r\n", "is empty"),
        (b"x,y\n", "no rows"),
        (b"x,y\n1,a\n2,caf\xe9\n", "line 3 is not UTF-8"),
        (zipped(b"<xml/>"), "workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "workbook"),
        (gzip.compress(b"x,y\n", mtime=0), "compressed"),
        (b"\x7fELF\x02\x00\x00", "binary"),
    ],
)
def test_what_is_not_a_table_gets_its_cause(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content)


def test_paths_that_lead_to_no_table(read, file, tmp_path):
    for path, message in [
        (tmp_path, "is a folder"),
        (tmp_path / "absent.csv", "no file"),
        (tmp_path / "*.tsv", "No file matches"),
        (file(zipped(b"x", ["a.csv", "b.csv"]), "two.zip"), "holds 2 files"),
    ]:
        with pytest.raises(DataError, match=message):
            read(path)


@pytest.mark.parametrize("source", [{"x": [1]}, io.StringIO(TEXT), [[1, 2]]])
def test_other_objects_are_not_taken_for_paths(read, source):
    with pytest.raises(TypeError, match="a DataFrame, a path or a list of paths"):
        read(source)


def test_several_files_are_one_table_each_in_its_own_style(read, contents, file, tmp_path):
    file("x,day,y\n1.5,25/12/2023,a\n", "part1.csv")
    file("Y;Day;X\nb;01/02/2024;2,5\nb;;1.000,5\n", "part2.csv")
    file("x,day,y\n", "part3.csv")
    assert contents(read(tmp_path / "part*.csv")) == {
        "x": [1.5, 2.5, 1000.5],
        "day": ["2023-12-25", "2024-02-01", None],
        "y": ["a", "b", "b"],
    }


def test_a_name_with_brackets_is_not_a_pattern(read, contents, file):
    assert contents(read(file(TEXT, "data[1].csv"))) == EXPECTED


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("y\na\n", r"No column 'x' in .*b\.csv"),
        ("x,z,y\n1,2,a\n", r"b\.csv has a column 'z'"),
        ("x,y\n1,a\n12O,b\n", r"b\.csv, line 3, column 'x'"),
    ],
)
def test_a_fault_in_a_later_file_names_it(read, file, second, message):
    with pytest.raises(DataError, match=message):
        read([file(TEXT, "a.csv"), file(second, "b.csv")])


def test_several_files_are_echoed_under_the_first_header(echo, file):
    files = [file("a,b\n1,2\n", "a.csv"), file("b;a\n4,5;3\n", "b.csv")]
    assert echo(files) == 'a,b,prediction\n1,2,p\n3,"4,5",p\n'


@pytest.fixture
def pipe(tmp_path):
    """A named pipe, as `<(...)` gives, that a function writes to from another thread."""
    if not hasattr(os, "mkfifo"):
        pytest.skip("no named pipes here")

    def start(write):
        def run():
            with open(path, "w", buffering=1) as out:
                write(out)

        path = tmp_path / "pipe"
        os.mkfifo(path)
        threading.Thread(target=run, daemon=True).start()
        return path

    return start


def test_a_column_from_a_pipe_can_turn_out_late_to_be_text(read, contents, chunk_size, pipe):
    chunk_size(16)
    table = read(pipe(lambda out: out.write("x,y\n" + "1.50,a\n" * 20 + "other,b\n")))
    assert contents(table)["x"] == ["1.50"] * 20 + ["other"]


def test_rows_from_a_slow_pipe_come_before_it_ends(read, pipe):
    answered, waits = threading.Event(), []

    def write(out):
        out.write("x,z\n1,a\n")
        waits.append(answered.wait(10))
        out.write("2,b\n")

    found = []
    for batch in read_batches(pipe(write), read(TEXT).features, ReadOptions()):
        found += batch.values[0].tolist()
        answered.set()
    assert (found, waits) == ([1, 2], [True])


def test_a_slow_pipe_can_show_another_order_after_a_pause(read, stream, pipe):
    def write(out):
        out.write("x\n02/01/2024\n")
        time.sleep(0.3)
        out.write("02/13/2024\n02/14/2024\n02/15/2024\n")

    days = stream(pipe(write), read("x,y\n31/01/2024,a\n").features)["x"]
    assert days == ["2024-02-01", "2024-02-13", "2024-02-14", "2024-02-15"]


def test_a_row_in_doubt_does_not_wait_for_ever(read, pipe, monkeypatch):
    monkeypatch.setattr("cart_cli.data.read.open.PATIENCE_SECONDS", 0.001)
    answered, waits = threading.Event(), []

    def write(out):
        out.write("x,z\n02/01/2024,a\n")
        waits.append(answered.wait(10))

    for _ in read_batches(pipe(write), read("x,y\n31/01/2024,a\n").features, ReadOptions()):
        answered.set()
    assert waits == [True]


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz"])
@pytest.mark.parametrize("padding", [0, 4, 70_000])
def test_every_stream_of_a_compressed_file_is_read(read, contents, file, suffix, padding):
    first, second = (PACKERS[suffix](text.encode()) for text in ("x,y\n1,café\n", "2,thé\n"))
    gap = bytes(padding)
    assert contents(read(file(first + gap + second + gap, f"t.csv.{suffix}"))) == EXPECTED
    with pytest.raises(DataError, match="damaged"):
        read(file(first + gap + b"?" + second[1:], f"t.csv.{suffix}"))


@pytest.mark.skipif(os.name != "posix", reason="pipes always block here")
def test_a_pause_is_not_the_end_of_a_non_blocking_input(read, contents, monkeypatch):
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    os.write(writing, "x,y\n1,café\n".encode())

    def finish():
        os.write(writing, "2,thé\n".encode())
        os.close(writing)

    threading.Timer(0.2, finish).start()
    with open(reading) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        assert contents(read(["-"])) == EXPECTED
        assert not os.get_blocking(reading)


@pytest.mark.parametrize("line", ["\n", ",\r\n"])
def test_endless_empty_lines_are_refused(read, echo, monkeypatch, line):
    monkeypatch.setattr("cart_cli.data.limits.MAX_EMPTY_LINES", 100)
    assert len(read(TEXT + line * 100).joined().y) == 2
    for reader in (read, echo):
        with pytest.raises(DataError, match="empty lines"):
            reader(TEXT + line * 200 + "3,thé\n")
