/* Removes a set or a rater by name, and anything narrower by listing what it matches now. */
#include "amend_parts.h"

#include "assay/base/strings.h"
#include "assay/store/additions.h"
#include "assay/store/tags.h"
#include "assay/study/select.h"

static void add_key(cJSON *keys, Uid key) {
    cJSON_AddItemToArray(keys, cJSON_CreateString(uid_text(key).text));
}

static bool list_verdicts(const AmendWork *work, Arena *arena, const Item *item, cJSON *keys, Error *error) {
    const AmendRequest *request = work->request;
    VerdictList verdicts;
    if (!store_get_verdicts_and_tags(work->store, arena, item->row,
                                     (VerdictRequest){.rater = request->rater, .with_history = true},
                                     &verdicts, error))
        return false;
    for (size_t i = 0; i < verdicts.count; i++)
        if (!request->task || string_equal(verdicts.items[i].task, request->task))
            add_key(keys, removal_key_of_verdict(item->uid, verdicts.items[i].uid));
    return true;
}

/* The keys are of written memberships, and a renamed set may have several for one that is shown. */
static bool list_memberships(const AmendWork *work, Arena *arena, const Item *item, cJSON *keys,
                             Error *error) {
    const Amendments *amendments = store_amendments(work->store), none = {0};
    const MembershipList matching = item_memberships(arena, item);
    Item whole = *item;
    if (amendments && !store_get_written_item(work->store, arena, item->row, &whole, error))
        return false;
    const MembershipList written = item_memberships(arena, &whole);
    for (size_t i = 0; i < written.count; i++) {
        Membership present = written.items[i];
        if (amend_membership(amendments ? amendments : &none, arena, &present) == AMEND_REMOVED ||
            (work->request->set && !string_equal(present.set, work->request->set)))
            continue;
        bool matches = false;
        for (size_t j = 0; j < matching.count; j++)
            matches |= membership_covers(&matching.items[j], &present) &&
                       membership_covers(&present, &matching.items[j]);
        if (matches)
            add_key(keys, removal_key_of_membership(item->uid, &written.items[i]));
    }
    return true;
}

static bool list_keys(const AmendWork *work, cJSON *keys, Error *error) {
    const AmendRequest *request = work->request;
    const Selection selection = {
        .where = request->where, .ref = request->ref, .person = request->rater, .task = request->task};
    IntList rows = {0};
    const Filter *filter = selection_find(work->store, work->arena, &selection, &rows, error);
    Arena scratch = {0};
    /* No selection has a withdrawn addition, but its verdicts would show if someone added it again. */
    AddedRows added = {0};
    bool ok = filter && (!request->rater || request->where ||
                         store_list_additions(work->store, work->arena, NULL, &added, error));
    for (size_t i = 0; i < added.withdrawn.count; i++)
        LIST_PUSH(work->arena, &rows, added.withdrawn.items[i]);
    for (size_t i = 0; ok && i < rows.count; i++, arena_clear(&scratch)) {
        Item item;
        ok = filter_get_item(work->store, filter, &scratch, rows.items[i],
                             request->rater ? ITEM_BRIEF : ITEM_WHOLE, &item, error) &&
             store_yield(work->store, error);
        if (ok && (!request->set || item_is_in_set(&item, request->set)))
            ok = (request->rater ? list_verdicts : list_memberships)(work, &scratch, &item, keys, error);
    }
    arena_free(&scratch);
    return ok;
}

static bool add_listed(const AmendWork *work, Error *error) {
    const AmendRequest *request = work->request;
    cJSON *body = json_new_object(work->arena);
    json_set_string(body, "set", request->set);
    json_set_string(body, "rater", request->rater);
    json_set_string(body, "task", request->task);
    json_set_string(body, "where", request->where);
    cJSON_AddNumberToObject(body, "step", work->step);
    cJSON *keys = cJSON_AddArrayToObject(body, "keys");
    if (!list_keys(work, keys, error))
        return false;
    if (!json_first(keys))
        return error_set(error, "nothing was removed: the study has none of %s", work->summary->what);
    const char *name = arena_string(work->arena, uid_text(uid_random()).text);
    return store_add_record(work->store, &(Record){RECORD_REMOVAL, name, 1, body}, NULL, error);
}

static bool add_removal(AmendWork *work, Error *error) {
    const AmendRequest *request = work->request;
    if ((request->set && !amend_check_set(work, request->set, error)) ||
        (request->rater && !amend_check_rater(work, request->rater, error)))
        return false;
    if (request->where || request->task || (request->set && request->rater))
        return add_listed(work, error);
    return amend_add_rename(work, request->set ? RENAME_SET : RENAME_RATER,
                            string_or(request->set, request->rater), NULL, error);
}

bool amend_remove(Store *store, Arena *arena, const AmendRequest *request, const Progress *progress,
                  AmendSummary *summary, Error *error) {
    return amend_run(&(AmendWork){store, arena, request, .summary = summary}, add_removal, progress, error);
}
