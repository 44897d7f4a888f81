from memvault.features.pages.markup import sides_of


def test_a_failed_merge_gives_both_sides_without_their_base():
    merge = "<<<<<<< ours\nRed\n||||||| base\nGrey\n=======\nBlue\n>>>>>>> theirs\n"
    assert sides_of(f"Top\n{merge}End\n") == ["Top\nRed\nEnd\n", "Top\nBlue\nEnd\n"]


def test_markers_of_a_merge_that_never_closes_stay_text():
    text = "<<<<<<< ours\n||||||| base\n=======\n" * 2_000
    assert sides_of(text) == [text]
