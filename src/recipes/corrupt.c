/* The `corrupt` recipe: copies of faithful outputs, each with one error whose span is known. */
#include "corrupt.h"

#include "assay/base/strings.h"
#include "assay/core/synthetic.h"
#include "derived.h"

enum { OUTPUTS_PER_STEP = 256, FRUITLESS_OUTPUTS = 50 };

const char *const fault_names[FAULT_COUNT] = {"number", "date", "name", "negation", "clause"};

typedef struct {
    Item item;
    Uid uid;
    uint64_t seed; /* from the user's and the item alone, so that other items change nothing about it */
} Original;

typedef struct {
    Building *building;
    InjectedErrors faults;
    double count, copies;
    bool trusts_unjudged;
    const char *maker; /* "rule", or the endpoint's name */
    Llm *llm;          /* or NULL */
    PromptTemplate prompt;
    LIST(Original) originals;
    int64_t made[FAULT_COUNT], total, unsent;
} Corrupting;

static const OptionSpec option_table[] = {
    {"errors", TAKES_TEXT("KIND,..."), NULL, "of number, date, name, negation and clause (all)"},
    {"copies", TAKES_COUNT(1, FAULT_COUNT), "1", "per output, each of another kind"},
    {"count", TAKES_COUNT(1, NO_LIMIT), NULL, "total copies, of outputs drawn by `--seed`"},
    {"unjudged", TAKES_FLAG, "no", "treat outputs that `--ref` has not judged as faithful"},
    {0},
};

static bool read_faults(Corrupting *corrupting, Error *error) {
    Arena *arena = corrupting->building->arena;
    const StringList known = {.items = (const char **)fault_names, .count = FAULT_COUNT};
    const StringList wanted =
        strings_split(arena, options_get(corrupting->building->options, "errors", ""), ',');
    for (size_t i = 0; i < wanted.count; i++)
        if (!strings_contain(&known, wanted.items[i]))
            return strings_unknown(error, ERROR_USAGE, "kind of error", wanted.items[i], &known);
    for (InjectedError fault = 0; fault < FAULT_COUNT; fault++)
        if (wanted.count == 0 || strings_contain(&wanted, fault_names[fault]))
            LIST_PUSH(arena, &corrupting->faults, fault);
    return true;
}

static bool configure(Corrupting *corrupting, Error *error) {
    const Building *building = corrupting->building;
    if (building->has_files)
        return error_usage(error, "the recipe corrupt takes the study's outputs; import the files first");
    if (building->models.count > 1)
        return error_usage(error, "the recipe corrupt asks one model; give --model once");
    if (!read_faults(corrupting, error))
        return false;
    corrupting->count = option_number(option_table, building->options, "count");
    corrupting->copies = option_number(option_table, building->options, "copies");
    corrupting->trusts_unjudged = option_flag(option_table, building->options, "unjudged");
    if (building->models.count == 0)
        return true;
    corrupting->maker = building->models.items[0];
    corrupting->llm = derived_open_endpoint(building->arena, corrupting->maker, error);
    return corrupting->llm && prompt_load(building->arena, "build-corrupt", &corrupting->prompt, error);
}

static bool take_original(void *state, Arena *arena, const Item *item, Error *error) {
    Corrupting *corrupting = state;
    Building *building = corrupting->building;
    VerdictList verdicts;
    if (!building->get_verdicts(building, arena, item, &verdicts, error))
        return false;
    const Verdict *label = verdicts_find(&verdicts, "spans", building->ref);
    const char *lack = json_get(item->meta, META_SYNTHETIC)     ? "it is synthetic itself"
                       : string_empty(item->source)             ? "it has no source"
                       : label && verdict_finding_count(label)  ? "the reference marks an error in it"
                       : !label && !corrupting->trusts_unjudged ? "the reference has not judged it"
                                                                : NULL;
    if (lack) {
        building_pass_over(building, lack, 1);
        return true;
    }
    Original original = {derived_item(building->arena, item), item->uid,
                         hash_bytes(&item->uid, sizeof item->uid, building->seed)};
    original.item.output = arena_string(building->arena, item->output);
    LIST_PUSH(building->arena, &corrupting->originals, original);
    return true;
}

