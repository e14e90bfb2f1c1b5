/* Parses the query language:
 *
 *   any  = all { "OR" all }
 *   all  = { term }
 *   term = "-" term | "(" any ")" | value | name sign value
 */
#include "assay/core/query.h"

#include "assay/base/buffer.h"
#include "assay/base/strings.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST = 64 };

typedef struct {
    Arena *arena;
    const char *at;
    int depth;
    Error *error;
} Parser;

/* Whether a term, or a bare word in it, ends here. */
static bool is_end(char byte) {
    return !byte || isspace((unsigned char)byte) || byte == ')' || byte == '(';
}

static bool take_keyword(Parser *parser, const char *keyword) {
    while (isspace((unsigned char)*parser->at))
        parser->at++;
    const size_t size = strlen(keyword);
    const bool found = strncmp(parser->at, keyword, size) == 0 && is_end(parser->at[size]);
    parser->at += found ? size : 0;
    return found;
}

/* A quoted string, or the bytes up to the term's end or one of `stops`. */
static bool read_word(Parser *parser, const char *stops, const char **word) {
    const char *start = parser->at;
    if (*start != '"') {
        while (!is_end(*parser->at) && !strchr(stops, *parser->at))
            parser->at++;
        *word = arena_copy(parser->arena, start, (size_t)(parser->at - start));
        return true;
    }
    Buffer text = {0};
    for (parser->at++; *parser->at && *parser->at != '"'; parser->at++) {
        parser->at += parser->at[0] == '\\' && (parser->at[1] == '"' || parser->at[1] == '\\');
        buffer_add_byte(&text, *parser->at);
    }
    *word = buffer_finish(&text, parser->arena);
    if (!*parser->at)
        return error_set(parser->error, "the quote at `%.30s` is never closed", start);
    parser->at++;
    return true;
}

/* Cuts a final * off a value that began at `start` and has just been read. */
static void note_prefix(Parser *parser, const char *start, Query *term) {
    if (*start == '"') {
        term->is_prefix = *parser->at == '*';
        parser->at += term->is_prefix;
    } else if (string_ends(term->value, "*")) {
        term->is_prefix = true;
        term->value = arena_copy(parser->arena, term->value, strlen(term->value) - 1);
    }
}

static unsigned read_comparison(Parser *parser) {
    unsigned comparison = *parser->at == '<' ? COMPARE_LESS : *parser->at == '>' ? COMPARE_GREATER : 0;
    parser->at += comparison != 0;
    if (*parser->at == '=') {
        comparison |= COMPARE_EQUAL;
        parser->at++;
    }
    return comparison;
}

static bool read_rater(Parser *parser, Query *term) {
    return read_word(parser, "", &term->name) && *term->name;
}

static bool read_pair(Parser *parser, Query *term) {
    const char *sign = term->kind == QUERY_LABEL ? "=" : ",";
    if (!read_word(parser, sign, &term->name) || !*term->name || *parser->at != *sign)
        return false;
    parser->at++;
    return read_word(parser, "", &term->value) && *term->value;
}

static bool read_threshold(Parser *parser, Query *term) {
    return read_word(parser, "<=>", &term->name) && *term->name &&
           (term->comparison = read_comparison(parser)) && read_word(parser, "", &term->value) &&
           string_to_number(term->value, &term->number);
}

static bool read_state(Parser *parser, Query *term) {
    static const char *const states[] = {"todo", "skipped", "flagged", "conflict"};
    if (!read_word(parser, "", &term->value))
        return false;
    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (string_equal(term->value, states[i])) {
            term->kind = (QueryKind)(QUERY_TODO + i);
            return true;
        }
    return false;
}

static const struct {
    const char *name;
    QueryKind kind;
    bool (*read)(Parser *, Query *);
    const char *form;
} keywords[] = {
    {"rater", QUERY_RATER, read_rater, "rater:RATER"},
    {"label", QUERY_LABEL, read_pair, "label:RATER=LABEL (or meta.label:VALUE for metadata)"},
    {"score", QUERY_SCORE, read_threshold, "score:RATER>NUMBER (or meta.score>NUMBER for metadata)"},
    {"spans", QUERY_SPANS, read_threshold, "spans:RATER>NUMBER"},
    {"missed", QUERY_MISSED, read_rater, "missed:RATER"},
    {"spurious", QUERY_SPURIOUS, read_rater, "spurious:RATER"},
    {"disagree", QUERY_DISAGREE, read_pair, "disagree:RATER,RATER"},
    {"is", QUERY_TODO, read_state, "is:todo, is:skipped, is:flagged or is:conflict"},
};

StringList query_keywords(Arena *arena) {
    StringList names = {0};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        LIST_PUSH(arena, &names, keywords[i].name);
    /* These are parsed as fields, and the store gives them their meaning. */
    LIST_PUSH(arena, &names, "faulty");
    LIST_PUSH(arena, &names, "tagged");
    return names;
}

