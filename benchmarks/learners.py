"""Times one learner's fit on one table, in a process of its own, and prints JSON.

Each learner is given the data in its own best form beforehand, outside the time. It returns a
function that fits, and one that predicts the training rows from the fitted model.
"""

import json
import logging
import statistics
import sys
import time

import numpy as np
import pandas as pd

from benchmarks.shapes import SHAPES


def as_numbers(x):
    """Levels become codes, which is faster than one-hot columns."""
    coded = x.apply(lambda c: c if c.dtype.kind in "if" else c.astype("category").cat.codes)
    return np.asfortranarray(coded, np.float32)


def with_categories(x):
    return x.apply(
        lambda column: column if column.dtype.kind in "if" else column.astype("category")
    )


def cart(x, y, w, shape):
    import cart_cli

    logging.disable()
    frame = with_categories(x).assign(y=y, **({} if w is None else {"w": w}))
    options = {"prune": "none", "max_depth": shape.max_depth, "criterion": shape.criterion}
    weights = None if w is None else "w"
    return lambda: cart_cli.train(frame, "y", weights=weights, **options), lambda m: m.predict(
        frame
    )


def scikit_learn(x, y, w, shape):
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    x = as_numbers(x)
    if shape.criterion == "variance":
        tree = DecisionTreeRegressor(max_depth=shape.max_depth)
    else:
        tree = DecisionTreeClassifier(max_depth=shape.max_depth, criterion=shape.criterion)
    return lambda: tree.fit(x, y, w), lambda model: model.predict(x)


def ydf(x, y, w, shape):
    import ydf

    ydf.verbose(0)
    frame = x.assign(y=y, **({} if w is None else {"w": w}))
    regression = shape.criterion == "variance"
    learner = ydf.CartLearner(
        label="y",
        weights=None if w is None else "w",
        task=ydf.Task.REGRESSION if regression else ydf.Task.CLASSIFICATION,
        max_depth=-1 if shape.max_depth is None else shape.max_depth + 1,  # it counts the root
        min_examples=1,
        validation_ratio=0.0,
    )
    data = ydf.create_vertical_dataset(frame, **_ydf_columns(ydf, regression))

    def predict(model):
        return model.predict(frame) if regression else model.predict_class(frame).astype(int)

    return lambda: learner.train(data), predict


def _ydf_columns(ydf, regression):
    semantic = ydf.Semantic.NUMERICAL if regression else ydf.Semantic.CATEGORICAL
    return {"columns": [("y", semantic)], "include_all_columns": True, "label": "y"}


# One round of boosting on squared error is one CART tree: for two classes, a Gini tree.


def xgboost(method):
    def learner(x, y, w, shape):
        import xgboost

        x = np.ascontiguousarray(as_numbers(x))
        matrix = xgboost.DMatrix if method == "exact" else xgboost.QuantileDMatrix
        settings = {"tree_method": method, "eta": 1, "lambda": 0, "min_child_weight": 0}
        settings["max_depth"] = shape.max_depth or 100
        return (
            lambda: xgboost.train(settings, matrix(x, y, weight=w), 1),
            lambda model: model.inplace_predict(x),
        )

    return learner


def lightgbm(x, y, w, shape):
    import lightgbm

    levels = [i for i, name in enumerate(x) if x[name].dtype.kind not in "if"]
    x = np.ascontiguousarray(as_numbers(x))
    settings = {"learning_rate": 1, "min_data_in_leaf": 1, "force_col_wise": True, "verbose": -1}
    settings |= {"max_depth": shape.max_depth, "num_leaves": 2**shape.max_depth}
    return (
        lambda: lightgbm.train(
            settings, lightgbm.Dataset(x, y, weight=w, categorical_feature=levels), 1
        ),
        lambda model: model.predict(x),
    )


LEARNERS = {
    "cart": cart,
    "scikit-learn": scikit_learn,
    "YDF": ydf,
    "XGBoost exact": xgboost("exact"),
    "XGBoost binned": xgboost("hist"),
    "LightGBM": lightgbm,
}


def main(learner, shape_name, path, repeats):
    x, shape = pd.read_parquet(path), SHAPES[shape_name]
    y, w = x.pop("y").to_numpy(), x.pop("w").to_numpy() if "w" in x else None
    fit, predict = LEARNERS[learner](x, y, w, shape)
    if learner == "cart":
        fit()  # loads the compiled code, as importing does for the others
    seconds = []
    for _ in range(int(repeats)):
        start = time.perf_counter()
        model = fit()
        seconds.append(time.perf_counter() - start)
    predicted = predict(model)
    wrong = (predicted - y) ** 2 if shape.criterion == "variance" else predicted.round() != y
    print(json.dumps([statistics.median(seconds), float(np.average(wrong, weights=w))]))


if __name__ == "__main__":
    main(*sys.argv[1:])
