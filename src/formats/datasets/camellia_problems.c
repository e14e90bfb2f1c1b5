/* Finds and reports what is wrong in a table of entities or contexts. The items keep their texts. */
#include "assay/base/strings.h"
#include "assay/text/normalize.h"
#include "camellia.h"

#include <inttypes.h>
#include <string.h>

#define MASK "[MASK]"

static void mark(Item *item, const char *problem) {
    cJSON *list = cJSON_GetObjectItemCaseSensitive(item->meta, "problem");
    cJSON_AddItemToArray(list ? list : cJSON_AddArrayToObject(item->meta, "problem"),
                         cJSON_CreateString(problem));
}

void problems_check_mask(const Reading *reading, Item *item, const char *column, const char *text,
                         bool is_translation) {
    int masks = 0;
    for (const char *each = text; (each = strstr(each, MASK)); each++)
        masks++;
    if (masks == 1)
        return;
    static const char *const problems[2][2] = {{"no-mask", "double-mask"},
                                               {"english-no-mask", "english-double-mask"}};
    mark(item, problems[is_translation][masks > 1]);
    if (column && masks)
        progress_warn(reading->progress, "%s:%" PRId64 ": \"%s\" has " MASK " %d times, and needs it once",
                      reading->source->name, reading->line, column, masks);
    else if (column)
        progress_warn(reading->progress, "%s:%" PRId64 ": \"%s\" has a broken or missing " MASK,
                      reading->source->name, reading->line, column);
}

void problems_check_duplicate(Problems *problems, const Reading *reading, Arena *arena, Item *item,
                              int64_t row) {
    Uid key = uid_add_string((Uid){0}, string_trim(arena, text_fold(arena, item->text, strlen(item->text))));
    key = uid_add_string(uid_add_string(key, item->lang), json_get_string(item->meta, "type"));
    int64_t *first = map_put(reading->arena, &problems->first_rows, &key, sizeof key);
    if (!*first) {
        *first = row;
        return;
    }
    mark(item, "duplicate");
    json_set(item->meta, "repeats_row", cJSON_CreateNumber((double)*first));
    if (problems->duplicates++ == 0) {
        problems->first_duplicate = reading->line;
        problems->first_original = *first;
    }
}

void problems_summarise(const Problems *problems, const Reading *reading) {
    if (problems->duplicates)
        progress_warn(reading->progress, "%s:%" PRId64 ": duplicate of row %" PRId64 " (%s in this file)",
                      reading->source->name, problems->first_duplicate, problems->first_original,
                      string_counted(reading->arena, problems->duplicates, "duplicate"));
    if (problems->duplicates && reading->notes)
        notes_add(reading->notes,
                  "a file has duplicates, which stay separate items; `assay list STUDY --where "
                  "problem:duplicate` lists every one",
                  reading->source->name);
}

/* A slip of the fingers keeps a word's start, and nearly its length. */
static const char *nearest_sentiment(const char *key) {
    static const char *const sentiments[] = {"positive", "negative", "neutral"};
    enum { START_BYTE = 3, SLIP_BYTE = 2 };
    const size_t size = strlen(key);
    for (size_t i = 0; i < COUNT_OF(sentiments); i++)
        if (strncmp(key, sentiments[i], START_BYTE) == 0 && size <= strlen(sentiments[i]) + SLIP_BYTE &&
            strspn(key, sentiments[i]) + 1 >= size)
            return sentiments[i];
    return NULL;
}

bool problems_read_sentiment(const Reading *reading, Arena *arena, const char *cell, bool warns, Item *item,
                             cJSON *fields, Error *error) {
    const char *key = sheet_name_key(arena, cell), *sentiment = nearest_sentiment(key);
    if (!*key)
        return true;
    if (!sentiment)
        return error_input(error, "the sentiment \"%s\" is not positive, negative or neutral", cell);
    json_set(fields, "sentiment", cJSON_CreateString(sentiment));
    if (string_equal(key, sentiment))
        return true;
    json_set(fields, "sentiment_as_written", cJSON_CreateString(cell));
    mark(item, "misspelt-sentiment");
    if (warns)
        progress_warn(reading->progress,
                      "%s:%" PRId64 ": the sentiment \"%s\" is misspelt, and is taken as %s",
                      reading->source->name, reading->line, cell, sentiment);
    return true;
}
