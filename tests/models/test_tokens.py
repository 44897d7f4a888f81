import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from memvault.core.vault.settings import load_settings
from memvault.models.catalogue import ENTAILMENT_MODEL, MULTILINGUAL_MODEL
from memvault.models.tokens import ModelTokenizer

PIECES = ["▁", "<s>", "[CLS]", "<unk>", " ", "  ", "\n", "déjà", "aaaa", "....", "ﬁn", "the", "東京"]


@pytest.mark.parametrize("model", [ENTAILMENT_MODEL, MULTILINGUAL_MODEL], ids=["entailment", "multilingual"])
def test_a_large_vocabulary_gives_the_librarys_tokens(model, home):
    cache = load_settings(home).model_cache
    model.fetch_into(cache)
    ours = ModelTokenizer(model.folder_in(cache))
    library = Tokenizer.from_file(str(model.folder_in(cache) / "tokenizer.json")).compile()

    @settings(max_examples=500, deadline=None)
    @given(st.lists(st.sampled_from(PIECES) | st.text(max_size=6)).map("".join))
    def agree(text):
        expected = library.encode(text, encode_special_tokens=True, padding=None, truncation=None)
        assert ours.framed(ours.of(text)) == list(expected.ids)

    agree()
