/* Writes and reads weights files. */
#include "assay/scorers/weights.h"

#include "assay/base/assets.h"
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/core/fitted.h"
#include "assay/scorers/inputs.h"
#include "assay/scorers/tuned.h"

#include <inttypes.h>

/* Each input's run, or null for imported verdicts. */
static void write_inputs(Buffer *text, const Scorer *scorer) {
    Arena arena = {0};
    cJSON *inputs = json_new_object(&arena);
    for (size_t i = 0; i < scorer->inputs.count; i++) {
        const ScorerInput *input = &scorer->inputs.items[i];
        cJSON *run = input->run ? cJSON_Duplicate(input->run, true) : cJSON_CreateNull();
        cJSON_DeleteItemFromObjectCaseSensitive(run, FITTED_ON);
        json_set(inputs, input->name, run);
    }
    json_write_key(text, OPTION_INPUTS);
    json_write(text, inputs);
    arena_free(&arena);
}

void weights_write(Buffer *text, const Scorer *scorer, const WeightsFile *weights) {
    buffer_add_byte(text, '{');
    json_write_member(text, "weights_of", scorer->type->name);
    json_write_member(text, "scorer_version", scorer->type->version);
    json_write_member(text, "model", scorer->model);
    json_write_member(text, "ref", weights->ref);
    if (scorer->type->default_inputs)
        write_inputs(text, scorer);
    buffer_printf(text,
                  ",\"items\":%zu,\"clusters\":%zu,\"seed\":%" PRIu64 ",\n\"" FITTED_ON "\":", weights->items,
                  weights->clusters, weights->seed);
    json_write_string(text, weights->fitted_on);
    buffer_add_string(text, ",\n\"fitted\":");
    json_write(text, weights->fitted);
    buffer_add_string(text, "}\n");
}

static bool read_inputs(Arena *arena, Scorer *scorer, const cJSON *inputs, Error *error) {
    const StringList named = inputs_named(arena, scorer);
    StringList names = {0};
    scorer->inputs.count = 0;
    JSON_EACH(run, cJSON_IsObject(inputs) ? inputs : NULL) {
        ScorerInput input = {.name = run->string, .is_imported = !cJSON_IsObject(run)};
        input_take_run(&input, input.is_imported ? NULL : run);
        LIST_PUSH(arena, &scorer->inputs, input);
        LIST_PUSH(arena, &names, input.name);
    }
    const char *given = options_get(&scorer->spec.options, OPTION_INPUTS, NULL),
               *fitted = strings_join(arena, &names, ",");
    return !given || string_equal(strings_join(arena, &named, ","), fitted) ||
           error_set(error,
                     "they were fitted with the inputs %s%s%s; `assay train STUDY %s --option inputs=%s` "
                     "makes weights for yours",
                     scorer->type->built_in_input, *fitted ? "," : "", fitted, scorer->type->name, given);
}

static bool read_weights(Arena *arena, Scorer *scorer, const char *text, size_t size, Error *error) {
    const cJSON *json = json_parse(arena, text, size, NULL, error);
    const char *kind = json_get_string(json, "weights_of"), *model = json_get_string(json, "model");
    scorer->fitted = json_get(json, "fitted");
    if (!kind || !cJSON_IsObject(scorer->fitted))
        return error_set(error, "this is not a whole weights file; `assay train STUDY %s -o FILE` makes one",
                         scorer->type->name);
    if (!string_equal(kind, scorer->type->name))
        return error_set(error, "these weights are for the scorer %s, not for %s", kind, scorer->type->name);
    if (!string_equal(json_get_string(json, "scorer_version"), scorer->type->version))
        return error_set(error, "these weights are for another version of %s; train them again", kind);
    if (!string_equal(model, scorer->model))
        return error_set(error, "these weights were fitted with the model %s; name it, or train them again",
                         string_or(model, "left out"));
    scorer->fitted_on = fitted_join(arena, scorer->fitted_on, json_get_string(json, FITTED_ON));
    scorer->weights = arena_string(arena, uid_text(uid_add((Uid){0}, text, size)).text);
    return !scorer->type->default_inputs || read_inputs(arena, scorer, json_get(json, OPTION_INPUTS), error);
}

static const Asset *find_shipped(Arena *arena, const Trainer *trainer) {
    return asset_find(arena_printf(arena, "%s%s", string_or(trainer->shipped, ""),
                                   trainer->tune ? "/" TUNED_WEIGHTS_FILE : ""));
}

bool weights_are_shipped(const ScorerType *type) {
    Arena arena = {0};
    const bool are_shipped = find_shipped(&arena, type->trainer) != NULL;
    arena_free(&arena);
    return are_shipped;
}

const cJSON *weights_peek(Arena *arena, const ScorerType *type, const char *path) {
    if (path)
        return json_read_object(
            arena, type->trainer->tune ? arena_printf(arena, "%s/" TUNED_WEIGHTS_FILE, path) : path,
            &(Error){0});
    const Asset *shipped = find_shipped(arena, type->trainer);
    return shipped ? json_parse(arena, shipped->data, shipped->size, NULL, &(Error){0}) : NULL;
}

bool weights_load(Arena *arena, Scorer *scorer, Error *error) {
    const Trainer *trainer = scorer->type->trainer;
    const char *path = scorer->spec.weights_path, *inside = trainer->tune ? "/" TUNED_WEIGHTS_FILE : "";
    if (!path) {
        const Asset *shipped = find_shipped(arena, trainer);
        return shipped ? read_weights(arena, scorer, shipped->data, shipped->size, error) ||
                             error_prefix(error, "the shipped weights")
                       : error_set(error, "%s needs --weights; `assay train` makes them", scorer->type->name);
    }
    const char *file = arena_printf(arena, "%s%s", path, inside);
    if (trainer->tune && !file_exists(file))
        return error_set(error,
                         "%s is not a directory with an adapter and its " TUNED_WEIGHTS_FILE
                         "; `assay train STUDY %s -o DIR` makes one",
                         path, scorer->type->name);
    Buffer text = {0};
    const bool ok = file_read(file, &text, error) &&
                    (read_weights(arena, scorer, buffer_string(&text), text.size, error) ||
                     error_prefix(error, "%s", path));
    buffer_free(&text);
    return ok;
}
