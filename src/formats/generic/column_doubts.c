/* A column's name is not enough: stops where another column, or the value itself, suggests a second reading.
 */
#include "columns.h"

#include "assay/base/strings.h"
#include "formats/io/literal.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* --- Names --- */

bool column_word_is(const char *word, const char *among) {
    const size_t size = strlen(word);
    for (const char *at = among; size && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[size] == ' ')
            return true;
    return false;
}

StringList column_words(Arena *arena, const char *name) {
    Buffer spaced = {0};
    for (const unsigned char *at = (const unsigned char *)name, *start = at; *at; at++) {
        if (at > start && ((isupper(*at) && islower(at[-1])) || !isdigit(*at) != !isdigit(at[-1])))
            buffer_add_byte(&spaced, ' ');
        buffer_add_byte(&spaced, (char)(*at >= 0x80 || isalnum(*at) ? tolower(*at) : ' '));
    }
    return strings_split(arena, buffer_finish(&spaced, arena), ' ');
}

bool column_names_language(Arena *arena, const char *name) {
    static const char languages[] =
        " ar bn cs da de el en es fa fi fr gu he hi hu it ja jp kn ko ml mr nl pl pt ro ru sv sw ta te th tr "
        "uk "
        "ur vi zh eng arabic chinese english french german hindi italian japanese korean portuguese russian "
        "spanish urdu vietnamese translated translation ";
    const StringList words = column_words(arena, name);
    return words.count && (column_word_is(words.items[0], languages) ||
                           column_word_is(words.items[words.count - 1], languages));
}

static const char output_words[] = " answer response output completion generation prediction summary reply ";
static const char vague_outputs[] = " result reply generated predicted pred hypothesis outputs responses ";

ColumnField column_search_hint(Arena *arena, const char *name) {
    static const char others[] =
        " gold golden correct true right expected reference ref target ideal human truth is has judge grader "
        "eval evaluator user raw tool id ok ms ";
    static const char systems[] = " gpt llama claude gemini mistral qwen llm rag baseline generated text ";
    static const char sources[] =
        " context contexts passage passages document documents docs chunks evidence snippets article text "
        "content ";
    const StringList words = column_words(arena, name);
    if (words.count == 0)
        return FIELD_COUNT;
    const char *last = words.items[words.count - 1];
    bool is_output = words.count == 1
                         ? column_word_is(last, vague_outputs)
                         : column_word_is(last, output_words) ||
                               (column_word_is(words.items[0], output_words) &&
                                (strlen(words.items[1]) <= 2 || column_word_is(words.items[1], systems)));
    for (size_t i = 0; i < words.count; i++)
        is_output &= !column_word_is(words.items[i], others);
    return is_output ? FIELD_OUTPUT : column_word_is(last, sources) ? FIELD_SOURCE : FIELD_COUNT;
}

/* --- Values --- */

bool column_is_prose(const char *text) {
    enum { LONG_BYTE = 60, SENTENCE_SPACES = 2 };
    const size_t size = strlen(text);
    size_t spaces = 0;
    for (size_t i = 0; i < size && i <= LONG_BYTE; i++)
        spaces += text[i] == ' ';
    return size > LONG_BYTE || (spaces >= SENTENCE_SPACES && strchr(".?!", text[size - 1])) ||
           string_ends(text, "\u3002");
}

static bool holds_prose(const cJSON *value) {
    return json_first(value) || (cJSON_IsString(value) && column_is_prose(value->valuestring));
}

bool column_is_address(const char *text) {
    const char *dot = strrchr(text, '.');
    return !strpbrk(text, " \n") &&
           (string_starts(text, "http://") || string_starts(text, "https://") ||
            (dot && column_word_is(dot + 1, " pdf txt md html htm docx doc json csv xml pptx ")));
}

/* Such as "wikipedia" and "New York Times". */
static bool is_name(const char *text) {
    enum { MOST_BYTE = 32 };
    const size_t size = strnlen(text, MOST_BYTE);
    return size > 0 && size < MOST_BYTE && isalnum((unsigned char)text[size - 1]);
}

/* --- Doubts --- */

bool columns_ask(const Reading *reading, ColumnField field, const char *one, const char *other,
                 Error *error) {
    const char *name = field_name(field);
    return error_set(error,
                     "%s:%" PRId64 ": both \"%s\" and \"%s\" could be the %s; say which with --map %s=%s or "
                     "--map %s=%s",
                     reading->source->name, reading->line, one, other, name, name, one, name, other);
}

static bool check_output(const Reading *reading, Arena *arena, const Columns *columns, Error *error) {
    const char *path = columns->path[FIELD_OUTPUT];
    StringList rivals = {0};
    JSON_EACH(member, columns->rest) {
        if (column_hint(arena, member->string) == FIELD_OUTPUT && !cJSON_IsNull(member) &&
            !cJSON_IsBool(member) && !(path && column_names_language(arena, member->string)) &&
            (!path || holds_prose(member) ||
             !column_word_is(sheet_name_key(arena, member->string), vague_outputs)))
            LIST_PUSH(arena, &rivals, member->string);
    }
    if (rivals.count == 0 || columns->is_mapped[FIELD_OUTPUT] || columns->path[FIELD_CANDIDATES])
        return true;
    /* "model_answer" says what it is, where "answer" may be the right one. */
    if (path)
        return !column_word_is(sheet_name_key(arena, path), output_words) ||
               columns_ask(reading, FIELD_OUTPUT, path, rivals.items[0], error);
    return string_equal(reading->kind, "question") ||
           error_set(error,
                     "%s:%" PRId64 ": \"%s\" may hold the outputs (--map output=%s), or the rows may be "
                     "questions alone (--map output=)%s; say which",
                     reading->source->name, reading->line, strings_join(arena, &rivals, "\" or \""),
                     strings_join(arena, &rivals, " or --map output="),
                     rivals.count > 1 ? ", or each may be a system's (--map output.NAME=COLUMN for each)"
                                      : "");
}