static int compare_originals(const void *a, const void *b) {
    const uint64_t first = ((const Original *)a)->seed, second = ((const Original *)b)->seed;
    return (first > second) - (first < second);
}

static bool has_enough(const Corrupting *corrupting) {
    return corrupting->count > 0 && corrupting->total + corrupting->unsent >= (int64_t)corrupting->count;
}

static void add_copy(Corrupting *corrupting, Arena *arena, const Original *original, const TextEdit *edit,
                     MadeList *made) {
    const char *old = original->item.output, *kind = fault_names[edit->fault];
    Made copy = {.item = original->item};
    Item *item = &copy.item;
    item->output = arena_printf(arena, "%s%s%s", text_slice(arena, old, (Range){0, edit->range.start_char}),
                                edit->replacement, old + text_byte_of_char(old, edit->range.end_char));
    item->id =
        arena_printf(arena, "%s-%.12s", kind, uid_text(uid_add_string(original->uid, item->output)).text);
    item->meta = json_copy(arena, item->meta);
    cJSON_AddStringToObject(item->meta, META_SYNTHETIC, corrupting->maker);
    cJSON_AddStringToObject(item->meta, "error", kind);

    cJSON *extra = json_new_object(arena);
    cJSON_AddStringToObject(extra, "was", text_slice(arena, old, edit->range));
    Span span = {
        .range = {edit->range.start_char, edit->range.start_char + text_length_char(edit->replacement)},
        .label = edit->fault == FAULT_CLAUSE ? LABEL_BASELESS : LABEL_CONFLICT,
        .fine_label = kind,
        .extra = extra};
    if (edit->fault != FAULT_CLAUSE)
        LIST_PUSH(arena, &span.evidence, (Evidence){.range = edit->evidence});
    Verdict verdict = {.task = "spans",
                       .type = "spans",
                       .rater = RATER_SYNTHETIC,
                       .origin = ORIGIN_MACHINE,
                       .has_spans = true};
    LIST_PUSH(arena, &verdict.spans, span);
    LIST_PUSH(arena, &copy.verdicts, verdict);
    LIST_PUSH(arena, made, copy);
    corrupting->made[edit->fault]++;
    corrupting->total++;
}

static InjectedErrors shuffle_faults(const Corrupting *corrupting, Arena *arena, Random *random) {
    InjectedErrors faults = {0};
    for (size_t i = 0; i < corrupting->faults.count; i++)
        LIST_PUSH(arena, &faults, corrupting->faults.items[i]);
    random_shuffle(random, faults.items, faults.count, sizeof(InjectedError));
    return faults;
}

/* The kind is drawn before the place, or the kind that fits most places would crowd out the others. */
static void corrupt_one(Corrupting *corrupting, Arena *arena, const Original *original, MadeList *made) {
    Arena scratch = {0};
    Random random = {original->seed};
    const TextEdits edits = corrupt_by_rule(&scratch, &original->item, &random);
    const InjectedErrors faults = shuffle_faults(corrupting, &scratch, &random);
    random_shuffle(&random, edits.items, edits.count, sizeof(TextEdit));
    size_t copies = 0;
    for (size_t i = 0; i < faults.count && copies < (size_t)corrupting->copies && !has_enough(corrupting);
         i++) {
        size_t at = 0;
        while (at < edits.count && edits.items[at].fault != faults.items[i])
            at++;
        if (at < edits.count) {
            add_copy(corrupting, arena, original, &edits.items[at], made);
            copies++;
        }
    }
    building_pass_over(corrupting->building, "no rule fits it", copies == 0);
    arena_free(&scratch);
}

