from memvault.text.prose import sentences


def test_sentences_end_at_stops_items_and_turns_but_not_where_a_line_wraps():
    pieces = ["Dr. Ito runs v1.2 on\nthe old box. ", "Why?\n", "- an item\n", "- another\n", "Ann: hello"]
    assert sentences("".join(pieces)) == pieces
