/* Settles which scorers stand behind a scorer's inputs, and runs them where no study has their verdicts. */
#include "assay/scorers/inputs.h"

#include "assay/base/strings.h"
#include "assay/core/fitted.h"
#include "assay/scorers/trail.h"

#include "assay/net/llm.h"
#include "assay/tasks/tasks.h"
#include <string.h>

StringList inputs_named(Arena *arena, const Scorer *scorer) {
    const StringList given = strings_split(
        arena, options_get(&scorer->spec.options, OPTION_INPUTS, scorer->type->default_inputs), ',');
    StringList names = {0};
    for (size_t i = 0; i < given.count; i++)
        if (!string_equal(given.items[i], scorer->type->built_in_input))
            strings_add_unique(arena, &names, given.items[i]);
    LIST_SORT(&names, string_compare);
    return names;
}

void input_take_run(ScorerInput *input, const cJSON *run) {
    input->run = run;
    input->identity = json_get_string(run, "run");
}

static bool set_up(Arena *arena, size_t threads, const ScorerInput *input, Scorer *scorer, Error *error) {
    const ScorerType *type = scorer_type_find(input->name);
    /* A weights file may come from anyone, so a program or an endpoint that it names is never used. */
    if (!type || type->serve || strstr(input->name, ":@") || type->searches || type->default_inputs ||
        input->is_imported ||
        (input->run && !string_equal(json_get_string(input->run, "scorer"), type->name)))
        return error_set(error, "only a study can supply its verdicts; import or score them there, and then "
                                "use `assay score`");
    const ScorerSpec spec = {
        .name = input->name, .options = scorer_run_options(arena, input->run), .threads = threads};
    if (!scorer_configure(arena, &spec, scorer, error))
        return false;
    if (scorer->prompts || llm_is_endpoint(scorer->model))
        return error_set(error, "it asks an endpoint; run `assay score STUDY %s` first", input->name);
    if (!task_type_has_shape(scorer->task, SHAPE_SPANS))
        return error_set(error, "it gives no spans");
    return !input->run || string_equal(json_get_string(input->run, "weights"), scorer->weights) ||
           error_set(error, "it had weights of its own; run `assay score STUDY %s --weights FILE` with them",
                     input->name);
}

void input_configure(Arena *arena, size_t threads, ScorerInput *input) {
    Scorer *scorer = ARENA_NEW(arena, Scorer, 1);
    Error error = {0};
    input->scorer = set_up(arena, threads, input, scorer, &error) ? scorer : NULL;
    input->lack = input->scorer ? NULL : arena_printf(arena, "the input %s: %s", input->name, error.message);
}

bool inputs_configure(Arena *arena, Scorer *scorer, Error *error) {
    for (size_t i = 0; i < scorer->inputs.count; i++) {
        ScorerInput *input = &scorer->inputs.items[i];
        input_configure(arena, scorer->spec.threads, input);
        if (scorer->spec.has_study)
            continue;
        if (!input->scorer)
            return error_set(error, "%s", input->lack);
        input_take_run(input, scorer_run_body(arena, input->scorer));
    }
    return true;
}

const char *inputs_fitted_on(Arena *arena, const Scorer *scorer, const char *own) {
    for (size_t i = 0; i < scorer->inputs.count; i++)
        own = fitted_join(arena, own, json_get_string(scorer->inputs.items[i].run, FITTED_ON));
    return own;
}

Verdict input_blind(Arena *arena, const ScorerInput *input, const Verdict *verdict) {
    const cJSON *trails = json_get(verdict->fields, TRAILS);
    cJSON *fields = trails ? json_new_object(arena) : NULL;
    if (trails)
        json_set_copy(fields, TRAILS, trails);
    return (Verdict){.rater = input->name,
                     .task = "spans",
                     .type = "spans",
                     .has_spans = true,
                     .spans = verdict_without_citations(arena, verdict).spans,
                     .words = verdict->words,
                     .score = verdict->score,
                     .fields = fields};
}

bool inputs_compute(const Scorer *scorer, Arena *lasting, void **states, Arena *arena, Item *item,
                    Scoring *scoring, Error *error) {
    const Item bare = *item;
    for (size_t i = 0; i < scorer->inputs.count; i++) {
        const ScorerInput *input = &scorer->inputs.items[i];
        if (!input->scorer)
            return error_set(error, "%s", input->lack);
        const ScorerType *type = input->scorer->type;
        Scoring theirs = {0};
        if ((!states[i] && !(states[i] = type->load(lasting, input->scorer, error))) ||
            !type->score(states[i], arena, &bare, &theirs, error))
            return error_prefix(error, "the input %s", input->name);
        if (theirs.state != SCORING_READY) {
            *scoring = theirs;
            return true;
        }
        LIST_PUSH(arena, &item->inputs, input_blind(arena, input, &theirs.verdict));
    }
    return true;
}
