/* Typed access to the arguments that a command was given. */
#include "assay/cli/command.h"

#include "assay/base/strings.h"
#include "assay/store/file/scratch_study.h"
#include "assay/study/runs/likeliest.h"
#include "assay/tasks/votes.h"

#include <inttypes.h>

const char *invocation_flag(const Invocation *invocation, const char *name, const char *fallback) {
    return options_get(&invocation->flags, name, fallback);
}

bool invocation_has(const Invocation *invocation, const char *name) {
    return invocation_flag(invocation, name, NULL) != NULL;
}

StringList invocation_values(const Invocation *invocation, const char *name) {
    StringList values = {0};
    for (size_t i = 0; i < invocation->flags.count; i++)
        if (string_equal(invocation->flags.items[i].key, name))
            strings_add_unique(invocation->arena, &values, invocation->flags.items[i].value);
    return values;
}

bool invocation_pairs(const Invocation *invocation, const char *name, Options *pairs, Error *error) {
    for (size_t i = 0; i < invocation->flags.count; i++)
        if (string_equal(invocation->flags.items[i].key, name) &&
            !options_add(invocation->arena, pairs, invocation->flags.items[i].value, error))
            return error_prefix(error, "--%s", name);
    return true;
}

bool invocation_integer(const Invocation *invocation, const char *name, int64_t low, int64_t high,
                        int64_t *value, Error *error) {
    const char *text = invocation_flag(invocation, name, NULL);
    int64_t given = 0;
    if (!text)
        return true;
    if (!string_to_integer(text, &given) || given < low || given > high)
        return error_usage(error, "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"",
                           name, low, high, text);
    *value = given;
    return true;
}

bool invocation_seed(const Invocation *invocation, uint64_t *seed, Error *error) {
    /* Seeds are kept in JSON, which holds this much exactly. */
    const int64_t largest = 999999999999999;
    int64_t given = 1;
    const bool ok = invocation_integer(invocation, "seed", 0, largest, &given, error);
    *seed = (uint64_t)given;
    return ok;
}

Selection invocation_selection(const Invocation *invocation) {
    /* Several --where flags must all hold. */
    const StringList queries = invocation_values(invocation, "where");
    const char *where = queries.count > 1 ? arena_printf(invocation->arena, "(%s)",
                                                         strings_join(invocation->arena, &queries, ") ("))
                                          : invocation_flag(invocation, "where", NULL);
    return (Selection){.where = where, .ref = invocation_flag(invocation, "ref", NULL)};
}

static bool names_likeliest(const Invocation *invocation) {
    const Selection selection = invocation_selection(invocation);
    const StringList raters = invocation_values(invocation, "rater"),
                     sides = strings_split(invocation->arena,
                                           options_get(&invocation->options, "difference", NULL), ',');
    return string_equal(selection.ref, RATER_LIKELIEST) || strings_contain(&raters, RATER_LIKELIEST) ||
           strings_contain(&sides, RATER_LIKELIEST) ||
           string_equal(options_get(&invocation->options, "corrections", NULL), RATER_LIKELIEST) ||
           likeliest_is_in_query(selection.where) ||
           likeliest_is_in_query(invocation_flag(invocation, "sort", NULL));
}

static bool reopen(Invocation *invocation, StoreMode mode, Error *error) {
    store_close(invocation->store);
    invocation->store = store_open(invocation->operands.items[0], mode, error);
    return invocation->store != NULL;
}

/* For a study that can only be read: the rest of the command reads a temporary copy. */
static bool estimate_in_copy(Invocation *invocation, Error *error) {
    if (!reopen(invocation, STORE_READ, error))
        return false;
    Store *study = invocation->store;
    invocation->store = store_copy_to_scratch(study, invocation->progress, error);
    store_close(study);
    return invocation->store && likeliest_estimate(invocation->store, invocation->progress, error);
}

static bool estimate_likeliest(Invocation *invocation, StoreMode mode, Error *error) {
    if (mode != STORE_READ)
        return likeliest_estimate(invocation->store, invocation->progress, error);
    if (reopen(invocation, STORE_WRITE, error))
        return likeliest_estimate(invocation->store, invocation->progress, error) &&
               reopen(invocation, mode, error);
    /* A screen's jobs open the study by its path. */
    return !string_equal(invocation->command->name, "open") && estimate_in_copy(invocation, error);
}

/* A command that names the estimate gets a current one. One that only shows it says when it is not. */
static bool update_likeliest(Invocation *invocation, StoreMode mode, Error *error) {
    const char *command = invocation->command->name;
    const bool is_named = names_likeliest(invocation),
               is_shown = string_equal(command, "export") || string_equal(command, "show") ||
                          (string_equal(command, "open") && !invocation_has(invocation, "as"));
    LikeliestState state = LIKELIEST_CURRENT;
    if ((is_named || is_shown) && !likeliest_check(invocation->store, &state, error))
        return false;
    /* An old estimate may rest on a removed person's answers alone. An export writes only to give pseudonyms.
     */
    const bool is_published =
        string_equal(command, "export") && (mode != STORE_READ || invocation_has(invocation, "publish"));
    if (state == LIKELIEST_STALE && is_published)
        return estimate_likeliest(invocation, mode, error) ||
               error_prefix(error, "estimating " RATER_LIKELIEST);
    if (state == LIKELIEST_STALE && !is_named)
        progress_warn(invocation->progress,
                      "answers have changed since " RATER_LIKELIEST
                      " was estimated; any command that names it, as with --ref, estimates it again");
    if (state == LIKELIEST_CURRENT || !is_named)
        return true;
    return estimate_likeliest(invocation, mode, error) || error_prefix(error, "estimating " RATER_LIKELIEST);
}

bool invocation_open(Invocation *invocation, StoreMode mode, Error *error) {
    invocation->store = store_open(invocation->operands.items[0], mode, error);
    invocation->lacks_study = !invocation->store && mode != STORE_CREATE;
    const char *hint = query_hint(invocation->arena, invocation_selection(invocation).where);
    if (invocation->store && hint)
        progress_warn(invocation->progress, "%s", hint);
    return invocation->store && update_likeliest(invocation, mode, error);
}
