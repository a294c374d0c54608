import pickle

import pytest

from cart_cli.errors import DataError
from cart_cli.phrases import Option


@pytest.mark.parametrize(
    ("option", "typed", "keyword"),
    [
        (Option("date_format"), "--date-format", "`date_format`"),
        (Option("decimal", ","), "--decimal ,", "decimal=','"),
        (Option("ignore", "a b"), "--ignore 'a b'", "ignore='a b'"),
        (Option("max_depth", 0), "--max-depth 0", "max_depth=0"),
        (Option("guard", False), "--no-guard", "guard=False"),
    ],
)
def test_an_option_is_worded_for_its_reader(option, typed, keyword):
    error = pickle.loads(pickle.dumps(DataError("Give ", option)))
    assert (error.message.command_line, str(error)) == (f"Give {typed}", f"Give {keyword}")
