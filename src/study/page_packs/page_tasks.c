/* Walks a person's queue as a screen would, and writes down what that screen could show of each item. */
#include "assay/base/strings.h"
#include "assay/core/verdict_json.h"
#include "assay/scorers/trail.h"
#include "assay/study/work/passages.h"
#include "assay/tasks/align.h"
#include "assay/tasks/ranking.h"
#include "assay/tasks/tasks.h"
#include "assay/text/segment.h"
#include "page_parts.h"
#include "study/packs/pack_parts.h"
#include "study/work/work_blank.h"

typedef struct {
    PageData *data;
    Work *work;
    Arena scratch; /* for the item in hand */
    cJSON *task, *turn;
} Walk;

typedef struct {
    const TaskType *type;
    unsigned needs;                                                /* of the item's text and its source */
    bool (*add_turn)(Walk *walk, Error *error);                    /* or NULL */
    void (*add_unit)(Walk *walk, const WorkUnit *unit, cJSON *to); /* or NULL */
} PageTask;

static const Item *item_in_hand(const Walk *walk) {
    return &work_current(walk->work)->item;
}

static cJSON *text_of(Walk *walk, const char *text, unsigned needs) {
    return page_text(walk->data, text, item_in_hand(walk)->lang, needs);
}

static cJSON *strings_json(const StringList *strings) {
    return strings->count ? cJSON_CreateStringArray(strings->items, (int)strings->count)
                          : cJSON_CreateArray();
}

static cJSON *verdict_json(Verdict verdict) {
    Buffer text = {0};
    verdict.rater = NULL;
    verdict.origin = ORIGIN_IMPORTED;
    verdict.words = (WordList){0};
    verdict_write(&text, &verdict);
    cJSON *json = cJSON_CreateRaw(text.data);
    buffer_free(&text);
    return json;
}

static void lend(Walk *walk, const char *alias, Uid uid) {
    cJSON *lent = cJSON_GetObjectItemCaseSensitive(walk->turn, "lent");
    json_set_string(lent ? lent : cJSON_AddObjectToObject(walk->turn, "lent"), alias, uid_text(uid).text);
}

static void add_preamble(Walk *walk, const char *title, const char *text, const char *lang) {
    if (string_empty(text))
        return;
    cJSON *entry = json_append_object(cJSON_GetObjectItemCaseSensitive(walk->turn, "preamble"));
    json_set_string(entry, "title", title);
    json_set(entry, "text", page_text(walk->data, text, lang, 0));
}

static void add_texts(Walk *walk, unsigned needs) {
    const Item *item = item_in_hand(walk);
    json_set_string(walk->turn, "item", uid_text(item->uid).text);
    json_set_string(walk->turn, "kind", item_kind_name(item->kind));
    needs |= item->kind == ITEM_OUTPUT ? TEXT_MARKDOWN : 0;
    needs |= item->kind == ITEM_CONTEXT ? TEXT_MASKS | TEXT_BOUNDARIES : 0;
    json_set(walk->turn, "text",
             text_of(walk, item->candidates.count ? item_headline(item) : item_target(item), needs));
    if (!string_empty(item->source))
        json_set(walk->turn, "source", text_of(walk, item->source, needs));
    cJSON *passages = item->passages.count ? cJSON_AddArrayToObject(walk->turn, "passages") : NULL;
    for (size_t i = 0; i < item->passages.count; i++) {
        cJSON *passage = json_append_object(passages);
        json_set(passage, "range", page_range(item->passages.items[i].range));
        json_set_string(passage, "title", item->passages.items[i].title);
    }
    cJSON *candidates = item->candidates.count ? cJSON_AddArrayToObject(walk->turn, "candidates") : NULL;
    for (size_t i = 0; i < item->candidates.count; i++)
        cJSON_AddItemToArray(candidates, text_of(walk, item->candidates.items[i].text, TEXT_MARKDOWN));
}

static void add_preambles(Walk *walk) {
    const Item *item = item_in_hand(walk);
    cJSON_AddArrayToObject(walk->turn, "preamble");
    JSON_EACH(member, item->meta) {
        const char *value = json_scalar(&walk->scratch, member);
        add_preamble(walk, member->string, value ? value : json_text(&walk->scratch, member), NULL);
    }
    for (size_t i = 0; i < item->earlier_turns.count; i++) {
        const EarlierTurn *turn = &item->earlier_turns.items[i];
        add_preamble(walk, string_equal(turn->role, "user") ? "Earlier, the user" : "Earlier, the assistant",
                     turn->text, item->lang);
    }
    add_preamble(walk, "Question", item->question, item->lang);
    for (size_t i = 0; i < item->references.count; i++)
        add_preamble(walk, "Reference answer", item->references.items[i], item->lang);
    add_preamble(walk, "In English", item->english, "en");
}

