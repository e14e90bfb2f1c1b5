/* Follows md4c through a text. It says where the text is but not where the markup is, so each span's signs
 * are looked for around its text, and stay as they are unless both are found. */
#include "markup.h"

#include "assay/base/utf8.h"
#include "text/markdown_parts.h"

#include <md4c.h>
#include <string.h>
#include <unicode/uchar.h>

enum { DEEPEST = 8 };

typedef struct {
    MD_SPANTYPE type;
    size_t start_byte, inner_byte; /* of its opening sign; equal if that was not found */
} OpenSpan;

typedef struct {
    Markup *markup;
    char *masked;
    size_t at_byte; /* after the last text or closing sign */
    OpenSpan spans[DEEPEST];
    size_t depth, placed; /* the first `placed` spans have met their text */
    size_t list_depth, heading_byte;
    bool is_fenced, is_in_table;
} SpanReader;

void markup_flag(Markup *markup, size_t start_byte, size_t end_byte, uint16_t flags) {
    for (size_t i = start_byte; i < end_byte; i++)
        markup->flags[i] |= flags;
}

static bool is_among(char byte, const char *signs) {
    return byte && strchr(signs, byte);
}

static bool is_alphanumeric(char byte) {
    return (uint8_t)byte < 0x80 && u_isalnum(byte);
}

/* 0 at the start of the text. */
static uint32_t char_before(const char *text, size_t offset_byte) {
    const char *at = text + offset_byte;
    while (at > text && (*--at & 0xC0) == 0x80)
        continue;
    return offset_byte ? utf8_next(&at) : 0;
}

/* The size of the span's opening sign, which ends at that offset; 0 if it is not there. */
static size_t opening_size(const SpanReader *reader, MD_SPANTYPE type, size_t end_byte) {
    const char *signs = type == MD_SPAN_CODE ? "`" : type == MD_SPAN_A ? "[" : "*_";
    const size_t most = type == MD_SPAN_CODE ? SIZE_MAX : type == MD_SPAN_STRONG ? 2 : 1;
    size_t size = 0;
    while (size < most && end_byte - size > reader->at_byte &&
           is_among(reader->masked[end_byte - size - 1], signs))
        size++;
    return type == MD_SPAN_CODE || size == most ? size : 0;
}

static void place_spans(SpanReader *reader, size_t at_byte) {
    for (size_t i = MIN(reader->depth, DEEPEST); i > reader->placed; i--) {
        OpenSpan *span = &reader->spans[i - 1];
        at_byte -= span->type == MD_SPAN_CODE && at_byte && reader->masked[at_byte - 1] == ' ';
        span->inner_byte = at_byte;
        at_byte -= opening_size(reader, span->type, at_byte);
        span->start_byte = at_byte;
    }
    reader->placed = MIN(reader->depth, DEEPEST);
}

/* Not so in 2*3*4, COUNT(*), a pattern of files or __init__. */
static bool is_emphasis(const char *text, const OpenSpan *span, size_t close_byte, size_t end_byte) {
    const char *inner = text + span->inner_byte;
    const size_t size = close_byte - span->inner_byte;
    size_t run_byte = span->start_byte;
    while (run_byte && span->start_byte - run_byte < DEEPEST && text[run_byte - 1] == inner[-1])
        run_byte--;
    const uint32_t before = char_before(text, run_byte);
    if (before < 0x80 && (is_alphanumeric((char)before) || is_among((char)before, ")]^")))
        return false;
    if (span->type == MD_SPAN_STRONG && inner[-1] == '_')
        return strspn(inner, "abcdefghijklmnopqrstuvwxyz_") < size;
    if (is_among(*inner, ")/,;") || text[close_byte - 1] == '/')
        return false;
    return span->type == MD_SPAN_STRONG || !(u_isalnum((UChar32)before) || is_alphanumeric(text[end_byte]) ||
                                             *inner == '.' || memchr(inner, '\n', size));
}

static void close_emphasis(SpanReader *reader, const OpenSpan *span) {
    Markup *markup = reader->markup;
    const size_t size = span->inner_byte - span->start_byte, close_byte = reader->at_byte;
    if (strncmp(markup->text + span->start_byte, markup->text + close_byte, size) != 0)
        return;
    reader->at_byte += size;
    if (!is_emphasis(markup->text, span, close_byte, reader->at_byte))
        return;
    markup_flag(markup, span->start_byte, span->inner_byte, BYTE_SIGN);
    markup_flag(markup, span->inner_byte, close_byte, span->type == MD_SPAN_EM ? ROLE_EMPHASIS : ROLE_STRONG);
    markup_flag(markup, close_byte, reader->at_byte, BYTE_SIGN);
}

