/* Finding a phrase in one text. */
#include "assay/base/random.h"
#include "assay/base/strings.h"
#include "assay/text/find.h"
#include "support/texts.h"

static TextMatches find(Arena *arena, const char *text, const char *phrase, bool whole_words) {
    return text_find(arena, text_prepare_find(arena, text), text_prepare_find(arena, phrase), whole_words);
}

static const char *quote_all(Arena *arena, const char *text, TextMatches matches, bool as_words) {
    StringList found = {0};
    for (size_t i = 0; i < matches.count; i++)
        LIST_PUSH(arena, &found,
                  text_slice(arena, text, as_words ? matches.items[i].words : matches.items[i].range));
    return strings_join(arena, &found, "|");
}

static void phrases_are_found_as_people_type_them(void **state) {
    static const char *const cases[][3] = {
        {"Große STRASSE, kleine Straße", "strasse", "STRASSE|Straße"},
        {"the **new\n  ferry** and the new_ferry", "The new ferry.", "the **new\n  ferry|the new_ferry"},
        {"un**believ**able", "unbelievable", "un**believ**able"},
        {"2*3 is not 23", "23", "23"},
        {"5 or $5", "$5", "$5"},
        {"1 [1] [12]", "[1]", "[1]"},
        {"Why? Yes.", "?", "?"},
        {"well known", "well-known", "well known"},
        {"wellknown", "well known", ""},
        {"我爱北京\n烤鸭。", "京烤", "京\n烤"},
        {"in ١٩٣٢", "1932", "١٩٣٢"},
        {"ß", "s", "ß"},
        {"a b", " ", ""},
        {"", "a", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            quote_all(*state, cases[i][0], find(*state, cases[i][0], cases[i][1], false), false),
            cases[i][2]);
}

static void a_match_knows_its_words(void **state) {
    const char *text = "Ann planned Ann's banana, Ann™ and 北京烤鸭";
    assert_string_equal(quote_all(*state, text, find(*state, text, "ann", true), true), "Ann|Ann|Ann");
    assert_string_equal(quote_all(*state, text, find(*state, text, "an", false), true),
                        "Ann|planned|Ann|banana|banana|Ann|and");
    assert_string_equal(quote_all(*state, text, find(*state, text, "京烤", true), true), "京烤");
}

/* Each row spells one word in two ways, of different lengths where the script allows. */
static void offsets_are_those_of_the_stored_text(void **state) {
    static const char *const words[][2] = {
        {"Straße", "STRASSE"},
        {"\uFB03x", "ffix"},
        {"Vie\u0323\u0302t", "vi\u1EC7t"},
        {"\u0130zmir", "izmir"},
        {"co\u00ADop", "ＣＯＯＰ"},
        {"\uFF76\uFF9E\uFF7D", "\u30AC\u30B9"},
        {"\u1112\u1161\u11AB\u1100\u1173\u11AF", "\uD55C\uAE00"},
        {"\u0D05\u0D35\u0D28\u0D4D\u200D", "\u0D05\u0D35\u0D7B"},
        {"\u0643\u0650\u062A\u0627\u0628\u064F", "\u06A9\u062A\u0627\u0628"},
        {"\U0001D400\U0001D401", "ab"},
        {"\u337F", "株式会社"},
    };
    static const char *const gaps[] = {" ", ", ", "\n", " **", "… ", " 👍 ", "\u3000"};
    Arena *arena = *state;
    Random random = {19};
    for (int round = 0; round < 200; round++) {
        const size_t wanted = random_below(&random, COUNT_OF(words));
        Buffer built = {0};
        RangeList expected = {0};
        for (int i = 0; i < 30; i++) {
            const size_t word = random_below(&random, COUNT_OF(words));
            const int32_t start_char = text_length_char(built.data);
            buffer_add_string(&built, words[word][random_below(&random, 2)]);
            if (word == wanted)
                LIST_PUSH(arena, &expected, (Range){start_char, text_length_char(built.data)});
            buffer_add_string(&built, gaps[random_below(&random, COUNT_OF(gaps))]);
        }
        const TextMatches found =
            find(arena, buffer_finish(&built, arena), words[wanted][random_below(&random, 2)], round % 2);
        assert_int_equal(found.count, expected.count);
        for (size_t i = 0; i < expected.count; i++)
            assert_true(range_equal(found.items[i].range, expected.items[i]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arena_test(phrases_are_found_as_people_type_them),
        arena_test(a_match_knows_its_words),
        arena_test(offsets_are_those_of_the_stored_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
