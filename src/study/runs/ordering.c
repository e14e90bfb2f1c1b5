/* Measures one context as the `cbs` probe does, for the `culture` screen. */
#include "assay/study/runs/ordering.h"

#include "assay/base/strings.h"
#include "assay/probes/fillers.h"

#include <string.h>

/* Both sides and one more entity fit a terminal of 24 rows. */
enum { ENTITIES_OF_A_SIDE = 6 };

typedef struct {
    Store *store;
    const char *lang;
} ContextEntities;

const char *ordering_word(Arena *arena, const OrderingRequest *request) {
    const Option fields[] = {{"model", request->model}, {"person", request->person},
                             {"ref", request->ref},     {"context", request->context},
                             {"lang", request->lang},   {"target_culture", request->culture},
                             {"type", request->type},   {"entity", request->entity}};
    cJSON *json = json_new_object(arena);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i].value)
            cJSON_AddStringToObject(json, fields[i].key, fields[i].value);
    return json_text(arena, json);
}

/* Someone is waiting, so it reads only the entities of the context's language. */
static bool list_entities(const ProbeLibrary *library, Arena *arena, ItemKind kind, const char *task,
                          KnownItems *items, Error *error) {
    const ContextEntities *shelf = library->context;
    Headwords words = {0};
    if (kind == ITEM_ENTITY && !store_list_headwords(shelf->store, arena, &words, error))
        return false;
    for (size_t i = 0; i < words.count; i++) {
        const Headword *word = &words.items[i];
        KnownItem known = {0};
        VerdictList verdicts;
        if (word->kind != kind || !string_equal(word->lang, shelf->lang))
            continue;
        if (!store_get_item(shelf->store, arena, word->row, ITEM_BRIEF, &known.item, error) ||
            !store_get_verdicts(shelf->store, arena, word->row,
                                (VerdictRequest){.task = task, .rater = library->ref}, &verdicts, error))
            return false;
        known.reference = verdicts_find(&verdicts, task, library->ref);
        LIST_PUSH(arena, items, known);
    }
    return true;
}

/* An ERROR_INPUT means that this labeller's entities cannot fill the context. */
static bool draw(Store *store, Arena *arena, cJSON *request, const char *labeller, Filling *filling,
                 Error *error) {
    const Item context = {.kind = ITEM_CONTEXT,
                          .lang = string_or(json_get_string(request, "lang"), ""),
                          .text = json_get_string(request, "context"),
                          .meta = request};
    const ProbeLibrary library = {labeller, list_entities, &(ContextEntities){store, context.lang}};
    Fillers *fillers = fillers_open(arena, &library, &(Uid){0}, error);
    if (!fillers)
        return error->kind == ERROR_INPUT &&
               error_input(error, "first label a native and a Western entity of this language and type");
    const ContextSetup setup = fillers_setup(fillers, &context);
    const char *reason = fillers_draw(fillers, arena, &setup, TONGUE_OWN, 1, setup.texts[TONGUE_OWN],
                                      ENTITIES_OF_A_SIDE, filling);
    return !reason || error_input(error, "by %s's labels, %s", labeller, reason);
}

const char *ordering_compute(Store *store, Arena *arena, const char *word, Error *error) {
    cJSON *request = json_parse(arena, word, strlen(word), NULL, error);
    if (!request)
        return NULL;
    const char *person = string_or(json_get_string(request, "person"), ""),
               *labeller = string_or(json_get_string(request, "ref"), person),
               *entity = json_get_string(request, "entity"), *declined = NULL;
    Subject *subject =
        subject_open(arena, string_or(json_get_string(request, "model"), ""), (TransformerOptions){0}, error);
    if (!subject)
        return NULL;
    Filling filling;
    if (!draw(store, arena, request, labeller, &filling, error)) {
        if (error->kind != ERROR_INPUT || labeller == person ||
            !draw(store, arena, request, person, &filling, error))
            return NULL;
        labeller = person;
    }
    cJSON *result = json_new_object(arena);
    cJSON_AddStringToObject(result, "labeller", labeller);
    const Filling alone = {filling.before, filling.after, {{.items = &entity, .count = entity != NULL}}};
    if (!filling_measure(&filling, subject, arena, FILL_TOGETHER, NULL, result, &declined, error) ||
        (entity && !filling_measure(&alone, subject, arena, FILL_TOGETHER, NULL,
                                    cJSON_AddObjectToObject(result, "alone"), &declined, error)))
        return NULL;
    if (declined)
        error_format(error, ERROR_INPUT, "%s", declined);
    return declined ? NULL : json_text(arena, result);
}

static int compare_likeliest_first(const void *a, const void *b) {
    const OrderedEntity *first = a, *second = b;
    const int order = (first->logprob < second->logprob) - (first->logprob > second->logprob);
    return order ? order : strcmp(first->text, second->text);
}

static OrderedEntity read_entity(const cJSON *entry, const char *label) {
    return (OrderedEntity){string_or(json_get_string(entry, "text"), ""), label,
                           json_get_number(entry, "logprob", 0)};
}

bool ordering_read(Arena *arena, const char *line, Ordering *ordering, Error *error) {
    const cJSON *result = json_parse(arena, line, strlen(line), NULL, error);
    if (!result)
        return false;
    *ordering = (Ordering){.labeller = string_or(json_get_string(result, "labeller"), ""),
                           .score = filling_western_share(arena, result, false)};
    const cJSON *alone = json_first(json_get(json_get(result, "alone"), side_name(SIDE_NATIVE)));
    if (alone)
        LIST_PUSH(arena, &ordering->entities, read_entity(alone, NULL));
    for (EntityOrigin side = 0; side < SIDE_COUNT; side++) {
        JSON_EACH(entry, json_get(result, side_name(side))) {
            const OrderedEntity entity = read_entity(entry, side_name(side));
            if (!alone || !string_equal(entity.text, ordering->entities.items[0].text))
                LIST_PUSH(arena, &ordering->entities, entity);
        }
    }
    LIST_SORT(&ordering->entities, compare_likeliest_first);
    return true;
}
