"""A real cross-encoder over the corpus."""

import json


def test_the_reranker_prefers_the_answer_to_an_echo_of_the_question(assay, model):
    texts = [
        "How many people live in a flat, and how many live in a house?",
        "Berlin has 3.5 million inhabitants.",
    ]
    assay.run("corpus", "s.assay", "add", assay.write("docs.jsonl", [{"text": text} for text in texts]))

    def order(*options):
        command = ("corpus", "s.assay", "search", "How many people live in Berlin?", "--format", "json")
        return [row["text"] for row in json.loads(assay.run(*command, *options).stdout)["rows"]]

    assert order() == texts
    assert order("--option", f"reranker={model('cross-encoder/ms-marco-MiniLM-L6-v2')}") == texts[::-1]
