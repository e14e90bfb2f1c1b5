/* Writes and reads weights files. */
#include "assay/scorers/weights.h"

#include "assay/base/assets.h"
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/core/fitted.h"

#include <inttypes.h>

void weights_write(Buffer *text, const Scorer *scorer, const Weights *weights) {
    buffer_add_byte(text, '{');
    json_write_member(text, "weights_of", scorer->type->name);
    json_write_member(text, "scorer_version", scorer->type->version);
    json_write_member(text, "model", scorer->model);
    json_write_member(text, "ref", weights->ref);
    buffer_printf(text,
                  ",\"items\":%zu,\"clusters\":%zu,\"seed\":%" PRIu64 ",\n\"" FITTED_ON "\":", weights->items,
                  weights->clusters, weights->seed);
    json_write_string(text, weights->fitted_on);
    buffer_add_string(text, ",\n\"fitted\":");
    json_write(text, weights->fitted);
    buffer_add_string(text, "}\n");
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
    scorer->fitted_on = json_get_string(json, FITTED_ON);
    scorer->weights = arena_string(arena, uid_text(uid_add((Uid){0}, text, size)).text);
    return true;
}

bool weights_load(Arena *arena, Scorer *scorer, Error *error) {
    const char *path = scorer->spec.weights_path;
    if (!path) {
        const Asset *shipped = asset_find(string_or(scorer->type->trainer->shipped, ""));
        return shipped ? read_weights(arena, scorer, shipped->data, shipped->size, error) ||
                             error_prefix(error, "the shipped weights")
                       : error_set(error, "%s needs --weights; `assay train` makes them", scorer->type->name);
    }
    Buffer text = {0};
    const bool ok = file_read(path, &text, error) &&
                    (read_weights(arena, scorer, buffer_string(&text), text.size, error) ||
                     error_prefix(error, "%s", path));
    buffer_free(&text);
    return ok;
}
