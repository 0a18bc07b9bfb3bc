"""What we ask of the draft's two methods on each data set."""

from farcheck.commands.reproduce.labels import label
from farcheck.commands.reproduce.results import Statement, difference, ratio, value

_WORTHWHILE = 0.01


def about_fit(task: str) -> tuple[Statement, ...]:
    row, source = f"{task}/tempered", label(task)
    return (
        Statement(
            source,
            "Does tempering keep every predicted class?",
            value("test inputs whose class changes", row, "changed"),
            "≤",
            0,
        ),
        Statement(
            source,
            "Is its test NLL within 5% of MAP's, or better?",
            ratio("ratio of the NLL", row, f"{task}/map", "nll"),
            "≤",
            1.05,
        ),
    )


def detects(task: str, outliers: str) -> Statement:
    measure = value("AUROC", f"{task}/tempered", f"auroc_{outliers}")
    return Statement(label(task), f"Does it tell {label(outliers)} from the test inputs?", measure, "≥", 0.99)


def helps(task: str, method: str, rival: str, outliers: str) -> Statement:
    rows = f"{task}-held-out" if outliers == "held-out" else task
    subject = "Does tempering" if method == "tempered" else "Do inactive units"
    gain = difference("gain in AUROC", f"{rows}/{method}", f"{rows}/{rival}", f"auroc_{outliers}")
    return Statement(
        label(task), f"{subject} beat {label(rival)} on {label(outliers)}?", gain, "≥", _WORTHWHILE
    )
