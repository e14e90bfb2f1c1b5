/* Goes through an output line by line, and words each claim so that it stands alone. */
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/text/markdown.h"
#include "assay/text/normalize.h"
#include "assay/text/thoughts.h"
#include "cues.h"
#include "parts.h"
#include "scorers/premises/fields.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST_LIST = 8, LONGEST_HEADING = 8, LONGEST_FRAGMENT = 3 /* both in words */, CONTEXT_BYTES = 300 };

typedef struct {
    Arena *arena;
    const char *output, *question, *lang;
    const int32_t *chars;  /* [byte of the output]: its character */
    const bool *is_marker; /* [character] */
    CitationMarkers markers;
    size_t next_marker;
    const char *lead_ins[DEEPEST_LIST + 1]; /* [depth]: what the items of a deeper list go on from, or NULL */
    StringList headers;                     /* of the table at hand */
    bool in_sources;                        /* under a heading such as "References" */
    AssertionList assertions;
} Reading;

/* A CleanText in the making. */
typedef struct {
    Buffer text;
    LIST(int32_t) origins;
} Draft;

static void add_context(Arena *arena, Draft *draft, const char *text) {
    buffer_add_string(&draft->text, text);
    for (int32_t count = text_length_char(text); count > 0; count--)
        LIST_PUSH(arena, &draft->origins, -1);
}

static void add_own(Arena *arena, Draft *draft, const PlainLine *line, Segment piece) {
    buffer_add(&draft->text, line->text + piece.start_byte, (size_t)(piece.end_byte - piece.start_byte));
    for (int32_t at = piece.range.start_char; at < piece.range.end_char; at++)
        LIST_PUSH(arena, &draft->origins, line->origins_char[at]);
}

static CleanText finish(Arena *arena, Draft *draft) {
    const char *own = buffer_string(&draft->text);
    if (!string_ends(own, ".\"") && !string_ends(own, ".”") && !string_ends(own, ".)"))
        add_context(arena, draft, ".");
    char *text = buffer_finish(&draft->text, arena);
    text[0] = (char)toupper((unsigned char)text[0]);
    return (CleanText){text, (int32_t)draft->origins.count, draft->origins.items};
}

Range clean_text_origin(const CleanText *clean, Range range) {
    Range origin = {0};
    for (int32_t at = MAX(range.start_char, 0); at < MIN(range.end_char, clean->length_char); at++)
        if (clean->origins_char[at] >= 0)
            origin = (Range){origin.end_char ? origin.start_char : clean->origins_char[at],
                             clean->origins_char[at] + 1};
    return origin;
}

static Range origin_of(const CleanText *clean) {
    return clean_text_origin(clean, (Range){0, clean->length_char});
}

static void add_run(const Reading *reading, MarkdownRun run, Draft *draft) {
    Buffer *text = &draft->text;
    if (!run.end_byte)
        add_context(reading->arena, draft, " ");
    for (const char *at = reading->output + run.start_byte; at < reading->output + run.end_byte;) {
        const char *start = at;
        const int32_t at_char = reading->chars[at - reading->output];
        utf8_next(&at);
        if (!reading->is_marker[at_char]) {
            buffer_add(text, start, (size_t)(at - start));
            LIST_PUSH(reading->arena, &draft->origins, at_char);
        } else if (text->size && text->data[text->size - 1] == ' ' &&
                   (!reading->is_marker[at_char + 1] && !isalnum((unsigned char)*at))) {
            buffer_set_size(text, text->size - 1);
            draft->origins.count--;
        }
    }
}

static PlainLine read_line(const Reading *reading, const MarkdownLine *marked) {
    Arena *arena = reading->arena;
    Draft draft = {0};
    for (size_t i = 0; i < marked->runs.count; i++)
        add_run(reading, marked->runs.items[i], &draft);
    PlainLine line = {.text = buffer_finish(&draft.text, arena),
                      .origins_char = draft.origins.items,
                      .is_english = lexicon_covers(reading->lang)};
    line.words = text_words(arena, line.text, reading->lang);
    line.forms = ARENA_NEW(arena, const char *, line.words.count);
    line.classes = ARENA_NEW(arena, uint32_t, line.words.count);
    line.is_stop = ARENA_NEW(arena, bool, line.words.count);
    for (size_t i = 0; i < line.words.count; i++) {
        const Segment word = line.words.items[i];
        line.forms[i] =
            text_fold(arena, line.text + word.start_byte, (size_t)(word.end_byte - word.start_byte));
        line.classes[i] = line.is_english ? lexicon_look_up(lexicon_get(), arena, line.forms[i]).classes : 0;
        line.is_stop[i] = text_is_stop_word(line.forms[i], reading->lang);
    }
    return line;
}

