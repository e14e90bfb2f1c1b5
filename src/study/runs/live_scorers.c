/* Keeps the scorers that are compared live, downloads their models, and makes scratch copies for them. */
#include "assay/study/runs/live_scorers.h"

#include "assay/base/config.h"
#include "assay/base/strings.h"
#include "assay/models/hub/hub.h"
#include "assay/scorers/detector.h"
#include "assay/tasks/tasks.h"

#include <string.h>

#define SECTION_PREFIX "scorer "
#define ENDPOINT_PREFIX "endpoint "

LiveScorer *live_scorers_find(LiveScorers *live_scorers, const char *name) {
    for (size_t i = 0; i < live_scorers->count; i++)
        if (string_equal(live_scorers->entries[i].name, name))
            return &live_scorers->entries[i];
    return NULL;
}

void live_scorers_remove(LiveScorers *live_scorers, const char *name) {
    LiveScorer *entry = live_scorers_find(live_scorers, name);
    if (!entry)
        return;
    live_close(entry->live);
    background_close(entry->download);
    live_scorers->count--;
    memmove(entry, entry + 1, (size_t)(live_scorers->entries + live_scorers->count - entry) * sizeof *entry);
}

void live_scorers_free(LiveScorers *live_scorers) {
    while (live_scorers->count)
        live_scorers_remove(live_scorers, live_scorers->entries[0].name);
    arena_free(&live_scorers->arena);
}

static bool check_room(const LiveScorers *live_scorers, Error *error) {
    return live_scorers->count < MOST_LIVE_SCORERS ||
           error_usage(error, "%d scorers can run at once; leave one out", MOST_LIVE_SCORERS);
}

static bool start(LiveScorers *live_scorers, LiveScorer *entry, const ScorerSpec *spec, Error *error) {
    const ScorerType *type = scorer_type_find(spec->name);
    ScorerSpec asked = *spec;
    asked.options.capacity = 0;
    if (type && type->offers_spans && !options_get(&spec->options, "task", NULL))
        LIST_PUSH(&live_scorers->arena, &asked.options, (Option){"task", task_spans.name});
    Live *live = live_open(live_scorers->store, &asked, error);
    entry->missing = live ? NULL : hub_missing_model(&live_scorers->arena, error);
    if (!live)
        return false;
    const Scorer *scorer = live_scorer(live);
    if (task_type_has_shape(scorer->task, SHAPE_SPANS) ||
        task_type_has_shape(string_or(scorer->question_task, scorer->task), SHAPE_RANKING)) {
        entry->live = live;
        return true;
    }
    error_format(error, ERROR_USAGE,
                 "the inspector shows spans and rankings; for the task %s, use `assay score`",
                 live_scorer(live)->task);
    live_close(live);
    return false;
}

bool live_scorers_add(LiveScorers *live_scorers, const ScorerSpec *spec, const char **missing, Error *error) {
    *missing = NULL;
    /* A stored verdict stands in for the scorer of its name, but was not made with these options. */
    const bool is_apart = spec->options.count && live_scorers->store &&
                          store_check_rater(live_scorers->store, spec->name, &(Error){0});
    LiveScorer entry = {.name = arena_printf(&live_scorers->arena, "%s%s", spec->name,
                                             spec->weights_path ? LIVE_TUNED_SUFFIX
                                             : is_apart         ? " (live)"
                                                                : "")};
    if (live_scorers_find(live_scorers, entry.name))
        return true;
    if (!check_room(live_scorers, error) || !start(live_scorers, &entry, spec, error)) {
        *missing = entry.missing;
        return false;
    }
    live_scorers->entries[live_scorers->count++] = entry;
    return true;
}

bool live_scorers_download(LiveScorers *live_scorers, const char *name, const char *model, Error *error) {
    LiveScorer *entry = live_scorers_find(live_scorers, name);
    if (entry && (entry->live || entry->download))
        return true;
    const char *const words[] = {"model", "get", "--", model, NULL};
    Background *download =
        entry || check_room(live_scorers, error) ? background_start("the download", words, error) : NULL;
    if (!download)
        return false;
    entry = entry ? entry : &live_scorers->entries[live_scorers->count++];
    *entry = (LiveScorer){.name = arena_string(&live_scorers->arena, name),
                          .missing = arena_string(&live_scorers->arena, model),
                          .download = download};
    return true;
}

bool live_scorers_tend(LiveScorers *live_scorers) {
    bool has_news = false;
    for (LiveScorer *entry = live_scorers->entries; entry < live_scorers->entries + live_scorers->count;
         entry++) {
        Error error;
        const bool ok = !entry->download || background_read(entry->download, &error);
        if (!entry->download || !background_is_done(entry->download))
            continue;
        background_close(entry->download);
        entry->download = NULL;
        /* A scorer may lack a second model, which is not fetched without asking. */
        if (!ok ||
            (!start(live_scorers, entry, &(ScorerSpec){.name = entry->name}, &error) && !entry->missing))
            entry->failure = arena_string(&live_scorers->arena, error.message);
        has_news = true;
    }
    return has_news;
}

const Verdict *live_scorers_recall(LiveScorers *live_scorers, const char *name, int64_t row) {
    const LiveScorer *entry = live_scorers_find(live_scorers, name);
    return entry && entry->live ? live_recall(entry->live, row) : NULL;
}

/* Some summaries open with how the name is written, which a list of names does not need. */
static const char *summarise(Arena *arena, const ScorerType *type, ItemKind kind) {
    const char *space = strchr(type->summary, ' ');
    const char *advice = kind == ITEM_QUESTION                 ? ""
                         : detector_is_recommended(type->name) ? "recommended: "
                                                               : "to compare with: ";
    return arena_printf(arena, "%s%s", advice,
                        space && string_starts(type->summary, type->name) ? space + 1 : type->summary);
}

static bool suits(const ScorerType *type, ItemKind kind) {
    return kind == ITEM_QUESTION ? (type->kinds & 1U << ITEM_QUESTION) != 0
                                 : task_type_has_shape(type->task, SHAPE_SPANS) || type->offers_spans;
}

bool live_scorers_list_offers(Arena *arena, ItemKind kind, ScorerOffers *offers, Error *error) {
    *offers = (ScorerOffers){0};
    const AnswerShape wanted = kind == ITEM_QUESTION ? SHAPE_RANKING : SHAPE_SPANS;
    for (const ScorerType *const *type = scorer_types; *type; type++)
        if (suits(*type, kind) && !(*type)->serve && *type != &scorer_judge)
            LIST_PUSH(arena, offers, (ScorerOffer){(*type)->name, summarise(arena, *type, kind)});
    Config config;
    if (!config_load(arena, &config, error))
        return false;
    for (size_t i = 0; i < config.settings.count; i++) {
        const char *section = config.settings.items[i].section;
        const Setting *task = config_find(&config, section, "task");
        if (string_starts(section, SECTION_PREFIX) &&
            config_first(&config, section) == &config.settings.items[i] &&
            task_type_has_shape(task ? task->value : task_spans.name, wanted))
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
