"""Times `predict` on a frame in memory, for cart's default tree and one of as many leaves."""

import json
import sys
import timeit
from functools import partial

import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import cart_cli

if __name__ == "__main__":
    x = pd.read_parquet(sys.argv[1])
    ours, y = cart_cli.train(x, "y"), x.pop("y")
    theirs = DecisionTreeClassifier(max_leaf_nodes=ours.tree.n_leaves).fit(x[:100_000], y[:100_000])
    times = [timeit.repeat(partial(m.predict, x), number=1, repeat=9) for m in (ours, theirs)]
    print(json.dumps([sorted(each)[4] for each in times]))
