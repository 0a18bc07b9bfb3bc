import io
import sys

import numpy as np
import pandas as pd
import pytest

from farcheck import InputError
from farcheck.readers.sources import read_data
from farcheck.readers.tables.reader import TableOptions

CLEAN = "width,height,Größe\n1.5,1200.25,café\n-2.25,13,dog\n0.125,7.75,café\n"
VALUES = [[1.5, 1200.25], [-2.25, 13], [0.125, 7.75]]
LABELS = ["café", "dog", "café"]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
FRAME = pd.read_csv(io.StringIO(CLEAN))


@pytest.fixture
def read(tmp_path):
    def read(content, label="Größe", role="train", columns=(), width=None, **options):
        path = tmp_path / "table.CSV"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_data(
            path, role, TableOptions(label, **options), columns, lambda shape: width in (None, *shape)
        )

    return read


def each_line(edit, text=CLEAN):
    return "".join(edit(number, line) + "\n" for number, line in enumerate(text.splitlines()))


SAME = {
    "clean": CLEAN,
    "decimal commas": GERMAN,
    "quoted decimal commas": each_line(lambda _, line: '"' + line.replace(";", '","') + '"', GERMAN),
    "tabs and decimal commas": GERMAN.replace(";", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"'),
    "thousands points": GERMAN.replace("1200", "1.200"),
    "thousands spaces": GERMAN.replace("1200", "1\u202f200"),
    "typographic minus": CLEAN.replace("-", "−"),
    "exponents": CLEAN.replace("1.5", "15E-1"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "Windows": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "DOS end-of-file mark": (CLEAN + "\x1a").encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "blank rows": CLEAN.replace("\n", "\n\n  \n,,\n"),
    "title": "Survey, spring 2024\n\n" + CLEAN,
    "padded title": "Survey;;\nYear;2024;\n;;\n" + GERMAN,
    "title that names the label": "Größe\n" + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "header as a comment": "# " + CLEAN,
    "letter case": CLEAN.replace("Größe", " GRÖSSE "),
    "label first": FRAME[["Größe", "width", "height"]].to_csv(index=False),
    "pandas index": FRAME.to_csv(),
    "shuffled index": FRAME.set_axis([7, 2, 7]).to_csv(),
    "index saved twice": pd.read_csv(io.StringIO(FRAME.to_csv())).to_csv(),
    "named index": FRAME.set_axis([31, 4, 15]).to_csv(index_label="Sample ID"),
    "R row names": FRAME.to_csv(index_label=False),
    "trailing separators": each_line(lambda _, line: line + ","),
    "trailing separators in the body": each_line(lambda number, line: line + "," if number else line),
    "empty first column": each_line(lambda _, line: "," + line),
    "remarks": each_line(lambda number, line: line + "," + ["Remarks", "checked", "", "see log"][number]),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_a_table_reads_as_the_clean_one(read, content):
    data = read(content)
    assert (data.inputs.tolist(), data.labels.tolist()) == (VALUES, LABELS)
    assert data.columns == ("width", "height")


REFUSED = {
    "": "is empty",
    " \n\n": "only blank lines",
    "width,height,Größe\n": "no rows of data",
    CLEAN[:-8]: "line 4: 2 cells where 3 are expected.*cut short",
    CLEAN.replace("Größe", "kind"): "no column 'Größe'; line 1 has 'width', 'height', 'kind'",
    CLEAN.replace("1.5", ""): "line 2, column 'width': the cell is empty",
    CLEAN.replace("13", "NaN"): "line 3, column 'height': 'NaN' is not a finite number",
    CLEAN.replace("13", "1_3"): "'1_3' is not a finite number",
    CLEAN.replace("dog", ""): "line 3: the label in 'Größe' is empty",
    CLEAN.replace("7.75", "7,75"): "line 4: 4 cells.*decimal comma",
    CLEAN.replace("Größe\n", "Größe\ncm,cm,\n"): "line 2, column 'width': 'cm'",
    CLEAN + CLEAN: "line 5, column 'width': 'width'",
    CLEAN.replace("height", "Größe"): "could be any of",
    CLEAN.replace("dog", "d\0g"): "line 3: a NUL",
    GERMAN.replace("7,75", "7.75"): "line 4.*'7.75' does not use the table's decimal mark ','",
    GERMAN.replace("7,75", "7.750"): "'7.750' could be decimal or group thousands",
    "a;Größe\n1.234;x\n5.678;z\n": "line 2.*'1.234' could be decimal or group thousands",
    "a,b,Größe\n1,5%,x\n2,7%,z\n": "column 'b': '5%'",
    "1.5,2,x\n2.5,3,z\n": "no header row",
    "a,b,Größe\n1,5,3,x\n1,7,4,z\n": "line 2: 4 cells.*decimal comma",
    "PK\x03\x04...": "workbook",
}


@pytest.mark.parametrize(("content", "message"), REFUSED.items(), ids=range(len(REFUSED)))
def test_a_doubtful_table_is_refused_with_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(("mark", "value"), [(".", 1.234), (",", 1234)])
def test_the_user_settles_an_ambiguous_mark(read, mark, value):
    assert read("a;Größe\n1.234;x\n", decimal=mark).inputs.tolist() == [[value]]


def test_columns_named_by_number_are_a_header(read):
    frame = pd.DataFrame(np.array([[5, 6, 7, 1], [8, 9, 3, 0]]))
    assert read(frame.to_csv(), label="3").inputs.tolist() == [[5, 6, 7], [8, 9, 3]]
    assert read("400,402,404,class\n5,6,7,1\n", label=None).inputs.tolist() == [[5, 6, 7]]


def test_a_table_without_a_header_keeps_its_first_row(read):
    data = read("1.5,2,y\n2.5,3,n\n0.5,1,y\n", label="last")
    assert (data.inputs.tolist(), data.labels.tolist()) == ([[1.5, 2], [2.5, 3], [0.5, 1]], ["y", "n", "y"])


def test_a_label_called_y_does_not_make_its_row_the_header(read):
    assert read("a,b,label\n1.5,2,y\n2.5,3,n\n0.5,1,y\n", label=None).labels.tolist() == ["y", "n", "y"]


def test_a_column_that_counts_the_rows_is_an_index_whatever_its_name(read):
    data = read("Probe,a,y\n" + "".join(f"{row + 1},{row % 3},0\n" for row in range(30)), label=None)
    assert (data.columns, data.notes[0]) == (("a",), "table.CSV: column 'Probe' was left out (an index).")


def test_an_id_that_repeats_is_a_feature_unless_ignored(read):
    content = "store_id,a,Größe\n4,1,x\n4,2,z\n"
    assert read(content).columns == ("store_id", "a")
    assert read(content, ignore=("STORE_ID",)).columns == ("a",)
    with pytest.raises(InputError, match="no column 'shop' to ignore"):
        read(content, ignore=("shop",))


def test_other_tables_follow_the_training_tables_columns(read):
    shuffled = FRAME[["height", "Größe", "width"]].to_csv()
    assert read(shuffled, role="val", columns=("width", "height")).inputs.tolist() == VALUES
    with pytest.raises(InputError, match="lacks the training table's column 'depth'"):
        read(shuffled, role="val", columns=("width", "depth"))


@pytest.mark.parametrize("columns", [(), ("width", "height")])
@pytest.mark.parametrize(
    "content",
    [CLEAN, FRAME.iloc[:, :2].to_csv(), FRAME.iloc[:, :2].to_csv(index=False, header=False)],
    ids=["labelled", "unlabelled", "bare"],
)
def test_outliers_need_no_label(read, content, columns):
    data = read(content, role="ood", columns=columns)
    assert (data.inputs.tolist(), data.labels) == (VALUES, None)


@pytest.mark.parametrize("first", ["0,1,2", "1,2,3"])
def test_a_first_row_that_counts_upwards_is_not_lost_in_silence(read, first):
    content = f"{first}\n5,3,1\n4,4,0\n"
    with pytest.raises(InputError, match=r"line 1.*could number the columns or be a row of data"):
        read(content, label="last")
    assert len(read(content, label="last", header=False).inputs) == 3
    assert read(content, label="last", header=True).inputs.tolist() == [[5, 3], [4, 4]]
    assert read(f"{first}\n5.5,3,1\n", label="last").inputs.tolist() == [[5.5, 3]]


@pytest.mark.parametrize("name", ["NO", "row", "index", "id"])
def test_a_feature_that_is_named_like_an_index_is_kept_if_the_model_needs_it(read, name):
    frame = pd.DataFrame({name: [12, 7, 30], "b": [0.5, 1.5, 2.5], "Größe": LABELS})
    for content in (frame.to_csv(index=False), frame.to_csv(), frame.to_csv(index_label="Nr.")):
        assert read(content, width=2).inputs.tolist() == [[12, 0.5], [7, 1.5], [30, 2.5]]
        assert read(content, width=1).columns == ("b",)
    assert read(frame.to_csv(), width=3).columns == ("b",)
    with pytest.raises(InputError, match="needs 1 of the columns"):
        read(frame.assign(idx=[9, 2, 4]).to_csv(), width=2)


@pytest.mark.parametrize("index", ["index", "", "id"])
def test_an_index_is_not_taken_as_the_first_or_last_column(read, index):
    leading = FRAME[["Größe", "width", "height"]].to_csv(index_label=index)
    for content, label in (
        (leading, "first"),
        (FRAME.assign(**{index: range(3)}).to_csv(index=False), "last"),
    ):
        data = read(content, label=label)
        assert (data.inputs.tolist(), data.labels.tolist()) == (VALUES, LABELS)


def test_outliers_keep_their_last_column_if_the_model_needs_it(read):
    for content in ("1.5,2.5\n3.5,4.5\n", "1.5,2.5,a\n3.5,4.5,b\n"):
        assert read(content, label="last", role="ood", width=2).inputs.tolist() == [[1.5, 2.5], [3.5, 4.5]]


def test_a_label_column_that_was_not_named_is_told(read):
    assert (
        read("a,label\n1.5,x\n", label=None).notes[0].startswith("The column 'label' was taken as the labels")
    )
    assert read("a,label\n1.5,x\n", label="label").notes == ()


def labelled(labels):
    return "a,label\n" + "".join(f"{row}.5,{label}\n" for row, label in enumerate(labels * 200))


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("cp1251", ["кошка", "собака"]),
        ("gbk", ["良性", "恶性"]),
        ("cp1250", ["żółty", "czerwony"]),
        ("cp1252", ["niño", "niña"]),
        ("cp932", ["ねこ", "いぬ"]),
        ("cp949", ["고양이", "강아지"]),
    ],
)
def test_a_code_page_is_guessed_and_the_guess_is_shown(read, encoding, labels):
    data = read(labelled(labels).encode(encoding), label="label")
    assert data.labels.tolist() == labels * 200
    assert labels[0] in data.notes[0] and "--encoding" in data.notes[0]


@pytest.mark.parametrize(("encoding", "labels"), [("gbk", ["猫", "狗"]), ("koi8-r", ["да", "нет"])])
def test_a_code_page_that_is_named_is_used_for_all_but_unicode(read, encoding, labels):
    """These labels are too short, or their code page too rare, for a guess."""
    for saved_in in (encoding, "utf-8", "utf-16"):
        data = read(labelled(labels).encode(saved_in), label="label", encoding=encoding)
        assert (data.labels.tolist(), data.notes) == (labels * 200, ())


@pytest.mark.parametrize(
    ("encoding", "message"), [("klingon", "no encoding"), ("ascii", "not text in ascii")]
)
def test_a_wrong_encoding_is_named(read, encoding, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN.encode("cp1252"), encoding=encoding)


WRITERS = {
    "table.csv.gz": FRAME.to_csv,
    "table.csv.bz2": FRAME.to_csv,
    "table.csv.xz": FRAME.to_csv,
    "table.parquet": FRAME.set_axis([7.5, 2.5, 9.5]).to_parquet,
    "table.xlsx": lambda path: FRAME.to_excel(path, startrow=2, startcol=1),
}


@pytest.mark.parametrize("name", WRITERS)
def test_other_formats_read_as_the_clean_table_and_damage_is_named(tmp_path, name):
    path, options = tmp_path / name, TableOptions("Größe")
    WRITERS[name](path)
    data = read_data(path, "train", options)
    assert (data.inputs.tolist(), data.labels.tolist(), data.columns) == (VALUES, LABELS, ("width", "height"))
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="truncated"):
        read_data(path, "train", options)


def test_a_missing_library_is_named(tmp_path, monkeypatch):
    FRAME.to_excel(tmp_path / "table.xlsx")
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(InputError, match="needs the package openpyxl"):
        read_data(tmp_path / "table.xlsx", "train", TableOptions())
