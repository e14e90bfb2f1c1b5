/* The loop without a model: search for the question, hop through names, then look for what the answer adds.
 */
#include "assay/base/strings.h"
#include "inquiry.h"

#include <string.h>

enum { BRIDGES = 2, BRIDGE_PASSAGES = 5, LONGEST_BRIDGE = 4 };

static const double COVERED_SUPPORT = 0.7, HEAVIEST_BRIDGE = 1.25;

typedef struct {
    const char *text;
    KeyTerms keys;
    size_t finding; /* the first that holds it */
    size_t last;    /* the latest, plus one */
    double promise;
} Bridge;
typedef LIST(Bridge) BridgeList;

static size_t searches_left(const Inquiry *inquiry) {
    size_t left = inquiry->budget.searches;
    for (size_t i = 0; i < inquiry->trail.steps.count; i++)
        left -= left && inquiry->trail.steps.items[i].query;
    return left;
}

static bool is_point_covered(const Inquiry *inquiry, const Point *point) {
    size_t best = 0;
    return point_support(point, &inquiry->findings, &best) >= COVERED_SUPPORT;
}

static bool is_covered(const Inquiry *inquiry) {
    for (size_t i = 0; i < inquiry->points.count; i++)
        if (!is_point_covered(inquiry, &inquiry->points.items[i]))
            return false;
    return true;
}

/* Does nothing once the budget is spent, or for a query that is empty or was made before. */
static bool search(Inquiry *inquiry, const char *thought, const char *query, size_t hits, Error *error) {
    for (size_t i = 0; i < inquiry->trail.steps.count; i++)
        if (string_equal(inquiry->trail.steps.items[i].query, query))
            return true;
    return !searches_left(inquiry) || !*query || inquiry_search(inquiry, thought, query, hits, error);
}

static const char *join(const Inquiry *inquiry, const KeyTerms *first, const KeyTerms *second) {
    KeyTerms keys = {first->items, first->count, 0};
    for (size_t i = 0; i < second->count; i++)
        if (!keys_have(&keys, second->items[i].stem))
            LIST_PUSH(inquiry->reader.arena, &keys, second->items[i]);
    return keys_text(&inquiry->reader, &keys);
}

static size_t fewer_hits(const Inquiry *inquiry) {
    return (inquiry->budget.hits + 1) / 2;
}

static bool may_bridge(const Inquiry *inquiry, const GistTerms *name) {
    size_t fresh = 0;
    for (size_t i = 0; i < name->count; i++)
        fresh += !gist_has(&inquiry->question, name->items[i].stem);
    return !name->items[0].is_number && name->count <= LONGEST_BRIDGE && 2 * fresh > name->count;
}

/* Names that the best passages bring in, more promising the rarer they are and the more passages agree.
 * Titles are passed over, since they capitalise any word and end in their site's name. */
static BridgeList list_bridges(const Inquiry *inquiry) {
    const TermReader *reader = &inquiry->reader;
    BridgeList bridges = {0};
    Map numbers = {0};
    for (size_t f = 0; f < MIN(inquiry->findings.count, (size_t)BRIDGE_PASSAGES); f++) {
        const ReadPassage *finding = &inquiry->findings.items[f];
        const int32_t title_char = text_length_char(inquiry->trail.passages.items[f].title);
        const NameList names = gist_names(reader, &finding->gist);
        for (size_t i = 0; i < names.count; i++) {
            if (names.items[i].items[0].place.range.start_char < title_char ||
                !may_bridge(inquiry, &names.items[i]))
                continue;
            const KeyTerms keys = keys_of(reader, &names.items[i]);
            const char *query = keys_text(reader, &keys);
            const size_t number = map_number(reader->arena, &numbers, query, strlen(query));
            if (number >= bridges.count)
                LIST_PUSH(reader->arena, &bridges,
                          (Bridge){gist_quote(reader, &finding->gist, &names.items[i]), keys, f, 0, 0});
            Bridge *bridge = &bridges.items[number];
            if (bridge->last != f + 1)
                bridge->promise +=
                    finding->relevance * finding->relevance * fmin(keys_weight(&keys), HEAVIEST_BRIDGE);
            bridge->last = f + 1;
        }
    }
    return bridges;
}

