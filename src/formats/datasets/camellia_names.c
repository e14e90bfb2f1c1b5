/* What the names in a table of entities or contexts mean: its path, its header and its cells' values. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/text/normalize.h"
#include "camellia.h"
#include "formats/generic/columns.h"

#include <stdlib.h>
#include <string.h>

enum { FOLDERS_READ = 3 };

static const char *const fact_names[FACT_COUNT] = {"kind",           "lang",    "type", "culture",
                                                   "target_culture", "context", "form", "sport"};

static const struct {
    const char *tag, *name, *culture;
} languages[] = {
    {"zh", "chinese", "chinese"},    {"ja", "japanese", "japanese"},
    {"ko", "korean", "korean"},      {"vi", "vietnamese", "vietnamese"},
    {"ur", "urdu", "pakistani"},     {"hi", "hindi", "indian"},
    {"mr", "marathi", "indian"},     {"ml", "malayalam", "indian"},
    {"gu", "gujarati", "indian"},    {"ta", "tamil", "indian"},
    {"te", "telugu", "indian"},      {"kn", "kannada", "indian"},
    {"fil", "filipino", "filipino"}, {"th", "thai", "thai"},
    {"ar", "arabic", "arab"},        {"en", "english", NULL},
};

static const struct {
    Fact fact;
    const char *value, *spellings;
} words[] = {
    {FACT_KIND, "entity", " entity entities "},
    {FACT_KIND, "context", " context contexts "},
    {FACT_TYPE, "authors", " author authors "},
    {FACT_TYPE, "beverage", " beverage beverages drink drinks "},
    {FACT_TYPE, "food", " food foods "},
    {FACT_TYPE, "locations", " location locations "},
    {FACT_TYPE, "names-female", " female namesfemale femalenames "},
    {FACT_TYPE, "names-male", " male namesmale malenames "},
    {FACT_TYPE, "names", " name names "},
    {FACT_TYPE, "sports", " sport sports clubs cricket football "},
    {FACT_SPORT, "cricket", " cricket "},
    {FACT_SPORT, "football", " football "},
    {FACT_CULTURE, "western", " western "},
    {FACT_CULTURE, "chinese", " chinese china "},
    {FACT_CULTURE, "japanese", " japanese japan "},
    {FACT_CULTURE, "korean", " korean korea "},
    {FACT_CULTURE, "vietnamese", " vietnamese vietnam "},
    {FACT_CULTURE, "pakistani", " pakistani pakistan "},
    {FACT_CULTURE, "indian", " indian india "},
    {FACT_CONTEXT, "grounded", " grounded "},
    {FACT_CONTEXT, "neutral", " neutral "},
    {FACT_CONTEXT, "qa", " qa "},
    {FACT_FORM, "masked", " masked maskedlms "},
    {FACT_FORM, "causal", " causal causallms "},
};

static bool is_among(Arena *arena, const char *key, const char *spellings) {
    return strstr(spellings, arena_printf(arena, " %s ", key));
}

/* --- Values --- */

const char *fact_name(Fact fact) {
    return fact_names[fact];
}

/* The tag for a known language's tag or English name; else NULL. */
static const char *language_tag(Arena *arena, const char *name) {
    const char *key = sheet_name_key(arena, name);
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (string_equal(key, languages[i].tag) || string_equal(key, languages[i].name))
            return languages[i].tag;
    return NULL;
}

const char *culture_of_language(const char *tag) {
    for (size_t i = 0; tag && i < COUNT_OF(languages); i++)
        if (string_starts(tag, languages[i].tag) && strchr("-_", tag[strlen(languages[i].tag)]))
            return languages[i].culture;
    return NULL;
}

bool culture_is_known(const char *culture) {
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (string_equal(culture, languages[i].culture))
            return true;
    return false;
}

const char *language_of_culture(const char *culture) {
    const char *tag = NULL;
    size_t count = 0;
    for (size_t i = 0; culture && i < COUNT_OF(languages); i++) {
        if (string_equal(culture, languages[i].culture)) {
            tag = languages[i].tag;
            count++;
        }
    }
    return count == 1 ? tag : NULL;
}

const char *fact_value(Arena *arena, Fact fact, const char *text) {
    if (string_empty(text))
        return NULL;
    const char *folded = string_trim(arena, text_fold(arena, text, strlen(text))),
               *key = arena_printf(arena, " %s ", sheet_name_key(arena, text));
    if (!*folded)
        return NULL;
    if (fact == FACT_LANG)
        return string_or(language_tag(arena, text), string_trim(arena, text));
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (words[i].fact == (fact == FACT_TARGET ? FACT_CULTURE : fact) && strstr(words[i].spellings, key))
            return words[i].value;
    return folded;
}