/* "source" as often says where a row came from. */
static bool check_source(const Reading *reading, Arena *arena, const Columns *columns, Error *error) {
    const char *path = columns->path[FIELD_SOURCE];
    const cJSON *value = columns->value[FIELD_SOURCE];
    if (!value || columns->is_mapped[FIELD_SOURCE])
        return true;
    const char *text = string_or(cJSON_GetStringValue(cJSON_IsArray(value) ? value->child : value), "");
    const bool is_vague = strcasecmp(path, "source") == 0 || strcasecmp(path, "sources") == 0;
    const bool is_origin = column_is_address(text) || is_name(text),
               is_word = is_origin && !strchr(text, ' ');
    JSON_EACH(member, is_vague || is_origin ? columns->rest : NULL) {
        const bool is_usual = field_of_column(arena, member->string) == FIELD_SOURCE;
        const bool is_likely = is_usual || column_hint(arena, member->string) == FIELD_SOURCE ||
                               (is_vague && is_word && cJSON_IsString(member));
        if ((is_vague && is_usual && !cJSON_IsNull(member)) ||
            (is_origin && (is_vague || is_word) && is_likely && holds_prose(member)))
            return columns_ask(reading, FIELD_SOURCE, path, member->string, error);
    }
    if (is_vague && is_word)
        reading_note(reading,
                     arena_printf(arena,
                                  "\"%s\" is taken as the text that the model was given, though it is "
                                  "one word; --map source= keeps it as metadata",
                                  path));
    static const char origins[] = " wikipedia wiki web internet arxiv pubmed reddit twitter news synthetic ";
    return !(column_is_address(text) ||
             (is_vague && is_word && column_word_is(sheet_name_key(arena, text), origins))) ||
           error_set(error,
                     "%s:%" PRId64
                     ": \"%s\" holds a name or an address, which may be all that the model was given (--map "
                     "source=%s) or only metadata (--map source=); say which",
                     reading->source->name, reading->line, path, path);
}

/* Tracing tools write a call's messages or arguments into a cell. Any other JSON may be what a model wrote.
 */
static bool check_wrapping(const Reading *reading, Arena *arena, const Columns *columns, ColumnField field,
                           Error *error) {
    const char *text = cJSON_GetStringValue(columns->value[field]), *path = columns->path[field];
    const cJSON *value = text && !columns->is_mapped[field] ? literal_parse(arena, text) : NULL;
    const cJSON *record = cJSON_IsArray(value) ? json_first(value) : value;
    const char *inside = json_get(record, "role")       ? cJSON_IsArray(value) ? "[-1].content" : ".content"
                         : json_get(record, "messages") ? ".messages[-1].content"
                         : json_get(json_first(json_get(record, "choices")), "message")
                             ? ".choices[0].message.content"
                         : json_get(record, "kwargs") ? ".kwargs.KEY"
                                                      : NULL;
    const char *name = field_name(field);
    return !inside ||
           error_set(error,
                     "%s:%" PRId64 ": \"%s\" holds a call's messages or arguments; take the %s out "
                     "of it with --map '%s=%s%s', or all of it as text with --map %s=%s",
                     reading->source->name, reading->line, path, name, name, path, inside, name, path);
}

/* A passage that stayed metadata would make all that it supports look invented. */
static bool check_numbered_passages(const Reading *reading, Arena *arena, const Columns *columns,
                                    Error *error) {
    JSON_EACH(member, columns->is_mapped[FIELD_SOURCE] ? NULL : columns->rest) {
        const StringList words = column_words(arena, member->string);
        if (words.count >= 2 && isdigit((unsigned char)words.items[words.count - 1][0]) &&
            holds_prose(member) &&
            column_word_is(words.items[words.count - 2],
                           " context passage document doc chunk evidence snippet source "))
            return error_set(
                error,
                "%s:%" PRId64
                ": \"%s\" may be one of the source's passages (put them all in one column, as a JSON list), "
                "or metadata (--map source=%s); say which",
                reading->source->name, reading->line, member->string,
                string_or(columns->path[FIELD_SOURCE], ""));
    }
    return true;
}

static bool check_unread_spans(const Reading *reading, Arena *arena, const Columns *columns, Error *error) {
    JSON_EACH(member, columns->path[FIELD_SPANS] || columns->is_mapped[FIELD_SPANS] ? NULL : columns->rest) {
        const char *text = cJSON_GetStringValue(member);
        if (text ? !string_starts(text, "[{") : !cJSON_IsArray(member))
            continue;
        const cJSON *first = json_first(text ? literal_parse(arena, text) : member);
        const char *key = sheet_name_key(arena, member->string);
        if (json_get(first, "start") && json_get(first, "end") &&
            (json_get(first, "labels") || strstr(key, "span") || strstr(key, "label")))
            return error_set(
                error,
                "%s:%" PRId64
                ": \"%s\" may hold the output's spans (--map spans=%s; from an annotation tool, export JSON "
                "to keep the annotators apart), or metadata (--map spans=); say which",
                reading->source->name, reading->line, member->string, member->string);
    }
    return true;
}

bool columns_check_doubts(const Reading *reading, Arena *arena, const Columns *columns, Error *error) {
    return check_output(reading, arena, columns, error) && check_source(reading, arena, columns, error) &&
           check_numbered_passages(reading, arena, columns, error) &&
           check_unread_spans(reading, arena, columns, error) &&
           check_wrapping(reading, arena, columns, FIELD_QUESTION, error) &&
           check_wrapping(reading, arena, columns, FIELD_OUTPUT, error);
}