static int by_promise(const void *a, const void *b) {
    const Bridge *first = a, *second = b;
    if (first->promise != second->promise)
        return first->promise > second->promise ? -1 : 1;
    return string_compare((const void *)&first->text, (const void *)&second->text);
}

static bool cross(Inquiry *inquiry, const Bridge *bridge, Error *error) {
    Arena *arena = inquiry->reader.arena;
    const Gist origin = inquiry->findings.items[bridge->finding].gist;
    KeyTerms rest = {0};
    for (size_t i = 0; i < inquiry->asked.count; i++)
        if (!gist_has(&origin, inquiry->asked.items[i].stem))
            LIST_PUSH(arena, &rest, inquiry->asked.items[i]);
    const size_t known = inquiry->findings.count;
    if (!search(inquiry,
                arena_printf(arena,
                             "The passages bring in \"%s\", which may lead to the rest of the question.",
                             bridge->text),
                join(inquiry, &bridge->keys, &rest), fewer_hits(inquiry), error))
        return false;
    inquiry_chain(inquiry, bridge->finding, &bridge->keys, known);
    return true;
}

static bool hop(Inquiry *inquiry, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && inquiry->has_sides && i < 2; i++)
        ok = search(inquiry,
                    arena_printf(inquiry->reader.arena, "The question compares two; look up \"%s\" alone.",
                                 inquiry->sides[i].text),
                    join(inquiry, &inquiry->sides[i].keys, &inquiry->predicate), inquiry->budget.hits, error);
    if (inquiry->form != FORM_OPEN || is_covered(inquiry))
        return ok;
    BridgeList bridges = list_bridges(inquiry);
    LIST_SORT(&bridges, by_promise);
    for (size_t i = 0; ok && i < MIN(bridges.count, (size_t)BRIDGES) && !is_covered(inquiry); i++)
        ok = cross(inquiry, &bridges.items[i], error);
    return ok;
}

static bool search_answer(Inquiry *inquiry, Error *error) {
    const KeyTerms said = keys_of(&inquiry->reader, &inquiry->answer.content);
    return search(inquiry, "Look for the answer's words together with the question's.",
                  join(inquiry, &inquiry->asked, &said), inquiry->budget.hits, error);
}

static bool search_names(Inquiry *inquiry, Error *error) {
    KeyTerms names = {0};
    for (size_t i = 0; i < inquiry->question.content.count; i++)
        if (inquiry->question.content.items[i].is_name)
            keys_add(&inquiry->reader, &names, &inquiry->question.content.items[i]);
    bool ok = true;
    for (size_t i = 0; ok && i < inquiry->points.count && searches_left(inquiry); i++) {
        const Point *point = &inquiry->points.items[i];
        if (point->is_name && !is_point_covered(inquiry, point))
            ok = search(inquiry,
                        arena_printf(inquiry->reader.arena, "Nothing bears out \"%s\" yet.", point->text),
                        join(inquiry, &point->keys, &names), fewer_hits(inquiry), error);
    }
    return ok;
}

bool rules_drive(Inquiry *inquiry, Error *error) {
    /* A fact's subject asks nothing, so there is neither a question to search for nor a hop to make. */
    const bool is_fact = inquiry->trail.claim != NULL, has_source = inquiry->findings.count > 0;
    if (!is_fact && !search(inquiry, "See what is known about the question, whatever the answer says.",
                            keys_text(&inquiry->reader, &inquiry->asked), inquiry->budget.hits, error))
        return false;
    /* Searching on would find the answer's words in passages on other things, and the commonest most often,
     * which favours a famous wrong name over an obscure right one. A source is on the subject as given. */
    if (!is_fact && !has_source && inquiry->trail.steps.count && !inquiry_is_on_subject(inquiry)) {
        inquiry->is_unrelated = true;
        inquiry->trail.stop = STOP_UNRELATED;
        inquiry->trail.reasoning =
            "Nothing that was found is on the question, so the answer cannot be checked.";
        return true;
    }
    if (!inquiry->is_evasive &&
        ((!is_fact && inquiry->budget.hops && !hop(inquiry, error)) ||
         (!is_covered(inquiry) && (!search_answer(inquiry, error) || !search_names(inquiry, error)))))
        return false;
    inquiry->trail.stop = inquiry->is_evasive || is_covered(inquiry) ? "covered"
                          : searches_left(inquiry)                   ? "exhausted"
                                                                     : "budget";
    inquiry_condense(inquiry);
    return true;
}
