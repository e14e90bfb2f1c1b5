/* Work that runs a slice at a time. */
#include "assay/study/jobs/stepper.h"

#include "support/unit.h"

typedef struct {
    int done, fails_at;
    bool has_returned;
} Counter;

static bool count_to_four(void *context, const Progress *progress, Error *error) {
    Counter *counter = context;
    bool ok = true;
    while (ok && counter->done < 4)
        ok = ++counter->done == counter->fails_at
                 ? error_set(error, "stuck")
                 : progress_advance(progress, "Counting", counter->done, 4, error);
    counter->has_returned = true;
    return ok;
}

static void work_moves_only_when_stepped(void **state) {
    (void)state;
    Counter counter = {0};
    Error error;
    Stepper *stepper = stepper_open(count_to_four, &counter, &error);
    for (int i = 0; i < 4; i++) {
        assert_int_equal(counter.done, i);
        assert_true(stepper_step(stepper, 0, &error));
        assert_true(stepper_share(stepper) == (i + 1) / 4.0);
        assert_false(stepper_is_done(stepper));
    }
    assert_true(stepper_step(stepper, 0, &error));
    assert_true(stepper_is_done(stepper));
    stepper_close(stepper);
}

static void closing_interrupts_the_work(void **state) {
    (void)state;
    Counter counter = {0};
    Error error;
    Stepper *stepper = stepper_open(count_to_four, &counter, &error);
    assert_true(stepper_step(stepper, 0, &error));
    stepper_close(stepper);
    assert_true(counter.has_returned);
    assert_true(counter.done < 4);
}

static void a_failure_reaches_the_caller(void **state) {
    (void)state;
    Counter counter = {.fails_at = 3};
    Error error;
    Stepper *stepper = stepper_open(count_to_four, &counter, &error);
    assert_false(stepper_step(stepper, 1000, &error));
    assert_string_equal(error.message, "stuck");
    stepper_close(stepper);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_moves_only_when_stepped),
        cmocka_unit_test(closing_interrupts_the_work),
        cmocka_unit_test(a_failure_reaches_the_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
