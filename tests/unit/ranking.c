/* The order that candidates are shown in, putting a ranking together, and the text around it. */
#include "assay/tasks/ranking.h"

#include "assay/base/random.h"
#include "assay/base/strings.h"
#include "support/unit.h"

static int code_of(Showing showing) {
    return showing.candidate[0] * 3 + showing.candidate[1];
}

static void each_block_of_six_has_every_permutation(void **state) {
    (void)state;
    int opening[9] = {0};
    for (uint64_t seed = 0; seed < 60; seed++)
        for (uint64_t block = 0; block < 10; block++) {
            int seen[9] = {0};
            for (uint64_t turn = block * 6; turn < block * 6 + 6; turn++)
                assert_int_equal(seen[code_of(showing_balanced(3, turn, seed))]++, 0);
            opening[code_of(showing_balanced(3, block * 6, seed))]++;
        }
    /* Each of the six opens about 100 of the 600 blocks; 4 standard deviations are 37. */
    for (int code = 0; code < 9; code++)
        assert_in_range(opening[code], code % 4 ? 63 : 0, code % 4 ? 137 : 0);
}

static void every_candidate_takes_every_position_equally_often(void **state) {
    (void)state;
    Random random = {1};
    for (int trial = 0; trial < 200; trial++) {
        const int count = RANKING_LEAST + trial % (RANKING_MOST - 1);
        const uint64_t seed = random_next(&random), turns = 2 * (uint64_t)count;
        const uint64_t first = turns * random_below(&random, 1000);
        int times[RANKING_MOST][RANKING_MOST] = {0};
        for (uint64_t turn = first; turn < first + turns; turn++) {
            const Showing showing = showing_balanced(count, turn, seed);
            int used = 0;
            for (int i = 0; i < count; i++) {
                times[showing.candidate[i]][i]++;
                used |= 1 << showing.candidate[i];
            }
            assert_int_equal(used, (1 << count) - 1);
        }
        for (int i = 0; i < count * count; i++)
            assert_int_equal(times[i / count][i % count], 2);
    }
}

static void a_stored_order_must_be_a_permutation(void **state) {
    static const char *const texts[] = {"[0,0,1]", "[0,1]", "[0,1,3]", "[0,1,\"2\"]", "2", "[2,0,1]"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Error error;
        Showing showing = {0};
        const bool is_good = i + 1 == COUNT_OF(texts);
        const Verdict verdict = {.fields = json_new_object(*state)};
        json_set_copy(verdict.fields, "shown", json_parse(*state, texts[i], strlen(texts[i]), NULL, &error));
        assert_int_equal(showing_read(&verdict, 3, &showing), is_good);
        assert_int_equal(showing.candidate[0], is_good ? 2 : 0);
    }
}

static Ranking typed(int count, const char *keys) {
    Ranking ranking = ranking_start(count);
    for (; *keys; keys++)
        if (*keys == '=')
            ranking_toggle_tie(&ranking);
        else
            ranking_choose(&ranking, *keys - '1');
    return ranking;
}

