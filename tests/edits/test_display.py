from xml.etree import ElementTree

from tta_edit import Edit, Mutation

TEXT = "A <b>big</b> & old mill. It <script>closed</script>."


def test_a_notebook_gets_the_marked_text_and_none_of_its_markup():
    big, second = TEXT.index("big"), TEXT.index("It")
    edits = Edit('"><img>', big, big + 3, "<large>"), Edit("reorder", second, len(TEXT), TEXT[second:], to=0)
    shown = ElementTree.fromstring(Mutation(TEXT, edits)._repr_html_())
    assert [(part.tag, part.text) for part in shown] == [
        ("em", TEXT[second:]),
        ("del", "big"),
        ("ins", "<large>"),
    ]
    assert "".join(shown.itertext()).replace("big", "") == Mutation(TEXT, edits).text
    assert shown[2].get("title") == '"><img>'


def test_the_repr_is_one_short_line():
    shown = repr(Mutation(TEXT * 99, (Edit("swap", 0, 1, "One"),), 7, "B"))
    assert len(shown) < 140 and all(part in shown for part in ("One <b>", "1 swap", "seed=7", "'B'"))
