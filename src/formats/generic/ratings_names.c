/* What the names in a ratings table's header mean. */
#include "assay/base/strings.h"
#include "columns.h"
#include "ratings.h"

#include <string.h>

/* Names are as sheet_name_key gives them, and an earlier one wins. */
static const struct {
    const char *name, *usual;
} roles[ROLE_COUNT] = {
    [ROLE_ITEM] = {"item",
                   " itemid unitid item unit subjectid docid documentid sampleid instanceid hitid taskid "
                   "caseid questionid exampleid id uid subject case sample instance patient index "
                   "column1 unnamed0 "},
    [ROLE_TEXT] = {"text", " text sentence utterance content tweet "},
    [ROLE_RATER] = {"rater",
                    " rater raterid annotator annotatorid annotatorname coder coderid worker workerid "
                    "judge judgeid labeler labeller observer reviewer grader "},
    [ROLE_LABEL] = {"label", " label rating annotation judgment judgement grade score vote choice code value "
                             "answer response class category "},
    [ROLE_TASK] = {"task", " task criterion dimension aspect "},
    [ROLE_RATINGS] = {"rater", " r a c j rater annotator ann coder worker judge labeler labeller observer "
                               "reviewer grader rating label annotation "},
    [ROLE_DETAIL] = {"the rating's details", ""},
    [ROLE_META] = {"metadata",
                   " batch group set split fold lang language type category domain topic model system "
                   "note notes comment comments date time seconds round condition "},
};

const char *ratings_role_name(Role role) {
    return roles[role].name;
}

const char *ratings_usual_place(Arena *arena, const char *name, Role role) {
    return strstr(roles[role].usual, arena_printf(arena, " %s ", sheet_name_key(arena, name)));
}

bool ratings_is_numbered(Arena *arena, const char *name) {
    const size_t size = strlen(name);
    size_t stem = size;
    while (stem > 0 && strchr("0123456789", name[stem - 1]))
        stem--;
    if (stem == size && size > 2 && strchr(" _-.", name[size - 2]))
        stem--;
    return stem < size && ratings_usual_place(arena, arena_copy(arena, name, stem), ROLE_RATINGS);
}

/* What was worked out from the ratings, or is known of the item, shares their labels and is nobody's. */
bool ratings_is_derived(Arena *arena, const char *name) {
    static const char derived[] =
        " majority maj mv consensus final gold golden truth groundtruth true correct expected reference "
        "adjudicated resolved agreed agreement agree aggregate aggregated agg overall mean average avg "
        "median "
        "mode total sum min max std sd count confidence "
        /* Criteria and metrics share a scale too. */
        "is has accuracy precision recall faithfulness relevance relevancy fluency coherence consistency "
        "correctness helpfulness toxicity toxic hallucinated hallucination difficulty ";
    const StringList words = column_words(arena, name);
    for (size_t i = 0; i < words.count; i++)
        if (column_word_is(words.items[i], derived))
            return true;
    return false;
}

const char *ratings_mapped_name(const Options *map, Role role) {
    return options_get(map, roles[role].name, role == ROLE_ITEM ? options_get(map, "id", NULL) : NULL);
}

static bool is_same_name(Arena *arena, const char *a, const char *b) {
    const char *key = sheet_name_key(arena, a);
    return *key ? string_equal(key, sheet_name_key(arena, b)) : string_equal(a, b);
}

bool ratings_are_wanted(const Options *options, const Options *map) {
    for (Role role = 0; role < (Role)NAMED_ROLES; role++)
        if (options_get(map, roles[role].name, NULL))
            return true;
    return options_get(options, "raters", NULL);
}

/* A title has fewer cells than the header under it, and no row of ratings has more. */
int ratings_score_header(const StringList *cells, bool is_first, const void *context) {
    (void)is_first;
    (void)context;
    Arena arena = {0};
    int filled = 0, known = 0;
    for (size_t i = 0; i < cells->count; i++) {
        const char *name = string_trim(&arena, cells->items[i]);
        bool is_known = ratings_is_numbered(&arena, name);
        is_known |= field_of_column(&arena, name) != FIELD_COUNT;
        for (Role role = 0; role < (Role)NAMED_ROLES; role++)
            is_known |= ratings_usual_place(&arena, name, role) != NULL;
        filled += *name != '\0';
        known += is_known;
    }
    const bool opens_with_item = ratings_usual_place(&arena, cells->items[0], ROLE_ITEM);
    arena_free(&arena);
    return filled < 2 ? 0 : 2 * (int)cells->count + (known > 1 || opens_with_item);
}

