/* The fields of a verdict of tags, and what a tag's name may be. */
#include "assay/core/tags.h"

#include "assay/base/strings.h"
#include "assay/text/normalize.h"
#include "assay/text/tidy.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_TAG_CHAR = 80, STEP_DIGITS = 8, LAST_STEP = 99999999, LAST_GENERATION = INT32_MAX - 2 };

bool verdict_is_tags(const Verdict *verdict) {
    return string_equal(verdict->type, TASK_TAGS);
}

WrittenNames verdict_tags(Arena *arena, const Verdict *verdict) {
    WrittenNames tags = {0};
    const cJSON *generation = json_first(json_get(verdict->fields, "generations"));
    JSON_EACH(tag, verdict->status == STATUS_ANSWERED ? json_get(verdict->fields, "tags") : NULL) {
        WrittenName name = {.text = cJSON_GetStringValue(tag)};
        if (!json_integer(generation, 0, LAST_GENERATION, &name.generation))
            name.generation = 0;
        if (name.text)
            LIST_PUSH(arena, &tags, name);
        generation = generation ? generation->next : NULL;
    }
    return tags;
}

const char *verdict_tag_step(const Verdict *verdict) {
    const char *step = verdict_is_tags(verdict) ? json_get_string(verdict->fields, "step") : NULL;
    return step && strspn(step, "0123456789") == STEP_DIGITS ? step : NULL;
}

/* The random end tells apart the steps that two copies took at the same count. */
const char *tag_step_after(Arena *arena, const char *latest) {
    const long count = strtol(string_or(latest, "0"), NULL, 10);
    return arena_printf(arena, "%0*ld-%.8s", STEP_DIGITS, MIN(count, LAST_STEP - 1) + 1,
                        uid_text(uid_random()).text);
}

Verdict tags_verdict(Arena *arena, const char *person, const char *part, const WrittenNames *tags,
                     const char *note, const char *step) {
    cJSON *fields = json_new_object(arena);
    cJSON *names = tags->count ? cJSON_AddArrayToObject(fields, "tags") : NULL;
    bool is_reused = false;
    for (size_t i = 0; i < tags->count; i++) {
        cJSON_AddItemToArray(names, cJSON_CreateString(tags->items[i].text));
        is_reused |= tags->items[i].generation > 0;
    }
    cJSON *generations = is_reused ? cJSON_AddArrayToObject(fields, "generations") : NULL;
    for (size_t i = 0; generations && i < tags->count; i++)
        cJSON_AddItemToArray(generations, cJSON_CreateNumber(tags->items[i].generation));
    json_set_string(fields, "step", step);
    return (Verdict){.uid = uid_random(),
                     .task = TASK_TAGS,
                     .type = TASK_TAGS,
                     .rater = person,
                     .part = part,
                     .origin = ORIGIN_PERSON,
                     .status = tags->count || note ? STATUS_ANSWERED : STATUS_UNJUDGED,
                     .note = note,
                     .fields = fields};
}

static bool check_names(const cJSON *names, Error *error) {
    Arena arena = {0};
    bool ok = !names || cJSON_IsArray(names) || error_input(error, "\"tags\" must be a list of names");
    JSON_EACH(entry, names) {
        const char *name = cJSON_GetStringValue(entry);
        ok = ok && (name || error_input(error, "\"tags\" must be a list of names")) &&
             tag_check(name, error) &&
             (string_equal(name, tag_tidy(&arena, name)) ||
              error_input(error, "write the tag \"%s\" as \"%s\"", name, tag_tidy(&arena, name)));
    }
    arena_free(&arena);
    return ok;
}

bool tags_validate(const Verdict *verdict, const Item *item, Error *error) {
    Range span;
    if (!string_equal(verdict->task, TASK_TAGS))
        return error_input(error, "the task of tags must be \"" TASK_TAGS "\"");
    if (verdict->has_spans || verdict->words.count || verdict->score.is_set || verdict->flagged ||
        verdict->repeat || verdict->status == STATUS_SKIPPED || uid_is_set(verdict->run) ||
        uid_is_set(verdict->of) || verdict->of_rater)
        return error_input(error, "a verdict of tags holds only \"tags\", a \"note\" and a \"part\"");
    if (verdict->part &&
        !(part_to_range(verdict->part, &span) && span.end_char <= text_length_char(item_target(item))))
        return error_input(error, "the \"part\" of tags must be START-END within the text, and not \"%s\"",
                           verdict->part);
    return check_names(json_get(verdict->fields, "tags"), error);
}

const char *tag_tidy(Arena *arena, const char *typed) {
    const char *name = text_tidy(arena, typed);
    return name + strspn(name, "# ");
}

bool tag_check(const char *name, Error *error) {
    if (!*name)
        return error_input(error, "a tag needs a name");
    if (tags_last_byte(name) > 0)
        return error_input(error, "the tag \"%.100s\" has a comma, which separates tags; leave it out", name);
    if (*name == '-')
        return error_input(error, "a tag cannot start with -, which removes one");
    return text_length_char(name) <= LONGEST_TAG_CHAR ||
           error_input(error, "a tag has at most %d characters; put the rest in a note", LONGEST_TAG_CHAR);
}

/* Of the comma that starts here, or 0. */
static size_t comma_size(const char *at) {
    static const char *const commas[] = {",", "，", "、", "،"};
    for (size_t i = 0; i < COUNT_OF(commas); i++)
        if (string_starts(at, commas[i]))
            return strlen(commas[i]);
    return 0;
}

StringList tags_split(Arena *arena, const char *line) {
    StringList names = {0};
    while (*line) {
        size_t size = 0;
        while (line[size] && !comma_size(line + size))
            size++;
        const char *name = tag_tidy(arena, arena_copy(arena, line, size));
        if (*name)
            strings_add_unique(arena, &names, name);
        line += size + comma_size(line + size);
    }
    return names;
}

size_t tags_last_byte(const char *line) {
    size_t start_byte = 0;
    for (size_t i = 0; line[i]; i++)
        if (comma_size(line + i))
            start_byte = i + comma_size(line + i);
    return start_byte;
}

const char *tag_match(Arena *arena, const StringList *known, const char *name) {
    if (strings_contain(known, name))
        return name;
    const char *folded = text_fold(arena, name, strlen(name));
    for (size_t i = 0; i < known->count; i++)
        if (string_equal(folded, text_fold(arena, known->items[i], strlen(known->items[i]))))
            return known->items[i];
    return name;
}