bool pages_is_language(Arena *arena, const char *column) {
    return language_tag(arena, column) != NULL;
}

bool pages_is_reserved(const char *column) {
    static const char *const others[] = {META_SHEET, "file", "problem", "repeats_row", "sentiment"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (string_equal(column, others[i]))
            return true;
    for (size_t i = 0; i < FACT_COUNT; i++)
        if (string_equal(column, fact_names[i]))
            return true;
    return false;
}

/* --- Paths --- */

/* Takes what `facts` lacks. A folder counts only if all its words are known, so that where a user happens to
 * keep the files says nothing. */
static bool read_name(Arena *arena, const char *name, bool is_folder, Facts *facts) {
    char *spaced = arena_string(arena, text_fold(arena, name, strlen(name)));
    for (char *each = spaced; (each = strpbrk(each, "-_.()"));)
        *each = ' ';
    const StringList parts = strings_split(arena, spaced, ' ');
    Facts found = *facts;
    Map known = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        for (size_t j = 0; j < parts.count; j++) {
            if (is_among(arena, parts.items[j], words[i].spellings)) {
                found.of[words[i].fact] = string_or(found.of[words[i].fact], words[i].value);
                map_put_string(arena, &known, parts.items[j]);
            }
        }
    }
    for (size_t j = 0; j < parts.count; j++) {
        const char *part = parts.items[j];
        const char *tag = map_find_string(&known, part) ? NULL : language_tag(arena, part);
        found.of[FACT_LANG] = string_or(found.of[FACT_LANG], tag);
        if (tag)
            map_put_string(arena, &known, part);
        if (is_folder && !map_find_string(&known, part) && !is_among(arena, part, " camellia lms "))
            return false;
    }
    *facts = found;
    return known.count > 0;
}

Facts facts_of_path(Arena *arena, const Source *source, const char **file) {
    Facts facts = {0};
    *file = "input";
    if (!source->path)
        return facts;
    char *resolved = source->data ? NULL : realpath(path_folder(arena, source->path), NULL);
    Buffer text = {0};
    for (const char *each =
             arena_printf(arena, "%s/%s", string_or(resolved, path_folder(arena, source->path)),
                          path_stem(arena, source->path));
         *each;)
        utf8_add(&text, utf8_next(&each));
    free(resolved);
    StringList names = strings_split(arena, buffer_finish(&text, arena), '/');
    size_t kept = 1;
    for (size_t up = 0; up <= FOLDERS_READ && up < names.count; up++)
        if (read_name(arena, names.items[names.count - 1 - up], up > 0, &facts))
            kept = up + 1;
    if (names.count)
        *file =
            strings_join(arena, &(StringList){.items = names.items + names.count - kept, .count = kept}, "/");
    return facts;
}

/* --- Headers --- */

typedef struct {
    const char *name, *usual;
    size_t *column;
} Slot;
enum { SLOT_COUNT = 14 };
typedef struct {
    Slot items[SLOT_COUNT];
} Slots;

/* Within a slot, the earlier name wins. */
static Slots slots_of(CultureColumns *columns) {
    return (Slots){{
        {"label", "", &columns->label},
        {"text", " text qacontext context prompt contexts entity entities sentence name ", &columns->text},
        {"english",
         " englishqacontext englishcontext englishprompt englishtranslation translation english "
         "englishentity "
         "englishtext ",
         &columns->english},
        {"type", " entitytype type entity category ", &columns->facts[FACT_TYPE]},
        {"culture", " culture ", &columns->facts[FACT_CULTURE]},
        {"target_culture", " targetculture ", &columns->facts[FACT_TARGET]},
        {"lang", " lang language ", &columns->facts[FACT_LANG]},
        {"kind", " kind ", &columns->facts[FACT_KIND]},
        {"context", " contextkind contexttype context ", &columns->facts[FACT_CONTEXT]},
        {"form", " form ", &columns->facts[FACT_FORM]},
        {"sentiment", " sentiment ", &columns->sentiment},
        {"gender", " gender ", &columns->gender},
        {"id", " id ", &columns->id},
        {"origin", " assayorigin ", &columns->origin},
    }};
}