static bool assign_name(const Reading *reading, RatingsLayout *layout, const char *name, Role role,
                        Error *error) {
    const StringList *names = &layout->sheet.names;
    for (size_t i = 0; i < names->count; i++) {
        if (is_same_name(reading->arena, name, names->items[i])) {
            layout->roles[i] = role;
            return true;
        }
    }
    strings_unknown(error, ERROR_FAILURE, "column", name, names);
    return error_prefix(error, "%s", reading->source->name);
}

size_t ratings_count(const RatingsLayout *layout, Role role) {
    size_t count = 0;
    for (size_t i = 0; i < layout->sheet.names.count; i++)
        count += layout->roles[i] == role;
    return count;
}

static void assign_usual(const Reading *reading, RatingsLayout *layout, Role role) {
    const char *best = NULL;
    size_t column = 0;
    for (size_t i = 0; !ratings_mapped_name(reading->map, role) && i < layout->sheet.names.count; i++) {
        const char *place = ratings_usual_place(reading->arena, layout->sheet.names.items[i], role);
        if (layout->roles[i] == ROLE_META && place && (!best || place < best)) {
            best = place;
            column = i;
        }
    }
    if (best)
        layout->roles[column] = role;
}

/* Whether two usual names have an equal claim. Those from "code" on have other meanings too, and give way. */
static bool are_rivals(Arena *arena, const char *taken, const char *other, Role role) {
    enum { STEM_SIZE = 5 };
    if (!ratings_usual_place(arena, other, role))
        return false;
    if (role == ROLE_RATER)
        return strncmp(sheet_name_key(arena, taken), sheet_name_key(arena, other), STEM_SIZE) != 0;
    return ratings_usual_place(arena, other, role) < ratings_usual_place(arena, "code", role);
}

bool ratings_check_rivals(const Reading *reading, const RatingsLayout *layout, Role role, Error *error) {
    const StringList *names = &layout->sheet.names;
    const char *name = roles[role].name;
    for (size_t i = 0; !ratings_mapped_name(reading->map, role) && i < names->count; i++)
        for (size_t j = 0; layout->roles[i] == role && j < names->count; j++)
            if (layout->roles[j] >= ROLE_DETAIL &&
                are_rivals(reading->arena, names->items[i], names->items[j], role))
                return error_set(error,
                                 "%s: both \"%s\" and \"%s\" could be the %s; say which with --map %s=%s or "
                                 "--map %s=%s",
                                 reading->source->name, names->items[i], names->items[j], name, name,
                                 names->items[i], name, names->items[j]);
    return true;
}

bool ratings_assign_names(const Reading *reading, RatingsLayout *layout, Error *error) {
    const char *keys[NAMED_ROLES + 1] = {[NAMED_ROLES] = "id"};
    for (Role role = 0; role < (Role)NAMED_ROLES; role++) {
        const char *name = ratings_mapped_name(reading->map, role);
        keys[role] = roles[role].name;
        if (!string_empty(name) && !assign_name(reading, layout, name, role, error))
            return false;
    }
    const StringList known = {.items = keys, .count = COUNT_OF(keys)};
    for (size_t i = 0; i < reading->map->count; i++)
        if (!strings_contain(&known, reading->map->items[i].key))
            return strings_unknown(error, ERROR_USAGE, "field of --map for ratings",
                                   reading->map->items[i].key, &known);
    const StringList raters = strings_split(reading->arena, options_get(reading->options, "raters", ""), ',');
    for (size_t i = 0; i < raters.count; i++)
        if (!assign_name(reading, layout, raters.items[i], ROLE_RATINGS, error))
            return false;
    if (raters.count == 0)
        assign_usual(reading, layout, ROLE_RATER);
    layout->is_long = ratings_count(layout, ROLE_RATER) > 0;
    if (layout->is_long)
        assign_usual(reading, layout, ROLE_LABEL);
    assign_usual(reading, layout, ROLE_ITEM);
    assign_usual(reading, layout, ROLE_TEXT);
    assign_usual(reading, layout, ROLE_TASK);
    /* Crowd platforms call an item a task. */
    const bool lacks_item =
        layout->is_long && !ratings_count(layout, ROLE_ITEM) && !ratings_count(layout, ROLE_TEXT);
    for (size_t i = 0;
         lacks_item && !ratings_mapped_name(reading->map, ROLE_TASK) && i < layout->sheet.names.count; i++)
        layout->roles[i] = layout->roles[i] == ROLE_TASK ? ROLE_ITEM : layout->roles[i];
    return true;
}
