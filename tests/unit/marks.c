/* Editing a person's spans. */
#include "assay/tasks/marks.h"

#include "assay/base/random.h"
#include "support/unit.h"

static const char TEXT[] = "Red ferries sail, at noon.";
static const Range RED = {0, 3}, FERRIES = {4, 11}, SAIL = {12, 16}, NOON = {21, 25};

static void assert_text(const Marks *marks, size_t index, const char *expected) {
    assert_string_equal(text_slice(marks->arena, TEXT, marks->spans.items[index].range), expected);
}

static void spans_stay_in_reading_order_and_the_same_range_is_relabelled(void **state) {
    Marks marks = marks_read(*state, NULL);
    marks_label(&marks, NOON, LABEL_CONFLICT);
    assert_int_equal(marks_label(&marks, RED, LABEL_CONFLICT), 0);
    assert_int_equal(marks_label(&marks, NOON, LABEL_BASELESS), 1);
    assert_int_equal(marks.spans.count, 2);
    marks_delete(&marks, 0);
    assert_text(&marks, 0, "noon");
    assert_string_equal(marks.spans.items[0].label, LABEL_BASELESS);
}

static void the_shortest_span_is_under_the_cursor_unless_another_was_chosen(void **state) {
    Marks marks = marks_read(*state, NULL);
    const Range clause = {0, 16};
    marks_label(&marks, clause, NULL);
    marks_label(&marks, FERRIES, NULL);
    assert_int_equal(marks_find(&marks, FERRIES, (Range){0}), 1);
    assert_int_equal(marks_find(&marks, FERRIES, clause), 0);
    assert_int_equal(marks_find(&marks, NOON, clause), 2);
}

static void either_end_moves_by_a_word_and_stops_at_the_limits(void **state) {
    const SegmentList words = text_words(*state, TEXT, "en");
    Marks marks = marks_read(*state, NULL);
    size_t index = marks_label(&marks, SAIL, NULL);
    static const struct {
        EdgeMove move;
        bool moves;
        const char *text;
    } steps[] = {
        {EDGE_SHRINK_END, false, "sail"},
        {EDGE_GROW_END, true, "sail, at"},
        {EDGE_GROW_START, true, "ferries sail, at"},
        {EDGE_SHRINK_END, true, "ferries sail"},
        {EDGE_GROW_START, true, "Red ferries sail"},
        {EDGE_GROW_START, false, "Red ferries sail"},
        {EDGE_SHRINK_START, true, "ferries sail"},
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        assert_int_equal(marks_resize(&marks, &index, steps[i].move, &words), steps[i].moves);
        assert_text(&marks, index, steps[i].text);
    }
}

static void no_resizing_loses_a_link_or_a_note_or_makes_twins(void **state) {
    const SegmentList words = text_words(*state, TEXT, "en");
    Marks marks = marks_read(*state, NULL);
    marks_label(&marks, FERRIES, NULL);
    size_t index = marks_label(&marks, SAIL, NULL);
    marks_link(&marks, index, RED);
    marks.spans.items[index].note = "why";
    Random random = {7};
    for (int i = 0; i < 500; i++) {
        marks_resize(&marks, &index, (EdgeMove)random_below(&random, 4), &words);
        const Span *span = &marks.spans.items[index];
        assert_string_equal(span->note, "why");
        assert_true(marks_is_linked(span, RED));
        assert_in_range(span->range.end_char, span->range.start_char + 1, NOON.end_char);
        assert_false(range_equal(span->range, FERRIES));
    }
}

static void a_wider_link_replaces_a_narrower_and_the_verdict_is_left_alone(void **state) {
    Marks first = marks_read(*state, NULL);
    marks_link(&first, marks_label(&first, NOON, NULL), RED);
    const Verdict saved = marks_write(&first);
    Marks marks = marks_read(*state, &saved);
    marks_link(&marks, 0, NOON);
    marks_link(&marks, 0, (Range){0, 11});
    assert_int_equal(marks.spans.items[0].evidence.count, 2);
    assert_false(marks_unlink(&marks, 0, SAIL));
    assert_true(marks_unlink(&marks, 0, FERRIES));
    assert_false(marks_is_linked(&marks.spans.items[0], RED));
    assert_true(range_equal(saved.spans.items[0].evidence.items[0].range, RED));
}

static void decisions_are_counted_and_outlive_saving(void **state) {
    Span offered[] = {{.range = NOON, .label = LABEL_CONFLICT, .reason = "a scorer's"},
                      {.range = RED},
                      {.range = SAIL},
                      {.range = FERRIES}};
    Marks marks = marks_read(*state, NULL);
    marks_decide(&marks, &offered[0], true);
    marks_decide(&marks, &offered[1], false);
    marks_label(&marks, (Range){13, 15}, NULL);
    const Verdict saved = marks_write(&marks);
    assert_contains(json_text(*state, saved.fields), "\"accepted\":1,\"rejected\":1");
    assert_null(saved.spans.items[1].reason);
    marks = marks_read(*state, &saved);
    const SpanList pending = marks_pending(&marks, &(SpanList){offered, COUNT_OF(offered), 0});
    assert_int_equal(pending.count, 1);
    assert_true(range_equal(pending.items[0].range, FERRIES));
}

static void trimming_counts_code_points(void **state) {
    (void)state;
    assert_true(range_equal(marks_trim("🚀\r\n北 京　", (Range){1, 7}), (Range){3, 6}));
    const Range blank = marks_trim("a  b", (Range){1, 3});
    assert_int_equal(blank.start_char, blank.end_char);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arena_test(spans_stay_in_reading_order_and_the_same_range_is_relabelled),
        arena_test(the_shortest_span_is_under_the_cursor_unless_another_was_chosen),
        arena_test(either_end_moves_by_a_word_and_stops_at_the_limits),
        arena_test(no_resizing_loses_a_link_or_a_note_or_makes_twins),
        arena_test(a_wider_link_replaces_a_narrower_and_the_verdict_is_left_alone),
        arena_test(decisions_are_counted_and_outlive_saving),
        cmocka_unit_test(trimming_counts_code_points),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
