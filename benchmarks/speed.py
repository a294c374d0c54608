"""`make bench`: `cart` beside its peers, as Markdown tables. A full run takes about 25 minutes."""

import argparse
import compileall
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.features import FEATURES, arguments, typed
from benchmarks.processes import CART, heading, medians, module, row, run

TOP = Path(__file__).parent.parent
IRIS = TOP / "sample_data" / "iris.csv"
MAIN, SKEWED = "1,000,000 rows", "skewed"
EXACT = ["scikit-learn", "rpart", "YDF", "XGBoost exact"]
BINNED = ["XGBoost binned", "LightGBM"]
DEPTH_10 = ["--prune", "none", "--max-depth", 10]


class Bench:
    def __init__(self, folder, seed, repeats):
        self.folder, self.seed, self.repeats = Path(folder), seed, repeats
        self.model = self.folder / "model.pkl"
        self.shapes = json.loads(subprocess.check_output(module("shapes")))
        probe = ["Rscript", "-e", "library(rpart)"]
        self.has_rpart = shutil.which("Rscript") and not subprocess.call(probe)
        if not self.has_rpart:
            print("rpart is skipped: R with rpart (Debian's r-cran-rpart) is not installed.")

    def file(self, shape, ending=".csv", rows=0):
        path = self.folder / f"{shape.replace(' ', '-').replace(',', '')}-{rows}{ending}"
        if not path.exists():
            run(module("shapes", shape, self.seed, rows, path))
        return path

    def fit(self, learner, shape, repeats, rows=0):
        """Seconds, training error and peak megabytes; or None where the learner cannot do it."""
        _, criterion, depth = self.shapes[shape]
        if learner == "rpart":
            # With a leaf for every row, it had not finished after twelve minutes.
            if not self.has_rpart or (criterion, depth) == ("variance", None):
                return None
            script = TOP / "benchmarks" / "rpart.R"
            command = ["Rscript", script, self.file(shape), criterion, depth or 30, repeats]
        elif learner in (*BINNED, "XGBoost exact") and "20 classes" in shape:
            return None  # they grow a tree for each class
        elif learner in BINNED and depth is None:
            return None  # a histogram for each leaf would take gigabytes
        else:
            command = module(
                "learners", learner, shape, self.file(shape, ".parquet", rows), repeats
            )
        done = run(command)
        return *json.loads(done.output.splitlines()[-1]), done.megabytes

    def train(self, path, *options, target="y"):
        return [CART, "train", path, "--target", target, "-o", self.model, *options]

    def script(self, path, depth, *options, target="y"):
        return module(
            "scripts", "scikit_learn", path, target, self.folder / "peer", depth, *options
        )

    def compare(self, label, ours, theirs, repeats=None, **options):
        report(label, *medians([ours, theirs], repeats or self.repeats, **options))


def report(label, us, them):
    ratio = f"{them.seconds / us.seconds:.1f}×"
    row(label, f"{us.seconds:.2f}", f"{them.seconds:.2f}", ratio, f"{us.megabytes:.0f}")


def first_run(bench):
    heading("The first large run", "Run", "Seconds")
    command = bench.train(bench.file(MAIN, rows=50_000))
    for label in ("compiling", "compiled"):
        row(label, f"{run(command, XDG_CACHE_HOME=str(bench.folder / 'cache')).seconds:.1f}")


def fit(bench):
    heading("One tree of depth 10", "Learner", "Seconds", "× cart's", "Peak MB", "Training error")
    ours = bench.fit("cart", MAIN, 3 * bench.repeats)
    for learner in ("cart", *BINNED, *EXACT):
        if found := ours if learner == "cart" else bench.fit(learner, MAIN, bench.repeats):
            seconds, error, peak = found
            row(
                learner, f"{seconds:.2f}", f"{seconds / ours[0]:.1f}", f"{peak:.0f}", f"{error:.6f}"
            )


def shapes(bench):
    peers = [*EXACT, "LightGBM"]
    columns = ["Shape", "cart, seconds", *peers, "cart's error", "scikit-learn's"]
    heading("Other shapes: each peer's time as a multiple of cart's", *columns)
    for shape in list(bench.shapes)[1:]:
        seconds, error, _ = bench.fit("cart", shape, 3 * bench.repeats)
        found = [bench.fit(p, shape, bench.repeats if p == "LightGBM" else 1) for p in peers]
        ratios = [f"{one[0] / seconds:.1f}" if one else "–" for one in found]
        row(shape, f"{seconds:.3f}", *ratios, f"{error:.4g}", f"{found[0][1]:.4g}")


def commands(bench):
    heading("Whole commands", "Work", "cart, seconds", "Script", "Ratio", "cart's peak MB")
    big, peer = bench.file(SKEWED), bench.folder / "peer"
    script = run(bench.script(big, 0))
    for label, options in (("default train", ()), ("--max-leaves 32", ("--max-leaves", 32))):
        report(
            f"{label}; scikit-learn", *medians([bench.train(big, *options)], bench.repeats), script
        )
    shallow = bench.train(big, *DEPTH_10)
    bench.compare("depth 10; LightGBM", shallow, module("scripts", "lightgbm", big, "y", peer))
    predict = [CART, "predict", bench.model, big]
    run(bench.script(bench.file(SKEWED, rows=50_000), 10))
    bench.compare("predict; scikit-learn", predict, module("scripts", "predict", peer, big), 1)


