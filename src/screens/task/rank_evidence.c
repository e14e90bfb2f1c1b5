/* What a ranker reads to check the answers: the corpus's passages on the question or on a query of their own,
 * or a scorer's trail. It stays open from question to question, and is found while no key waits. */
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/text/display.h"
#include "assay/text/normalize.h"
#include "assay/text/segment.h"
#include "assay/ui/popup.h"
#include "rank.h"
#include "screens/trail_pane.h"

#include <string.h>

/* A word's bits: one for each position on the screen whose answer it sets apart, and one for the query. */
enum { IN_QUERY = 1 << RANKING_MOST };
enum { MARK_ROOM_COL = 4 };

static const char *fold(Arena *arena, const char *text, const Segment *word) {
    return text_fold_accents(arena, text + word->start_byte, (size_t)(word->end_byte - word->start_byte));
}

static Map list_marked_words(const Rank *rank, Arena *arena) {
    const Item *item = &work_current(rank->frame.work)->item;
    const char *query = string_or(rank->lookup.query, string_or(item->question, ""));
    const SegmentList asked = text_content_words(arena, query, item->lang);
    const RangeList *differences = ranking_differences(arena, item);
    Map bits = {0};
    for (size_t i = 0; i < asked.count; i++)
        *map_put_string(arena, &bits, fold(arena, query, &asked.items[i])) |= IN_QUERY;
    for (int position = 0; position < rank->showing.count; position++) {
        const int candidate = rank->showing.candidate[position];
        for (size_t i = 0; i < differences[candidate].count; i++) {
            const char *word =
                text_slice(arena, item->candidates.items[candidate].text, differences[candidate].items[i]);
            if (!text_is_stop_word(text_fold(arena, word, strlen(word)), item->lang))
                *map_put_string(arena, &bits, text_fold_accents(arena, word, strlen(word))) |= 1 << position;
        }
    }
    return bits;
}

/* The query's words are underlined. An answer's are bold, and a run of them starts with its number.
 * `unmarked` is in order. */
