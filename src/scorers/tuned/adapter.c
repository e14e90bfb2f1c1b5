/* How a scorer's adapter is trained, written and found again. */
#include "assay/base/assets.h"
#include "assay/base/draft.h"
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/scorers/tuned_steps.h"

#include <errno.h>
#include <string.h>

TuningSettings tuned_settings(Arena *arena, const Scorer *scorer, const TuningJob *job,
                              const Encoder *encoder) {
    TuningSettings settings = tuning_defaults(&encoder->shape);
    settings.epochs = (size_t)option_number_or(scorer->type->options, &scorer->spec.options, "epochs", 1);
    settings.seed = job->seed;
    settings.validation_share = 0;
    settings.checkpoint = arena_printf(arena, "%s/tuning", job->folder);
    settings.is_int8 = encoder->is_int8;
    settings.is_f16 = true;
    settings.threads = scorer->spec.threads;
    settings.base_model = scorer->model;
    return settings;
}

bool tuned_read_adapter(Arena *arena, const char *folder, AdapterBytes *bytes, Error *error) {
    Buffer config = {0}, weights = {0};
    const bool ok = file_read(arena_printf(arena, "%s/" ADAPTER_CONFIG_FILE, folder), &config, error) &&
                    file_read(arena_printf(arena, "%s/" ADAPTER_WEIGHTS_FILE, folder), &weights, error);
    *bytes = (AdapterBytes){.name = folder, .config_size = config.size, .weights_size = weights.size};
    bytes->config = buffer_finish(&config, arena);
    bytes->weights = buffer_finish(&weights, arena);
    return ok;
}

bool tuned_write_file(Arena *arena, const char *folder, const char *name, const void *data, size_t size,
                      Error *error) {
    const char *path = arena_printf(arena, "%s/%s", folder, name);
    Draft draft;
    return (draft_open(arena, path, DRAFT_DOCUMENT, 0666, &draft) &&
            draft_close(&draft, file_write_all(draft.descriptor, data, size))) ||
           error_set(error, "cannot write %s: %s", path, strerror(errno));
}

bool tuned_write_adapter(Arena *arena, const char *folder, AdapterBytes bytes, Error *error) {
    return tuned_write_file(arena, folder, ADAPTER_WEIGHTS_FILE, bytes.weights, bytes.weights_size, error) &&
           tuned_write_file(arena, folder, ADAPTER_CONFIG_FILE, bytes.config, bytes.config_size, error);
}

static const Adapter *open_shipped(Arena *arena, const ScorerType *type, Error *error) {
    const Asset *config = asset_find(arena_printf(arena, "%s/" ADAPTER_CONFIG_FILE, type->trainer->shipped)),
                *weights =
                    asset_find(arena_printf(arena, "%s/" ADAPTER_WEIGHTS_FILE, type->trainer->shipped));
    if (config && weights)
        return adapter_from_bytes(
            arena,
            (AdapterBytes){"the shipped adapter", config->data, weights->data, config->size, weights->size},
            error);
    error_format(error, ERROR_FAILURE, "this build has no adapter for %s; give --weights", type->name);
    return NULL;
}

const Adapter *tuned_open_adapter(Arena *arena, const Scorer *scorer, Error *error) {
    const char *path = scorer->spec.weights_path;
    const Adapter *adapter =
        path ? adapter_open(arena, path, error) : open_shipped(arena, scorer->type, error);
    if (!adapter ||
        string_equal(adapter_revision(arena, adapter), json_get_string(scorer->fitted, FITTED_ADAPTER)))
        return adapter;
    error_format(error, ERROR_FAILURE,
                 "%s: the calibration was fitted for another adapter; `assay train STUDY %s --option "
                 "calibrate=DIR` fits it again",
                 string_or(path, scorer->type->trainer->shipped), scorer->spec.name);
    return NULL;
}