static void add_trail(Walk *walk, const Trail *trail, cJSON *to) {
    cJSON *queries = cJSON_AddArrayToObject(to, "queries"),
          *evidence = cJSON_AddArrayToObject(to, "evidence"),
          *passages = cJSON_AddArrayToObject(to, "passages");
    for (size_t i = 0; i < trail->steps.count; i++)
        if (!string_empty(trail->steps.items[i].query))
            cJSON_AddItemToArray(queries, text_of(walk, trail->steps.items[i].query, 0));
    for (size_t i = 0; i < trail->evidence.count; i++)
        cJSON_AddItemToArray(evidence, text_of(walk, trail->evidence.items[i].text, 0));
    for (size_t i = 0; i < trail->passages.count; i++) {
        cJSON *passage = json_append_object(passages);
        json_set_string(passage, "title", trail->passages.items[i].title);
        json_set(passage, "text", text_of(walk, trail->passages.items[i].text, 0));
    }
}

static bool add_trails(Walk *walk, Error *error) {
    const Verdict *found = NULL;
    VerdictList lent = {0};
    if (!work_trails(walk->work, &walk->scratch, NULL, &found, error) ||
        (found && !store_get_verdicts(walk->data->pack, &walk->scratch, item_in_hand(walk)->row,
                                      (VerdictRequest){.rater = found->rater}, &lent, error)))
        return false;
    if (!found || lent.count == 0)
        return true;
    if (!string_equal(found->rater, ALIAS_KEY))
        lend(walk, found->rater, lent.items[0].uid);
    cJSON *search = cJSON_AddObjectToObject(walk->turn, "search"),
          *list = cJSON_AddArrayToObject(search, "trails");
    json_set_string(search, "by", found->rater);
    json_set_string(search, "hash", trails_fingerprint(&walk->scratch, found));
    const TrailList trails = trails_read(&walk->scratch, found);
    for (size_t i = 0; i < trails.count; i++)
        add_trail(walk, &trails.items[i], json_append_object(list));
    return true;
}

static bool add_found(Walk *walk, Error *error) {
    const Searcher *corpus = NULL;
    PassageSearch search = passages_of_question(&walk->scratch, item_in_hand(walk));
    bool ok = work_searcher(walk->work, &corpus, error);
    while (ok && corpus && search.asked < search.queries.count)
        ok = passages_step(corpus, &walk->scratch, &search, error);
    cJSON *found = search.found.count ? cJSON_AddArrayToObject(walk->turn, "found") : NULL;
    for (size_t i = 0; i < search.found.count; i++) {
        cJSON *passage = json_append_object(found);
        json_set_string(passage, "title", search.found.items[i].title);
        json_set(passage, "text", text_of(walk, search.found.items[i].text, 0));
    }
    return ok;
}

static bool add_label_turn(Walk *walk, Error *error) {
    return !string_equal(work_request(walk->work)->task, TASK_RELEVANCE) ||
           item_in_hand(walk)->kind != ITEM_QUESTION || add_trails(walk, error);
}

/* Its count is 0 where the candidates cannot be ranked. */
static Showing choose_showing(const Assignment *current) {
    const size_t count = current->item.candidates.count;
    Showing showing = {0};
    if (count < RANKING_LEAST || count > RANKING_MOST ||
        showing_read(current->units.items[0].mine, (int)count, &showing))
        return showing;
    return showing_balanced((int)count, current->turn, current->person_seed);
}

static cJSON *list_clues(Walk *walk, const char *text, const RangeList *differences) {
    const SegmentList words = text_content_words(&walk->scratch, text, item_in_hand(walk)->lang);
    StringList clues = {0};
    for (size_t i = 0; i < words.count; i++)
        for (size_t j = 0; j < differences->count; j++)
            if (range_overlaps(words.items[i].range, differences->items[j]))
                strings_add_unique(&walk->scratch, &clues,
                                   text_slice(&walk->scratch, text, words.items[i].range));
    return strings_json(&clues);
}

