/* Cuts a source into premises: its sentences, its record's fields and its tables' rows. */
#include "assay/scorers/premises/premises.h"

#include "assay/base/strings.h"
#include "assay/text/markdown.h"
#include "assay/text/segment.h"
#include "fields.h"

#include <string.h>

enum { LONGEST_WORDS = 70 };

typedef struct {
    Arena *arena;
    const char *source, *lang;
    size_t at_byte; /* all before this has been read */
    int32_t at_char;
    MarkdownLines cells; /* of the source's tables */
    size_t next_cell;
    StringList headers;
    PremiseList premises;
} Reading;

/* Moves on to `end_byte`, and returns the text that is passed. */
static const char *take(Reading *reading, size_t end_byte) {
    const char *text =
        arena_copy(reading->arena, reading->source + reading->at_byte, end_byte - reading->at_byte);
    reading->at_byte = end_byte;
    reading->at_char += text_length_char(text);
    return text;
}

/* The size of a "passage 2:" that opens the sentence, or 0. */
static size_t heading_size(const char *sentence) {
    static const char heading[] = "passage ";
    if (!string_starts(sentence, heading))
        return 0;
    const size_t colon = strlen(heading) + strspn(sentence + strlen(heading), "0123456789");
    return sentence[colon] == ':' ? colon + 1 + strspn(sentence + colon + 1, " ") : 0;
}

static void add_sentence(Reading *reading, const char *sentence, int32_t start_char) {
    start_char += (int32_t)heading_size(sentence);
    sentence += heading_size(sentence);
    const SegmentList words = text_words(reading->arena, sentence, reading->lang);
    const size_t parts = (words.count + LONGEST_WORDS - 1) / LONGEST_WORDS;
    for (size_t i = 0; i < parts; i++) {
        const Segment first = i ? words.items[words.count * i / parts] : (Segment){0};
        const size_t end_byte =
            i + 1 < parts ? (size_t)words.items[words.count * (i + 1) / parts].start_byte : strlen(sentence);
        const char *text =
            arena_copy(reading->arena, sentence + first.start_byte, end_byte - (size_t)first.start_byte);
        const int32_t from_char = start_char + first.range.start_char;
        LIST_PUSH(reading->arena, &reading->premises,
                  (Premise){.range = {from_char, from_char + text_length_char(text)}, .text = text});
    }
}

static void read_sentences(Reading *reading, size_t end_byte) {
    const int32_t start_char = reading->at_char;
    const char *prose = take(reading, end_byte);
    const SegmentList sentences = text_sentences(reading->arena, prose, reading->lang);
    for (size_t i = 0; i < sentences.count; i++) {
        const Segment sentence = sentences.items[i];
        const size_t size = (size_t)(sentence.end_byte - sentence.start_byte);
        add_sentence(reading, arena_copy(reading->arena, prose + sentence.start_byte, size),
                     start_char + sentence.range.start_char);
    }
}

/* The bytes of these cells' text; empty if they have none. */
static MarkdownRun extent_of(const MarkdownLine *cells, size_t count) {
    MarkdownRun extent = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < cells[i].runs.count; k++) {
            const MarkdownRun run = cells[i].runs.items[k];
            extent.start_byte = extent.end_byte ? extent.start_byte : run.start_byte;
            extent.end_byte = MAX(extent.end_byte, run.end_byte);
        }
    return extent;
}

/* "Plan: Team; Price: $35.", as an output's rows are worded. A row of headers is only noted. */
static void read_row(Reading *reading, const MarkdownLine *cells, size_t count, MarkdownRun extent) {
    Arena *arena = reading->arena;
    const bool is_header = cells->kind == MARKDOWN_HEADER_CELL;
    StringList parts = {0};
    for (size_t i = 0; i < count; i++) {
        const char *text = markdown_text(arena, reading->source, &cells[i]);
        const char *header = !is_header && i < reading->headers.count ? reading->headers.items[i] : "";
        if (*text || is_header)
            LIST_PUSH(arena, &parts, *header ? arena_printf(arena, "%s: %s", header, text) : text);
    }
    read_sentences(reading, extent.start_byte);
    const int32_t start_char = reading->at_char;
    take(reading, extent.end_byte);
    if (is_header)
        reading->headers = parts;
    else
        LIST_PUSH(arena, &reading->premises,
                  (Premise){{start_char, reading->at_char},
                            arena_printf(arena, "%s.", strings_join(arena, &parts, "; ")),
                            true});
}

static void read_prose(Reading *reading, size_t end_byte) {
    while (reading->next_cell < reading->cells.count) {
        const MarkdownLine *cells = &reading->cells.items[reading->next_cell];
        size_t count = 1;
        while (reading->next_cell + count < reading->cells.count && cells[count].column)
            count++;
        const MarkdownRun extent = extent_of(cells, count);
        if (extent.end_byte > end_byte)
            break;
        if (extent.end_byte && extent.start_byte >= reading->at_byte)
            read_row(reading, cells, count, extent);
        else if (cells->kind == MARKDOWN_HEADER_CELL)
            reading->headers.count = 0;
        reading->next_cell += count;
    }
    read_sentences(reading, end_byte);
}

PremiseList premises_read(Arena *arena, const char *source, const char *lang) {
    Reading reading = {.arena = arena, .source = string_or(source, ""), .lang = lang};
    reading.cells = markdown_cells(arena, reading.source);
    const RecordFields fields = fields_find(arena, reading.source);
    for (size_t i = 0; i < fields.count; i++) {
        const RecordField *field = &fields.items[i];
        read_prose(&reading, field->start_byte);
        const char *sentence = field_sentence(arena, reading.source, field);
        const int32_t start_char = reading.at_char;
        if (sentence) {
            take(&reading, field->end_byte);
            LIST_PUSH(arena, &reading.premises, (Premise){{start_char, reading.at_char}, sentence, true});
            continue;
        }
        /* Before prose, a key such as "review_text" says nothing; a speaker's name does. */
        if (field->value_byte == field->end_byte || strchr(field->key, '_') || field->parent)
            take(&reading, field->value_byte);
        read_prose(&reading, field->end_byte);
    }
    read_prose(&reading, strlen(reading.source));
    return reading.premises;
}