/* Each copy of an output is offered kinds that no other copy is. */
static bool ask_about(Corrupting *corrupting, Arena *arena, const Original *originals, size_t original_count,
                      MadeList *made, Error *error) {
    const size_t copies = MIN((size_t)corrupting->copies, corrupting->faults.count),
                 count = original_count * copies;
    InjectedErrors *offers = ARENA_NEW(arena, InjectedErrors, count);
    LlmRequest *requests = ARENA_NEW(arena, LlmRequest, count);
    LlmReply *replies = ARENA_NEW(arena, LlmReply, count);
    for (size_t i = 0; i < count; i++) {
        const Original *original = &originals[i / copies];
        const InjectedErrors faults = shuffle_faults(corrupting, arena, &(Random){original->seed});
        for (size_t j = i % copies; j < faults.count; j += copies)
            LIST_PUSH(arena, &offers[i], faults.items[j]);
        requests[i] = corrupt_request(arena, &corrupting->prompt, &original->item, &offers[i]);
    }
    if (!llm_ask_all(corrupting->llm, arena, requests, count, NULL, replies, error))
        return false;
    for (size_t i = 0; i < count && !has_enough(corrupting); i++) {
        const Original *original = &originals[i / copies];
        TextEdit edit = {0};
        const char *lack =
            replies[i].outcome == LLM_ANSWERED
                ? corrupt_read_reply(arena, &original->item, &offers[i], replies[i].json, &edit)
                : llm_outcome_reason(replies[i].outcome);
        corrupting->unsent += replies[i].outcome == LLM_UNSENT;
        if (lack)
            building_pass_over(corrupting->building, lack, 1);
        else
            add_copy(corrupting, arena, original, &edit, made);
    }
    return true;
}

static bool corrupt_all(Corrupting *corrupting, Error *error) {
    Building *building = corrupting->building;
    const size_t step = corrupting->llm ? derived_step(corrupting->llm) : OUTPUTS_PER_STEP,
                 total = corrupting->originals.count;
    Arena arena = {0};
    bool ok = true;
    for (size_t next = 0, count = 0; ok && next < total && !has_enough(corrupting); next += count) {
        /* Whoever asks for a few copies does not expect to pay for a request on every output. */
        if (corrupting->llm && corrupting->count > 0 && next >= FRUITLESS_OUTPUTS &&
            corrupting->total + corrupting->unsent == 0) {
            ok = error_set(
                error, "%s planned no usable edit for %zu outputs; try another model, or leave --model out",
                corrupting->maker, next);
            break;
        }
        const Original *originals = corrupting->originals.items + next;
        count = MIN(step, total - next);
        if (corrupting->count > 0)
            count = MIN(count, (size_t)((int64_t)corrupting->count - corrupting->total - corrupting->unsent));
        MadeList made = {0};
        for (size_t i = 0; !corrupting->llm && i < count && !has_enough(corrupting); i++)
            corrupt_one(corrupting, &arena, &originals[i], &made);
        ok = progress_advance(building->progress, "Adding errors", (int64_t)next, (int64_t)total, error) &&
             (!corrupting->llm || ask_about(corrupting, &arena, originals, count, &made, error)) &&
             building->save(building, &arena, &made, error);
        arena_clear(&arena);
    }
    arena_free(&arena);
    return ok;
}

static bool make(Building *building, Error *error) {
    Corrupting corrupting = {.building = building, .maker = "rule"};
    if (!configure(&corrupting, error) ||
        !derived_each_origin(building, "kind:output", take_original, &corrupting, error))
        return false;
    if (corrupting.originals.count == 0)
        return error_set(error,
                         "no selected output has a source and is free of errors according to %s; name "
                         "another rater with --ref, or vouch for the rest with --option unjudged=yes",
                         building->ref);
    LIST_SORT(&corrupting.originals, compare_originals);
    const bool ok = corrupt_all(&corrupting, error);
    for (InjectedError fault = 0; fault < FAULT_COUNT; fault++)
        if (corrupting.made[fault])
            LIST_PUSH(building->arena, &building->remarks,
                      arena_printf(building->arena, "%-8s %s", fault_names[fault],
                                   string_counted(building->arena, corrupting.made[fault], "error")));
    return ok;
}

const Recipe recipe_corrupt = {
    .name = "corrupt",
    .summary = "copies of faithful outputs, each with one known error, by rule or by a --model",
    .set = "synthetic",
    .options = option_table,
    .takes_models = true,
    .takes_where = true,
    .takes_ref = true,
    .make = make,
};
