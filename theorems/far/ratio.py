"""The claim `far.ratio`. It is written with the lemmas, because the claims of other topics cite it too."""

from farcheck.theorems.lemmas.logit_bound import ratio

CLAIMS = [ratio]
