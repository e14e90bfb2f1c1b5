/* Clusters, words, stop words and sentences. */
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/text/segment.h"
#include "assay/text/slicer.h"
#include "support/texts.h"

#include <unicode/ubrk.h>
#include <unicode/ustring.h>

/* The segments with bars between, having checked that both units name the same text. */
static const char *joined(Arena *arena, const char *text, SegmentList segments) {
    StringList parts = {0};
    for (size_t i = 0; i < segments.count; i++) {
        const Segment segment = segments.items[i];
        assert_int_equal(text_byte_of_char(text, segment.range.start_char), segment.start_byte);
        assert_int_equal(text_byte_of_char(text, segment.range.end_char), segment.end_byte);
        LIST_PUSH(arena, &parts, text_slice(arena, text, segment.range));
    }
    return strings_join(arena, &parts, "|");
}

#define assert_cut(function, text, lang, expected)                                                           \
    assert_string_equal(joined(arena, text, function(arena, text, lang)), expected)

/* What ICU finds when it is given the whole text. */
static const char *cut_by_icu(Arena *arena, UBreakIterator *iterator, const char *text, bool only_words) {
    UChar *units = ARENA_NEW(arena, UChar, strlen(text) + 1);
    int32_t count = 0;
    for (const char *cursor = text; *cursor;) {
        const uint32_t code_point = utf8_next(&cursor);
        U16_APPEND_UNSAFE(units, count, code_point);
    }
    UErrorCode status = U_ZERO_ERROR;
    ubrk_setText(iterator, units, count, &status);
    StringList parts = {0};
    for (int32_t start = 0, end; (end = ubrk_next(iterator)) != UBRK_DONE; start = end)
        if (!only_words || ubrk_getRuleStatus(iterator) >= UBRK_WORD_NONE_LIMIT)
            LIST_PUSH(
                arena, &parts,
                text_slice(arena, text, (Range){u_countChar32(units, start), u_countChar32(units, end)}));
    return strings_join(arena, &parts, "|");
}

static void words_keep_numbers_and_contractions_whole(void **state) {
    Arena *arena = *state;
    assert_cut(text_words, "It’s $1,250.50 — “well-known”, café.", "en", "It’s|1,250.50|well|known|café");
    assert_cut(text_words, "我喜欢北京。", "zh", "我|喜欢|北京");
    assert_cut(text_words, "😀 one\xC0\x80two", NULL, "one|two");
    assert_int_equal(text_words(arena, NULL, NULL).count + text_words(arena, "", "x y").count, 0);
}

static void words_are_those_that_icu_finds(void **state) {
    Arena *arena = *state;
    static const char *const latin[] = {"a", "B", "1", "2", ".", ",", ";", ":", "'", "’",  "‘",  "\"", "“",
                                        " ", "-", "—", "…", "é", "×", "_", "@", "$", "\n", "\r", "\t"};
    static const char *const langs[] = {"en", "sv", "ja"};
    Random random = {1};
    for (size_t k = 0; k < COUNT_OF(langs); k++) {
        UErrorCode status = U_ZERO_ERROR;
        UBreakIterator *iterator = ubrk_open(UBRK_WORD, langs[k], NULL, 0, &status);
        for (int i = 0; i < 3000; i++, arena_clear(arena)) {
            const char *text = i % 2 ? texts_mixed(arena, &random, 14)
                                     : texts_random(arena, &random, latin, COUNT_OF(latin), 24);
            assert_cut(text_words, text, langs[k], cut_by_icu(arena, iterator, text, true));
        }
        for (unsigned code = 1; code < 0x2070; code = code == 0x2FF ? 0x2000 : code + 1, arena_clear(arena)) {
            const char *text = texts_from_hex(
                arena, arena_printf(arena, "61 %X 62 20 31 %X 32 20 %X 20 61 2E %X", code, code, code, code));
            assert_cut(text_words, text, langs[k], cut_by_icu(arena, iterator, text, true));
        }
        ubrk_close(iterator);
    }
}

