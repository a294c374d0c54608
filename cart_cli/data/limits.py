"""The largest input that is read. Past these, a mistake is far likelier than real data."""

MAX_COLUMNS = 100_000
MAX_CLASSES = 1_000
MAX_CELL_CHARACTERS = 1_000_000
MAX_ROW_BYTES = 16_000_000
MAX_EMPTY_LINES = 1_000_000  # one after another
MAX_TITLE_LINES = 100
MAX_WORKBOOK_BYTES = 2 * 10**9  # unpacked
