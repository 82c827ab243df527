import pytest
from support import parakeet_file

from nightscribe.stages.validate.check import check_attempt


def findings(*arguments, **named):
    checked = check_attempt(parakeet_file(*arguments, **named))
    return [
        (each.kind, "".join(word.text for word in checked.words[slice(*each.words)]).strip())
        for each in checked.findings
    ]


@pytest.mark.parametrize(
    ("language", "before", "wrong"),
    [
        ("fr", "Le budget est voté.", "Cela dépasse leur budget and their capacité."),
        ("en", "We are done.", "Es leben noch viele Männer and Frauen, die ihre Zeit hier überlebt haben."),
        ("en", "We are done.", "Да, конечно."),
        ("ru", "Да, конечно.", "Thank you all."),
    ],
)
def test_a_sentence_in_the_wrong_language_is_found(language, before, wrong):
    assert findings(f"{before} {wrong}", language) == [("other_language", wrong)]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Wir sehen heute The Lord of the Rings, und danach essen wir."),
        ("en", "Present are Ann, Bob, Carla, Dmitri, Elif, Femi, Gus, Hana, Ivo."),
        ("ru", "Мы обновили сервер. Pull request."),
        ("nl", "We hebben het over de begroting, of is dat te veel?"),
    ],
)
def test_titles_names_and_terms_are_no_drift(language, text):
    assert findings(text, language) == []


def test_only_an_unsure_word_that_matters_is_flagged():
    chances = {"Okay,": 0.3, "we": 0.3, "Marica": 0.4, "15": 0.5, "chairs": 0.7}
    text = "Okay, we will ask Marica if she can order all of the 15 chairs for us."
    assert findings(text, chances=chances) == [("low_confidence", "Marica"), ("low_confidence", "15")]


def test_a_word_keeps_its_own_start():
    words = check_attempt(parakeet_file("All is well.")).words
    assert [(word.time.start_ms, word.time.end_ms) for word in words] == [(0, 320), (400, 720), (800, 1120)]