/* The words with the signs, brackets and quotation marks that belong to them. */
static Segment piece_of(const PlainLine *line, size_t first, size_t end) {
    static const char *const openings[] = {"$", "€", "£", "¥", "₹", "-", "−", "+", "~", "\"", "“"},
                             *const closings[] = {"%", "°", "€", "+", ")", "]", "\"", "”", ".\"", ".”", ".)"};
    const Segment *words = line->words.items;
    Segment piece = {{words[first].range.start_char, words[end - 1].range.end_char},
                     words[first].start_byte,
                     words[end - 1].end_byte};
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        const int32_t size = (int32_t)strlen(openings[i]);
        if (piece.start_byte >= size && string_starts(line->text + piece.start_byte - size, openings[i])) {
            piece.start_byte -= size;
            piece.range.start_char--;
        }
    }
    for (size_t i = 0; i < COUNT_OF(closings); i++)
        if (string_starts(line->text + piece.end_byte, closings[i])) {
            piece.end_byte += (int32_t)strlen(closings[i]);
            piece.range.end_char += text_length_char(closings[i]);
        }
    return piece;
}

static CleanText word_clause(Arena *arena, const char *context, const PlainLine *line, PlainClause clause) {
    Draft draft = {0};
    if (context) {
        add_context(arena, &draft, context);
        add_context(arena, &draft, " ");
    }
    add_context(arena, &draft, clause.opening);
    add_own(arena, &draft, line, piece_of(line, clause.first, clause.end));
    return finish(arena, &draft);
}

/* The markers before that character which no earlier sentence has taken. */
static CitationMarkers take_markers(Reading *reading, int32_t end_char) {
    const size_t first = reading->next_marker;
    while (reading->next_marker < reading->markers.count &&
           reading->markers.items[reading->next_marker].range.start_char < end_char)
        reading->next_marker++;
    const size_t count = reading->next_marker - first;
    return (CitationMarkers){count ? reading->markers.items + first : NULL, count, 0};
}

static int32_t end_of(const Reading *reading, const MarkdownLine *marked) {
    size_t end_byte = 0;
    for (size_t i = 0; i < marked->runs.count; i++)
        end_byte = MAX(end_byte, marked->runs.items[i].end_byte);
    return reading->chars[end_byte];
}

static void add_sentence(Reading *reading, const PlainLine *line, PlainClause sentence, const char *context,
                         Assertion assertion) {
    Arena *arena = reading->arena;
    const PlainClauses clauses = clauses_claimed(arena, line, sentence, assertion.markers.count > 0);
    if (!clauses.count)
        return;
    const PlainClause *first = clauses.items, *last = first + clauses.count - 1;
    const bool is_short = !reading->assertions.count && sentence.end - sentence.first <= LONGEST_FRAGMENT;
    if (first->is_reply || (is_short && !context))
        context = reading->question;
    for (size_t i = 0; i < clauses.count; i++) {
        const PlainClause *clause = &clauses.items[i];
        const CleanText clean = word_clause(arena, clause == first ? context : NULL, line, *clause);
        LIST_PUSH(arena, &assertion.clauses, (AssertionClause){origin_of(&clean), clean, clause->is_reply});
    }
    assertion.kind = last->is_reply ? ASSERTION_REPLY : assertion.kind;
    assertion.clean = first == last
                          ? assertion.clauses.items[0].clean
                          : word_clause(arena, context, line,
                                        (PlainClause){first->first, last->end, first->opening, false});
    assertion.range = origin_of(&assertion.clean);
    LIST_PUSH(arena, &reading->assertions, assertion);
}

static bool asks(const PlainLine *line, Segment sentence) {
    const char *end = line->text + sentence.end_byte;
    return end[-1] == '?' || (sentence.end_byte >= 3 && string_starts(end - 3, "？")) ||
           (sentence.end_byte >= 2 && string_starts(end - 2, "؟"));
}

