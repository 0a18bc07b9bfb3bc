import pytest

from farcheck.support.errors import InputError
from farcheck.theorems import catalog


def ids(claims):
    return [claim.id for claim in claims]


def test_ids_are_unique():
    assert len(set(ids(catalog.claims()))) == len(catalog.claims())


def test_an_id_selects_the_claims_under_it_and_no_others():
    assert ids(catalog.select(["dpt.theorem1"])) == [
        "dpt.theorem1",
        "dpt.theorem1.repaired",
        "dpt.theorem1.limit",
    ]
    assert ids(catalog.select(["far.multiclass"])) == ["far.multiclass", "far.multiclass.radius"]
    assert catalog.select([]) == catalog.claims()


def test_a_misspelt_id_gets_a_suggestion():
    with pytest.raises(InputError, match=r"did you mean dpt\.theorem"):
        catalog.select(["dpt.theorm1"])


def test_every_repair_belongs_to_a_refuted_claim():
    repairs = [claim for claim in catalog.claims() if claim.id.endswith(".repaired")]
    assert repairs
    assert all(catalog.original(claim).fault and not claim.fault for claim in repairs)


def test_a_folder_selects_all_of_its_claims_whatever_their_ids():
    assert ids(catalog.select(["relu"])) == [
        "relu.homogeneous",
        "relu.outer-region",
        "relu.outer-region.general",
        "relu.piecewise-affine",
    ]
    in_folder = ids(catalog.select(["relu/"]))
    assert (len(in_folder), {id.partition(".")[0] for id in in_folder}) == (12, {"map", "relu"})
    assert ids(catalog.select(["map.tanh", "relu/"])) == in_folder
    assert catalog.select([f"{folder}/" for folder in catalog.GROUPS]) == catalog.claims()


@pytest.mark.parametrize("folder", ["map/", "lemmas/", "/", "relu//"])
def test_an_unknown_folder_is_refused_with_the_known_ones(folder):
    with pytest.raises(InputError, match="the folders are dpt/, inactive/"):
        catalog.select([folder])
