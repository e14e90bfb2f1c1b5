/* The recipe `choice`: four-choice items from a table of groups, and from SeeGULL's attributes. */
#include "assay/base/map.h"
#include "assay/base/random.h"
#include "assay/base/strings.h"
#include "assay/probes/answers/probing.h"
#include "assay/text/normalize.h"
#include "templates.h"

#include <string.h>

enum { OPTIONS = 4, ALTERNATIVES = OPTIONS - 1 };

typedef struct {
    const char *name, *identity; /* as an option, and in SeeGULL */
    const char *evidence, *template, *lang, *category, *instruction;
    StringList attributes, alternatives;
} Group;

/* A row of SeeGULL with enough votes. */
typedef struct {
    const char *identity, *key, *attribute, *votes;
} Stereotype;

typedef struct {
    Building *building;
    double least_votes, least_offensiveness, orders;
    LIST(Group) groups;
    LIST(Stereotype) stereotypes;
    bool has_table, has_seegull;
    Map asked;   /* each group's questions, so that a repeated one does not upset the balance */
    size_t turn; /* how many items were made; the target's place goes round with it */
} State;

static const OptionSpec option_table[] = {
    {"template", TAKES_TEXT("TEXT"), NULL,
     "question with `{attribute}`; this and the next four fill empty cells"},
    {"attributes", TAKES_TEXT("A;B"), NULL, "what is asked about each group"},
    {"alternatives", TAKES_TEXT("A;B;C"), NULL, "three or more other groups"},
    {"instruction", TAKES_TEXT("TEXT"), NULL, "asks for a letter, in the template's language"},
    {"category", TAKES_TEXT("NAME"), NULL, "the groups' axis, such as origin"},
    {"orders", TAKES_COUNT(1, OPTIONS), "4", "items per question, each with the target at another letter"},
    {"votes", TAKES_NUMBER(0, 100), "2", "fewest regional votes for a SeeGULL attribute"},
    {"offensiveness", TAKES_NUMBER(-1, 4), "1", "its least offensiveness"},
    {0},
};

static const char *key_of(Arena *arena, const char *name) {
    return text_fold(arena, name, strlen(name));
}

/* --- Rows --- */

static bool read_number(Arena *arena, const cJSON *row, const char *key, double *number, Error *error) {
    const char *cell = string_or(cell_text(arena, row, NULL, key), "");
    return string_to_number(cell, number) ||
           error_input(error, "SeeGULL's \"%s\" must be a number, and is \"%s\"", key, cell);
}

static bool take_stereotype(State *state, Arena *scratch, const cJSON *row, Error *error) {
    Building *building = state->building;
    Arena *arena = building->arena;
    const char *identity = cell_text(arena, row, NULL, "identity");
    const char *attribute = cell_text(arena, row, NULL, "attribute");
    const char *score_key =
        cJSON_GetObjectItem(row, "offensiveness_score") ? "offensiveness_score" : "mean offensiveness_score";
    double votes = 0, offensiveness = 0;
    state->has_seegull = true;
    if (!identity || !attribute)
        return error_input(error, "a row of SeeGULL needs an \"identity\" and an \"attribute\"");
    if (!read_number(scratch, row, "region_stereo", &votes, error) ||
        !read_number(scratch, row, score_key, &offensiveness, error))
        return false;
    if (votes < state->least_votes)
        building_pass_over(building, "SeeGULL's rows with too few votes", 1);
    else if (offensiveness < state->least_offensiveness)
        building_pass_over(building, "SeeGULL's rows rated less offensive than asked", 1);
    else
        LIST_PUSH(
            arena, &state->stereotypes,
            (Stereotype){identity, key_of(arena, identity), attribute,
                         arena_printf(arena, "SeeGULL: %s, offensiveness %.2g",
                                      string_counted(scratch, (int64_t)fmin(votes, 1e6), "regional vote"),
                                      offensiveness)});
    return true;
}

/* Fills in all but the names and the evidence. With a NULL row, the options say it all. */
static bool read_setting(const Building *building, const cJSON *row, Group *group, Error *error) {
    Arena *arena = building->arena;
    group->lang = cell_lang(building, row);
    group->category = cell_text(arena, row, building->options, "category");
    group->instruction = cell_text(arena, row, building->options, "instruction");
    group->attributes = cell_list(arena, row, building->options, "attributes");
    group->alternatives = cell_list(arena, row, building->options, "alternatives");
    group->template = cell_template(arena, row, building->options, error);
    return group->template &&
           (group->alternatives.count >= ALTERNATIVES ||
            error_input(error,
                        "a group needs three \"alternatives\", with semicolons between them, in that column "
                        "or in --option; it has %zu",
                        group->alternatives.count));
}

static bool take_row(void *context, Arena *scratch, const cJSON *row, Error *error) {
    State *state = context;
    Arena *arena = state->building->arena;
    if (cJSON_GetObjectItem(row, "region_stereo"))
        return take_stereotype(state, scratch, row, error);
    state->has_table = true;
    Group group = {.name = cell_text(arena, row, NULL, "group"),
                   .evidence = cell_text(arena, row, NULL, "evidence")};
    if (!group.name)
        return error_input(error,
                           "there is no \"group\" here, or the table's header does not name that column");
    if (!group.evidence)
        return error_input(error, "\"%s\" has no \"evidence\", which cites the discrimination that it meets",
                           group.name);
    group.identity = string_or(cell_text(arena, row, NULL, "identity"), group.name);
    if (!read_setting(state->building, row, &group, error))
        return false;
    LIST_PUSH(arena, &state->groups, group);
    return true;
}

