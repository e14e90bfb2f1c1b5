/* Numbers an item's passages as a detector's prompt has them. */
#include "assay/scorers/detector_prompt.h"

#include "assay/base/strings.h"

#include <string.h>

const char *detector_passages(Arena *arena, const char *heading, const Item *item) {
    Buffer block = {0};
    for (size_t i = 0; i < MAX(item->passages.count, 1); i++) {
        const char *text = item->passages.count
                               ? text_slice(arena, item->source, item->passages.items[i].range)
                               : item->source;
        /* RAGTruth's passages come with their numbers. */
        const char *own = arena_printf(arena, "passage %zu:", i + 1);
        if (string_starts(text, own))
            text += strlen(own) + (text[strlen(own)] == ' ');
        buffer_printf(&block, "%s%s %zu: %s", i ? "\n" : "", heading, i + 1, text);
    }
    return buffer_finish(&block, arena);
}
