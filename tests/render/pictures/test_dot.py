import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from cart_cli.render.pictures.dot import dot_lines
from tests.render import trees


def test_every_branch_is_an_edge():
    model = trees.case("labels 5").model
    edges = re.findall(r"^  (\d+) -> (\d+) ", "\n".join(dot_lines(model)), re.MULTILINE)
    assert [(int(a), int(b)) for a, b in edges] == [
        (parent, node) for node, parent in enumerate(model.tree.parents()) if node
    ]


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_draws_names_and_levels_as_text():
    source = "\n".join(dot_lines(trees.case("labels 5").model)).encode()
    result = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, check=True)
    texts = set(ElementTree.fromstring(result.stdout).itertext())
    assert {"</script>", "back\\", r"two\nlines", 'a"b', r"<b>&amp;\n\x1b[31m"} <= texts