static void close_code(SpanReader *reader, const OpenSpan *span) {
    Markup *markup = reader->markup;
    const char *text = markup->text;
    const size_t size = span->inner_byte - span->start_byte;
    const size_t close_byte = reader->at_byte + (text[reader->at_byte] == ' ');
    if (strspn(text + close_byte, "`") != size)
        return;
    reader->at_byte = close_byte + size;
    /* Older texts open their ``quotations'' with backticks, and the next one is then no closing sign. */
    if (is_among(text[close_byte - 1], " \n") && text[span->inner_byte] != ' ')
        return;
    markup_flag(markup, span->start_byte, span->inner_byte, BYTE_SIGN);
    markup_flag(markup, span->inner_byte, close_byte, ROLE_CODE);
    markup_flag(markup, close_byte, reader->at_byte, BYTE_SIGN);
}

/* After the parenthesis that closes the one at that offset. */
static size_t pass_address(const char *text, size_t at_byte) {
    char quote = 0;
    for (size_t depth = 0; text[at_byte] && text[at_byte] != '\n'; at_byte++) {
        const char byte = text[at_byte];
        if (byte == '\\' && is_among(text[at_byte + 1], "\\()\"'"))
            at_byte++;
        else if (quote)
            quote = (char)(byte == quote ? 0 : quote);
        else if (is_among(byte, "\"'") && text[at_byte - 1] == ' ')
            quote = byte;
        else if (byte == '(')
            depth++;
        else if (byte == ')' && --depth == 0)
            return at_byte + 1;
    }
    return at_byte;
}

/* An address may be invented, so it stays. So do the brackets of a citation, an image and calls[i](x). */
static void close_link(SpanReader *reader, const OpenSpan *span) {
    Markup *markup = reader->markup;
    const char *text = markup->text;
    const size_t close_byte = reader->at_byte;
    if (strncmp(text + close_byte, "](", 2) != 0)
        return;
    reader->at_byte = pass_address(text, close_byte + 1);
    markup_flag(markup, close_byte + 1, reader->at_byte, BYTE_TEXT);
    const char before = (char)(span->start_byte ? text[span->start_byte - 1] : ' ');
    const bool is_citation = span->inner_byte + strspn(text + span->inner_byte, "^0123456789") == close_byte;
    if (is_alphanumeric(before) && !is_citation)
        return;
    markup_flag(markup, close_byte + 1, reader->at_byte, ROLE_QUIET);
    if (is_citation || before == '!')
        return;
    markup->flags[span->start_byte] |= BYTE_HIDDEN;
    markup->flags[close_byte] |= BYTE_REPLACED;
}

static int enter_span(MD_SPANTYPE type, void *detail, void *context) {
    (void)detail;
    SpanReader *reader = context;
    if (reader->depth < DEEPEST)
        reader->spans[reader->depth] = (OpenSpan){.type = type};
    reader->depth++;
    return 0;
}

static int leave_span(MD_SPANTYPE type, void *detail, void *context) {
    (void)detail;
    SpanReader *reader = context;
    if (reader->depth == 0 || --reader->depth >= DEEPEST)
        return 0;
    reader->placed = MIN(reader->placed, reader->depth);
    const OpenSpan *span = &reader->spans[reader->depth];
    if (span->type != type || span->start_byte == span->inner_byte || reader->at_byte <= span->inner_byte)
        return 0;
    (type == MD_SPAN_CODE ? close_code : type == MD_SPAN_A ? close_link : close_emphasis)(reader, span);
    return 0;
}

/* Other backslashes are more often those of LaTeX, a path or a regular expression. */
static bool is_escape(const SpanReader *reader, size_t slash_byte) {
    const char *slash = reader->markup->text + slash_byte;
    const char before = (char)(slash_byte ? slash[-1] : ' ');
    if (slash[1] == '|')
        return reader->is_in_table;
    if (is_among(slash[1], ".-+>"))
        return slash[2] == ' ' && is_among(before, " \n0123456789");
    return before != ':' && is_among(slash[1], "*_`#$~");
}