static bool add_rank_turn(Walk *walk, Error *error) {
    const Assignment *current = work_current(walk->work);
    const Showing showing = choose_showing(current);
    const size_t count = (size_t)showing.count;
    if (count == 0)
        return true;
    json_set(walk->turn, "shown", cJSON_CreateIntArray(showing.candidate, showing.count));
    const RangeList *differences = ranking_differences(&walk->scratch, &current->item);
    cJSON *all = cJSON_AddArrayToObject(walk->turn, "differences"),
          *clues = cJSON_AddArrayToObject(walk->turn, "clues");
    for (size_t i = 0; i < count; i++) {
        cJSON *ranges = cJSON_CreateArray();
        for (size_t j = 0; j < differences[i].count; j++)
            cJSON_AddItemToArray(ranges, page_range(differences[i].items[j]));
        cJSON_AddItemToArray(all, ranges);
        cJSON_AddItemToArray(clues,
                             list_clues(walk, current->item.candidates.items[i].text, &differences[i]));
    }
    return add_trails(walk, error) && add_found(walk, error);
}

static void add_rank_unit(Walk *walk, const WorkUnit *unit, cJSON *to) {
    const Showing showing = choose_showing(work_current(walk->work));
    if (!unit->judged || showing.count == 0)
        return;
    const IntList places = verdict_places(&walk->scratch, unit->judged);
    cJSON *proposed = cJSON_AddArrayToObject(to, "proposed");
    for (size_t i = 0; i < places.count; i++)
        cJSON_AddItemToArray(proposed, cJSON_CreateNumber((double)places.items[i]));
    const char *reason = verdict_text(unit->judged, VERDICT_REASON);
    json_set_string(to, "reason", reason ? showing_renumber(&walk->scratch, &showing, reason) : NULL);
}

static void add_align_unit(Walk *walk, const WorkUnit *unit, cJSON *to) {
    Range word = {0};
    part_to_range(unit->unit.part.name, &word);
    json_set(to, "word", page_range(word));
    json_set_string(to, "stratum", unit->unit.part.stratum);
    json_set(to, "isHallucinated", cJSON_CreateBool(verdict_span_at(unit->judged, word) != NULL));
    const EvidenceList evidence = verdict_evidence(&walk->scratch, unit->judged, word, ALIGN_EVIDENCE_SHOWN);
    cJSON *places = cJSON_AddArrayToObject(to, "places");
    for (size_t i = 0; i < evidence.count; i++)
        cJSON_AddItemToArray(places, page_range(evidence.items[i].range));
}

static bool add_examples(Walk *walk, Error *error) {
    const cJSON *examples = work_examples(walk->work, error);
    if (!examples)
        return false;
    cJSON *list = cJSON_AddArrayToObject(walk->turn, "examples");
    JSON_EACH(example, examples) {
        cJSON *pair = cJSON_CreateArray();
        cJSON_AddItemToArray(pair, text_of(walk, string_or(json_get_string(example, "text"), ""), 0));
        cJSON_AddItemToArray(
            pair, page_text(walk->data, string_or(json_get_string(example, "english"), ""), "en", 0));
        cJSON_AddItemToArray(list, pair);
    }
    return true;
}

static bool add_culture_turn(Walk *walk, Error *error) {
    const Assignment *current = work_current(walk->work);
    const Item *item = &current->item;
    json_set_string(walk->turn, "english", item->english);
    json_set_string(walk->turn, "type", json_get_string(item->meta, "type"));
    json_set_string(walk->turn, "culture", json_get_string(item->meta, "target_culture"));
    json_set_string(walk->turn, "language", text_language_name(&walk->scratch, item->lang));
    const IntList duplicates = work_duplicates(walk->work, &walk->scratch);
    if (duplicates.count)
        json_set(walk->turn, "spelling",
                 cJSON_CreateNumber((double)MIN(duplicates.items[0], (int64_t)current->number)));
    return add_examples(walk, error);
}

static const PageTask page_tasks[] = {
    {&task_culture, TEXT_LATIN, add_culture_turn, NULL},
    {&task_rank, 0, add_rank_turn, add_rank_unit},
    {&task_align, 0, NULL, add_align_unit},
    {&task_spans, TEXT_BOUNDARIES, NULL, NULL},
    {&task_label, 0, add_label_turn, NULL},
};

