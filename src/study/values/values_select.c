/* Runs the search for the best questions, and keeps its state in a file so that it can be taken up again. */
#include "values_fitting.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/formats/io/output.h"
#include "assay/learn/subset.h"

#include <string.h>
#include <unistd.h>

enum { SAVE_SECONDS = 2 };

typedef struct {
    Evolution evolution;
    size_t generations;
    UidText key; /* of the data and the settings */
} Search;

static const char *search_path(const Fitting *fitting) {
    return arena_printf(fitting->arena, "%s.search", fitting->request->fit_path);
}

void fitting_forget_search(const Fitting *fitting) {
    (void)unlink(search_path(fitting));
}

static bool save(const Fitting *fitting, const Search *search, Error *error) {
    const Evolution *evolution = &search->evolution;
    Output *output = output_open(search_path(fitting), error);
    if (!output)
        return false;
    Buffer text = {0};
    buffer_printf(&text, "{\"key\":\"%s\",\"generation\":%zu,\"genes\":[", search->key.text,
                  evolution->generation);
    for (size_t i = 0; i < evolution->population * evolution->width; i++) {
        json_write_comma(&text);
        json_write_number(&text, evolution->genes[i]);
    }
    buffer_add_string(&text, "]}\n");
    const bool ok = output_write(output, &text, error);
    buffer_free(&text);
    return output_close(output, ok, error);
}

/* Leaves the genes NULL unless the file holds this very search. */
static void resume(const Fitting *fitting, Search *search) {
    Evolution *evolution = &search->evolution;
    const char *path = search_path(fitting);
    if (!file_exists(path))
        return;
    Error ignored;
    const cJSON *saved = json_read_object(fitting->arena, path, &ignored);
    CodeList genes = {0};
    JSON_EACH(gene, json_get(saved, "genes")) {
        LIST_PUSH(fitting->arena, &genes, gene->valuedouble);
    }
    int32_t generation = 0;
    if (!string_equal(json_get_string(saved, "key"), search->key.text) ||
        genes.count != evolution->population * evolution->width ||
        !json_integer(json_get(saved, "generation"), 0, (int32_t)search->generations, &generation)) {
        progress_warn(fitting->progress, "%s is of other data or options, so the search starts again", path);
        return;
    }
    evolution->genes = genes.items;
    evolution->generation = (size_t)generation;
    progress_warn(fitting->progress, "going on from generation %d", generation);
}

static bool evolve(const Fitting *fitting, Search *search, const Separation *separation, Error *error) {
    Evolution *evolution = &search->evolution;
    const uint64_t settings[] = {evolution->population, evolution->least, evolution->seed};
    search->key = uid_text(uid_add(separation_identify(separation), settings, sizeof settings));
    resume(fitting, search);
    evolution_start(fitting->arena, evolution, separation);
    double saved_at = -INFINITY;
    bool ok = true;
    while (ok && evolution->generation < search->generations && !evolution_has_settled(evolution)) {
        evolution_step(evolution, separation);
        ok = progress_advance(fitting->progress, "Selecting questions", (int64_t)evolution->generation,
                              (int64_t)search->generations, error);
        if (ok && clock_seconds() - saved_at >= SAVE_SECONDS) {
            ok = save(fitting, search, error);
            saved_at = clock_seconds();
        }
    }
    fitting->summary->generations = evolution->generation;
    return (ok || error->kind == ERROR_INTERRUPTED) && save(fitting, search, error) && ok;
}

static Separation *separate(const Fitting *fitting, Arena *arena) {
    const size_t count = fitting->survey.count;
    const IntList *inside = &fitting->members[REFERENCE_GROUP];
    bool *is_inside = ARENA_NEW(arena, bool, count);
    for (size_t i = 0; i < inside->count; i++)
        is_inside[inside->items[i]] = true;
    Separation *separation = separation_new(arena, is_inside, count, fitting->features.count);
    double *column = ARENA_NEW(arena, double, count);
    for (size_t j = 0; j < fitting->features.count; j++) {
        for (size_t i = 0; i < count; i++)
            column[i] = feature_encode(&fitting->features.items[j], fitting->codes.items[j][i]);
        separation_set_feature(separation, j, column);
    }
    return separation;
}

static void keep(Fitting *fitting, const bool *subset) {
    size_t count = 0;
    for (size_t j = 0; j < fitting->features.count; j++)
        if (subset[j]) {
            fitting->features.items[count] = fitting->features.items[j];
            fitting->codes.items[count++] = fitting->codes.items[j];
        }
    fitting->features.count = fitting->codes.count = count;
}

bool fitting_select(Fitting *fitting, Error *error) {
    const size_t width = fitting->summary->candidates = fitting->features.count;
    const Options *options = &fitting->request->options;
    Search search = {.evolution = {.population = option_count(values_options, options, "population"),
                                   .width = width,
                                   .seed = fitting->request->seed},
                     .generations = option_count(values_options, options, "generations")};
    const bool selects = option_flag(values_options, options, "select");
    if (!option_count_up_to(values_options, options, "least", width, &search.evolution.least, error))
        return false;
    fitting->summary->index = NAN;
    fitting->summary->is_selected = selects;
    if (fitting->groups.count == 1)
        return !selects || error_set(error, "everyone is in the reference, so no question can set it apart; "
                                            "narrow it, or leave out --option select");
    Arena arena = {0};
    const Separation *separation = separate(fitting, &arena);
    bool *subset = memset(ARENA_NEW(&arena, bool, width), true, width);
    const bool ok = !selects || evolve(fitting, &search, separation, error);
    if (!selects)
        separation_measure(separation, subset, 1, &fitting->summary->index);
    else if (ok)
        fitting->summary->index = evolution_best(&search.evolution, subset);
    keep(fitting, subset);
    arena_free(&arena);
    return ok;
}