static int add_text(MD_TEXTTYPE type, const MD_CHAR *text, MD_SIZE size, void *context) {
    SpanReader *reader = context;
    Markup *markup = reader->markup;
    /* Spaces and line breaks that md4c makes up lie outside the text. */
    const size_t start_byte = (uintptr_t)text - (uintptr_t)reader->masked;
    if (start_byte >= markup->size || start_byte < reader->at_byte || size > markup->size - start_byte)
        return 0;
    const bool is_escaped = start_byte > reader->at_byte && text[-1] == '\\';
    place_spans(reader, start_byte - is_escaped);
    if (is_escaped)
        markup->flags[start_byte - 1] |= BYTE_TEXT | (is_escape(reader, start_byte - 1) ? BYTE_HIDDEN : 0);
    const char *entity = markup->text + start_byte;
    if (type == MD_TEXT_ENTITY && markup_replace(&entity))
        markup->flags[start_byte] |= BYTE_REPLACED;
    reader->at_byte = start_byte + size;
    reader->heading_byte = MIN(reader->heading_byte, start_byte);
    markup_flag(markup, start_byte, reader->at_byte,
                BYTE_TEXT | (reader->is_fenced ? BYTE_FENCED : 0) | (reader->list_depth ? BYTE_LISTED : 0));
    return 0;
}

static int enter_block(MD_BLOCKTYPE type, void *detail, void *context) {
    (void)detail;
    SpanReader *reader = context;
    reader->depth = reader->placed = 0;
    reader->heading_byte = SIZE_MAX;
    reader->list_depth += type == MD_BLOCK_LI;
    reader->is_fenced = type == MD_BLOCK_CODE;
    return 0;
}

static int leave_block(MD_BLOCKTYPE type, void *detail, void *context) {
    (void)detail;
    SpanReader *reader = context;
    const size_t start_byte = reader->heading_byte;
    /* Dashes under several lines were meant as a rule, and not to make a heading of them all. */
    if (type == MD_BLOCK_H && start_byte < reader->at_byte &&
        !memchr(reader->masked + start_byte, '\n', reader->at_byte - start_byte))
        markup_flag(reader->markup, start_byte, reader->at_byte, ROLE_STRONG);
    reader->list_depth -= type == MD_BLOCK_LI;
    reader->is_fenced = false;
    return 0;
}

static void parse(SpanReader *reader, size_t start_byte, size_t end_byte) {
    static const MD_PARSER parser = {.flags = MD_FLAG_NOHTML | MD_FLAG_NOINDENTEDCODEBLOCKS,
                                     .enter_block = enter_block,
                                     .leave_block = leave_block,
                                     .enter_span = enter_span,
                                     .leave_span = leave_span,
                                     .text = add_text};
    md_parse(reader->masked + start_byte, (MD_SIZE)(end_byte - start_byte), &parser, reader);
}

/* To the next bar that is neither escaped nor in code, or to the end of the line. */
static size_t pass_cell(const char *text, size_t at_byte) {
    for (; !is_among(text[at_byte], "|\n") && text[at_byte]; at_byte++) {
        const size_t size = text[at_byte] == '`' ? strcspn(text + at_byte + 1, "`\n") : 0;
        if (size && text[at_byte + 1 + size] == '`')
            at_byte += size + 1;
        else
            at_byte += text[at_byte] == '\\' && is_among(text[at_byte + 1], "|`");
    }
    return at_byte;
}

/* md4c's own tables need three dashes to a column and drop a row's extra cells, so it gets one cell at a
 * time. The bar goes along as a comma, which keeps the cell from being a list or a heading. */
static void parse_table(SpanReader *reader, MarkdownRun table, size_t rule_byte) {
    char *text = reader->masked;
    for (size_t at_byte = table.start_byte; at_byte < table.end_byte;) {
        const bool has_bar = text[at_byte] == '|';
        const size_t end_byte = at_byte == rule_byte ? at_byte + strcspn(text + at_byte, "\n")
                                                     : pass_cell(text, at_byte + has_bar);
        if (has_bar)
            text[at_byte] = ',';
        if (at_byte != rule_byte)
            parse(reader, at_byte, end_byte);
        if (has_bar)
            reader->markup->flags[at_byte] = 0;
        at_byte = end_byte + (text[end_byte] != '|');
    }
}

void markup_read_spans(Arena *arena, Markup *markup) {
    SpanReader reader = {.markup = markup, .masked = markup_mask(arena, markup->text)};
    const MarkdownParts parts = markdown_parts(arena, reader.masked, (MarkdownRun){0, markup->size});
    for (size_t i = 0; i < parts.count; i++) {
        const MarkdownRun part = parts.items[i];
        const char *header = reader.masked + part.start_byte;
        const size_t size = strcspn(header, "\n"), rule_byte = part.start_byte + size + 1;
        reader.is_in_table = rule_byte < part.end_byte && memchr(header, '|', size) &&
                             markdown_is_table_rule(reader.masked + rule_byte);
        if (reader.is_in_table)
            parse_table(&reader, part, rule_byte);
        else
            parse(&reader, part.start_byte, part.end_byte);
    }
}
