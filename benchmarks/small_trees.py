"""Trees of at most 8 leaves: `cart` at each effort, beside LicketySPLIT and ConTree.

The peers take only classes. Of each data set, two halves of up to 1,000 rows train in turn.
"""

import numpy as np
import pandas as pd
from licketysplit import LicketySPLITClassifier, ThresholdGuessBinarizer
from pycontree import ConTree
from sklearn.pipeline import make_pipeline

import cart_cli
from benchmarks.processes import heading, row
from benchmarks.real_sets import CLASSES, HELD_BACK, USED_IN_DESIGN, errors, shuffled

MOST_LEAVES, MOST_ROWS = 8, 2_000
CONTREE_SECONDS = 5  # after which it gives the best tree so far


def lickety_split(x, y):
    """At depth 5, with its price for a leaf bisected to the largest tree that is small enough."""
    binarizer = ThresholdGuessBinarizer(n_estimators=40, column_elimination=False).fit(x, y)
    bits, low, high, best = binarizer.transform(x), 1e-4, 0.5, None
    for _ in range(8):
        price = (low * high) ** 0.5
        tree = LicketySPLITClassifier(lambda_leaf=price, depth_budget=5).fit(bits, y)
        if len(tree.leaf_paths()) <= MOST_LEAVES:
            best, high = tree, price
        else:
            low = price
    return make_pipeline(binarizer, best)


def measure(entry):
    """For quick, thorough and each peer: the Brier score and the error rate."""
    frame, target, found = shuffled(*entry)[:MOST_ROWS], entry[2], []
    numbers = pd.get_dummies(frame.drop(columns=target)).astype(float)
    y = pd.factorize(frame[target])[0]
    frame = frame.assign(**{target: y})
    for half in range(2):
        new = np.arange(len(y)) % 2 == half
        x = numbers.fillna(numbers[~new].median()).to_numpy()  # the peers take no blanks
        for effort in ("quick", "thorough"):
            options = {"task": CLASSES, "effort": effort, "max_leaves": MOST_LEAVES}
            found.append(errors(cart_cli.train(frame[~new], target, **options), frame[new], y[new]))
        optimal = ConTree(max_depth=3, time_limit=CONTREE_SECONDS).fit(x[~new], y[~new])
        optimal.classes_ = np.unique(y[~new])
        found += [
            errors(peer, x[new], y[new]) for peer in (lickety_split(x[~new], y[~new]), optimal)
        ]
    return np.reshape(found, (2, 4, 2)).mean(axis=0)


def report(label, figures):
    quick, thorough, *peers = figures
    row(label, *("{:.3f}; {:.3f}".format(*thorough / other) for other in (*peers, quick)))


def main():
    title = "At 8 leaves: thorough's Brier score and error rate, as shares of another's"
    heading(title, "Data set", "LicketySPLIT", "ConTree", "Quick")
    figures = []
    for entry in (entry for entry in USED_IN_DESIGN + HELD_BACK if entry[3] == CLASSES):
        figures.append(measure(entry))
        report(f"{entry[0]}::{entry[1]}", figures[-1])
    report("**Geometric mean**", np.exp(np.log(figures).mean(axis=0)))