static const PageTask *find_page_task(const TaskType *type) {
    for (size_t i = 0; i < COUNT_OF(page_tasks); i++)
        if (page_tasks[i].type == type)
            return &page_tasks[i];
    return NULL;
}

bool page_serves(const TaskType *type) {
    return find_page_task(type) != NULL;
}

static void add_solution(Walk *walk, cJSON *to) {
    const Verdict *found = work_solution(walk->work);
    if (!found)
        return;
    Verdict solution = *found;
    solution.uid = (Uid){0};
    const IntList places = verdict_places(&walk->scratch, found);
    if (places.count) {
        solution.fields = json_copy(&walk->scratch, found->fields);
        cJSON_DeleteItemFromObjectCaseSensitive(solution.fields, "scores");
        verdict_set_places(&walk->scratch, &solution, &places);
    }
    verdict_set_text(&walk->scratch, &solution, VERDICT_REASON, NULL);
    json_set(to, "solution", verdict_json(solution));
}

static void add_unit(Walk *walk, const PageTask *kind, const VerdictList *history, cJSON *to) {
    const Assignment *current = work_current(walk->work);
    const WorkUnit *unit = &current->units.items[current->unit];
    const Verdict blank = work_blank(walk->work);
    Verdict slot = blank;
    slot.fields = NULL;
    slot.status = STATUS_ANSWERED;
    json_set(to, "slot", verdict_json(slot));
    json_set_copy(to, "given", blank.fields);
    if (blank.of_rater && !string_equal(blank.of_rater, ALIAS_KEY))
        lend(walk, blank.of_rater, blank.of);
    cJSON *earlier = NULL;
    for (size_t i = 0; i < history->count; i++)
        if (verdict_is_head(&history->items[i]) && verdict_same_slot(&history->items[i], &blank)) {
            earlier = earlier ? earlier : cJSON_AddArrayToObject(to, "earlier");
            cJSON_AddItemToArray(earlier, verdict_json(history->items[i]));
        }
    add_solution(walk, to);
    if (kind->add_unit)
        kind->add_unit(walk, unit, to);
}

static bool add_turn(Walk *walk, const PageTask *kind, Error *error) {
    const WorkRequest *request = work_request(walk->work);
    const Assignment *current = work_current(walk->work);
    VerdictList history;
    if (!store_get_verdicts(
            walk->data->pack, &walk->scratch, current->item.row,
            (VerdictRequest){.task = request->task, .rater = request->person, .with_history = true}, &history,
            error))
        return false;
    map_put(walk->data->arena, &walk->data->rows, &current->item.row, sizeof current->item.row);
    add_texts(walk, kind->needs);
    if (!kind->type->uses_lexicon)
        add_preambles(walk);
    if (current->is_practice)
        cJSON_AddTrueToObject(walk->turn, "isPractice");
    cJSON *units = cJSON_AddArrayToObject(walk->turn, "units");
    for (size_t i = 0; i < current->units.count; i++) {
        work_select_unit(walk->work, i);
        add_unit(walk, kind, &history, json_append_object(units));
    }
    return !kind->add_turn || kind->add_turn(walk, error);
}

static void describe_task(Walk *walk) {
    const TaskType *type = work_type(walk->work);
    const StringList types = work_types(walk->work, &walk->scratch);
    const char *guideline = work_guideline(walk->work)->text;
    json_set_string(walk->task, "name", work_request(walk->work)->task);
    json_set_string(walk->task, "type", type->name);
    json_set_string(walk->task, "topic", type->topic);
    json_set_string(walk->task, "guideline", *guideline ? guideline : type->summary);
    json_set(walk->task, "labels", strings_json(work_labels(walk->work)));
    json_set(walk->task, "types", strings_json(&types));
}

bool page_add_task(PageData *data, Work *work, cJSON *task, Error *error) {
    Walk walk = {.data = data, .work = work, .task = task};
    describe_task(&walk);
    cJSON *turns = cJSON_AddArrayToObject(task, "turns");
    const size_t count = work_tally(work).items;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++, arena_clear(&walk.scratch)) {
        ok = progress_advance(data->progress, "Writing the page", (int64_t)i, (int64_t)count, error) &&
             work_jump(work, i, error);
        if (!ok || work_current(work)->number != i)
            continue;
        walk.turn = json_append_object(turns);
        ok = add_turn(&walk, find_page_task(work_type(work)), error);
    }
    arena_free(&walk.scratch);
    return ok;
}
