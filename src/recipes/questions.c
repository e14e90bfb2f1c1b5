/* Reads questions, with any references and answers, from rows or from the study. */
#include "questions.h"

#include "assay/base/strings.h"
#include "assay/core/query.h"
#include "templates.h"

#include <ctype.h>

typedef struct {
    Building *building;
    QuestionList *questions;
} Reader;

static void add_answer(Arena *arena, Question *question, const char *text, const cJSON *about) {
    LIST_PUSH(arena, &question->answers,
              (Sampled){arena_string(arena, text), arena_string(arena, json_get_string(about, "model"))});
}

static void add_references(Arena *arena, Question *question, StringList references) {
    for (size_t i = 0; i < references.count; i++)
        if (*references.items[i])
            strings_add_unique(arena, &question->references, references.items[i]);
}

/* The first of these columns that has something in it. */
static const cJSON *find_filled(Arena *arena, const cJSON *row, const char *names) {
    const StringList list = strings_split(arena, names, ' ');
    for (size_t i = 0; i < list.count; i++) {
        const cJSON *cell = cell_find(row, list.items[i]);
        const StringList texts = json_strings(arena, cell);
        if (texts.count && *strings_join(arena, &texts, ""))
            return cell;
    }
    return NULL;
}

/* A "source" of one word, such as a site or a data set, only says where the question is from. */
static const char *read_source(Arena *arena, const cJSON *row) {
    const cJSON *cell = find_filled(
        arena, row, "retrieved_contexts context contexts passage passages document documents source");
    const StringList passages = json_strings(arena, cell);
    const char *source = strings_join(arena, &passages, "\n\n");
    bool is_word = cell && cell == cell_find(row, "source");
    for (const char *at = source; *at; at++)
        is_word &= isgraph((unsigned char)*at) != 0;
    return *source && !is_word ? source : NULL;
}

static bool take_row(void *state, Arena *scratch, const cJSON *row, Error *error) {
    /* Under "answers", plain strings are a data set's right answers, and objects are a model's. */
    static const char reference_keys[] =
        "references reference golden_answers ground_truth ground_truths "
        "reference_answer gold_answer expected_answer expected_output answer answers";
    const Reader *reader = state;
    Arena *arena = reader->building->arena;
    Question question = {
        .text = arena_string(
            arena, string_or(cJSON_GetStringValue(row),
                             cJSON_GetStringValue(find_filled(scratch, row, "question user_input query")))),
        .source = arena_string(arena, read_source(scratch, row)),
        .id = arena_string(arena, json_scalar(scratch, find_filled(scratch, row, "id"))),
        .lang = cell_lang(reader->building, row)};
    if (string_empty(question.text))
        return error_input(error, "the row has no text under \"question\"");
    add_references(arena, &question, json_strings(scratch, find_filled(scratch, row, reference_keys)));
    JSON_EACH(entry, json_get(row, "answers")) {
        const char *text = json_scalar(scratch, json_get(entry, "answer"));
        if (text)
            add_answer(arena, &question, text, entry);
    }
    JSON_EACH(entry, json_get(row, "candidates")) {
        const char *text = string_or(json_scalar(scratch, entry), json_get_string(entry, "text"));
        if (text)
            add_answer(arena, &question, text, entry);
    }
    LIST_PUSH(arena, reader->questions, question);
    return true;
}

static bool take_item(void *state, Arena *scratch, const Item *item, Error *error) {
    (void)scratch;
    (void)error;
    const Reader *reader = state;
    Arena *arena = reader->building->arena;
    if (item->kind != ITEM_QUESTION || string_empty(item->question))
        return true;
    Question question = {.text = arena_string(arena, item->question),
                         .id = arena_printf(arena, "%s/%s", item->set, item->id),
                         .lang = string_or(arena_string(arena, item->lang), reader->building->lang)};
    add_references(arena, &question, item->references);
    for (size_t i = 0; i < item->candidates.count; i++)
        add_answer(arena, &question, item->candidates.items[i].text, item->candidates.items[i].meta);
    LIST_PUSH(arena, reader->questions, question);
    return true;
}

const char *questions_own_set(const Building *building) {
    return arena_printf(building->arena, "set:%s", query_quote(building->arena, building->set));
}

bool questions_read(Building *building, QuestionList *questions, Error *error) {
    Reader reader = {building, questions};
    if (building->has_files && building->where)
        return error_usage(error, "--where chooses among the study's questions; leave it or the files out");
    if (building->has_files)
        return building->each_row(building, PLAIN_BY_NAME, "question", take_row, &reader, error) &&
               (questions->count || error_set(error, "the files hold no question"));
    const char *where = arena_printf(building->arena, "(%s) -%s",
                                     string_empty(building->where) ? "kind:question" : building->where,
                                     questions_own_set(building));
    return building->each_item(building, where, take_item, &reader, error) &&
           (questions->count ||
            error_set(error,
                      "no question outside the set %s is selected; import some, or name a file of them",
                      building->set));
}
