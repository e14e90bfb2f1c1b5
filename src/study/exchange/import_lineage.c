/* Checks the ids and `replaces` of a row's verdicts, where a slip would drop or revive an answer unseen. */
#include "import_parts.h"

typedef struct {
    const Verdict *verdict;
    bool is_new, is_history;
    size_t replacers;
} Link;

typedef struct {
    const Import *import;
    Arena arena;
    LIST(Link) links;
    Map places; /* from a verdict's id to its place in `links` */
} Lineage;

static Link *find_link(const Lineage *lineage, Uid uid) {
    const int64_t *place = map_find(&lineage->places, &uid, sizeof uid);
    return place ? &lineage->links.items[*place] : NULL;
}

static bool add_link(Lineage *lineage, Link link, Error *error) {
    const Uid uid = link.verdict->uid;
    const Link *twin = find_link(lineage, uid);
    if (twin)
        return verdict_same_content(twin->verdict, link.verdict) ||
               error_input(error, "two different verdicts have the id %s", uid_text(uid).text);
    *map_put(&lineage->arena, &lineage->places, &uid, sizeof uid) = (int64_t)lineage->links.count;
    LIST_PUSH(&lineage->arena, &lineage->links, link);
    return true;
}

bool import_same_slot(const Import *import, const Verdict *a, const Verdict *b) {
    Verdict namesake = *a;
    namesake.rater = b->rater;
    return verdict_same_slot(a, b) ||
           (import->store && store_amendments(import->store) && verdict_same_slot(&namesake, b));
}

/* A replaced verdict may be absent: it can come with a later file. */
static bool count_replacers(Lineage *lineage, Error *error) {
    for (size_t i = 0; i < lineage->links.count; i++) {
        const Link *link = &lineage->links.items[i];
        for (size_t j = 0; j < link->verdict->replaces.count; j++) {
            Link *old = find_link(lineage, link->verdict->replaces.items[j]);
            if (!old)
                continue;
            if ((link->is_new || old->is_new) &&
                !import_same_slot(lineage->import, link->verdict, old->verdict))
                return error_input(error,
                                   "%s's verdict cannot replace %s, which has another rater, task, \"of\", "
                                   "part or repeat",
                                   link->verdict->rater, uid_text(old->verdict->uid).text);
            old->replacers++;
        }
    }
    return true;
}

static bool is_duplicate(const Lineage *lineage, const Verdict *verdict) {
    for (size_t i = 0; i < lineage->links.count; i++) {
        const Link *other = &lineage->links.items[i];
        if (!other->is_history && other->replacers == 0 && verdict_same_slot(other->verdict, verdict) &&
            verdict_same_answer(other->verdict, verdict))
            return true;
    }
    return false;
}

/* Besides what was replaced, history holds earlier runs, duplicates and answers that were taken back. */
static int64_t count_stray_history(const Lineage *lineage) {
    int64_t count = 0;
    for (size_t i = 0; i < lineage->links.count; i++) {
        const Link *link = &lineage->links.items[i];
        count += link->is_history && link->replacers == 0 && !uid_is_set(link->verdict->run) &&
                 link->verdict->status != STATUS_UNJUDGED && !is_duplicate(lineage, link->verdict);
    }
    return count;
}

/* Takes verdicts away from the newest down; only a circle leaves any behind. */
static bool check_circles(Lineage *lineage, Error *error) {
    IntList taken = {0};
    for (size_t i = 0; i < lineage->links.count; i++)
        if (lineage->links.items[i].replacers == 0)
            LIST_PUSH(&lineage->arena, &taken, (int64_t)i);
    for (size_t i = 0; i < taken.count; i++) {
        const UidList *replaces = &lineage->links.items[taken.items[i]].verdict->replaces;
        for (size_t j = 0; j < replaces->count; j++) {
            Link *old = find_link(lineage, replaces->items[j]);
            if (old && --old->replacers == 0)
                LIST_PUSH(&lineage->arena, &taken, (int64_t)(old - lineage->links.items));
        }
    }
    for (size_t i = 0; i < lineage->links.count; i++) {
        const Link *link = &lineage->links.items[i];
        if (link->is_new && link->replacers)
            return error_input(error, "%s's verdicts replace each other in a circle", link->verdict->rater);
    }
    return true;
}

bool import_check_lineage(Import *import, const VerdictList *stored, const IncomingList *incoming,
                          Error *error) {
    Lineage lineage = {.import = import};
    bool ok = true;
    for (size_t i = 0; ok && i < stored->count; i++)
        ok = add_link(&lineage, (Link){.verdict = &stored->items[i]}, error);
    for (size_t i = 0; ok && i < incoming->count; i++) {
        const Incoming *entry = &incoming->items[i];
        ok = entry->is_known ||
             add_link(&lineage,
                      (Link){.verdict = entry->verdict, .is_new = true, .is_history = !entry->is_current},
                      error);
    }
    ok = ok && count_replacers(&lineage, error);
    const int64_t strays = count_stray_history(&lineage);
    ok = ok && check_circles(&lineage, error);
    /* An export lists removed verdicts as history. */
    import->stray_history += ok && !import->has_amendments ? strays : 0;
    arena_free(&lineage.arena);
    return ok;
}
