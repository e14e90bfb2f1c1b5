/* Tells what each line of a Markdown text is, from what md4c has left over of it. */
#include "markup.h"

#include "text/markdown_parts.h"

#include <string.h>

enum { TAB_COL = 4, MOST_DIGITS = 3, LEAST_RULE = 3, DEEPEST_HEADING = 6, CODE_INDENT = 4 };

static bool is_left_over(const Markup *markup, size_t at_byte) {
    return !(markup->flags[at_byte] & (BYTE_TEXT | BYTE_SIGN));
}

static bool has_flag(const Markup *markup, const MarkupLine *line, uint16_t flag) {
    for (size_t i = line->start_byte; i < line->end_byte; i++)
        if (markup->flags[i] & flag)
            return true;
    return false;
}

static bool is_rule(const Markup *markup, const MarkupLine *line, size_t at_byte) {
    const char *text = markup->text;
    size_t count = 0;
    if (!strchr("-*_=", text[at_byte]) || !is_left_over(markup, at_byte))
        return false;
    for (size_t i = at_byte; i < line->end_byte; i++) {
        if (text[i] != text[at_byte] && text[i] != ' ')
            return false;
        count += text[i] != ' ';
    }
    return count >= LEAST_RULE;
}

/* The size of the quote's bar, the bullet or the number that stands there, or 0. "> 5 mg" is no quote. */
static size_t read_marker(Markup *markup, const MarkupLine *line, size_t at_byte) {
    const char *at = markup->text + at_byte;
    const size_t digits = strspn(at, "0123456789");
    if (digits) {
        const bool is_number = digits <= MOST_DIGITS && (at[digits] == '.' || at[digits] == ')');
        return is_number && at[digits + 1] == ' ' && !(markup->flags[at_byte] & BYTE_FENCED) ? digits + 1 : 0;
    }
    if (!is_left_over(markup, at_byte) || is_rule(markup, line, at_byte))
        return 0;
    const bool is_last = at_byte + 1 == line->end_byte, is_spaced = at[1] == ' ' || at[1] == '\t';
    if (*at == '>' && (is_last || (is_spaced && (at[2] < '0' || at[2] > '9'))))
        markup->flags[at_byte] |= BYTE_REPLACED | ROLE_BORDER;
    else if ((*at == '-' || *at == '*') && is_spaced)
        markup->flags[at_byte] |= BYTE_REPLACED | ROLE_QUIET;
    else
        return *at == '+' && is_spaced;
    return 1;
}

/* Returns where the line's own text starts. Prose that is merely indented does not hang. */
static size_t read_prefix(Markup *markup, MarkupLine *line) {
    size_t at_byte = line->start_byte;
    int32_t width_col = 0;
    bool hangs = has_flag(markup, line, BYTE_LISTED | BYTE_FENCED);
    while (at_byte < line->end_byte) {
        const char byte = markup->text[at_byte];
        const bool is_space = byte == ' ' || byte == '\t';
        const size_t size = is_space ? 1 : read_marker(markup, line, at_byte);
        if (!size)
            break;
        hangs |= !is_space;
        width_col += byte == '\t' ? TAB_COL - width_col % TAB_COL : (int32_t)size;
        at_byte += size;
    }
    line->hang_col = hangs ? width_col : 0;
    return at_byte;
}

static bool read_heading(Markup *markup, const MarkupLine *line, size_t at_byte) {
    const char *text = markup->text;
    const size_t level = strspn(text + at_byte, "#"), spaces = strspn(text + at_byte + level, " \t");
    if (!level || level > DEEPEST_HEADING || !spaces || !has_flag(markup, line, BYTE_TEXT))
        return false;
    /* So deep, it is a comment in code that was not fenced. */
    if (strspn(text + line->start_byte, " ") >= CODE_INDENT) {
        for (size_t i = at_byte; i < line->end_byte; i++)
            markup->flags[i] &= (uint16_t)~ROLE_STRONG;
        return false;
    }
    markup_flag(markup, at_byte, at_byte + level + spaces, BYTE_HIDDEN);
    for (size_t i = line->end_byte; strchr("# ", text[i - 1]) && is_left_over(markup, i - 1); i--)
        markup->flags[i - 1] |= BYTE_HIDDEN;
    return true;
}

