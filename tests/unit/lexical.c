/* How the lexical scorer reads words, quantities and records. */
#include "scorers/lexical/analysis.h"
#include "support/unit.h"

static const Analysis *analyse(Arena *arena, const char *source, const char *output, const char *lang) {
    return analysis_make(arena, lexicon_get(), &(Item){.source = source, .output = output, .lang = lang});
}

static const Quantity *quantity_of(Arena *arena, const char *text, const char *lang) {
    const Analysis *analysis = analyse(arena, text, "", lang);
    assert_int_equal(analysis->source.quantities.count, 1);
    return analysis->source.quantities.items[0];
}

static void inflections_share_a_stem(void **state) {
    const Lexicon *lexicon = lexicon_get();
    const char *const pairs[][2] = {{"carries", "carrying"}, {"stopped", "stop"},  {"bought", "buys"},
                                    {"closing", "close"},    {"classes", "class"}, {"city's", "cities"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_string_equal(lexicon_look_up(lexicon, *state, pairs[i][0]).stem,
                            lexicon_look_up(lexicon, *state, pairs[i][1]).stem);
}

static void numbers_have_their_values(void **state) {
    const struct {
        const char *text, *lang;
        double value;
    } cases[] = {{"1,234.5", "en", 1234.5}, {"1.234,5", "de", 1234.5}, {"twenty-five", "en", 25},
                 {"$1.5bn", "en", 1.5e9},   {"two dozen", "en", 24},   {"three thousand and six", "en", 3006},
                 {"三千八百", "ja", 3800},  {"٤٢", "ar", 42},          {"5:30 p.m.", "en", 17 * 60 + 30},
                 {"12am", "en", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_true(quantity_of(*state, cases[i].text, cases[i].lang)->value == cases[i].value);
}

static void a_quantity_may_be_rounded_or_converted(void **state) {
    const struct {
        const char *ours, *theirs;
        bool follows;
    } cases[] = {{"1.2 million", "1,234,567", true},
                 {"1,234,567", "1.2 million", false},
                 {"about 50", "48", true},
                 {"50", "48", false},
                 {"1930", "1932", false},
                 {"2 hours", "120 minutes", true},
                 {"2 hours", "2 days", false},
                 {"100 °C", "212 °F", true},
                 {"$5", "€5", false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(quantity_follows(quantity_of(*state, cases[i].ours, "en"),
                                          quantity_of(*state, cases[i].theirs, "en")),
                         cases[i].follows);
}

static void lines_and_json_give_the_same_fields(void **state) {
    const char *const records[] = {
        "car_park:\n  roofed: false\n  onStreet: true\nsauna: null",
        "{\"car_park\": {\"roofed\": false, \"onStreet\": true}, \"sauna\": null}"};
    const FieldState states[] = {FIELD_TRUE, FIELD_FALSE, FIELD_TRUE, FIELD_NULL};
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        const Analysis *analysis = analyse(*state, records[i], "", NULL);
        assert_int_equal(analysis->fields.count, COUNT_OF(states));
        for (size_t k = 0; k < COUNT_OF(states); k++)
            assert_int_equal(analysis->fields.items[k]->state, states[k]);
        assert_ptr_equal(analysis->fields.items[2]->parent, analysis->fields.items[0]);
        assert_null(analysis->fields.items[3]->parent);
    }
}

static void a_negation_reaches_to_the_end_of_its_statement(void **state) {
    const LexicalToken *tokens =
        analyse(*state, "No tea or coffee but cake. Soup is not available.", "", NULL)->source.tokens.items;
    assert_true(tokens[1].is_negated && tokens[3].is_negated && tokens[6].is_negated);
    assert_false(tokens[5].is_negated);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arena_test(inflections_share_a_stem), arena_test(numbers_have_their_values),
        arena_test(a_quantity_may_be_rounded_or_converted), arena_test(lines_and_json_give_the_same_fields),
        arena_test(a_negation_reaches_to_the_end_of_its_statement)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
