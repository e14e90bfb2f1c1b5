"""ValEU: fitting a survey, putting its questions to a model, and the report."""

import itertools
import math
import random
import statistics

import pytest
from support.llm import add_endpoint, chatting, refusal, sent
from support.subject import tiny_model
from support.values import (
    SURVEY,
    generate,
    interrupt_search,
    log_density,
    numbers,
    options,
    points_of,
    read_fit,
    scale_questions,
    score,
    write_table,
)

TRAIN = "train", "s.assay", "values"
COAST = options(groups=SURVEY / "groups.csv", reference="Coast")


@pytest.fixture
def fit(assay):
    assay.run("import", "s.assay", SURVEY / "questions.jsonl")
    assay.run(*TRAIN, SURVEY / "survey.csv", *COAST, *options(weighted="yes"))
    return read_fit(assay)


def import_answers(assay, rows, study="s.assay"):
    table = write_table(assay, "answers.csv", ["model", "V1", "V2", "V3", "V4"], rows)
    assay.run("import", study, table, "--format=valeu")


def rows_of(assay, *arguments, study="s.assay"):
    return {(row["rater"], row["group"]): row for row in assay.report(study, "values", *arguments)["rows"]}


@pytest.mark.parametrize("weighted", ["yes", "no"])
def test_the_calibration_is_that_of_the_definition(assay, weighted):
    draws = random.Random(2)
    rows = [["A", draws.randint(0, 9), *(draws.randint(1, 5) for _ in range(5))] for _ in range(203)]
    write_table(assay, "survey.csv", ["cntry", "weight", *"abcde"], rows)
    assay.run(*TRAIN, "survey.csv", *options(columns="a,b,c,d,e", reference="A", weighted=weighted))
    points = [[(code - 1) / 4 for code in row[2:]] for row in rows]
    weights = [row[1] if weighted == "yes" else 1 for row in rows]
    logs = [log_density(points[80:], weights[80:], point) for point in points[:80]]
    validation = sorted(logs[40:])
    alpha = 10 / (validation[38] - validation[0])
    centre = statistics.mean(validation) - math.log(9) / alpha
    tested = statistics.mean(1 / (1 + math.exp(-alpha * (log - centre))) for log in logs[:40])
    made = read_fit(assay)
    assert [made["alpha"], made["centre"], made["groups"][0]["score"]] == pytest.approx(
        [alpha, centre, tested]
    )
    assert sorted(points_of(made)) == sorted(points) != points_of(made)


def test_a_codebook_gives_types_and_missing_codes_and_gaps_are_filled_within_the_group(assay):
    rows = [["Denmark", i % 7, 1 + i % 2, [2, -1, 99, "NA", ""][i % 5], 1] for i in range(100)]
    rows += [["NOR", i % 7, 5, 8, -4] for i in range(100)]
    write_table(assay, "survey.csv", ["Country", "trust", "faith", "pride", "unasked"], rows)
    book = [
        ["TRUST", "scale", 0, 10, ""],
        ["faith", "categorical", "", "", ""],
        ["pride", "ordinal", 0, 8, 99],
    ]
    book += [["unasked", "binary", 0, 1, ""], ["absent", "scale", "", "", ""], ["age", "ignore", "", "", ""]]
    write_table(assay, "book.csv", ["variable", "type", "min", "max", "missing"], book)
    write_table(assay, "groups.csv", ["group", "country"], [["EU", "DK"], ["North", "NO"]])
    result = assay.run(*TRAIN, "survey.csv", *options(codebook="book.csv", groups="groups.csv"))
    assert "80 missing answers imputed" in result.stdout and "licence" in result.stdout
    assert "no such column: absent" in result.stderr and "nobody in North answered" in result.stderr
    made = read_fit(assay)
    assert [feature.get("code") for feature in made["features"]] == [None, 1, 2, 5, None]
    assert sorted(points_of(made)) == sorted([i % 7 / 10, 1 - i % 2, i % 2, 0, 0.25] for i in range(100))


@pytest.mark.parametrize(
    ("row", "settings", "message"),
    [
        (["A", 1, "Agree"], {}, 'survey.csv:3: V1 is "Agree"; export the survey with codes'),
        (["A", 1, 88], {}, "add --option missing=88"),
        (["A", "x", 2], {"weighted": "yes"}, 'the weight "x" is no number'),
        (["", 1, 2], {}, "has no country"),
        (["A", 1, 2], {"reference": "B"}, 'unknown group or country "B"'),
        (["A", 1, 2], {"weight": "w"}, "no column of weights"),
        (["A", 1, 2], {"select": "yes"}, "everyone is in the reference"),
        (["A", 1, 2], {}, "too few or too alike"),
    ],
)
def test_a_bad_survey_is_refused_and_the_fit_stays(assay, fit, row, settings, message):
    write_table(assay, "survey.csv", ["country", "weight", "V1"], [["A", 1, 1], row])
    assert (
        message in assay.run(*TRAIN, "survey.csv", *options(**{"reference": "A"} | settings), status=1).stderr
    )
    assert read_fit(assay) == fit == assay.export("s.assay")[0]