static void mark_words(Rank *rank, RangeList unmarked) {
    static const char *const numbers[RANKING_MOST] = {"¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    Arena arena = {0};
    Pane *pane = &rank->panels[RANK_TRAIL];
    const Map marked = list_marked_words(rank, &arena);
    const SegmentList words = text_words(&arena, pane->text, pane->lang);
    int64_t before = 0;
    pane->mark_room_col = MARK_ROOM_COL;
    for (size_t i = 0, next = 0; i < words.count; i++) {
        const Segment *word = &words.items[i];
        while (next < unmarked.count && unmarked.items[next].end_char <= word->range.start_char)
            next++;
        const bool is_unmarked = next < unmarked.count && range_overlaps(unmarked.items[next], word->range);
        const int64_t *found = map_find_string(&marked, fold(&arena, pane->text, word));
        const int64_t bits = found && !is_unmarked ? *found : 0, answers = bits & ~IN_QUERY;
        const bool goes_on = answers == before && i && word->start_byte <= word[-1].end_byte + 1 &&
                             pane->text[word->start_byte - 1] != '\n';
        if (bits)
            pane_highlight(pane, word->range,
                           (bits & IN_QUERY ? STYLE_UNDERLINE : STYLE_PLAIN) |
                               (answers ? RANK_DIFFERENCE : STYLE_PLAIN));
        for (int position = 0; !goes_on && position < rank->showing.count; position++)
            if (answers >> position & 1)
                pane_mark(pane, word->range, numbers[position], STYLE_KEY);
        before = answers;
    }
    arena_free(&arena);
}

/* The site tells how far to trust a passage, and the rest of its address only takes room. */
static const char *name_site(Arena *arena, const char *url) {
    const char *host = strstr(url, "://");
    if (!host)
        return url;
    host += strlen(string_starts(host, "://www.") ? "://www." : "://");
    return arena_copy(arena, host, strcspn(host, "/?#"));
}

static void show_passages(Rank *rank) {
    Lookup *lookup = &rank->lookup;
    Arena *arena = &lookup->arena;
    Pane *pane = &rank->panels[RANK_TRAIL];
    StringList lines = {0};
    RangeList dim = {0};
    int32_t start_char = 0;
    for (size_t i = 0; i < lookup->search.found.count; i++) {
        const Hit *hit = &lookup->search.found.items[i];
        const char *site = text_sanitize_line(arena, name_site(arena, hit->url));
        const char *title = i && string_equal(hit[-1].title, hit->title) ? "" : hit->title;
        const char *passage = arena_printf(arena, "• %s%s%s", text_sanitize_line(arena, title),
                                           *title ? " — " : "", text_sanitize_line(arena, hit->text));
        const char *line = *site ? arena_printf(arena, "%s (%s)", passage, site) : passage;
        LIST_PUSH(arena, &lines, line);
        LIST_PUSH(arena, &dim,
                  (Range){start_char + text_length_char(passage), start_char + text_length_char(line)});
        start_char += text_length_char(line) + 1;
    }
    pane_set_text(pane, strings_join(arena, &lines, "\n"), work_current(rank->frame.work)->item.lang);
    for (size_t i = 0; i < dim.count; i++)
        if (dim.items[i].end_char > dim.items[i].start_char)
            pane_highlight(pane, dim.items[i], STYLE_DIM);
    mark_words(rank, dim);
}

static void restart(Rank *rank, const char *query) {
    Lookup *lookup = &rank->lookup;
    arena_clear(&lookup->arena);
    lookup->query = arena_string(&lookup->arena, query);
    lookup->search = (PassageSearch){0};
    rank->citer = NULL; /* a cited passage would cover what is found */
    lookup->is_due = lookup->is_open;
    lookup->shows_trail = false;
    lookup->remark = "Searching…";
    pane_set_text(&rank->panels[RANK_TRAIL], NULL, NULL);
}

void rank_evidence_restart(Rank *rank) {
    restart(rank, NULL);
}

/* One query at a time. Nothing is shown before it has been recorded as seen. */
static bool look_further(Rank *rank, Error *error) {
    Lookup *lookup = &rank->lookup;
    Arena *arena = &lookup->arena;
    Work *work = rank->frame.work;
    PassageSearch *search = &lookup->search;
    const Searcher *corpus = NULL;
    const Verdict *trails = NULL;
    if (!work_searcher(work, &corpus, error) ||
        (!lookup->query && search->asked == 0 && (lookup->wants_trail || !corpus) &&
         !work_trails(work, arena, rank->searcher, &trails, error)))
        return false;
    if (trails) {
        if (!work_see(work, trails->rater, error))
            return false;
        mark_words(rank, trail_pane_set_parted(&rank->panels[RANK_TRAIL], arena, &work_current(work)->item,
                                               trails, &rank->showing));
        lookup->shows_trail = true;
    }
    if (trails || !corpus) {
        lookup->is_due = false;
        lookup->remark = arena_printf(arena, "This question has no trail, and the %s has no corpus.",
                                      work_pack(work) ? "pack" : "study");
        return true;
    }
    if (search->asked == 0)
        *search = lookup->query ? passages_of_query(arena, lookup->query)
                                : passages_of_question(arena, &work_current(work)->item);
    if (!passages_step(corpus, arena, search, error))
        return false;
    lookup->is_due = search->asked < search->queries.count;
    if (lookup->is_due)
        return true;
    if (search->found.count && !work_see(work, VISIBLE_CORPUS, error))
        return false;
    lookup->remark = "No passage has any of these words.";
    show_passages(rank);
    return true;
}

void rank_evidence_idle(App *app, void *state) {
    Lookup *lookup = &((Rank *)state)->lookup;
    Error error;
    if (!lookup->is_due || ((Rank *)state)->showing.count == 0)
        return;
    if (!look_further(state, &error)) {
        lookup->is_due = false;
        lookup->remark = arena_printf(&lookup->arena, "Not shown: %s", error.message);
    }
    app_wake(app, 0);
}

static bool check_corpus(Rank *rank, Error *error) {
    const Searcher *corpus = NULL;
    return work_searcher(rank->frame.work, &corpus, error) &&
           (corpus ||
            error_set(error, work_pack(rank->frame.work)
                                 ? "This pack has no passages to search; ask for one that has"
                                 : "The study has no corpus; `assay corpus STUDY add FILE` adds one"));
}

/* After a query of one's own, or the other key, the key first shows what it stands for. */
void rank_evidence_toggle(App *app, void *state) {
    Rank *rank = state;
    Lookup *lookup = &rank->lookup;
    const bool wants_trail = app_argument(app);
    lookup->is_open = !lookup->is_open || lookup->query || lookup->wants_trail != wants_trail;
    lookup->wants_trail = wants_trail;
    rank->focus = RANK_ANSWERS;
    restart(rank, NULL);
}

static const char *offer_query(const Rank *rank, Arena *arena, bool with_answer) {
    const char *question = string_or(work_current(rank->frame.work)->item.question, "");
    const char *answer = string_or(rank->answers[rank->cursor].text, "");
    return text_sanitize_line(arena, with_answer ? arena_printf(arena, "%s %s", question, answer) : question);
}

/* The first Tab fills in what the two have in common, which is the question. */
static StringList offer_queries(void *context, Arena *arena, const char *word) {
    StringList offers = {0};
    if (string_empty(word)) {
        LIST_PUSH(arena, &offers, offer_query(context, arena, true));
        LIST_PUSH(arena, &offers, offer_query(context, arena, false));
    }
    return offers;
}

static bool accept_query(App *app, void *context, const char *text, Error *error) {
    (void)error;
    Rank *rank = context;
    const char *query = string_trim(app_scratch(app), text);
    rank->lookup.is_open = true;
    rank->focus = RANK_ANSWERS;
    restart(rank, *query ? query : offer_query(rank, app_scratch(app), true));
    return true;
}

void rank_evidence_ask(App *app, void *state) {
    Rank *rank = state;
    Error error;
    if (!check_corpus(rank, &error)) {
        app_warn(app, "%s", error.message);
        return;
    }
    popup_prompt(
        app,
        &(LinePrompt){
            .title = work_pack(rank->frame.work) ? "Search the pack's passages" : "Search the corpus",
            .hint = arena_printf(app_scratch(app),
                                 "Tab fills in the question. Enter alone searches for it with answer %d.",
                                 rank->cursor + 1),
            .history = "corpus",
            .accept = accept_query,
            .complete = offer_queries,
            .context = rank});
}
