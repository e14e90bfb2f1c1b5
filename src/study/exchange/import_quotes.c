/* Checks a span's offsets against the text that it quotes. */
#include "import_parts.h"

#include "assay/base/strings.h"
#include "assay/text/display.h"
#include "assay/text/slicer.h"

#include <string.h>

static bool refuse(Arena *arena, const Span *span, const char *quote, const char *target, Error *error) {
    enum { SHOWN_COL = 40 };
    const char *found = *quote ? strstr(target, quote) : NULL, *hint = "";
    if (found && !strstr(found + 1, quote)) {
        const int32_t start_char = text_char_of_byte(target, (size_t)(found - target));
        hint = arena_printf(arena, ", which is at %d-%d counted in code points", start_char,
                            start_char + text_length_char(quote));
    }
    return error_input(error, "span %d-%d covers \"%s\" but quotes \"%s\"%s", span->range.start_char,
                       span->range.end_char,
                       text_fit(arena, text_slice(arena, target, span->range), SHOWN_COL),
                       text_fit(arena, quote, SHOWN_COL), hint);
}

bool import_verify_quotes(Arena *arena, Verdict *verdict, const Item *item, Error *error) {
    Slicer target = {.text = item_target(item)};
    for (size_t i = 0; i < verdict->spans.count; i++) {
        Span *span = &verdict->spans.items[i];
        const char *quote = json_scalar(arena, json_get(span->extra, "text"));
        if (!quote)
            continue;
        /* Tools differ on whether a quote takes in the spaces at a span's ends. */
        if (!string_equal(string_trim(arena, quote),
                          string_trim(arena, slicer_cut(&target, arena, span->range))))
            return refuse(arena, span, quote, target.text, error);
        /* A quote that stayed would turn false as soon as someone moved the span. */
        cJSON *extra = json_copy(arena, span->extra);
        cJSON_DeleteItemFromObjectCaseSensitive(extra, "text");
        span->extra = json_first(extra) ? extra : NULL;
    }
    return true;
}