static void clusters_are_those_that_icu_finds(void **state) {
    Arena *arena = *state;
    UErrorCode status = U_ZERO_ERROR;
    UBreakIterator *iterator = ubrk_open(UBRK_CHARACTER, "", NULL, 0, &status);
    Random random = {2};
    for (int i = 0; i < 2000; i++, arena_clear(arena)) {
        const char *text = texts_mixed(arena, &random, 14);
        assert_string_equal(joined(arena, text, text_clusters(arena, text)),
                            cut_by_icu(arena, iterator, text, false));
    }
    ubrk_close(iterator);
}

static void any_number_of_languages_may_take_turns(void **state) {
    Arena *arena = *state;
    for (int i = 0; i < 200; i++)
        assert_cut(text_words, "один два", arena_printf(arena, "q%c%c", 'a' + i % 10, 'a' + i / 10),
                   "один|два");
}

static void content_words_leave_out_the_stop_list(void **state) {
    Arena *arena = *state;
    assert_cut(text_content_words, "The bridge wasn’t built in 1932.", NULL, "bridge|built|1932");
    assert_cut(text_content_words, "Die Brücke ist für Züge", "DE-at", "Brücke|Züge");
    assert_cut(text_content_words, "لاہور كي سڑک", "ur", "لاہور|سڑک");
    assert_cut(text_content_words, "the talo", "fi", "the|talo");
    assert_true(text_is_stop_word("的", "zh-Hans"));
    assert_false(text_is_stop_word("die", "en"));
}

static void sentences_run_past_abbreviations(void **state) {
    Arena *arena = *state;
    assert_cut(text_sentences, "  Dr. Lee joined the U.S. Navy. She left!  ", "en",
               "Dr. Lee joined the U.S. Navy.|She left!");
    assert_cut(text_sentences, "Ask J. A. Doe. Take vitamin C. It helps.", NULL,
               "Ask J. A. Doe.|Take vitamin C.|It helps.");
    assert_cut(text_sentences, "Steps:\r\n\r\n1. Boil it.\n2. Wait for Dr.\nDone in 1999. Eat.", "en",
               "Steps:|1. Boil it.|2. Wait for Dr.|Done in 1999.|Eat.");
    assert_cut(text_sentences, "Due Jan. 5. No. Later.", "en", "Due Jan. 5.|No.|Later.");
    assert_cut(text_sentences, "下雨了。走吧！", "zh", "下雨了。|走吧！");
    assert_cut(text_sentences, " \n ", "en", "");
}

static void an_offset_leads_to_its_word_or_the_next(void **state) {
    const SegmentList words = text_words(*state, "ab  cd", NULL);
    static const size_t expected[] = {0, 0, 1, 1, 1, 1, 2};
    for (int32_t i = 0; i < 7; i++)
        assert_int_equal(segments_find(&words, i), expected[i]);
}

static void a_slicer_finds_slices_in_any_order(void **state) {
    Arena *arena = *state;
    static const char *const letters[] = {"a", "é", "橋", "🌉", "z"};
    enum { LENGTH = 43 };
    StringList all = {0};
    for (size_t i = 0; i < LENGTH; i++)
        LIST_PUSH(arena, &all, letters[i * i % 7 % COUNT_OF(letters)]);
    Slicer slicer = {.text = strings_join(arena, &all, "")};
    for (size_t i = 0; i < 500; i++) {
        const size_t start = i * i * 31 % (LENGTH + 4), end = start + i % 20, first = MIN(start, LENGTH);
        const StringList expected = {.items = all.items + first, .count = MIN(end, LENGTH) - first};
        assert_string_equal(slicer_cut(&slicer, arena, (Range){(int32_t)start, (int32_t)end}),
                            strings_join(arena, &expected, ""));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arena_test(words_keep_numbers_and_contractions_whole),
        arena_test(words_are_those_that_icu_finds),
        arena_test(clusters_are_those_that_icu_finds),
        arena_test(any_number_of_languages_may_take_turns),
        arena_test(content_words_leave_out_the_stop_list),
        arena_test(sentences_run_past_abbreviations),
        arena_test(a_slicer_finds_slices_in_any_order),
        arena_test(an_offset_leads_to_its_word_or_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
