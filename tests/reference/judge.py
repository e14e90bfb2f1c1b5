"""Stores scikit-learn's metrics for seeded judges: with ties, either direction, one class and several."""

import json
import math
import random
import warnings
from pathlib import Path

import numpy as np
from sklearn import metrics
from sklearn.calibration import calibration_curve

PATH = Path(__file__).resolve().parents[1] / "fixtures/judge.json"
warnings.simplefilter("ignore")
draw = random.Random(1)


def defined(numbers):
    return {key: None if math.isnan(value) else float(value) for key, value in numbers.items()}


def of_calls(truth, calls, **average):
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(truth, calls, **average)
    return {
        "n": len(truth),
        "accuracy": metrics.accuracy_score(truth, calls),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, calls),
        "kappa": metrics.cohen_kappa_score(truth, calls),
        "precision": precision,
        "recall": recall,
        "f1": f1,
    }


def of_scores(truth, scores, higher_is, threshold, is_probability):
    truth, scores = np.array(truth), np.array(scores, dtype=float)
    sign = 1 if higher_is == "worse" else -1
    calls = (sign * scores > sign * threshold).astype(int)
    found = of_calls(truth, calls, average="binary", zero_division=np.nan)
    counts = metrics.confusion_matrix(truth, calls, labels=[0, 1]).ravel()
    found |= dict(zip(["tn", "fp", "fn", "tp"], counts, strict=True))
    found["auroc"] = metrics.roc_auc_score(truth, sign * scores)
    found |= {"brier": math.nan, "ece": math.nan, "best_balanced_accuracy": math.nan}
    more = {}
    if len(set(truth)) == 2:
        false_alarms, recalls, cuts = metrics.roc_curve(truth, sign * scores, drop_intermediate=False)
        best = np.argmax(np.round(recalls - false_alarms, 12))
        found["best_balanced_accuracy"] = (1 + recalls[best] - false_alarms[best]) / 2
        more["threshold_between"] = sorted(sign * cuts[best : best + 2]) if best else None
    if is_probability:
        chances = scores if higher_is == "worse" else 1 - scores
        observed, predicted = calibration_curve(truth, chances, pos_label=1, n_bins=10)
        sizes = np.bincount(np.searchsorted(np.linspace(0, 1, 11)[1:-1], chances))
        found["brier"] = metrics.brier_score_loss(truth, chances, pos_label=1)
        found["ece"] = np.average(abs(observed - predicted), weights=sizes[sizes > 0])
        more["bins"] = {"predicted": list(predicted), "observed": list(observed)}
    return {"metrics": defined(found), **more}


def scored(name, count, share, score_of, higher_is="worse", threshold=0.5, is_probability=True):
    truth = [int(draw.random() < share) for _ in range(count)]
    scores = [score_of(each) for each in truth]
    settings = (higher_is, threshold, is_probability)
    # The sets a and b share the middle third of the items.
    parts = {"all": slice(None), "a": slice(2 * count // 3), "b": slice(count // 3, None)}
    return {
        "name": name,
        "higher_is": higher_is,
        "threshold": threshold,
        "truth": truth,
        "scores": scores,
        "groups": {key: of_scores(truth[part], scores[part], *settings) for key, part in parts.items()},
    }


def noisy(centre, places):
    return round(min(max(draw.gauss(centre, 0.25), 0), 1), places)


cases = [
    scored("distinct", 90, 0.3, lambda y: noisy(0.35 + 0.3 * y, 5)),
    scored("tied on the bins' edges", 90, 0.5, lambda y: noisy(0.4 + 0.2 * y, 1)),
    scored("higher is better", 90, 0.4, lambda y: noisy(0.7 - 0.3 * y, 1), "better", 0.7),
    scored("1 to 5", 60, 0.4, lambda y: draw.randint(2 - y, 5 - y), "better", 3, False),
    scored("all tied", 12, 0.5, lambda y: 0.25),
    scored("none faulty", 12, 0, lambda y: noisy(0.4, 2)),
    scored("all faulty", 12, 1, lambda y: noisy(0.6, 2)),
]
truth = draw.choices(["calm", "angry", "sad", "rare"], [9, 6, 4, 1], k=60)
calls = [y if y != "rare" and draw.random() < 0.6 else draw.choice(["calm", "sad", "odd"]) for y in truth]
labels = sorted({*truth, *calls})
classes = {
    "truth": truth,
    "calls": calls,
    "labels": labels,
    "matrix": metrics.confusion_matrix(truth, calls, labels=labels).tolist(),
    "metrics": defined(of_calls(truth, calls, average="macro")),
}
lines = ",\n".join(json.dumps(case) for case in cases)
PATH.write_text(f'{{"scored": [\n{lines}\n],\n"classes": {json.dumps(classes)}}}\n')
