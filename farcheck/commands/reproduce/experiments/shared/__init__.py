"""The parts that the experiments on the draft's two methods have in common."""
