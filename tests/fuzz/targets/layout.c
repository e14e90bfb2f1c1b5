/* Wraps, reorders, cuts, cleans and searches each part as a text.
 * Settings: lang, width, bidi, single and wide. */
#include "assay/core/citations.h"
#include "assay/text/display.h"
#include "assay/text/find.h"
#include "assay/text/normalize.h"
#include "assay/text/segment.h"
#include "fuzz/fuzz.h"
#include "support/texts.h"

#include <stdlib.h>

/* They are in order, none is empty, and their bytes are their characters. */
static void check_segments(const char *text, SegmentList segments, bool is_cover) {
    Segment last = {0};
    for (size_t i = 0; i < segments.count; last = segments.items[i++]) {
        const Segment next = segments.items[i];
        assert_true(is_cover ? next.start_byte == last.end_byte : next.start_byte >= last.end_byte);
        assert_true(next.start_byte < next.end_byte);
        const char *rest = text + last.end_byte;
        assert_int_equal(next.start_byte - last.end_byte,
                         text_byte_of_char(rest, next.range.start_char - last.range.end_char));
        assert_int_equal(next.end_byte - last.end_byte,
                         text_byte_of_char(rest, next.range.end_char - last.range.end_char));
    }
    assert_true(!is_cover || !text[last.end_byte]);
}

/* The text is its own source, and a piece of it is the phrase and a title. */
static void check_places(Arena *arena, const char *text, int32_t piece_char) {
    const int32_t length_char = text_length_char(text);
    const char *piece = text_slice(arena, text, (Range){length_char / 2, length_char / 2 + piece_char});
    const TextMatches matches =
        text_find(arena, text_prepare_find(arena, text), text_prepare_find(arena, piece), piece_char % 2);
    for (size_t i = 0; i < matches.count; i++) {
        const TextMatch match = matches.items[i];
        assert_in_range(match.range.start_char, i ? matches.items[i - 1].range.end_char : 0, length_char - 1);
        assert_in_range(match.words.start_char, 0, match.range.start_char);
        assert_in_range(match.words.end_char, match.range.end_char, length_char);
    }
    Item item = {.source = text, .output = text};
    LIST_PUSH(arena, &item.passages, (SourcePassage){{0, length_char}, piece});
    const OutputCitations citations = item_citations(arena, &item);
    for (size_t i = 0; i < citations.count; i++) {
        const OutputCitation *citation = &citations.items[i];
        assert_in_range(citation->marker.start_char, i ? citation[-1].marker.end_char : 0, length_char - 1);
        assert_in_range(citation->passages.items[0].place.end_char, 0, length_char);
    }
}

bool fuzz_target(Arena *arena, const FuzzInput *input, Error *error) {
    (void)error;
    const Options *settings = &input->settings;
    const char *lang = options_get(settings, "lang", NULL);
    const int32_t width_col = 1 + (int32_t)(strtoul(options_get(settings, "width", "9"), NULL, 10) % 200);
    const LayoutOptions options = {.bidi =
                                       options_get(settings, "bidi", NULL) ? BIDI_BY_TERMINAL : BIDI_BY_APP,
                                   .single_line = options_get(settings, "single", NULL),
                                   .wide_spacing = options_get(settings, "wide", NULL)};
    for (size_t i = 0; i < input->parts.count; i++) {
        const Part part = input->parts.items[i];
        const char *text = fuzz_text(arena, part.data, part.size);
        texts_check_layout(arena, text, lang, width_col, options);
        (void)text_is_right_to_left(text, lang);
        check_segments(text, text_clusters(arena, text), true);
        check_segments(text, text_content_words(arena, text, lang), false);
        check_segments(text, text_sentences(arena, text, lang), false);
        check_places(arena, text, width_col);
        fuzz_check_text(text_fold(arena, text, strlen(text)));
        /* A file's name or a message may hold any bytes. */
        assert_int_equal(texts_cells(text_sanitize_line(arena, part.data)), text_width_col(part.data));
        assert_in_range(texts_cells(text_fit(arena, part.data, width_col)), 0, width_col);
        if (input->is_thorough) {
            fuzz_check_text(text_sanitize(arena, part.data));
            (void)text_sort_key(arena, text, lang);
        }
    }
    return true;
}
