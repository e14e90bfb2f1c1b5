/* Cuts a text into the parts that are read apart: passages, candidates and thoughts. */
#include "assay/text/document.h"

#include "assay/base/strings.h"
#include "assay/text/thoughts.h"

#include <string.h>

typedef struct {
    Arena *arena;
    DocumentSections sections;
    int32_t done_byte, done_char;
} Cutter;

/* The next `size` bytes, which `text` points to. */
static void cut(Cutter *cutter, const char *text, size_t size, DocumentSection section) {
    if (!size)
        return;
    section.place = (Segment){{cutter->done_char, cutter->done_char + text_char_of_byte(text, size)},
                              cutter->done_byte,
                              cutter->done_byte + (int32_t)size};
    cutter->done_byte = section.place.end_byte;
    cutter->done_char = section.place.range.end_char;
    LIST_PUSH(cutter->arena, &cutter->sections, section);
}

/* Where the next line that opens thoughts starts, outside code; or the end. */
static size_t pass_answer(const char *text) {
    const char *line = text;
    for (bool is_fenced = false; *line && (is_fenced || !thoughts_open(line));) {
        is_fenced ^= string_starts(line + strspn(line, " "), "```");
        line += strcspn(line, "\n");
        line += *line != 0;
    }
    return (size_t)(line - text);
}

/* A model that calls tools thinks again between its replies. */
static void cut_thoughts(Cutter *cutter, const char *text) {
    while (*text) {
        const Thoughts thoughts = thoughts_leading(text);
        size_t size = thoughts.end_byte;
        const size_t blank = strspn(text + size, " \t\r");
        size += size && (text[size + blank] == '\n') ? blank + 1 : 0;
        cut(cutter, text, size, (DocumentSection){.is_thought = true, .is_cut = thoughts.is_cut});
        text += size;
        size = pass_answer(text);
        cut(cutter, text, size, (DocumentSection){0});
        text += size;
    }
}

DocumentSections document_sections(Arena *arena, const char *text, const IntList *starts_char,
                                   bool finds_thoughts) {
    Cutter cutter = {.arena = arena};
    Arena scratch = {0};
    const char *end = text;
    for (size_t i = 0; i <= starts_char->count; i++) {
        const char *start = text + cutter.done_byte;
        if (i == starts_char->count) {
            end += strlen(end);
        } else {
            end = start + text_byte_of_char(start, (int32_t)MAX(starts_char->items[i] - cutter.done_char, 0));
            if (end == start || end[-1] != '\n')
                continue;
        }
        if (finds_thoughts)
            cut_thoughts(&cutter, arena_copy(&scratch, start, (size_t)(end - start)));
        else
            cut(&cutter, start, (size_t)(end - start), (DocumentSection){0});
    }
    arena_free(&scratch);
    return cutter.sections;
}
