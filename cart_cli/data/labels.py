"""Class labels in their own type, so that a prediction compares equal to the target's cell."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cart_cli.data.schema import Column, LabelType

# What pandas reads as each type.
WRITTEN = {
    LabelType.BOOLEAN: r"(?i)true|false",
    LabelType.INTEGER: r"[-+]?[0-9]{1,18}",
    LabelType.FLOAT: r"(?i)[-+]?(([0-9]{1,18}\.?|[0-9]*\.[0-9]+)(e[-+]?[0-9]+)?|inf|infinity)",
}
FORMAT_1_NUMBER = r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?"


def written_type(labels: Sequence[str]) -> LabelType:
    """The type of a file's labels. `07` beside `7` is text, since they are two classes."""
    for label_type, pattern in WRITTEN.items():
        is_written_so = all(re.fullmatch(pattern, label) for label in labels)
        if is_written_so and len(set(_typed(labels, label_type))) == len(labels):
            return label_type
    return LabelType.TEXT


def typed_labels(target: Column) -> NDArray[Any]:
    labels, label_type = target.levels, target.label_type
    if label_type is None:
        label_type = written_type(labels)
        is_plain = all(re.fullmatch(FORMAT_1_NUMBER, label) for label in labels)
        if label_type is not LabelType.BOOLEAN and not is_plain:
            label_type = LabelType.TEXT
    return _typed(labels, label_type)


def _typed(labels: Sequence[str], label_type: LabelType) -> NDArray[Any]:
    match label_type:
        case LabelType.BOOLEAN:
            return np.array([label.lower() == "true" for label in labels], np.bool_)
        case LabelType.INTEGER:
            return np.array([int(label) for label in labels])
        case LabelType.FLOAT:
            return np.array([float(label) for label in labels])
        case LabelType.DATE:
            return np.array(labels, "datetime64[us]")
    return np.array(labels, object)
