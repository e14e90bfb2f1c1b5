"""What annotators added, under removals and renames. The answers come as a page's file."""

import itertools
import json

import pytest
from support import packs, pages

META = {"type": "food", "target_culture": "japanese"}


class Sender:
    def __init__(self, assay, study, person):
        self.assay, self.person, self.steps = assay, person, []
        self.page = pages.data(assay.folder / packs.pack(assay, study, person, name=f"{person}.html"))

    def step(self, text, **fields):
        """Answers the item that they added, in place of their last answer to it."""
        item, number = text.encode().hex().ljust(32, "0"), len(self.steps) + 1
        earlier = [step["verdict"]["id"] for step in self.steps if step["item"] == item][-1:]
        verdict = {"id": f"{self.person.encode().hex()}{number:x}".rjust(32, "0"), "task": "culture"}
        added = {"kind": "entity", "text": text, "type": "food", "lang": "ja", "culture": "japanese"}
        added["beside"] = self.page["tasks"][0]["turns"][0]["item"]
        verdict |= fields | ({"replaces": earlier} if earlier else {})
        self.steps.append({"item": item, "at": number, "added": added, "verdict": verdict})

    def add(self, *texts):
        for text in texts:
            self.step(text, label="native", added=True)

    def withdraw(self, text):
        self.step(text, status="unjudged")

    def send(self):
        name = f"{self.person}{len(self.steps)}.json"
        body = {"person": self.person, "plans": self.page["plans"], "steps": self.steps}
        (self.assay.folder / name).write_text(pages.answer_file(body))
        return name


@pytest.fixture
def study(assay):
    name = assay.study([{"kind": "entity", "lang": "ja", "text": "寿司", "meta": META}])
    assay.run("plan", name, "culture", "--annotators", "yuki,ren", "--overlap", 2)
    return name


def added(assay, study, *flags):
    items = assay.items(study, *(flags or ["--publish"]))
    return {i["text"]: {v["rater"] for v in i.get("verdicts", [])} for i in items if i["set"] == "added"}


def test_a_renamed_person_still_adds_and_withdraws(assay, study):
    yuki = Sender(assay, study, "yuki")
    assay.run("rename", study, "--rater", "yuki", "--to", "yukiko")
    yuki.add("そば", "誤り")
    assert "ignored" not in assay.run("merge", study, yuki.send()).stderr
    assert added(assay, study) == {"そば": {"yukiko"}, "誤り": {"yukiko"}}
    yuki.withdraw("誤り")
    result = assay.run("merge", study, yuki.send())
    assert "1 withdrawn addition" in result.stdout and "ignored" not in result.stderr
    assay.run("rename", study, "--undo")
    assert added(assay, study) == {"そば": {"yuki"}}


@pytest.mark.parametrize("narrower", [[], ["--task", "culture"]])
def test_additions_go_with_their_adder_unless_someone_else_has_them(assay, study, narrower):
    yuki, ren = Sender(assay, study, "yuki"), Sender(assay, study, "ren")
    yuki.add("そば", "誤り", "餅", "うどん", "撤回", "茶")
    ren.add("餅", "茶")
    ren.withdraw("茶")
    assay.run("merge", study, yuki.send(), ren.send())
    label = {"verdicts": [{"rater": "ren", "task": "culture", "label": "native"}]}
    assay.study([item | label for item in assay.items(study) if item["text"] in ("うどん", "撤回")])
    yuki.withdraw("誤り")
    yuki.withdraw("撤回")
    assay.run("merge", study, yuki.send())
    before, old = added(assay, study), packs.copy(assay, study, "old.assay")
    assert set(before) == {"そば", "餅", "うどん", "茶"}
    said = assay.run("remove", study, "--rater", "yuki", *narrower).stdout
    assert "2 items and 8 verdicts removed, on 6 items in all" in said
    assay.run("merge", study, old, yuki.send())
    assay.run("import", "again.assay", assay.write("all.jsonl", assay.export(study)))
    for copy, flag in itertools.product([study, "again.assay"], ["--publish", "--pseudonymise"]):
        assert set(added(assay, copy, flag)) == {"餅", "うどん"}
        assert "誤り" not in json.dumps(assay.export(copy, flag), ensure_ascii=False)
    assert assay.count(study, "set:added") == 2
    assert "2 items and 8 verdicts restored" in assay.run("remove", study, "--undo").stdout
    assert added(assay, study) == before


def test_a_merge_says_how_many_items_its_verdicts_are_on(assay, study):
    yuki = Sender(assay, study, "yuki")
    yuki.add("そば", "そば", "餅")
    assert "3 new verdicts by yuki on 2 items" in assay.run("merge", study, yuki.send()).stdout


def test_a_culture_label_is_refused_as_fixed(assay, study):
    assay.study(
        [
            {
                "kind": "entity",
                "text": "pie",
                "verdicts": [{"rater": "gold", "task": "culture", "label": "western"}],
            }
        ]
    )
    assert "are fixed" in assay.run("rename", study, "--label", "western", "--to", "w", status=1).stderr
