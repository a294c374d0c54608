"""The CSV that `predict` writes."""

import io

import numpy as np
import pytest

from cart_cli.data.batches import Batch
from cart_cli.data.write.text import CsvWriter


@pytest.mark.parametrize("size", [3, 1 << 20])
@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("a,b\r\n007, 1.50\r\n=1+1,NA", "a,b,prediction\n007, 1.50,p\n=1+1,NA,p\n"),
        ('a;b\n1,5;"x;""y"""\n', 'a,b,prediction\n"1,5","x;""y""",p\n'),
        ('a,b\r\n"x\r\ny",""""\r\n', 'a,b,prediction\n"x\r\ny","""",p\n'),
        ('a,b\n5" pipe,\ufeffx\n', 'a,b,prediction\n"5"" pipe",\ufeffx,p\n'),
        ("a;b\n\ufeffx;1,5\n", 'a,b,prediction\n\ufeffx,"1,5",p\n'),
        ("a,b\n1,2\n,\n\n3,4\n,\n,\n\n", "a,b,prediction\n1,2,p\n,,p\n3,4,p\n"),
        ("a\tb\n\t\n3\t4\n", "a,b,prediction\n,,p\n3,4,p\n"),
        ("a,b\n1,2,\n3,4,\n", "a,b,prediction\n1,2,p\n3,4,p\n"),
        (",b\n1,2\n", ",b,prediction\n1,2,p\n"),
        ("a,b\n", "a,b,prediction\n"),
        ("Prediction,prediction_2\n1,2\n", "Prediction,prediction_2,prediction_3\n1,2,p\n"),
    ],
)
def test_cells_are_echoed_as_typed(echo, chunk_size, given, written, size):
    chunk_size(size)
    assert echo(given) == written


def test_an_empty_line_in_a_single_column_is_a_blank_cell(read, stream):
    columns = read("x,y\n1,a\n").features
    assert stream('x\n1\n\n2\n""\n\n\n', columns) == {"x": [1, None, 2, None]}


def test_added_columns_alone():
    out = io.BytesIO()
    writer = CsvWriter(out, (), {"prediction": ["", 'a,"b"', "c"], "p_a,b": ["", "1", "0.5"]})
    writer.write(Batch(3, []), np.array([2, 1, 2]))
    assert out.getvalue() == b'prediction,"p_a,b"\nc,0.5\n"a,""b""",1\nc,0.5\n'


def test_totals_are_echoed_with_a_notice(read, echo, notices):
    columns = read("x,y\n1,a\n").features
    assert echo("name,x\n,-\nAnn,1\nTotal,1\n", columns).count(",p\n") == 3
    assert "line 4 may be a row of totals" in notices()
