"""Columns that name the rows or the entities behind them. A tree would only memorise those."""

import re
from functools import lru_cache

from cart_cli.data.cells.forms import among, matching
from cart_cli.data.cells.numbers import are_whole
from cart_cli.data.profile import Profile
from cart_cli.data.schema import Kind
from cart_cli.data.spelling import MISSING_WORDS

FEWEST_ROWS = 30
NEARLY_ALL = 0.95
FEWEST_PEOPLE = 10
FEWEST_ENTITIES = 30  # fewer shops or regions are categories, which new rows will have too

# Matched against the name's words, in lower case with single spaces between them.
PEOPLE = (
    "user|customer|client|patient|passenger|employee|subject|subj|participant|person|respondent"
)
PERSON = re.compile(rf"id|({PEOPLE})( ?(id|no|nr|num|number))?")
ENTITY = re.compile(r"(.* )?(id|uid|uuid|guid)|id .*|(order|item|product|account|session)id")
ROW = re.compile(
    r"(.* )?pk|unnamed \d+|(row|record)id|index|idx|row|row ?names?|obs|no|nr|serial"
    r"|(row|record|case|obs|serial|sample|line|s|sr|sl) ?(no|nr|num|number|index)"
    r"|level 0|index level 0"
)


def may_name_entities(name: str) -> bool:
    return bool(PERSON.fullmatch(_words(name)) or ENTITY.fullmatch(_words(name)))


def may_name_rows(name: str) -> bool:
    is_sign = re.fullmatch(r"\.\.\.\d+|#|№", name)  # the first is what R's readr calls a blank name
    return bool(is_sign or ROW.fullmatch(_words(name))) or may_name_entities(name)


def is_text_identifier(name: str, profile: Profile) -> bool:
    filled = _filled(profile)
    fewest = 2 if name.startswith("Unnamed: ") else FEWEST_ROWS  # R's row names have no name
    return filled.n_cells >= fewest and len(filled.counts) >= NEARLY_ALL * filled.n_cells


def is_numbered_identifier(name: str, profile: Profile) -> bool:
    """`profile` lists the distinct numbers, as numbers or as digits."""
    filled = _filled(profile)
    share = NEARLY_ALL if may_name_entities(name) else 1
    is_distinct = filled.n_cells > 1 and len(filled.counts) >= share * filled.n_cells
    return may_name_rows(name) and is_distinct and _are_names(filled)


def n_entities(name: str, profile: Profile) -> int:
    """How many the column names, if it is called an identifier and has many that repeat."""
    filled = _filled(profile)
    fewest = FEWEST_PEOPLE if PERSON.fullmatch(_words(name)) else FEWEST_ENTITIES
    # A bare `subject` is as often taught at school.
    if (
        _words(name) == "subject"
        and filled.has_words
        and not matching(filled.distinct, r".*\d.*").all()
    ):
        return 0
    is_entity = fewest <= len(filled.counts) < NEARLY_ALL * filled.n_cells
    return len(filled.counts) if is_entity and may_name_entities(name) and _are_names(filled) else 0


def _are_names(filled: Profile) -> bool:
    if filled.has_words:
        return not matching(filled.distinct, r"-?\d*[.,]\d*[1-9]\d*").any()
    return filled.kind is Kind.NUMBER and are_whole(filled.distinct.to_numpy())


def _filled(profile: Profile) -> Profile:
    return profile.only(~among(profile.distinct, MISSING_WORDS)) if profile.has_words else profile


@lru_cache(maxsize=10_000)
def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return " ".join(re.findall(r"[^\W_]+", spaced))
