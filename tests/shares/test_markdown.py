from kandev.rendering import MAX_TABLE_CELLS, markdown


def test_a_table_is_drawn_unless_its_short_rows_would_be_filled_up_to_a_huge_one():
    header = "|a" * 100 + "|\n" + "|-:" * 100 + "|\n"
    assert '<td data-align="right">b</td>' in markdown(header + "b\n")
    assert "<td" not in markdown(header + "b\n" * (MAX_TABLE_CELLS // 100))


def test_links_keep_their_address_and_open_apart():
    for text, address in [
        ("<https://example.com/a>", "https://example.com/a"),
        ("[a](<b c>)", "b%20c"),
        ("![a](https://example.com/a.png)", "https://example.com/a.png"),
    ]:
        assert f'<a target="_blank" rel="noreferrer" href="{address}">' in markdown(text)