def awkward(bench):
    heading("Default train", "Table", "cart, seconds", "Script", "Ratio", "cart's peak MB")
    for shape in (
        "300 classes, 3,000 levels",
        "1,000 classes",
        "1,000 one-hot columns",
        "200,000 levels",
        "noise",
    ):
        path = bench.file(shape)
        bench.compare(shape, bench.train(path), bench.script(path, 0), 1)
    header, *lines = bench.file(MAIN, rows=100_000).read_text().splitlines(keepends=True)
    for part in range(5000):
        (bench.folder / f"part{part:04}.csv").write_text(header + "".join(lines[part::5000]))
    parts = bench.folder / "part*.csv"
    bench.compare("5,000 files", bench.train(parts), bench.script(parts, 0), 1)


def in_memory(bench):
    heading("Predicting in memory", "Rows", "cart, seconds", "scikit-learn", "Ratio")
    ours, theirs = json.loads(run(module("predicting", bench.file(SKEWED, ".parquet"))).output)
    row("1,000,000", f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.1f}×")


def sizes(bench):
    heading("Default train", "Rows", "cart, seconds", "Script", "Ratio", "cart's peak MB")
    iris = (bench.train(IRIS, target="Species"), bench.script(IRIS, 0, target="Species"))
    bench.compare("iris", *iris, 3 * bench.repeats)
    for rows in (100, 200, 500, 1000, 2000, 5000, 20_000, 50_000):
        for shape, task in ((MAIN, "two classes"), ("regression", "regression")):
            path = bench.file(shape, rows=rows)
            bench.compare(f"{rows:,}, {task}", bench.train(path), bench.script(path, 0))
    for shape in ("diamonds", "flights"):
        bench.compare(shape, bench.train(bench.file(shape)), bench.script(bench.file(shape), 0))


def files(bench):
    heading("Depth 10, 200,000 rows", "File", "cart, seconds", "Script", "Ratio", "cart's peak MB")
    plain = bench.file(MAIN, rows=200_000)
    for label, path, options in [
        ("plain", plain, ()),
        ("all quoted", bench.file(MAIN, "quoted.csv", 200_000), ()),
        ("semicolons", bench.file(MAIN, "semicolons.csv", 200_000), ("sep=;", "decimal=,")),
        ("gzip", bench.file(MAIN, ".csv.gz", 200_000), ()),
        ("standard input", "-", ()),
        *((name, bench.file(name), ()) for name in ("30% blanks", "10 text columns")),
    ]:
        ours, theirs = bench.train(path, *DEPTH_10), bench.script(path, 10, *options)
        bench.compare(label, ours, theirs, stdin=plain)


def features(bench):
    sizes, output, columns = (30_000, 300_000), bench.folder / "other.pkl", []
    for rows in sizes:
        data, frame = (bench.file("policies", ending, rows) for ending in (".csv", ".parquet"))
        calls = json.loads(run(module("features", frame)).output)  # first, as it may compile
        run(bench.train(data))
        each = (arguments(*feature, data, bench.model, output) for feature in FEATURES)
        columns += [[run([CART, *given]).seconds for given in each], calls]
    ways = [f"{way}, {rows:,} rows" for rows in sizes for way in ("Command", "Python")]
    heading("Each feature, in seconds", "Work", *ways)
    for (command, options), *seconds in zip(FEATURES, *columns, strict=True):
        row(f"`{' '.join([command, *typed(options)])}`", *(f"{each:.2f}" for each in seconds))


def start_up(bench):
    heading("Start-up", "Command", "Milliseconds", "× importing click")
    run(bench.train(IRIS, target="Species"))
    started = {
        "import click": [sys.executable, "-c", "import click"],
        "cart --help": [CART, "--help"],
        "cart show": [CART, "show", bench.model],
    }
    runs = medians(list(started.values()), 10 * bench.repeats)
    for label, done in zip(started, runs, strict=True):
        row(label, f"{done.seconds * 1000:.0f}", f"{done.seconds / runs[0].seconds:.1f}")


def growth(bench):
    heading("Ten times the rows, at depth 10", "Rows", "Fit, seconds", "Peak MB")
    for rows in (100_000, 1_000_000, 10_000_000):
        seconds, _, peak = bench.fit("cart", MAIN, bench.repeats, rows)
        row(f"{rows:,}", f"{seconds:.3f}", f"{peak:.0f}")


def views(bench):
    heading("Seconds, and MB written", "View", "10,000 leaves", "100,000 leaves")
    models = [bench.folder / "small.pkl", bench.folder / "large.pkl"]
    for rows, model in zip((10_000, 100_000), models, strict=True):
        run(bench.train(bench.file("regression", rows=rows), "--prune", "none", "-o", model))
    for view in ["show", "show --rules", "show --json"] + [
        f"export --format {form}" for form in ("sql", "python", "json", "dot", "svg", "html")
    ]:
        runs = [run([CART, *view.split(), model]) for model in models]
        row(view, *(f"{done.seconds:.2f} s, {done.size / 1e6:.1f} MB" for done in runs))


PARTS = [
    first_run,
    fit,
    shapes,
    commands,
    awkward,
    in_memory,
    sizes,
    files,
    features,
    start_up,
    growth,
    views,
]


def main():
    parts = {part.__name__: part for part in PARTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(parts)}")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--repeats", type=int, default=3)
    asked = parser.parse_args()
    for package in ("cart_cli", "benchmarks"):
        compileall.compile_dir(TOP / package, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(folder, asked.seed, asked.repeats)
        run(bench.train(bench.file(MAIN, rows=50_000)))  # compiles, if that is still to do
        for name in asked.parts or parts:
            parts[name](bench)


if __name__ == "__main__":
    main()
