"""The shipped adapter on its real model."""

from support.aligners import replies, texts

SOURCE = "| Plan | Price | Seats |\n|---|---|---|\n| Basic | $75 | 3 |\n| Pro | $90 | 10 |"
FAITHFUL = "Sure! **Pro** costs $90, which is $15 more than Basic [1]."
FAULTY = f"{FAITHFUL} Basic includes 10 seats. All plans come with a free hat."


def test_the_shipped_adapter_finds_and_types_errors(assay, model):
    assay.env["HF_HUB_CACHE"] = str(model("MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli").parents[2])
    rows = [
        {"question": "What do the plans cost?", "source": SOURCE, "output": text}
        for text in (FAITHFUL, FAULTY)
    ]
    faithful, faulty = replies(assay, "verifier", rows)
    assert faithful["spans"] == []
    assert faithful["score"] < 0.5 < faulty["score"]
    assert [span["label"] for span in faulty["spans"]] == ["conflict", "baseless"]
    conflict, baseless = texts(FAULTY, faulty["spans"])
    assert "10" in conflict
    assert "free hat" in baseless


def test_a_value_from_another_row_is_explained_by_the_right_row(assay, model):
    assay.env["HF_HUB_CACHE"] = str(model("MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli").parents[2])
    source = "| Plan | Price per month | Cameras | Video history |\n|---|---|---|---|\n"
    source += "| Basic | $3.99 | 1 | 7 days |\n| Plus | $9.99 | 5 | 30 days |\n"
    source += "| Pro | $14.99 | Unlimited | 60 days |"
    output = "### Plus plan\n\n- **Price:** $9.99/month\n- **Cameras:** up to 5\n- **Video history:** 60 days"
    row = {"question": "What does the Plus plan include?", "source": source, "output": output}
    [reply] = replies(assay, "verifier", [row])
    [span] = reply["spans"]
    assert span["label"] == "conflict" and "30" in span["reason"]