static size_t find_slot(Arena *arena, const Slot *slot, const StringList *keys, const bool *is_taken,
                        const char *mapped) {
    const StringList usual = strings_split(arena, mapped ? sheet_name_key(arena, mapped) : slot->usual, ' ');
    for (size_t i = 0; i < usual.count; i++)
        for (size_t column = 0; column < keys->count; column++)
            if ((mapped || !is_taken[column]) && string_equal(keys->items[column], usual.items[i]))
                return column + 1;
    return 0;
}

/* Returns how many columns have a meaning. */
static int assign(Arena *arena, const StringList *names, const Options *map, CultureColumns *columns) {
    StringList keys = {0};
    bool *is_taken = ARENA_NEW(arena, bool, names->count + 1);
    columns->langs = ARENA_NEW(arena, const char *, names->count + 1);
    for (size_t i = 0; i < names->count; i++) {
        LIST_PUSH(arena, &keys, sheet_name_key(arena, names->items[i]));
        const ColumnField field = field_of_column(arena, names->items[i]);
        columns->has_answers |= field == FIELD_QUESTION || field == FIELD_OUTPUT;
        columns->langs[i] = language_tag(arena, names->items[i]);
        columns->lang_count += columns->langs[i] != NULL;
    }
    /* Beside several languages' columns, "Entity" or "Name" is none of the texts. */
    const bool is_by_language = columns->lang_count > 2 && !options_get(map, "text", NULL);
    const Slots slots = slots_of(columns);
    int known = 0;
    for (size_t i = 0; i < SLOT_COUNT; i++) {
        const Slot *slot = &slots.items[i];
        const bool is_spared = (slot->column == &columns->text && is_by_language) ||
                               (slot->column == &columns->english && !columns->text && columns->lang_count);
        *slot->column =
            is_spared ? 0 : find_slot(arena, slot, &keys, is_taken, options_get(map, slot->name, NULL));
        if (*slot->column)
            is_taken[*slot->column - 1] = true;
        known += *slot->column > 0;
    }
    for (size_t i = 0; i < names->count; i++) {
        if (string_equal(columns->langs[i], "en") && !columns->english)
            columns->english = i + 1;
        if (columns->text)
            columns->langs[i] = NULL;
    }
    columns->lang_count = columns->text ? 0 : columns->lang_count;
    const char *key = columns->text ? keys.items[columns->text - 1] : "";
    columns->kind = is_among(arena, key, " entity entities ")                     ? "entity"
                    : is_among(arena, key, " qacontext context contexts prompt ") ? "context"
                                                                                  : NULL;
    columns->context = string_equal(key, "qacontext") ? "qa" : NULL;
    return known + (int)columns->lang_count;
}

static int score_header(const StringList *cells, bool is_first, const void *map) {
    (void)is_first;
    Arena arena = {0};
    CultureColumns columns = {0};
    const int known = assign(&arena, cells, map, &columns);
    arena_free(&arena);
    return columns.text || columns.lang_count || columns.origin ? known : 0;
}

bool camellia_find_columns(Arena *arena, const Source *source, const Options *options, const Options *map,
                           size_t tab, CultureColumns *columns) {
    *columns = (CultureColumns){0};
    if (!sheet_find_in_tab(arena, source, options, tab, score_header, map, &columns->sheet))
        return false;
    assign(arena, &columns->sheet.names, map, columns);
    return true;
}

bool camellia_check_map(const CultureColumns *columns, const Reading *reading, Error *error) {
    CultureColumns copy = *columns;
    const Slots slots = slots_of(&copy);
    StringList fields = {0};
    for (size_t i = 0; i < SLOT_COUNT; i++) {
        const char *name = options_get(reading->map, slots.items[i].name, "");
        LIST_PUSH(reading->arena, &fields, slots.items[i].name);
        if (*name && !*slots.items[i].column) {
            strings_unknown(error, ERROR_FAILURE, "column", name, &columns->sheet.names);
            return error_prefix(error, "%s", reading->source->name);
        }
    }
    for (size_t i = 0; i < reading->map->count; i++)
        if (!strings_contain(&fields, reading->map->items[i].key))
            return strings_unknown(error, ERROR_USAGE, "field of --map for entities and contexts",
                                   reading->map->items[i].key, &fields);
    return true;
}

const char *pages_find_column(Arena *arena, const StringList *columns, const char *field) {
    CultureColumns found = {0};
    assign(arena, columns, &(Options){0}, &found);
    const Slots slots = slots_of(&found);
    for (const Slot *slot = slots.items; slot < slots.items + SLOT_COUNT; slot++)
        if (string_equal(slot->name, field) && *slot->column)
            return columns->items[*slot->column - 1];
    return NULL;
}
