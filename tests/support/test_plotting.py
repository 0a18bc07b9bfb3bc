import matplotlib

from farcheck.support import plotting


def draw():
    with plotting.style():
        figure = plotting.new_figure(2, 1)
        figure.subplots().plot([0, 1], **plotting.line(0))
        return plotting.to_png(figure)


def test_a_figure_neither_depends_on_the_users_settings_nor_changes_them():
    plain = draw()
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "red"}):
        assert draw() == plain
        assert matplotlib.rcParams["font.size"] == 30
    assert plain.startswith(b"\x89PNG")