/* Whether the line names what follows. A bold "42" or "Yes" is an answer. */
static bool is_title(const PlainLine *line, const MarkdownLine *marked, bool is_last) {
    const size_t count = line->words.count;
    return marked->kind == MARKDOWN_HEADING && !is_last && count <= LONGEST_HEADING &&
           !strchr(line->text + line->words.items[count - 1].end_byte, '.') &&
           !line_has_digits(line, 1, count) && !(count == 1 && line_has_digits(line, 0, 1)) &&
           !(cues_match(line->forms, count).opening & (1U << CUE_YES | 1U << CUE_NO));
}

static bool lists_sources(const PlainLine *line) {
    return cues_match(line->forms, 1).whole >> CUE_SOURCES & 1 &&
           (line->words.count == 1 || line_word_follows(line, 1, ":"));
}

static const char *short_context(const char *text) {
    return !string_empty(text) && strlen(text) <= CONTEXT_BYTES ? text : NULL;
}

/* Keeps the line's last sentence for the items of a list under it. */
static void note_lead_in(Reading *reading, const char *last, size_t depth, bool is_title) {
    const bool has_colon = string_ends(last, ":");
    reading->lead_ins[depth] = has_colon ? short_context(last)
                               : is_title || (depth && !string_ends(last, "."))
                                   ? short_context(arena_printf(reading->arena, "%s:", last))
                                   : NULL;
}

static void add_line(Reading *reading, const MarkdownLine *marked, const char *key, bool is_last) {
    const PlainLine line = read_line(reading, marked);
    const size_t count = line.words.count, depth = MIN(marked->depth, (size_t)DEEPEST_LIST);
    const bool is_listed = depth || (count && marked->runs.count &&
                                     reading->is_marker[reading->chars[marked->runs.items[0].start_byte]]);
    if (!count || lists_sources(&line) || (reading->in_sources && is_listed)) {
        reading->in_sources |= count == 1;
        take_markers(reading, end_of(reading, marked));
        return;
    }
    reading->in_sources = false;
    const bool is_heading = is_title(&line, marked, is_last);
    const SegmentList sentences = text_sentences(reading->arena, line.text, reading->lang);
    const Segment last = sentences.items[sentences.count - 1];
    const bool is_fragment = line.text[last.end_byte - 1] != '.' || islower((unsigned char)line.text[0]);
    const char *context = depth && is_fragment ? reading->lead_ins[depth - 1] : key;
    for (size_t i = 0, first = 0, end = 0; i < sentences.count; i++, first = end) {
        while (end < count && line.words.items[end].start_byte < sentences.items[i].end_byte)
            end++;
        const Assertion assertion = {
            .kind = depth ? ASSERTION_ITEM : ASSERTION_SENTENCE,
            .markers =
                take_markers(reading, end < count ? line.origins_char[line.words.items[end].range.start_char]
                                                  : end_of(reading, marked))};
        /* md4c takes "3." for an item's number only where a list may start. */
        const bool is_numbered = first + 1 < end && line_has_digits(&line, first, first + 1) &&
                                 strlen(line.forms[first]) < 3 && line_word_follows(&line, first + 1, ".)");
        if (end > first && !is_heading && !asks(&line, sentences.items[i]))
            add_sentence(reading, &line, (PlainClause){first + is_numbered, end, "", false},
                         i ? NULL : context, assertion);
    }
    note_lead_in(
        reading,
        arena_copy(reading->arena, line.text + last.start_byte, (size_t)(last.end_byte - last.start_byte)),
        depth, is_heading);
}

static void add_cell(Arena *arena, Draft *draft, const char *header, const PlainLine *cell) {
    if (draft->text.size)
        add_context(arena, draft, "; ");
    if (header)
        add_context(arena, draft, arena_printf(arena, "%s: ", header));
    add_own(arena, draft, cell, piece_of(cell, 0, cell->words.count));
}

