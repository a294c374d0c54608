"""From a file, a pipe or a frame to columns of numbers.

    read/      opens a source, finds its header, and cuts it into pieces of whole rows
    blocks     a piece's cells, each column as numbers or as words (cells/ says what those mean)
    table      all the blocks of a source, on one machine or many, without the rows of `reports`
    profile    what the blocks show about each column, merged
    infer/     what each column is, from its profile: the `schema`
    convert    cells to numbers, under that schema

`training_table` takes all these steps. With a model the schema is `known`: `labelled` then reads a
whole table to score on, and `batches` a stream to predict on, which write/ puts out again.
"""
