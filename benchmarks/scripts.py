"""What people would write in place of the commands. Each imports only what it needs."""

import glob
import sys


def read(path, target, options):
    import pandas as pd

    if "*" in path:
        x = pd.concat(map(pd.read_csv, sorted(glob.glob(path))), ignore_index=True)
    else:
        x = pd.read_csv(sys.stdin if path == "-" else path, **dict(o.split("=") for o in options))
    y = x.pop(target)
    for name in x.select_dtypes(exclude="number"):
        x[name] = x[name].astype("category").cat.codes
    return x, y


def scikit_learn(path, target, model, depth, *options):
    import joblib
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    x, y = read(path, target, options)
    kind = (
        DecisionTreeRegressor
        if y.dtype.kind in "if" and y.nunique() > 20
        else DecisionTreeClassifier
    )
    joblib.dump(kind(max_depth=int(depth) or None).fit(x, y), model)


def lightgbm(path, target, model):
    import lightgbm

    settings = {"max_depth": 10, "num_leaves": 1024, "min_data_in_leaf": 1, "learning_rate": 1}
    settings |= {"force_col_wise": True, "verbose": -1}
    lightgbm.train(settings, lightgbm.Dataset(*read(path, target, ())), 1).save_model(model)


def predict(model, path):
    import joblib
    import pandas as pd

    rows, tree = pd.read_csv(path), joblib.load(model)
    rows.assign(prediction=tree.predict(rows[tree.feature_names_in_])).to_csv(
        sys.stdout, index=False
    )


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