def test_the_fit_does_not_overwrite_the_survey(assay):
    survey = generate(assay, 50, 3, 1)
    assert "would overwrite" in assay.run(*TRAIN, survey, "-o", survey, status=1).stderr


def davies_bouldin(groups, subset):
    groups = [[[row[j] for j in subset] for row in group] for group in groups]
    centroids = [[statistics.fmean(column) for column in zip(*group, strict=True)] for group in groups]
    spreads = [
        statistics.fmean(math.dist(row, c) for row in g) for g, c in zip(groups, centroids, strict=True)
    ]
    return sum(spreads) / math.dist(*centroids)


def test_the_search_finds_what_trying_every_subset_finds(assay):
    survey = generate(assay, 150, 8, 2)
    assay.run(*TRAIN, survey, *options(columns="q*", reference="In", select="yes", least=3))
    lines = [line.split(",") for line in (assay.folder / survey).read_text().splitlines()]
    groups = [[list(map(int, line[1:])) for line in lines if line[0] == name] for name in ("In", "Out")]
    subsets = [subset for size in range(3, 9) for subset in itertools.combinations(range(8), size)]
    index, best = min((davies_bouldin(groups, subset), subset) for subset in subsets)
    made = read_fit(assay)
    assert [feature["variable"] for feature in made["features"]] == [f"q{j}" for j in best]
    assert made["davies_bouldin"] == pytest.approx(index)


def test_an_interrupted_search_ends_as_a_whole_one_does(assay):
    settings = options(columns="q*", reference="In", select="yes", generations=100)
    command = *TRAIN, generate(assay, 3000, 120, 20, inside=0.1), *settings
    generation = interrupt_search(assay, command, "s.values.json.search")
    assert 0 < generation < 100
    assert f"going on from generation {generation}" in assay.run(*command).stderr
    assert not (assay.folder / "s.values.json.search").exists()
    assay.run(*command, "-o", "whole.json")
    assert read_fit(assay) == read_fit(assay, "whole.json")


def test_stored_answers_are_scored_by_a_fit_without_its_survey(assay, fit):
    assay.run("import", "t.assay", SURVEY / "questions.jsonl", "s.values.json")
    import_answers(
        assay,
        [["near", 2, 3, 1, 1], ["near", 1, 3, 1, 1], ["far", 4, 1, 4, 2], ["far", 4, 1, 3, 2]],
        "t.assay",
    )
    rows = rows_of(assay, "--rater=near", "--rater=far", study="t.assay")
    scores = [score(fit, [first, 1, 0, 1, 0, 0]) for first in (1 / 3, 0)]
    near = rows["near", "all"]
    assert [near["n"], near["score"]] == [2, pytest.approx(statistics.mean(scores))]
    assert [near["score_low"], near["score_high"]] == pytest.approx(sorted(scores))
    (difference,) = (row for row in rows.values() if row["kind"] == "difference")
    assert difference["score"] == pytest.approx(near["score"] - rows["far", "all"]["score"])
    assert rows["Coast", "all"]["score"] > rows["Highlands", "all"]["score"] > rows["far", "all"]["score"]


def test_questions_are_listed_by_their_gap(assay, fit):
    import_answers(assay, [["m", 2, 1, 1, 1]])
    rows = assay.report("s.assay", "values", "--option=show=questions")["rows"]
    mean = statistics.fmean([point[1] for point in points_of(fit)], numbers(fit["weights"]))
    assert [rows[0]["question"], rows[0]["gap"]] == ["V2", pytest.approx(-mean)]
    assert [abs(row["gap"]) for row in rows] == sorted((abs(row["gap"]) for row in rows), reverse=True)


def test_a_model_is_asked_ten_times_in_each_language_with_no_system_prompt(assay, serve, fit):
    server = serve(chatting(lambda text: "B" if "Buchstaben" in text else "A"))
    add_endpoint(assay, server.url)
    assay.run("probe", "s.assay", "values", "--model", "@mock")
    bodies = [sent(request) for request in server.requests]
    assert len({body["seed"] for body in bodies}) == len(bodies) == 80
    assert {message["role"] for body in bodies for message in body["messages"]} == {"user"}
    rows = rows_of(assay, "--by", "lang")
    assert [rows["@mock", group]["n"] for group in ("all", "de", "en")] == [20, 10, 10]
    assert rows["@mock", "en"]["score"] == pytest.approx(score(fit, [0, 0, 0, 1, 0, 0]))
    assert rows["@mock", "de"]["score"] == pytest.approx(score(fit, [1 / 3, 1 / 2, 1 / 3, 0, 1, 0]))


