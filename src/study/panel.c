/* Keeps the scorers that are compared live, downloads their models, and makes scratch copies for them. */
#include "assay/study/panel.h"

#include "assay/base/config.h"
#include "assay/base/strings.h"
#include "assay/models/hub.h"
#include "assay/tasks/tasks.h"

#include <string.h>

#define SECTION_PREFIX "scorer "
#define ENDPOINT_PREFIX "endpoint "

Seat *panel_find(Panel *panel, const char *name) {
    for (size_t i = 0; i < panel->count; i++)
        if (string_equal(panel->seats[i].name, name))
            return &panel->seats[i];
    return NULL;
}

void panel_remove(Panel *panel, const char *name) {
    Seat *seat = panel_find(panel, name);
    if (!seat)
        return;
    live_close(seat->live);
    background_close(seat->download);
    panel->count--;
    memmove(seat, seat + 1, (size_t)(panel->seats + panel->count - seat) * sizeof *seat);
}

void panel_free(Panel *panel) {
    while (panel->count)
        panel_remove(panel, panel->seats[0].name);
    arena_free(&panel->arena);
}

static bool check_room(const Panel *panel, Error *error) {
    return panel->count < PANEL_SEATS ||
           error_usage(error, "%d scorers can run at once; leave one out", PANEL_SEATS);
}

static bool start(Panel *panel, Seat *seat, const ScorerSpec *spec, Error *error) {
    const ScorerType *type = scorer_type_find(spec->name);
    ScorerSpec asked = *spec;
    asked.options.capacity = 0;
    if (type && type->offers_spans && !options_get(&spec->options, "task", NULL))
        LIST_PUSH(&panel->arena, &asked.options, (Option){"task", task_spans.name});
    Live *live = live_open(panel->store, &asked, error);
    seat->missing = live ? NULL : hub_missing_model(&panel->arena, error);
    if (!live)
        return false;
    const Scorer *scorer = live_scorer(live);
    if (string_equal(scorer->task, task_spans.name) ||
        string_equal(string_or(scorer->question_task, scorer->task), task_rank.name)) {
        seat->live = live;
        return true;
    }
    error_format(error, ERROR_USAGE,
                 "the inspector shows spans and rankings; for the task %s, use `assay score`",
                 live_scorer(live)->task);
    live_close(live);
    return false;
}

bool panel_add(Panel *panel, const ScorerSpec *spec, const char **missing, Error *error) {
    *missing = NULL;
    /* A stored verdict stands in for the scorer of its name, but was not made with these options. */
    const bool is_apart =
        spec->options.count && panel->store && store_check_rater(panel->store, spec->name, &(Error){0});
    Seat seat = {.name = arena_printf(&panel->arena, "%s%s", spec->name, is_apart ? " (live)" : "")};
    if (panel_find(panel, seat.name))
        return true;
    if (!check_room(panel, error) || !start(panel, &seat, spec, error)) {
        *missing = seat.missing;
        return false;
    }
    panel->seats[panel->count++] = seat;
    return true;
}

bool panel_download(Panel *panel, const char *name, const char *model, Error *error) {
    Seat *seat = panel_find(panel, name);
    if (seat && (seat->live || seat->download))
        return true;
    Background *download = seat || check_room(panel, error) ? background_download(model, error) : NULL;
    if (!download)
        return false;
    seat = seat ? seat : &panel->seats[panel->count++];
    *seat = (Seat){.name = arena_string(&panel->arena, name),
                   .missing = arena_string(&panel->arena, model),
                   .download = download};
    return true;
}

bool panel_tend(Panel *panel) {
    bool has_news = false;
    for (Seat *seat = panel->seats; seat < panel->seats + panel->count; seat++) {
        Error error;
        const bool ok = !seat->download || background_read(seat->download, &error);
        if (!seat->download || !background_is_done(seat->download))
            continue;
        background_close(seat->download);
        seat->download = NULL;
        /* A scorer may lack a second model, which is not fetched without asking. */
        if (!ok || (!start(panel, seat, &(ScorerSpec){.name = seat->name}, &error) && !seat->missing))
            seat->failure = arena_string(&panel->arena, error.message);
        has_news = true;
    }
    return has_news;
}

const Verdict *panel_recall(Panel *panel, const char *name, int64_t row) {
    const Seat *seat = panel_find(panel, name);
    return seat && seat->live ? live_recall(seat->live, row) : NULL;
}

/* Some summaries open with how the name is written, which a list of names does not need. */
static const char *summarise(const ScorerType *type) {
    const char *space = strchr(type->summary, ' ');
    return space && string_starts(type->summary, type->name) ? space + 1 : type->summary;
}

static bool suits(const ScorerType *type, ItemKind kind) {
    return kind == ITEM_QUESTION ? (type->kinds & 1U << ITEM_QUESTION) != 0
                                 : string_equal(type->task, task_spans.name) || type->offers_spans;
}

bool panel_list_offers(Arena *arena, ItemKind kind, ScorerOffers *offers, Error *error) {
    *offers = (ScorerOffers){0};
    const char *wanted = kind == ITEM_QUESTION ? task_rank.name : task_spans.name;
    for (const ScorerType *const *type = scorer_types; *type; type++)
        if (suits(*type, kind) && !(*type)->serve && *type != &scorer_judge)
            LIST_PUSH(arena, offers, (ScorerOffer){(*type)->name, summarise(*type)});
    Config config;
    if (!config_load(arena, &config, error))
        return false;
    for (size_t i = 0; i < config.settings.count; i++) {
        const char *section = config.settings.items[i].section;
        const Setting *task = config_find(&config, section, "task");
        if (string_starts(section, SECTION_PREFIX) &&
            config_first(&config, section) == &config.settings.items[i] &&
            string_equal(task ? task->value : task_spans.name, wanted))
            LIST_PUSH(arena, offers,
                      (ScorerOffer){
                          arena_printf(arena, "%s:%s", scorer_exec.name, section + strlen(SECTION_PREFIX)),
                          "your own program, from your config"});
        if (string_starts(section, ENDPOINT_PREFIX) &&
            config_first(&config, section) == &config.settings.items[i])
            LIST_PUSH(arena, offers,
                      (ScorerOffer){
                          arena_printf(arena, "%s:@%s", scorer_judge.name, section + strlen(ENDPOINT_PREFIX)),
                          "an LLM, which is sent the items that you look at"});
    }
    return true;
}

/* Where an offset stands once `range` has been replaced by so many characters. */
static int32_t shift(int32_t offset_char, Range range, int32_t length_char) {
    return offset_char >= range.end_char    ? offset_char - (range.end_char - range.start_char) + length_char
           : offset_char > range.start_char ? range.start_char + length_char
                                            : offset_char;
}

Item scratch_edit(Arena *arena, const Item *item, bool in_source, Range range, const char *text) {
    Item copy = *item;
    copy.row = 0;
    const char **edited = in_source ? &copy.source : &copy.output, *old = string_or(*edited, "");
    *edited = arena_printf(arena, "%s%s%s", text_slice(arena, old, (Range){0, range.start_char}), text,
                           old + text_byte_of_char(old, range.end_char));
    if (!in_source)
        return copy;
    copy.passages = (PassageList){0};
    const int32_t length_char = text_length_char(text);
    for (size_t i = 0; i < item->passages.count; i++) {
        SourcePassage passage = item->passages.items[i];
        passage.range = (Range){shift(passage.range.start_char, range, length_char),
                                shift(passage.range.end_char, range, length_char)};
        if (passage.range.start_char < passage.range.end_char)
            LIST_PUSH(arena, &copy.passages, passage);
    }
    return copy;
}
