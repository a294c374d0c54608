"""Each feature as a command and as a Python call. Run, it times the calls and prints JSON."""

import json
import logging
import sys
import time

# What to call, and with which options. All but `train` start from the default model.
FEATURES = [
    ("train", {}),
    ("train", {"group": "branch"}),
    ("train", {"time": "opened"}),
    ("train", {"weights": "years"}),
    ("train", {"first": "region=r1"}),
    ("train", {"monotone": "x0=up"}),
    ("train", {"cost": "yes=5"}),
    ("train", {"exposure": "years", "target": "claims"}),
    ("train", {"effort": "thorough"}),
    ("train", {"effort": "thorough", "max_leaves": 8}),
    ("predict", {}),
    ("evaluate", {"leaves": True}),
    ("evaluate", {"importance": True}),
    ("splits", {"node": 1}),
    ("edit", {"refit": True}),
    ("edit", {"grow": 1}),
]


def typed(options):
    pairs = ((f"--{name.replace('_', '-')}", value) for name, value in options.items())
    return [str(word) for pair in pairs for word in pair if word is not True]


def arguments(command, options, data, model, output):
    if command == "train":
        return [command, data, *typed({"target": "y"} | options), "-o", output]
    inputs = [data, "--model", model] if command == "splits" else [model, data]
    return [command, *inputs, *typed(options), *["-o", output] * (command == "edit")]


def time_calls(path):
    import pandas as pd

    import cart_cli

    logging.disable()
    frame = pd.read_parquet(path)
    model = cart_cli.train(frame, "y")
    cart_cli.train(frame[:2000], "y", effort="thorough")  # loads the rest of the compiled code
    for command, options in FEATURES:
        if "cost" in options:
            options = {"cost": {"yes": 5}}
        start = time.perf_counter()
        if command == "train":
            cart_cli.train(frame, **{"target": "y"} | options)
        else:
            getattr(model, command)(frame, **options)
        yield time.perf_counter() - start


if __name__ == "__main__":
    print(json.dumps([round(seconds, 3) for seconds in time_calls(sys.argv[1])]))