static void add_row(Reading *reading, const MarkdownLine *cells, size_t count) {
    Arena *arena = reading->arena;
    Assertion row = {.kind = ASSERTION_ROW};
    Draft whole = {0};
    const char *subject = NULL;
    int32_t end_char = 0;
    for (size_t i = 0; i < count; i++) {
        const PlainLine cell = read_line(reading, &cells[i]);
        const char *header = i < reading->headers.count ? short_context(reading->headers.items[i]) : NULL;
        end_char = MAX(end_char, end_of(reading, &cells[i]));
        if (!cell.words.count)
            continue;
        Draft alone = {0};
        if (subject)
            add_context(arena, &alone, subject);
        add_cell(arena, &alone, header, &cell);
        add_cell(arena, &whole, header, &cell);
        if (!row.clauses.count)
            subject = short_context(arena_string(arena, buffer_string(&alone.text)));
        const CleanText clean = finish(arena, &alone);
        LIST_PUSH(arena, &row.clauses, (AssertionClause){origin_of(&clean), clean, false});
    }
    row.clean = finish(arena, &whole);
    row.range = origin_of(&row.clean);
    row.markers = take_markers(reading, end_char);
    if (row.clauses.count)
        LIST_PUSH(arena, &reading->assertions, row);
}

static void add_lines(Reading *reading, const MarkdownLines *lines) {
    for (size_t i = 0, end = 1; i < lines->count; i = end++) {
        const MarkdownLine *line = &lines->items[i];
        if (line->kind == MARKDOWN_HEADER_CELL) {
            reading->headers.count = MIN(reading->headers.count, line->column);
            LIST_PUSH(reading->arena, &reading->headers, read_line(reading, line).text);
            take_markers(reading, end_of(reading, line));
        } else if (line->kind == MARKDOWN_CELL) {
            while (end < lines->count && lines->items[end].kind == MARKDOWN_CELL && lines->items[end].column)
                end++;
            add_row(reading, line, end - i);
        } else {
            add_line(reading, line, NULL, end == lines->count);
        }
    }
}

/* In an output that is JSON, the values claim and the keys are context. False for any other output. */
static bool add_json(Reading *reading, size_t start_byte) {
    const char *json = reading->output + start_byte;
    json += strspn(json, " \t\r\n");
    json += string_starts(json, "```json") ? strlen("```json") : 0;
    const RecordFields fields =
        json[strspn(json, " \t\r\n[")] == '{' ? fields_find(reading->arena, json) : (RecordFields){0};
    const size_t shift = (size_t)(json - reading->output);
    for (size_t i = 0; i < fields.count; i++) {
        const RecordField *field = &fields.items[i];
        const char *value = json + field->value_byte;
        const size_t size = field->end_byte - field->value_byte;
        MarkdownRun run = {shift + field->value_byte, shift + field->end_byte};
        const bool is_identifier = memchr(value, '_', size) && !memchr(value, ' ', size);
        if (size && !is_identifier && strncmp(value, "null", size) != 0)
            add_line(reading, &(MarkdownLine){.runs = {&run, 1, 0}},
                     short_context(arena_printf(reading->arena, "%s:", field->key)), false);
    }
    return fields.count > 0;
}

static void index_output(Reading *reading) {
    const char *output = reading->output;
    const size_t size = strlen(output);
    int32_t *chars = ARENA_NEW(reading->arena, int32_t, size + 1), count = 0;
    for (const char *at = output; *at; utf8_next(&at))
        chars[at - output] = count++;
    chars[size] = count;
    bool *is_marker = ARENA_NEW(reading->arena, bool, (size_t)count + 1);
    reading->markers = markers_find(reading->arena, output);
    for (size_t i = 0; i < reading->markers.count; i++) {
        const Range range = reading->markers.items[i].range;
        for (int32_t at = range.start_char; at < range.end_char; at++)
            is_marker[at] = true;
    }
    reading->chars = chars;
    reading->is_marker = is_marker;
}

AssertionList assertions_read(Arena *arena, const char *output, const char *question, const char *lang) {
    Reading reading = {
        .arena = arena, .output = string_or(output, ""), .question = short_context(question), .lang = lang};
    index_output(&reading);
    const size_t start_byte = thoughts_leading(reading.output).end_byte;
    take_markers(&reading, reading.chars[start_byte]);
    if (!add_json(&reading, start_byte)) {
        MarkdownLines lines = {0};
        markdown_read(arena, reading.output, (MarkdownRun){start_byte, strlen(reading.output)}, &lines);
        add_lines(&reading, &lines);
    }
    return reading.assertions;
}
