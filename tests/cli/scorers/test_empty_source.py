"""An answer that follows a retrieval which found nothing."""

import pytest
from support.aligners import copy_model, replies, texts
from support.classifiers import FOLDER
from support.llm import add_endpoint, chat
from support.masked import install

DETECTOR = FOLDER / "detector"
INVENTED = "The bridge opened in 1923."
SCORERS = [
    "lexical",
    f"classifier:{DETECTOR}",
    "masked:modernbert",
    f"ot:{DETECTOR}",
    "nli:two-way",
    "support:two-way",
]


@pytest.mark.parametrize("scorer", [*SCORERS, "claims", "claims:two-way", "judge:@mock"])
def test_an_empty_source_supports_nothing(assay, serve, scorer):
    copy_model(assay, "two-way")
    install(assay)
    add_endpoint(assay, serve(chat({"hallucinations": []})).url)
    rows = [{"source": source, "output": INVENTED} for source in ("", " \n")]
    rows.append({"source": "", "output": "I could not find that."})
    found = replies(assay, scorer, rows, *["as_is=yes"] * scorer.startswith("masked"))
    assert [[span["label"] for span in reply["spans"]] for reply in found] == [["baseless"], ["baseless"], []]
    assert all("1923" in texts(INVENTED, reply["spans"])[0] for reply in found[:2])


def test_only_a_missing_source_is_declined_and_the_rest_are_in_the_rate(assay):
    study = assay.study(
        [{"source": "", "output": INVENTED}, {"source": INVENTED, "output": INVENTED}, {"output": "x"}]
    )
    assert "2 items scored, 1 declined" in assay.run("score", study, "lexical").stdout
    (row,) = assay.report(study, "rate")["rows"]
    assert (row["n"], row["rate"]) == (2, 0.5)


def test_the_corpus_does_not_stand_in_for_an_empty_source(assay):
    study = assay.study([{"source": "", "output": INVENTED}, {"output": INVENTED}])
    assay.run("corpus", study, "add", assay.write("docs.jsonl", [{"title": "Bridge", "text": INVENTED}]))
    assay.run("score", study, "claims")
    assert [verdict["score"] for verdict in assay.verdicts(study, "claims")] == [0, 1]


def test_saying_that_nothing_is_known_is_no_claim(assay):
    cases = {
        "I don't know.": [],
        "I'm sorry. The documents do not mention it. Could you say more?": [],
        "No relevant information was found. Please ask again.": [],
        "I don't know, but it may be 1923.": ["it may be 1923"],
        "Sure! We offer refunds within 30 days.": ["We offer refunds within 30 days"],
        "It is not open on Sundays.": ["It is not open on Sundays"],
        "Yes.": ["Yes"],
        "1923": ["1923"],
    }
    found = replies(assay, "lexical", [{"source": "", "output": output} for output in cases])
    assert [texts(output, reply["spans"]) for output, reply in zip(cases, found, strict=True)] == list(
        cases.values()
    )


def test_a_run_that_declines_every_item_fails(assay):
    study = assay.study([{"output": INVENTED}])
    assert "every item was declined" in assay.run("score", study, "lexical", status=1).stderr
    assay.run("score", study, "lexical", "--dry-run")


@pytest.mark.parametrize("scorer", ["lexical", "claims"])
def test_an_empty_list_of_contexts_is_an_empty_source(assay, scorer):
    assay.run(
        "import",
        "s.assay",
        assay.write("r.jsonl", [{"question": "When?", "contexts": [], "answer": INVENTED}]),
    )
    assay.run("score", "s.assay", scorer)
    assert [len(verdict["spans"]) for verdict in assay.verdicts("s.assay", scorer)] == [1]
