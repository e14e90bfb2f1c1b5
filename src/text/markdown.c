/* Gathers md4c's events into lines. */
#include "markdown_parts.h"

#include "assay/base/buffer.h"

#include <md4c.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const char *text;
    MarkdownRun stretch;
    MarkdownLines *lines;
    MarkdownLine line;
    size_t bold_depth;
    bool is_code, has_plain;
} Gathering;

static bool is_cell(const MarkdownLine *line) {
    return line->kind >= MARKDOWN_HEADER_CELL;
}

static void end_line(Gathering *gathering) {
    MarkdownLine line = gathering->line;
    if (line.kind == MARKDOWN_PROSE && !gathering->has_plain)
        line.kind = MARKDOWN_HEADING;
    if (line.runs.count || is_cell(&line))
        LIST_PUSH(gathering->arena, gathering->lines, line);
    gathering->line = (MarkdownLine){.kind = line.depth ? MARKDOWN_ITEM : MARKDOWN_PROSE,
                                     .depth = line.depth,
                                     .column = is_cell(&line) ? line.column + 1 : line.column};
    gathering->has_plain = false;
}

/* Models also fence drafts and quotations. */
static bool holds_prose(const MD_BLOCK_CODE_DETAIL *code) {
    static const char *const languages[] = {"text", "txt", "plaintext", "markdown", "md"};
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (code->lang.size == strlen(languages[i]) &&
            !memcmp(code->lang.text, languages[i], code->lang.size))
            return true;
    return false;
}

static int enter_block(MD_BLOCKTYPE type, void *detail, void *context) {
    Gathering *gathering = context;
    end_line(gathering);
    MarkdownLine *line = &gathering->line;
    line->depth += type == MD_BLOCK_UL || type == MD_BLOCK_OL;
    line->column = type == MD_BLOCK_TH || type == MD_BLOCK_TD ? line->column : 0;
    line->kind = type == MD_BLOCK_H    ? MARKDOWN_HEADING
                 : type == MD_BLOCK_TH ? MARKDOWN_HEADER_CELL
                 : type == MD_BLOCK_TD ? MARKDOWN_CELL
                                       : line->kind;
    gathering->is_code = type == MD_BLOCK_CODE && !holds_prose(detail);
    return 0;
}

static int leave_block(MD_BLOCKTYPE type, void *detail, void *context) {
    (void)detail;
    Gathering *gathering = context;
    end_line(gathering);
    gathering->line.depth -= type == MD_BLOCK_UL || type == MD_BLOCK_OL;
    gathering->is_code = false;
    return 0;
}

static int enter_span(MD_SPANTYPE type, void *detail, void *context) {
    (void)detail;
    ((Gathering *)context)->bold_depth += type == MD_SPAN_STRONG;
    return 0;
}

static int leave_span(MD_SPANTYPE type, void *detail, void *context) {
    (void)detail;
    ((Gathering *)context)->bold_depth -= type == MD_SPAN_STRONG;
    return 0;
}

static int add_text(MD_TEXTTYPE type, const MD_CHAR *text, MD_SIZE size, void *context) {
    Gathering *gathering = context;
    if (gathering->is_code || !size)
        return 0;
    if (*text == '\n' && !is_cell(&gathering->line)) {
        end_line(gathering);
        return 0;
    }
    /* Spaces that md4c makes up lie outside the text. */
    const size_t start_byte = (uintptr_t)text - (uintptr_t)gathering->text;
    const bool is_own = type != MD_TEXT_HTML && start_byte >= gathering->stretch.start_byte &&
                        start_byte < gathering->stretch.end_byte;
    gathering->has_plain |= is_own && !gathering->bold_depth;
    if (is_own || gathering->line.runs.count)
        LIST_PUSH(gathering->arena, &gathering->line.runs,
                  is_own ? (MarkdownRun){start_byte, start_byte + size} : (MarkdownRun){0});
    return 0;
}

bool markdown_is_table_rule(const char *line) {
    const size_t size = strspn(line, "|-: \t\r");
    return (line[size] == '\n' || !line[size]) && memchr(line, '|', size) && memchr(line, '-', size);
}

static void parse(Arena *arena, const char *text, MarkdownRun stretch, MarkdownLines *lines) {
    static const MD_PARSER parser = {.flags = MD_FLAG_TABLES | MD_FLAG_TASKLISTS | MD_FLAG_NOHTMLBLOCKS |
                                              MD_FLAG_NOINDENTEDCODEBLOCKS,
                                     .enter_block = enter_block,
                                     .leave_block = leave_block,
                                     .enter_span = enter_span,
                                     .leave_span = leave_span,
                                     .text = add_text};
    Gathering gathering = {.arena = arena, .text = text, .stretch = stretch, .lines = lines};
    md_parse(text + stretch.start_byte, (MD_SIZE)(stretch.end_byte - stretch.start_byte), &parser,
             &gathering);
}

MarkdownParts markdown_parts(Arena *arena, const char *text, MarkdownRun stretch) {
    MarkdownParts parts = {0};
    size_t done = stretch.start_byte;
    bool is_fenced = false, in_table = false;
    for (size_t line = done, previous = done; line < stretch.end_byte;) {
        const size_t size = strcspn(text + line, "\n");
        is_fenced ^= strncmp(text + line + strspn(text + line, " "), "```", 3) == 0;
        const bool opens = !is_fenced && !in_table && markdown_is_table_rule(text + line);
        if (opens || (in_table && !memchr(text + line, '|', size))) {
            const size_t cut = opens ? previous : line;
            LIST_PUSH(arena, &parts, (MarkdownRun){done, cut});
            done = cut;
            in_table = opens;
        }
        previous = line;
        line += size + 1;
    }
    LIST_PUSH(arena, &parts, (MarkdownRun){done, stretch.end_byte});
    return parts;
}

void markdown_read(Arena *arena, const char *text, MarkdownRun stretch, MarkdownLines *lines) {
    const MarkdownParts parts = markdown_parts(arena, text, stretch);
    for (size_t i = 0; i < parts.count; i++)
        parse(arena, text, parts.items[i], lines);
}

MarkdownLines markdown_cells(Arena *arena, const char *text) {
    MarkdownLines lines = {0}, cells = {0};
    if (strchr(text, '|'))
        markdown_read(arena, text, (MarkdownRun){0, strlen(text)}, &lines);
    for (size_t i = 0; i < lines.count; i++)
        if (is_cell(&lines.items[i]))
            LIST_PUSH(arena, &cells, lines.items[i]);
    return cells;
}

const char *markdown_text(Arena *arena, const char *text, const MarkdownLine *line) {
    Buffer plain = {0};
    for (size_t i = 0; i < line->runs.count; i++) {
        const MarkdownRun run = line->runs.items[i];
        if (run.end_byte)
            buffer_add(&plain, text + run.start_byte, run.end_byte - run.start_byte);
        else
            buffer_add_byte(&plain, ' ');
    }
    return buffer_finish(&plain, arena);
}
