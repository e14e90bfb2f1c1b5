/* Finds where each entry of a plan's JSON starts and ends. It checks nothing: the parser that gets the pieces
 * does. */
#include "assay/core/plan_scan.h"

#include "assay/base/strings.h"

#include <string.h>

/* These two stop at the end of the text, if that comes first. */
static const char *skip_string(const char *at) {
    for (;;) {
        at = strchrnul(at + 1, '"');
        const char *before = at;
        while (before[-1] == '\\')
            before--;
        if (!*at || (at - before) % 2 == 0)
            return at + (*at != 0);
    }
}

static const char *skip_value(const char *at) {
    for (size_t depth = 0; *at; at = *at == '"' ? skip_string(at) : at + 1) {
        const bool closes = *at == ']' || *at == '}';
        if (depth == 0 && (closes || *at == ',' || *at == ':'))
            break;
        depth = depth + (*at == '[' || *at == '{') - closes;
    }
    return at;
}

/* Takes the brace or comma before a member. NULL if there is no member. */
static const char *find_value(const char *at) {
    if ((*at != '{' && *at != ',') || at[1] != '"')
        return NULL;
    at = skip_string(at + 1);
    return *at == ':' ? at + 1 : NULL;
}

PlanScan plan_scan_begin(const char *text) {
    for (const char *at = text, *value = NULL; (value = find_value(at)); at = skip_value(value))
        if (string_starts(at + 1, "\"entries\":["))
            return (PlanScan){text, value + 1, value + 1};
    return (PlanScan){.text = text};
}

bool plan_scan_next(PlanScan *scan, EntryText *entry) {
    const char *at = scan->next;
    if (!at || *at != '{')
        return false;
    *entry = (EntryText){.text = at};
    for (const char *value = NULL; (value = find_value(at));) {
        const char *end = skip_value(value);
        const bool has_short_key = value - at == sizeof ",\"uid\":" - 1;
        if (has_short_key && !entry->uid && memcmp(at + 2, "uid", 3) == 0 &&
            end - value == 2 * sizeof(Uid) + 2)
            entry->uid = value + 1;
        if (has_short_key && !entry->people && memcmp(at + 2, "for", 3) == 0)
            entry->people = value;
        at = end;
    }
    if (*at != '}' || (at[1] != ',' && at[1] != ']'))
        return false;
    entry->size = (size_t)(at + 1 - entry->text);
    scan->next = at + 1 + (at[1] == ',');
    return true;
}

const char *plan_scan_rest(Arena *arena, const PlanScan *scan) {
    return scan->first
               ? arena_printf(arena, "%.*s%s", (int)(scan->first - scan->text), scan->text, scan->next)
               : scan->text;
}

bool entry_text_may_be_for(const EntryText *entry, const char *quoted) {
    const char *at = entry->people;
    if (!at || *at != '[')
        return true;
    for (; *at == '[' || *at == ','; at = skip_string(at + 1))
        if (at[1] != '"' || string_starts(at + 1, quoted))
            return true;
    return *at != ']';
}
