"""Made-up tables, and the pages of the models that they give."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

import cart_cli
from tests.render import trees

NAMES = ["rare event", "200 leaves", "many classes", "awkward text", "deep"]


class Report(NamedTuple):
    model: cart_cli.Model
    html: str
    data: pd.DataFrame | None = None


def customers(n_rows, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "number_of_calls_to_customer_service": random.poisson(2, n_rows),
            "monthly_bill": random.gamma(4, 20, n_rows).round(2),
            "region": random.choice([f"Sales region {at}" for at in range(16)], n_rows),
        }
    )
    calls, bill, region = frame.iloc[:, 0], frame.monthly_bill, frame.region.str[13:].astype(int)
    risk = 0.02 + 0.25 * (calls > 3) + 0.15 * (bill > 120) + 0.1 * (region % 4 == 0)
    return frame, {
        "left": np.where(random.random(n_rows) < risk, "yes", "no"),
        "value": (bill * 1000 * (1 + region % 5) + calls * 9000 * random.random(n_rows)).round(),
        "plan": "Plan number " + ((region + (bill > 80)) % 15).astype(str),
    }


@cache
def report(name):
    if name in ("awkward text", "deep"):
        model = trees.chain(150, trees.LABELS) if name == "deep" else trees.case("labels 5").model
        return Report(model, model.export("html", title="<img src=x onerror=alert(1)>"))
    target, options = {
        "rare event": ("left", {"cost": {"yes": 5}}),
        "200 leaves": ("value", {"max_leaves": 200, "prune": "none"}),
        "many classes": ("plan", {}),
    }[name]
    training, test = (
        frame.assign(**{target: targets[target]})
        for frame, targets in (customers(3000, 0), customers(1500, 1))
    )
    model = cart_cli.train(training, target, **options)
    return Report(model, model.export("html", data=test), test)
