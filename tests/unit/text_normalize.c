/* Folding, search and sorting. */
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/text/normalize.h"
#include "support/texts.h"

#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

static const char *fold(Arena *arena, const char *text) {
    return text_fold(arena, text, strlen(text));
}

static const char *tokens_of(Arena *arena, const char *text) {
    Buffer tokens = {0};
    text_index_tokens(&tokens, text);
    return buffer_finish(&tokens, arena);
}

/* Matches as a full-text index matches a phrase. */
static bool finds(Arena *arena, const char *text, const char *phrase) {
    const SearchPhrase search = text_search_phrase(arena, phrase);
    const char *wanted = arena_printf(arena, " %s%s", strings_join(arena, &search.tokens, " "),
                                      search.last_is_prefix ? "" : " ");
    return strstr(arena_printf(arena, " %s", tokens_of(arena, text)), wanted) != NULL;
}

static void spellings_of_a_word_fold_alike(void **state) {
    Arena *arena = *state;
    assert_string_equal(fold(arena, "Straße ＡＢ ﬁn DON’T İzmir २५ ۲۵"), "strasse ab fin don't izmir 25 25");
    assert_string_equal(fold(arena, "A\xC0\x80Z"), "a\xC0\x80z");
    assert_string_equal(text_fold(arena, "ABCé", 2), "ab");
    assert_string_equal(fold(arena, texts_repeat(arena, "E\u0323\u0302𝐀ﬃ", 300)),
                        texts_repeat(arena, "ệaffi", 300));
    assert_string_not_equal(fold(arena, "má"), fold(arena, "ma"));
}

static void latin_text_folds_and_splits_as_with_icu_alone(void **state) {
    Arena *arena = *state;
    static const char *const pieces[] = {"a", "Z", "Word", "0", "9", " ",      " ",    "\n", "@",
                                         "[", "`", "{",    "/", ":", "_",      "\x10", "’",  "“",
                                         "—", "…", "É",    "ß", "ﬁ", "\u00AD", "£"};
    Random random = {3};
    for (int i = 0; i < 4000; i++, arena_clear(arena)) {
        const char *text = texts_random(arena, &random, pieces, i % 2 ? COUNT_OF(pieces) : 17, 16);
        UChar units[128], normal[128];
        UErrorCode status = U_ZERO_ERROR;
        u_strFromUTF8(units, 128, NULL, text, -1, &status);
        const int32_t count =
            unorm2_normalize(unorm2_getNFKCCasefoldInstance(&status), units, -1, normal, 128, &status);
        Buffer folded = {0}, tokens = {0};
        for (int32_t k = 0; k < count; k++) {
            utf8_add(&folded, normal[k] == 0x2019 ? '\'' : normal[k]);
            if (u_isalnum(normal[k]))
                utf8_add(&tokens, normal[k]);
            if (u_isalnum(normal[k]) && !u_isalnum(normal[k + 1]))
                buffer_add_byte(&tokens, ' ');
        }
        assert_string_equal(fold(arena, text), buffer_finish(&folded, arena));
        assert_string_equal(tokens_of(arena, text), buffer_finish(&tokens, arena));
    }
}

static void folding_twice_changes_nothing(void **state) {
    Arena *arena = *state;
    Random random = {4};
    for (int i = 0; i < 2000; i++, arena_clear(arena)) {
        const char *folded = fold(arena, texts_mixed(arena, &random, 12));
        assert_string_equal(fold(arena, folded), folded);
    }
}

static void search_finds_words_in_any_script(void **state) {
    Arena *arena = *state;
    static const char *const found[][2] = {
        {"我喜欢吃北京烤鸭", "北京"},
        {"我喜欢吃北京烤鸭", "鸭"},
        {"我喜欢吃北京烤鸭", "吃"},
        {"我喜欢吃北京烤鸭", "吃北京烤鸭"},
        {"新款iPhone手机很贵", "款iphone手"},
        {"新款iPhone手机很贵", "iPhone 手机"},
        {"コーヒーを飲む", "ｺｰﾋｰ"},
        {"ฉันชอบกินข้าวผัด", "กินข้าว"},
        {"서울에서 만나요", "서울"},
        {"Tiếng Việt", "vie\u0323\u0302t"},
        {"Vie\u0323\u0302t Nam", "VIỆT"},
        {"അവന്\u200D വന്നു", "അവൻ"},
        {"അവൻ വന്നു", "അവന്\u200D"},
        {"یہ پاکستانی ہے", "يه پاكستاني"},
        {"اردو زبان", "اُردُو"},
        {"Acme™ widgets", "acme"},
        {"one\xC0\x80two", "one two"},
    };
    for (size_t i = 0; i < COUNT_OF(found); i++)
        if (!finds(arena, found[i][0], found[i][1]))
            fail_msg("\"%s\" is not found in \"%s\"", found[i][1], found[i][0]);
    assert_false(finds(arena, "我喜欢吃北京烤鸭", "京北"));
    assert_false(finds(arena, "东北，京都", "北京"));
    assert_false(finds(arena, "category", "cat"));
    assert_int_equal(text_search_phrase(arena, " \"*\" ").tokens.count, 0);
    assert_string_equal(tokens_of(arena, "Go北京烤, हिन्दी!"), "go 北京 京烤 烤 हिन्दी ");
}

static void sort_keys_follow_the_language_and_numbers(void **state) {
    Arena *arena = *state;
    static const char *const ordered[][3] = {
        {"item 9", "item 10", NULL}, {"apple", "Banana", "en"}, {"Äpfel", "Zebra", "de"},
        {"zebra", "äpple", "sv"},    {"", "a", NULL},           {"北京", "上海", "zh"}};
    for (size_t i = 0; i < COUNT_OF(ordered); i++)
        assert_true(strcmp(text_sort_key(arena, ordered[i][0], ordered[i][2]),
                           text_sort_key(arena, ordered[i][1], ordered[i][2])) < 0);
    const char *longer = texts_repeat(arena, "Ǆ가", 100);
    assert_true(strcmp(text_sort_key(arena, arena_printf(arena, "%sa", longer), NULL),
                       text_sort_key(arena, arena_printf(arena, "%sA", longer), NULL)) < 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arena_test(spellings_of_a_word_fold_alike),
        arena_test(latin_text_folds_and_splits_as_with_icu_alone),
        arena_test(folding_twice_changes_nothing),
        arena_test(search_finds_words_in_any_script),
        arena_test(sort_keys_follow_the_language_and_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