static MarkupLineKind read_line(Markup *markup, MarkupLine *line) {
    const size_t at_byte = read_prefix(markup, line);
    const char *at = markup->text + at_byte;
    if (has_flag(markup, line, BYTE_FENCED))
        return LINE_CODE;
    if (at_byte == line->end_byte || !is_left_over(markup, at_byte))
        return LINE_TEXT;
    if (is_rule(markup, line, at_byte)) {
        markup_flag(markup, at_byte, line->end_byte, BYTE_HIDDEN);
        return LINE_RULE;
    }
    const size_t fence = strspn(at, *at == '~' ? "~" : "`");
    if (fence >= LEAST_RULE && !has_flag(markup, line, BYTE_TEXT)) {
        markup_flag(markup, at_byte, at_byte + fence, BYTE_HIDDEN);
        markup_flag(markup, at_byte + fence, line->end_byte, ROLE_QUIET);
        return LINE_FENCE;
    }
    return read_heading(markup, line, at_byte) ? LINE_HEADING : LINE_TEXT;
}

/* The bars between cells get ROLE_BORDER, and those at the ends are hidden. */
static void read_row(Markup *markup, const MarkupLine *line) {
    const char *text = markup->text;
    size_t first_byte = line->start_byte + strspn(text + line->start_byte, " \t"), end_byte = line->end_byte;
    while (end_byte > first_byte && strchr(" \t", text[end_byte - 1]))
        end_byte--;
    for (size_t i = first_byte; i < end_byte; i++) {
        const char *tag = text + i;
        if (text[i] == '<' && !(markup->flags[i] & ROLE_CODE) && markup_replace(&tag))
            markup->flags[i] |= BYTE_REPLACED;
        if (text[i] != '|' || !is_left_over(markup, i))
            continue;
        if (i == first_byte)
            markup_flag(markup, line->start_byte, i + 1 + strspn(text + i + 1, " "), BYTE_HIDDEN);
        else
            markup->flags[i] |= i + 1 == end_byte ? BYTE_HIDDEN : BYTE_REPLACED | ROLE_BORDER;
    }
}

static bool has_bar(const Markup *markup, const MarkupLine *line) {
    for (size_t i = line->start_byte; i < line->end_byte; i++)
        if (markup->text[i] == '|' && is_left_over(markup, i))
            return true;
    return false;
}

static bool is_table_rule(const Markup *markup, const MarkupLine *line) {
    return markdown_is_table_rule(markup->text + line->start_byte) && !has_flag(markup, line, BYTE_TEXT);
}

/* Returns how many lines the table that starts there has, or 0. */
static size_t read_table(Markup *markup, MarkupLine *lines, size_t count) {
    if (count < 2 || !is_table_rule(markup, &lines[1]) || !has_bar(markup, &lines[0]))
        return 0;
    lines[0].kind = LINE_TABLE_HEADER;
    read_row(markup, &lines[0]);
    markup_flag(markup, lines[0].start_byte, lines[0].end_byte, ROLE_STRONG);
    lines[1].kind = LINE_TABLE_RULE;
    markup_flag(markup, lines[1].start_byte, lines[1].end_byte, BYTE_HIDDEN);
    size_t taken = 2;
    for (; taken < count && has_bar(markup, &lines[taken]); taken++) {
        lines[taken].kind = LINE_TABLE_ROW;
        read_row(markup, &lines[taken]);
    }
    return taken;
}

Markup markup_read(Arena *arena, const char *text) {
    Markup markup = {.text = text, .size = strlen(text)};
    markup.flags = ARENA_NEW(arena, uint16_t, markup.size + 1);
    markup_read_spans(arena, &markup);
    for (size_t start_byte = 0; start_byte < markup.size;) {
        const size_t break_byte = start_byte + strcspn(text + start_byte, "\n");
        const bool has_return = break_byte > start_byte && text[break_byte - 1] == '\r';
        const size_t next_byte = MIN(break_byte + 1, markup.size);
        LIST_PUSH(arena, &markup.lines,
                  (MarkupLine){LINE_TEXT, start_byte, break_byte - has_return, next_byte, 0});
        start_byte = next_byte;
    }
    for (size_t i = 0; i < markup.lines.count;) {
        MarkupLine *line = &markup.lines.items[i];
        const size_t taken = read_table(&markup, line, markup.lines.count - i);
        if (!taken)
            line->kind = read_line(&markup, line);
        i += MAX(taken, 1);
    }
    return markup;
}
