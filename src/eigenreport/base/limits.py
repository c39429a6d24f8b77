"""The sizes beyond which input is refused. docs/your-data.md lists them."""

FEATURES = 200_000
ROWS_AND_FEATURES = 10_000  # the smaller of the two, which sets the size of every decomposition
CLASSES = 500
LEVELS = 200  # of one categorical column
WORKBOOK_CELLS = 10_000_000
WORKBOOK_BYTES = 1_000_000_000  # unpacked
TRANSPOSED_CELLS = 50_000_000
LONG_CELLS = 50_000_000  # its rows, and its samples times its features
STATISTICS_FILE_CELLS = 50_000_000  # SPSS, Stata and ARFF files are loaded whole
AVERAGED_CELLS = 50_000_000
TUNED_CELLS = 50_000_000  # `auto` holds the rows in memory
STRAY_CELLS = 200_000  # that are no numbers, in rows that `rows` removes
REMOVED_LEVELS = 2_000
DOWNLOAD_BYTES = 20_000_000_000
MAGNITUDE = 1e100  # squares of values, and of their inverses, must not overflow

# Past these, output is cut short.
MATRIX_FEATURES = 1_000
METADATA_COLUMNS = 100
ANNOTATION_COLUMNS = 10
ANNOTATION_LENGTH = 100  # of a cell in the table itself
SAMPLE_ROWS = 5_000
LISTED_ROWS = 5_000  # that the page holds of a table, unless it lists features