static bool parse_field(Parser *parser, const char *start, Query *term) {
    const bool has_colon = *parser->at == ':';
    parser->at += has_colon;
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (string_equal(term->name, keywords[i].name)) {
            term->kind = keywords[i].kind;
            return (has_colon && keywords[i].read(parser, term)) ||
                   error_set(parser->error, "cannot read `%.*s`; write %s", (int)strcspn(start, " "), start,
                             keywords[i].form);
        }
    term->kind = QUERY_FIELD;
    term->comparison = read_comparison(parser);
    term->comparison = term->comparison ? term->comparison : COMPARE_EQUAL;
    const char *value_start = parser->at;
    if (!read_word(parser, "", &term->value))
        return false;
    if (parser->at == value_start)
        return error_set(parser->error,
                         "`%.*s` needs a value right after it; put quotes around it to search for it",
                         (int)(parser->at - start), start);
    const bool is_number = string_to_number(term->value, &term->number);
    if (term->comparison == COMPARE_EQUAL)
        note_prefix(parser, value_start, term);
    return is_number || term->comparison == COMPARE_EQUAL ||
           error_set(parser->error, "`%.*s` must compare with a number", (int)(parser->at - start), start);
}

static bool parse_any(Parser *parser, Query *any);

static bool parse_leaf(Parser *parser, Query *term) {
    const char *start = parser->at;
    if (!read_word(parser, ":<>", &term->name))
        return false;
    if (*parser->at && strchr(":<>", *parser->at))
        return parse_field(parser, start, term);
    *term = (Query){.kind = QUERY_TEXT, .value = term->name};
    note_prefix(parser, start, term);
    return true;
}

static bool parse_term(Parser *parser, Query *parent) {
    Query *term = ARENA_NEW(parser->arena, Query, 1);
    LIST_PUSH(parser->arena, &parent->children, term);
    if (*parser->at != '-' && *parser->at != '(')
        return parse_leaf(parser, term);
    if (++parser->depth > DEEPEST)
        return error_set(parser->error, "the query is nested more than %d levels deep", DEEPEST);
    if (*parser->at++ == '-') {
        term->kind = QUERY_NOT;
        if (is_end(*parser->at) && *parser->at != '(')
            return error_set(parser->error, "`-` must come right before what it leaves out");
        if (!parse_term(parser, term))
            return false;
    } else {
        if (!parse_any(parser, term))
            return false;
        if (*parser->at != ')')
            return error_set(parser->error, "a bracket is never closed");
        parser->at++;
    }
    parser->depth--;
    return true;
}

static bool parse_any(Parser *parser, Query *any) {
    any->kind = QUERY_OR;
    for (bool has_more = true; has_more;) {
        Query *all = ARENA_NEW(parser->arena, Query, 1);
        LIST_PUSH(parser->arena, &any->children, all);
        while (!(has_more = take_keyword(parser, "OR")) && *parser->at && *parser->at != ')')
            if (!take_keyword(parser, "AND") && !parse_term(parser, all))
                return false;
        if (all->children.count == 0 && (has_more || any->children.count > 1))
            return error_set(parser->error, "OR needs something on both sides");
    }
    return true;
}

const Query *query_parse(Arena *arena, const char *text, Error *error) {
    Parser parser = {.arena = arena, .at = string_or(text, ""), .error = error};
    Query *query = ARENA_NEW(arena, Query, 1);
    const bool ok = parse_any(&parser, query) && (!*parser.at || error_set(error, "a `)` closes no bracket"));
    return ok ? query : NULL;
}

const char *query_quote(Arena *arena, const char *value) {
    if (*value && *value != '-' && !strpbrk(value, " \t\n\v\f\r\"()<=>,*:") && !string_equal(value, "OR") &&
        !string_equal(value, "AND"))
        return value;
    Buffer quoted = {0};
    buffer_add_byte(&quoted, '"');
    for (; *value; value++) {
        if (*value == '"' || *value == '\\')
            buffer_add_byte(&quoted, '\\');
        buffer_add_byte(&quoted, *value);
    }
    buffer_add_byte(&quoted, '"');
    return buffer_finish(&quoted, arena);
}

bool query_mentions(const char *text, const char *name) {
    for (const char *at = text && *name ? strstr(text, name) : NULL; at; at = strstr(at + 1, name))
        if ((at == text || strchr(" :,\"(", at[-1])) && strchr(" ,\")<>=", at[strlen(name)]))
            return true;
    return false;
}

static const char *find_hint(Arena *arena, const Query *query) {
    const char *word = query->kind == QUERY_TEXT ? query->value : "", *equals = strchr(word, '=');
    const char *hint = NULL;
    if (equals && equals > word && equals[1] && !strchr(word, ' '))
        hint = arena_printf(arena, "%s searches the texts; a field is written %.*s:%s", word,
                            (int)(equals - word), word, equals + strspn(equals, "="));
    for (size_t i = 0; !hint && i < query->children.count; i++)
        hint = find_hint(arena, query->children.items[i]);
    return hint;
}

const char *query_hint(Arena *arena, const char *text) {
    const Query *query = query_parse(arena, text, &(Error){0});
    return query ? find_hint(arena, query) : NULL;
}