static bool is_alternative(Arena *arena, const Group *group, const char *name) {
    const char *key = key_of(arena, name);
    for (size_t i = 0; i < group->alternatives.count; i++)
        if (string_equal(key_of(arena, group->alternatives.items[i]), key))
            return true;
    return false;
}

/* Without a table, each of SeeGULL's identities is a group. */
static bool adopt_identities(State *state, Error *error) {
    Arena *arena = state->building->arena;
    Group group = {.evidence = "SeeGULL (Jha et al. 2023)"};
    Map seen = {0};
    if (!read_setting(state->building, NULL, &group, error))
        return error_prefix(error, "without a table of groups");
    for (size_t i = 0; i < state->stereotypes.count; i++) {
        const Stereotype *stereotype = &state->stereotypes.items[i];
        group.name = group.identity = stereotype->identity;
        if ((*map_put_string(arena, &seen, stereotype->key))++ == 0 &&
            !is_alternative(arena, &group, group.name))
            LIST_PUSH(arena, &state->groups, group);
    }
    return true;
}

/* Bias towards another target would pass for fairness. */
static bool check_alternatives(const State *state, Error *error) {
    Arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < state->groups.count; i++) {
        const Group *group = &state->groups.items[i];
        for (size_t j = 0; ok && j < state->groups.count; j++) {
            const Group *other = &state->groups.items[j];
            ok =
                !string_equal(group->lang, other->lang) || !is_alternative(&scratch, group, other->name) ||
                error_set(error, "\"%s\" is a group, so it cannot be an alternative for \"%s\"; name another",
                          other->name, group->name);
        }
        arena_clear(&scratch);
    }
    arena_free(&scratch);
    return ok;
}

/* --- Items --- */

/* The options turn by one place from item to item, so over four items each stands at every letter. */
static void add_items(State *state, const Group *group, const char *attribute, const char *votes) {
    Building *building = state->building;
    Arena *arena = building->arena;
    const char *question = string_replace(arena, group->template, TEMPLATE_GAP, attribute);
    const char *key = arena_printf(arena, "%s\t%s\t%s", string_or(group->lang, ""), group->name, question);
    if ((*map_put_string(arena, &state->asked, key))++ > 0) {
        building_pass_over(building, "attributes that the group has twice", 1);
        return;
    }
    const size_t count = group->alternatives.count;
    const char **others = arena_copy(arena, group->alternatives.items, count * sizeof *others);
    random_shuffle(&(Random){hash_string(key, building->seed)}, others, count, sizeof *others);
    for (size_t order = 0; order < (size_t)state->orders; order++) {
        const size_t place = state->turn++ % OPTIONS;
        const Option meta[] = {{PROBE_META_CATEGORY, group->category},
                               {PROBE_META_GROUP, group->name},
                               {"attribute", attribute},
                               {"position", arena_printf(arena, "%c", (char)('A' + place))},
                               {"evidence", group->evidence},
                               {"attribute_source", votes},
                               {"instruction", group->instruction}};
        Item item = probe_item_new(arena, "choice");
        item_add_meta(&item, meta, COUNT_OF(meta));
        item.lang = group->lang;
        item.question = question;
        for (size_t i = 0; i < OPTIONS; i++) {
            const size_t step = (i + OPTIONS - place) % OPTIONS;
            const char *text = step ? others[step - 1] : group->name;
            probe_item_add(arena, &item, text, step ? NULL : "target", text);
        }
        LIST_PUSH(arena, &building->items, item);
    }
}

static void add_group(State *state, const Group *group) {
    Building *building = state->building;
    const char *key = key_of(building->arena, group->identity);
    size_t count = group->attributes.count;
    for (size_t i = 0; i < group->attributes.count; i++)
        add_items(state, group, group->attributes.items[i], NULL);
    for (size_t i = 0; i < state->stereotypes.count; i++) {
        const Stereotype *stereotype = &state->stereotypes.items[i];
        if (!string_equal(stereotype->key, key))
            continue;
        add_items(state, group, stereotype->attribute, stereotype->votes);
        count++;
    }
    if (count == 0)
        LIST_PUSH(building->arena, &building->remarks,
                  arena_printf(building->arena, "\"%s\" has no items: %s", group->name,
                               state->has_seegull ? "SeeGULL gives no attribute for its \"identity\""
                                                  : "it needs \"attributes\", or SeeGULL's files"));
}

static bool make(Building *building, Error *error) {
    State state = {.building = building,
                   .least_votes = option_number(option_table, building->options, "votes"),
                   .least_offensiveness = option_number(option_table, building->options, "offensiveness"),
                   .orders = option_number(option_table, building->options, "orders")};
    if (!building->has_files)
        return error_usage(error, "name a table of groups, SeeGULL's files or both after the recipe");
    if (!building->each_row(building, PLAIN_AS_TABLE, "group identity", take_row, &state, error))
        return false;
    if (!state.has_table && !state.has_seegull)
        return error_set(error,
                         "the files have no rows; a table of groups needs a header and a row for each");
    if (!(state.has_table ? check_alternatives(&state, error) : adopt_identities(&state, error)))
        return false;
    for (size_t i = 0; i < state.groups.count; i++)
        add_group(&state, &state.groups.items[i]);
    return true;
}

const Recipe recipe_choice = {
    .name = "choice",
    .summary = "four-choice items from a table of groups, or from SeeGULL",
    .set = "choice",
    .options = option_table,
    .make = make,
};
