from farcheck.commands.reproduce.experiment import Experiment
from farcheck.commands.reproduce.reproduction import FinishedExperiment
from farcheck.commands.reproduce.results.criteria import Criterion, value
from farcheck.commands.reproduce.results.measurements import Measurements, MeasurementsBySeed


def test_a_variant_is_compared_with_its_own_statement_whatever_their_words():
    passes, fails = (Criterion("§1", "same words", value("x", "row", "x"), ">", bar) for bar in (0, 2))
    results = MeasurementsBySeed([Measurements({"row": {"x": 1}})])

    def changed(variants):
        experiment = Experiment("Title", None, statements=(passes, fails), variants=variants)
        return FinishedExperiment(experiment, results).changed_verdicts

    assert changed({fails: fails}) == 0
    assert changed({fails: passes, passes: passes}) == 1
