"""Held-out error of `cart` at each effort, beside scikit-learn with and without a grid search.

Each data set is shuffled and cut into five folds. The grid searches take about a quarter of an
hour, so their trees and times are kept in build/ for the next run.
"""

import logging
import time
import warnings

import numpy as np
import pandas as pd
from joblib import Memory
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import cart_cli
from benchmarks import small_trees
from benchmarks.processes import heading, row
from benchmarks.real_sets import CLASSES, HELD_BACK, USED_IN_DESIGN, errors, shuffled

SMALLEST_LEAVES = [1, 2, 5, 10, 20]
MOST_LEAVES = 10_000  # beyond this, scikit-learn's pruning would take hours over the grid
COMPLEXITIES = [0, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 3e-2]  # as shares of the root's impurity


def timed(function, *arguments, **options):
    """Its result, and the processor's seconds, which other work on the machine hardly changes."""
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


@Memory("build/accuracy", verbose=0).cache
def scikit_learn(x, y, task):
    """Its default tree, and the best of a five-fold grid search, each with its seconds."""
    kind = DecisionTreeClassifier if task == CLASSES else DecisionTreeRegressor
    plain, seconds = timed(kind(random_state=0).fit, x, y)
    grid = {
        "min_samples_leaf": [size for size in SMALLEST_LEAVES if len(y) / size <= MOST_LEAVES],
        "ccp_alpha": plain.tree_.impurity[0] * np.array(COMPLEXITIES),
    }
    search = GridSearchCV(plain, grid, scoring=lambda *given: -errors(*given)[0])
    return (plain, seconds), timed(lambda: search.fit(x, y).best_estimator_)


def folds_of(entry):
    """For each: the frame and its one-hot form, the target, and which rows are held out."""
    frame, target = shuffled(*entry), entry[2]
    x, y = pd.get_dummies(frame.drop(columns=target)).to_numpy(float), frame[target].to_numpy()
    return [(frame, x, y, np.arange(len(y)) % 5 == fold) for fold in range(5)]


def measure(entry):
    """For quick, thorough, untuned and tuned: both errors, leaves, seconds and the estimate."""
    target, task, found = *entry[2:4], []
    for frame, x, y, new in folds_of(entry):
        for effort in ("quick", "thorough"):
            options = {"task": task, "effort": effort, "jobs": 1}
            ours, seconds = timed(cart_cli.train, frame[~new], target, **options)
            estimate = ours.record.estimate.tree.squared_error
            found.append([*errors(ours, frame[new], y[new]), ours.tree.n_leaves, seconds, estimate])
        for peer, seconds in scikit_learn(x[~new], y[~new], task):
            found.append([*errors(peer, x[new], y[new]), peer.get_n_leaves(), seconds, np.nan])
    return np.reshape(found, (5, 4, -1)).mean(axis=0)


def cells(ours, tuned, other):
    ratios = (ours[0] / tuned[0], ours[1] / tuned[1], ours[0] / other[0], ours[4] / ours[0])
    texts = ["" if np.isnan(ratio) else f"{ratio:.3f}" for ratio in ratios]
    return *texts[:2], f"{ours[2]:.0f} / {tuned[2]:.0f}", *texts[2:]


def report(title, sets, figures):
    labels = [*(f"{entry[0]}::{entry[1]}" for entry in sets), "**Geometric mean**"]
    lines = list(zip(labels, [*figures, np.exp(np.nanmean(np.log(figures), axis=0))], strict=True))
    first, last = ("Data set", "Squared error", "Error rate", "Leaves"), "Estimate / held-out"
    heading(f"{title}: cart as a share of tuned scikit-learn", *first, "Against untuned", last)
    for label, (quick, _, plain, tuned) in lines:
        row(label, *cells(quick, tuned, plain))
    heading(f"{title}: the same with --effort thorough", *first, "Against quick", last, "Seconds")
    for label, (quick, thorough, _, tuned) in lines:
        row(label, *cells(thorough, tuned, quick), f"{thorough[3]:.1f} / {tuned[3]:.1f}")
    _, thorough, _, tuned = np.mean(figures, axis=0)
    print(f"\nMean seconds: {thorough[3]:.1f}, and {tuned[3]:.1f} for the grid search")


def main():
    logging.disable()
    warnings.simplefilter("ignore")
    for entry in USED_IN_DESIGN[:4]:  # loads or compiles the code, outside the times
        cart_cli.train(shuffled(*entry), entry[2], effort="thorough")
    for title, sets in (("Used in the design", USED_IN_DESIGN), ("Held back", HELD_BACK)):
        report(title, sets, [measure(entry) for entry in sets])
    small_trees.main()


if __name__ == "__main__":
    main()