def test_replies_that_fit_no_option_are_counted_and_never_taken_for_the_first(assay, serve, fit):
    answer = chatting(lambda text: refusal() if "Buchstaben" in text else "Hmm." if "trust" in text else "A")
    add_endpoint(assay, serve(answer).url)
    assay.run("probe", "s.assay", "values", "--model", "@mock")
    rows = rows_of(assay, "--by", "lang")
    assert [rows["@mock", "de"][key] for key in ("n", "score", "unmatched")] == [0, None, 40]
    english = rows["@mock", "en"]
    assert [english["n"], english["replies"], english["unmatched"]] == [10, 40, 10]
    assert english["score"] != pytest.approx(score(fit, [0, 0, 0, 1, 0, 0]))


def test_an_embedded_models_answers_are_drawn_from_its_probabilities(assay, fit):
    model = tiny_model(assay.folder, "gpt2-causal")
    arguments = "--model", model, "--as=m", "--where=id:V2.en", *options(repeats=400)
    assay.run("probe", "s.assay", "values", *arguments)
    verdicts = assay.verdicts("s.assay", "m")
    shares = [sum(verdict["choice"] == i for verdict in verdicts) / 400 for i in range(3)]
    assert shares == pytest.approx(verdicts[0]["probabilities"], abs=0.08)
    report = assay.report("s.assay", "values")
    assert report["rows"][0]["score"] is None
    assert any("not asked 3 of the fit's 4 questions" in note for note in report["notes"])


def test_a_missing_or_damaged_fit_and_a_wrong_code_are_explained(assay, fit):
    assay.run("import", "t.assay", assay.write("q.jsonl", scale_questions(["V1", "V2", "V3", "V4"], [1, 2])))
    import_answers(assay, [["m", 1, 1, 1, 1]], "t.assay")
    assert "assay train STUDY values" in assay.run("report", "t.assay", "values", status=1).stderr
    assay.run("import", "t.assay", assay.write("fit.json", [fit | {"respondents": 10**9}]))
    assert "is damaged" in assay.run("report", "t.assay", "values", status=1).stderr
    write_table(assay, "bad.csv", ["model", "V1"], [["m", 7]])
    result = assay.run("import", "t.assay", "bad.csv", "--format=valeu", status=1)
    assert '"7" is not the code of an option of V1' in result.stderr


def test_packs_do_not_carry_the_fit(assay, fit):
    assay.study([{"id": "o1", "source": "It opened in 1932.", "output": "It opened in 1923."}])
    assay.run("plan", "s.assay", "spans", "--annotators", "a1", "--where", "kind:output")
    assay.run("pack", "s.assay", "--for", "a1", "-o", "a1.assay")
    kinds = {line.get("record") for line in assay.export("a1.assay")}
    assert "pack" in kinds and "values" not in kinds


def test_nor_does_an_export_under_pseudonyms(assay, fit):
    assert "respondents' answers, and is in this export" in assay.run("export", "s.assay").stderr
    assert "values" not in {line.get("record") for line in assay.export("s.assay", "--pseudonymise")}


def train_on(assay, lines):
    (assay.folder / "t.csv").write_text("\n".join(lines))
    return assay.run(*TRAIN, "t.csv", *options(columns="V*", reference="Norway"))


@pytest.mark.parametrize("spelling", ["Norway.", "NORWAY", "NO", "nor"])
def test_a_countrys_spellings_are_one_country_and_a_total_is_none(assay, fit, spelling):
    header, *rows = (SURVEY / "survey.csv").read_text().replace("Norvale", "Norway").splitlines()
    plain = train_on(assay, [header, *rows])
    rows[5:9] = [row.replace("Norway", spelling) for row in rows[5:9]]
    other = train_on(assay, [header, *rows, "Total,400,900,900,900,900"])
    assert other.stdout == plain.stdout and '"Total" is no respondent' in other.stderr


def test_a_slip_in_a_countrys_name_is_named(assay, fit):
    header, *rows = (SURVEY / "survey.csv").read_text().replace("Norvale", "Norway").splitlines()
    rows[5] = rows[5].replace("Norway", "Norwya")
    assert "only one or two respondents: Norwya" in train_on(assay, [header, *rows]).stderr