static void keys_make_a_ranking(void **state) {
    static const struct {
        int count;
        const char *keys, *expected;
    } cases[] = {
        {3, "", ""},
        {3, "=2", "2 > …"},
        {3, "22", "2 > …"},
        {3, "2=", "2 = …"},
        {3, "21", "2 > 1 > 3"},
        {3, "21=", "2 > 1 = 3"},
        {3, "3==1", "3 > 1 > 2"},
        {3, "1=2=3", "1 = 2 = 3"},
        {2, "2", "2 > 1"},
        {4, "42", "4 > 2 > …"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Ranking ranking = typed(cases[i].count, cases[i].keys);
        assert_string_equal(ranking_describe(*state, &ranking), cases[i].expected);
        assert_int_equal(ranking_is_complete(&ranking),
                         *cases[i].expected && !strstr(cases[i].expected, "…"));
    }
}

static void arrows_leave_a_tie_and_pass_neighbours(void **state) {
    static const struct {
        const char *keys;
        int position, direction;
        const char *expected;
    } cases[] = {
        {"", 0, -1, "1 > 2 > 3"},    {"", 0, 1, "2 > 1 > 3"},     {"3", 1, -1, "3 > 2 > 1"},
        {"1=2", 1, -1, "2 > 1 > 3"}, {"1=2", 2, -1, "3 > 1 = 2"}, {"12=", 1, 1, "1 > 3 > 2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ranking ranking = typed(3, cases[i].keys);
        ranking_move(&ranking, cases[i].position, cases[i].direction);
        assert_string_equal(ranking_describe(*state, &ranking), cases[i].expected);
    }
}

static void ranks_are_saved_in_the_candidates_own_order(void **state) {
    const Ranking tied = typed(3, "2=3");
    assert_string_equal(json_text(*state, ranking_write(*state, &tied, &(Showing){3, {2, 0, 1}}).fields),
                        "{\"ranks\":[1,1,3],\"shown\":[2,0,1]}");
    Random random = {2};
    for (uint64_t trial = 0; trial < 200; trial++) {
        const int count = RANKING_LEAST + (int)random_below(&random, RANKING_MOST - 1);
        const Showing showing = showing_balanced(count, trial, 7);
        Ranking ranking = ranking_start(count);
        while (!ranking_is_complete(&ranking)) {
            ranking_choose(&ranking, (int)random_below(&random, (size_t)count));
            if (random_below(&random, 4) == 0)
                ranking_toggle_tie(&ranking);
        }
        const Verdict saved = ranking_write(*state, &ranking, &showing);
        const Ranking read = ranking_of_verdict(&showing, &saved);
        assert_true(ranking_equal(&read, &ranking));
    }
}

static void reasons_speak_of_the_numbers_shown(void **state) {
    static const char *const cases[][2] = {
        {"Answer 1 > Answer 3 > Answer 2.", "Answer 2 > Answer 1 > Answer 3."},
        {"ANSWER2, **answer #3** and Answer 1's", "ANSWER3, **answer #1** and Answer 2's"},
        {"answers 1 and 3; Answers 1, 2, and 3", "answers 2 and 1; Answers 2, 3, and 1"},
        {"Answer 1 > 3 = 2", "Answer 2 > 1 = 3"},
        {"In Answer 1, 2 towns; Answer 2 and 300 more", "In Answer 2, 2 towns; Answer 3 and 300 more"},
        {"Answer 1961, answer 2.5, answer 3,000, answer 2nd, Answer 4, answer", NULL},
        {"the golden answer 3; the answer.\n2. Unanswer 1", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(showing_renumber(*state, &(Showing){3, {2, 0, 1}}, cases[i][0]),
                            string_or(cases[i][1], cases[i][0]));
}

static const char *picked_out(Arena *arena, const char *question, const char *first, const char *second) {
    Candidate candidates[] = {{.text = first}, {.text = second}};
    const Item item = {.lang = "en", .question = question, .candidates = {.items = candidates, .count = 2}};
    const RangeList *ranges = ranking_differences(arena, &item);
    StringList words = {0};
    for (size_t i = 0; i < ranges->count; i++)
        LIST_PUSH(arena, &words, text_slice(arena, first, ranges->items[i]));
    return strings_join(arena, &words, " ");
}

static void the_words_that_differ_are_picked_out(void **state) {
    assert_string_equal(picked_out(*state, "When?", "🚀 It OPENED in 1923.", "It opened in 1932"), "1923");
    assert_string_equal(picked_out(*state, "Open?", "It is not open.", "It is open."), "not");
    assert_string_equal(picked_out(*state, "Who built the mill?", "The mill was built by monks.", "Sailors"),
                        "monks");
    assert_string_equal(picked_out(*state, "Open?", "No.", "Yes."), "No");
    assert_string_equal(picked_out(*state, "Open?", "", "Yes."), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_block_of_six_has_every_permutation),
        cmocka_unit_test(every_candidate_takes_every_position_equally_often),
        arena_test(a_stored_order_must_be_a_permutation),
        arena_test(keys_make_a_ranking),
        arena_test(arrows_leave_a_tie_and_pass_neighbours),
        arena_test(ranks_are_saved_in_the_candidates_own_order),
        arena_test(reasons_speak_of_the_numbers_shown),
        arena_test(the_words_that_differ_are_picked_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
