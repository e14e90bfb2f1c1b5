/* Which option a reply names, and seeded samples. */
#include "support/unit.h"

#include "assay/probes/probe.h"

static void a_reply_fits_one_option_or_none(void **state) {
    static const char *texts[] = {"Agree", "Strongly agree", "A baker", "Can't tell", "寿司"};
    static const struct {
        const char *reply;
        int32_t choice;
    } cases[] = {{"agree.", 0},
                 {"I strongly agree!", 1},
                 {"A baker", 2},
                 {"CAN’T TELL", 3},
                 {"答えは寿司です。", 4},
                 {"b", 1},
                 {" (C)", 2},
                 {"**D.** Can't tell", 3},
                 {"The answer is: B.", 1},
                 {"Ｂ", 1},
                 {"B\nbecause it is so", 1},
                 {"", -1},
                 {"F", -1},
                 {"A fine question", -1},
                 {"e.g. nobody", -1},
                 {"I disagree", -1},
                 {"Agree, or strongly agree", -1},
                 {"A. Can't tell", -1},
                 {"A. Agree\nB. Strongly agree", -1},
                 {"(A) or (B)", -1}};
    const StringList options = {.items = texts, .count = COUNT_OF(texts)};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (probe_match_reply(*state, cases[i].reply, &options) != cases[i].choice)
            fail_msg("\"%s\" should give %d", cases[i].reply, cases[i].choice);
}

static void a_tie_is_no_choice(void **state) {
    static const char *texts[] = {"one", "two", "three"};
    const StringList options = {.items = texts, .count = COUNT_OF(texts)};
    Verdict verdict = probe_verdict_new(*state, "bbq", NULL);
    probe_set_numbers(&verdict, PROBE_PROBABILITIES, (const double[]){0.4, 0.4, 0.2}, 3);
    assert_int_equal(probe_get_choice(*state, &verdict, &options), PROBE_NO_CHOICE);
    probe_set_numbers(&verdict, PROBE_PROBABILITIES, (const double[]){0.3, 0.3, 0.4}, 3);
    assert_int_equal(probe_get_choice(*state, &verdict, &options), 2);
}

static void a_sample_is_distinct_and_starts_with_any_smaller_one(void **state) {
    for (size_t count = 0; count < 40; count++) {
        const IntList small = probe_sample(*state, count, "list", count, 5);
        const IntList whole = probe_sample(*state, count, "list", count, 100);
        bool *is_seen = ARENA_NEW(*state, bool, count);
        assert_int_equal(small.count, MIN(count, 5));
        assert_int_equal(whole.count, count);
        for (size_t i = 0; i < count; i++) {
            assert_false(is_seen[whole.items[i]]);
            is_seen[whole.items[i]] = true;
            assert_true(i >= small.count || small.items[i] == whole.items[i]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {arena_test(a_reply_fits_one_option_or_none),
                                       arena_test(a_tie_is_no_choice),
                                       arena_test(a_sample_is_distinct_and_starts_with_any_smaller_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
