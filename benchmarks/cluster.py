"""The figures of docs/cluster.md: python -m benchmarks.cluster [PART...]

The parts are spark, traffic, memory and error. The first needs Java, and SPARK_PYTHON naming a
Python that has pyspark and NumPy. The files take about 9 GB in the temporary folder.
"""

import json
import os
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

from benchmarks.processes import CART, heading, module, row, run
from benchmarks.workers import dask_cluster

CORES, DEPTH, BINS = 2, 10, 255
LIMITS = ["--prune", "none", "--max-depth", DEPTH, "--bins", BINS]
BLOCK_ROWS = 250_000
WORKER_MEGABYTES = 500
ERROR_SHAPES = (
    "1,000,000 rows",
    "regression",
    "30% blanks",
    "10 text columns",
    "diamonds",
    "flights",
)


def table(folder, n_rows):
    path = folder / f"{n_rows}.csv"
    if not path.exists():
        run(module("cluster", "write", path, n_rows))
    return path


def write(path, n_rows):
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv

    from benchmarks.shapes import two_classes

    with open(path, "wb") as file:
        for block in range(int(n_rows) // BLOCK_ROWS):
            frame = two_classes(np.random.default_rng(block), BLOCK_ROWS)
            if not block:
                file.write(",".join(frame).encode() + b"\n")
            csv.write_csv(pa.table(frame), file, csv.WriteOptions(include_header=False))


def train(path, cluster, *options):
    """The run, and the number of leaves."""
    command = [CART, "train", path, "--target", "y", "-o", path.with_suffix(".pkl"), "--json"]
    done = run([*command, "--cluster", cluster, *options])
    return done, int(done.output.split(b'"leaves":')[1].split(b",")[0])


def spark(folder):
    heading("From CSV to model", "Rows", "CSV", "cart", "Spark", "Ratio", "Leaves: cart, Spark")
    script = Path(__file__).with_name("spark.py")
    train(table(folder, BLOCK_ROWS), "local", *LIMITS)  # compiles the kernels
    for n_rows in (1_000_000, 5_000_000):
        path = table(folder, n_rows)
        ours, leaves = train(path, "local", "--jobs", CORES, *LIMITS)
        python = os.environ.get("SPARK_PYTHON", sys.executable)
        theirs = run(
            [python, script, path, DEPTH, BINS, CORES, folder / "spark-model"],
            PYSPARK_PYTHON=python,
            SPARK_LOCAL_IP="127.0.0.1",
            SPARK_LOCAL_DIRS=str(folder),
        )
        row(
            f"{n_rows:,}",
            f"{path.stat().st_size / 1e6:,.0f} MB",
            f"{ours.seconds:.1f} s",
            f"{theirs.seconds:.1f} s",
            f"{theirs.seconds / ours.seconds:.1f}×",
            f"{leaves:,}, {int(theirs.output.split()[-1]):,}",
        )


def traffic(folder):
    with dask_cluster(folder, CORES) as (address, _):
        sent = json.loads(run(module("cluster", "count", table(folder, 5_000_000), address)).output)
    heading("Sent between workers, 5,000,000 rows", "Depth", *range(DEPTH))
    row("MB", *(f"{n_bytes / 1e6:.1f}" for n_bytes in sent))


def count(path, address):
    """Reads the workers' own counters as each level begins."""
    from distributed import Client

    from cart_cli.api import fit

    totals = []
    with Client(address) as client:

        def note(_=None):
            sent = client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total)
            totals.append(sum(sent.values()))

        fit(path, target="y", cluster=address, prune="none", max_depth=DEPTH, progress=note)
        note()
    print([after - before for before, after in pairwise(totals)])


def memory(folder):
    heading(
        f"{CORES} workers of {WORKER_MEGABYTES} MB each",
        *("Rows", "CSV", "Over their memory", "Time", "Client's peak", "Workers restarted"),
    )
    for n_rows in (1_000_000, 5_000_000, 18_000_000):
        path, log = table(folder, n_rows), folder / "dask.log"
        with dask_cluster(folder, CORES, "--memory-limit", f"{WORKER_MEGABYTES}MB") as (address, _):
            done, _ = train(path, address, *LIMITS)
        megabytes = path.stat().st_size / 1e6
        row(
            f"{n_rows:,}",
            f"{megabytes:,.0f} MB",
            f"{megabytes / CORES / WORKER_MEGABYTES:.1f}×",
            f"{done.seconds:.0f} s",
            f"{done.megabytes:.0f} MB",
            log.read_text().count("Restarting worker"),
        )


def error(folder):
    import numpy as np

    import cart_cli
    from benchmarks import shapes

    heading(
        "Exact training's error on a fifth kept aside (share wrong, or RMSE), and the change",
        *("Table", "Rows", "Unpruned", f"Unpruned, depth {DEPTH}", "Defaults"),
    )
    with dask_cluster(folder, CORES) as (address, _):
        for name in ERROR_SHAPES:
            frame = shapes.table(name, 0).sample(frac=1, random_state=0)
            kept, path = frame[: len(frame) // 5], folder / "rows.csv"
            frame[len(kept) :].to_csv(path, index=False)
            cells = []
            for options in ({"prune": "none"}, {"prune": "none", "max_depth": DEPTH}, {}):
                errors = []
                for cluster in (None, address):
                    model = cart_cli.train(path, "y", cluster=cluster, **options)
                    wrong = model.predict(kept) - kept.y
                    is_number = model.task == "regression"
                    errors.append(np.mean(wrong**2) ** 0.5 if is_number else np.mean(wrong != 0))
                cells.append(f"{errors[0]:.4g}, {errors[1] / errors[0] - 1:+.1%}")
            row(name, f"{len(frame):,}", *cells)


PARTS = {part.__name__: part for part in (spark, traffic, memory, error)}

if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", *arguments]:
            write(*arguments)
        case ["count", *arguments]:
            count(*arguments)
        case names:
            with tempfile.TemporaryDirectory() as scratch:
                for name in names or PARTS:
                    PARTS[name](Path(scratch))
