"""Gives a random model surrogates."""

from dataclasses import replace

import numpy as np

from cart_cli.core.split import SplitKind, Surrogates


def with_surrogates(model, seed):
    """At some of the splits that saw no blanks: up to three, borrowed from other splits."""
    tree, rng = model.tree, np.random.default_rng(seed)
    donors = np.flatnonzero(np.isin(tree.kind, (SplitKind.THRESHOLD, SplitKind.SUBSET)))
    pairs = [
        (node, donor)
        for node in tree.inner()[~tree.saw_missing[tree.inner()]]
        for donor in rng.choice(donors[tree.column[donors] != tree.column[node]], rng.integers(4))
    ]
    nodes, chosen = np.array(pairs).T
    flipped = (rng.random(len(pairs)) < 0.5) & (tree.kind[chosen] == SplitKind.THRESHOLD)
    found = Surrogates(nodes, tree.splits.take(chosen), flipped, rng.uniform(0.5, 0.9, len(pairs)))
    return replace(model, tree=tree._replace(surrogates=found))
