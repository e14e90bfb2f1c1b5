/* Lays out each part as Markdown. Settings: lang, width, bidi, signs and folds. */
#include "fuzz/fuzz.h"
#include "support/documents.h"

#include <stdlib.h>

bool fuzz_target(Arena *arena, const FuzzInput *input, Error *error) {
    (void)error;
    const Options *settings = &input->settings;
    const int32_t width_col = 1 + (int32_t)(strtoul(options_get(settings, "width", "37"), NULL, 10) % 200);
    const DocumentOptions options = {.layout.bidi =
                                         options_get(settings, "bidi", NULL) ? BIDI_BY_TERMINAL : BIDI_BY_APP,
                                     .keeps_signs = options_get(settings, "signs", NULL),
                                     .folds = options_get(settings, "folds", NULL)};
    for (size_t i = 0; i < input->parts.count; i++) {
        const Part part = input->parts.items[i];
        documents_check(arena, fuzz_text(arena, part.data, part.size), options_get(settings, "lang", NULL),
                        width_col, options);
    }
    return true;
}
