"""What we ask of the draft's two methods on each data set."""

from farcheck.commands.reproduce.pages.labels import label
from farcheck.commands.reproduce.results.criteria import Criterion, difference, ratio, value

# The least gain in AUROC that counts as beating a rival.
_WORTHWHILE = 0.01


def about_fit(task: str) -> tuple[Criterion, ...]:
    """Whether tempering keeps the network's classes and its NLL on the test set."""
    row, source = f"{task}/tempered", label(task)
    return (
        Criterion(
            source,
            "Does tempering keep every predicted class?",
            value("test inputs whose class changes", row, "changed"),
            "≤",
            0,
        ),
        Criterion(
            source,
            "Is its test NLL within 5% of MAP's, or better?",
            ratio("ratio of the NLL", row, f"{task}/map", "nll"),
            "≤",
            1.05,
        ),
    )


def detects(task: str, outliers: str) -> Criterion:
    """Whether tempering's confidence tells this kind of outlier from the test inputs."""
    measure = value("AUROC", f"{task}/tempered", f"auroc_{outliers}")
    return Criterion(label(task), f"Does it tell {label(outliers)} from the test inputs?", measure, "≥", 0.99)


def helps(task: str, method: str, rival: str, outliers: str) -> Criterion:
    """Whether `method`, "tempered" or "inactive", detects this kind of outlier better than `rival`."""
    rows = f"{task}-held-out" if outliers == "held-out" else task
    subject = "Does tempering" if method == "tempered" else "Do inactive units"
    gain = difference("gain in AUROC", f"{rows}/{method}", f"{rows}/{rival}", f"auroc_{outliers}")
    return Criterion(
        label(task), f"{subject} beat {label(rival)} on {label(outliers)}?", gain, "≥", _WORTHWHILE
    )
