/* Workers and live scoring, against a scorer that does what each item's output tells it to. A worker is the
 * running program started again, so this program is that scorer too. */
#include "assay/study/jobs/worker.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/study/runs/live.h"
#include "support/unit.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { STUDY_DESCRIPTOR = 40, HUGE_SIZE = 3 << 20 };

static void say(int descriptor, const char *text) {
    if (!file_write_all(descriptor, text, strlen(text)))
        _exit(9);
}

static void obey(Arena *arena, const char *line, int served) {
    const cJSON *request = json_parse(arena, line, strlen(line), NULL, &(Error){0});
    const char *order = json_get_string(request, "output");
    if (string_equal(order, "crash")) {
        say(STDERR_FILENO, "Traceback\nValueError: out of luck\n");
        _exit(3);
    }
    if (string_equal(order, "kill"))
        (void)raise(SIGKILL);
    while (string_equal(order, "hang"))
        pause();
    if (string_equal(order, "flood"))
        for (const char *block = arena_printf(arena, "%0*d", 1 << 16, 0);;)
            say(STDOUT_FILENO, block);
    if (string_equal(order, "leave")) {
        say(STDOUT_FILENO, "{\"spans\": []}");
        _exit(0);
    }
    if (string_equal(order, "chatter"))
        say(STDERR_FILENO, arena_printf(arena, "%0*d", HUGE_SIZE, 0));
    if (string_equal(order, "echo"))
        say(STDOUT_FILENO,
            arena_printf(arena, "{\"spans\": [], \"request\": %s}\n", json_text(arena, request)));
    else if (string_equal(order, "look"))
        say(STDOUT_FILENO, arena_printf(arena, "{\"spans\": [], \"leads\": %d, \"inherits\": %d}\n",
                                        getsid(0) == getpid(), fcntl(STUDY_DESCRIPTOR, F_GETFD) >= 0));
    else if (string_starts(order, ">"))
        say(STDOUT_FILENO, arena_printf(arena, "%s\n", order + 1));
    else
        say(STDOUT_FILENO, arena_printf(arena, "{\"spans\": [], \"score\": %d}\n", served));
}

static int act_as_worker(void) {
    char *line = NULL;
    size_t capacity = 0;
    for (int served = 1; getline(&line, &capacity, stdin) > 0; served++) {
        Arena arena = {0};
        obey(&arena, line, served);
        arena_free(&arena);
    }
    free(line);
    return 0;
}

static Item item_of(const char *output) {
    return (Item){.id = "7", .source = "A source.", .output = output};
}

static void release_job(void *job) {
    job_free(job);
}

/* Submits all the items at once, and gives their scorings. */
static const Scoring *score_items(Arena *arena, const Item *items, size_t count, double timeout_seconds) {
    Scorer scorer;
    Error error = {0};
    assert_ok(scorer_configure(arena, &(ScorerSpec){.name = "lexical"}, &scorer, &error), &error);
    Worker *worker = worker_open(&scorer, timeout_seconds);
    for (size_t i = 0; i < count; i++)
        worker_submit(worker, job_new(&scorer, &items[i]));
    Scoring *scorings = ARENA_NEW(arena, Scoring, count);
    for (size_t done = 0; done < count;) {
        struct pollfd descriptors[WORKER_DESCRIPTORS];
        poll(descriptors, worker_descriptors(worker, descriptors), worker_timeout_ms(worker));
        for (Job *job = NULL; (job = worker_collect(worker)); done++) {
            scorings[done] = job->scoring;
            arena_defer(arena, release_job, job);
        }
    }
    worker_close(worker, 0);
    return scorings;
}

static const Scoring *score_outputs(Arena *arena, const char *outputs, double timeout_seconds) {
    const StringList list = strings_split(arena, outputs, '|');
    Item *items = ARENA_NEW(arena, Item, list.count);
    for (size_t i = 0; i < list.count; i++)
        items[i] = item_of(list.items[i]);
    return score_items(arena, items, list.count, timeout_seconds);
}

static void a_fault_fails_only_its_own_item(void **state) {
    static const char *const faults[][2] = {
        {"crash", "exited with status 3 without replying; its last message: ValueError: out of luck"},
        {"kill", "died of signal 9"},
        {"flood", "longer than 64 MB"},
        {">Loading the model", "`Loading the model` is bad"},
        {">[1, 2]", "not a JSON object"},
        {">{}", "needs \"spans\""},
        {">{\"id\": \"8\", \"spans\": []}", "its id is \"8\""},
        {">{\"spans\": [{\"start\": 0, \"end\": 900}]}", "span 0-900 ends past the output"},
        {">{\"error\": \"too long\"}", "too long"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const Scoring *scorings = score_outputs(*state, arena_printf(*state, "a|%s|b|c", faults[i][0]), 0);
        for (size_t k = 0; k < 4; k++)
            assert_int_equal(scorings[k].state, k == 1 ? SCORING_FAILED : SCORING_READY);
        assert_contains(scorings[1].reason, faults[i][1]);
    }
}

static void a_hang_times_out(void **state) {
    const Scoring *scorings = score_outputs(*state, "hang", 0.2);
    assert_int_equal(scorings[0].state, SCORING_FAILED);
    assert_contains(scorings[0].reason, "no reply in 0.2 seconds");
}

static void only_faults_in_a_row_end_it(void **state) {
    const char *four = "crash|crash|crash|crash";
    const Scoring *scorings = score_outputs(*state, arena_printf(*state, "%s|a|%s|crash|b", four, four), 0);
    assert_int_equal(scorings[4].state, SCORING_READY);
    assert_int_equal(scorings[10].state, SCORING_FAILED);
    assert_contains(scorings[10].reason, "given up after 5 errors");
    assert_contains(scorings[10].reason, "out of luck");
}

static void a_plain_script_is_understood(void **state) {
    const Scoring *scorings =
        score_outputs(*state,
                      ">\r\n{\"id\": 7, \"spans\": [], \"error\": null}\r\n|leave|chatter|"
                      ">{\"spans\": [], \"output\": \"x\", \"rater\": \"gold\", \"part\": "
                      "\"1-2\"}|>{\"skip\": \"too short\"}",
                      0);
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(scorings[i].state, SCORING_READY);
    assert_string_equal(scorings[3].verdict.rater, "lexical");
    assert_null(scorings[3].verdict.part);
    assert_null(scorings[3].verdict.fields);
    assert_int_equal(scorings[4].state, SCORING_DECLINED);
    assert_string_equal(scorings[4].reason, "too short");
}

static void huge_requests_and_replies_do_not_deadlock(void **state) {
    Item items[3] = {item_of("echo"), item_of("echo"), item_of("crash")};
    items[0].source = items[1].source = items[2].source = arena_printf(*state, "%0*d", HUGE_SIZE, 0);
    const Scoring *scorings = score_items(*state, items, 3, 0);
    const char *echoed = json_get_string(json_get(scorings[1].verdict.fields, "request"), "source");
    assert_true(string_equal(echoed, items[1].source));
    assert_int_equal(scorings[2].state, SCORING_FAILED);
}

static void a_worker_sees_nothing_that_it_should_not(void **state) {
    Arena *arena = *state;
    cJSON *secret = json_new_object(arena);
    json_set(secret, "model", cJSON_CreateString("m1"));
    Item items[2] = {item_of("echo"), item_of("look")};
    items[0].meta = secret;
    items[0].set = items[0].prompt = "m1";
    LIST_PUSH(arena, &items[0].references, "right");
    LIST_PUSH(arena, &items[0].candidates, (Candidate){"one", secret});
    assert_int_equal(dup2(STDERR_FILENO, STUDY_DESCRIPTOR), STUDY_DESCRIPTOR);
    const Scoring *scorings = score_items(arena, items, 2, 0);
    close(STUDY_DESCRIPTOR);
    assert_string_equal(json_text(arena, json_get(scorings[0].verdict.fields, "request")),
                        "{\"id\":\"7\",\"kind\":\"output\",\"source\":\"A source.\",\"output\":\"echo\","
                        "\"candidates\":[{\"text\":\"one\"}]}");
    assert_string_equal(json_text(arena, scorings[1].verdict.fields), "{\"leads\":1,\"inherits\":0}");
}

static void release_live(void *live) {
    live_close(live);
}

static Live *open_live(Arena *arena) {
    Error error = {0};
    Live *live = live_open(NULL, &(ScorerSpec){.name = "lexical"}, &error);
    assert_ok(live, &error);
    arena_defer(arena, release_live, live);
    return live;
}

static const Scoring *ask(Live *live, const char *output) {
    const Item item = item_of(output);
    return live_ask(live, &item);
}

/* Returns how many redraws were called for. */
static int settle(Live *live) {
    int redraws = 0;
    while (live_timeout_ms(live) >= 0) {
        struct pollfd descriptors[LIVE_DESCRIPTORS];
        poll(descriptors, live_descriptors(live, descriptors), live_timeout_ms(live));
        redraws += live_pump(live);
    }
    return redraws;
}

/* The obedient scorer's score is the number of requests that it has served. */
static void live_prefetches_and_drops_stale_requests(void **state) {
    Live *live = open_live(*state);
    const Item next = item_of("next");
    assert_int_equal(ask(live, "first")->state, SCORING_PENDING);
    ask(live, "passed over");
    const Scoring *shown = ask(live, "shown");
    live_prefetch(live, &next);
    assert_int_equal(settle(live), 1);
    assert_int_equal(shown->state, SCORING_READY);
    assert_true(shown->verdict.score.value == 2);
    assert_true(shown->seconds > 0);
    assert_true(ask(live, "next")->verdict.score.value == 3);
    assert_int_equal(ask(live, "passed over")->state, SCORING_PENDING);
}

static void live_does_the_latest_word_before_any_prefetching(void **state) {
    const Item item = item_of("one two"), next = item_of("next");
    assert_null(live_ask_word(open_live(*state), &item, (Range){0, 3}));
    Error error = {0};
    const ScorerSpec spec = {.name = "masked:tests/fixtures/classifiers/detector",
                             .options = {&(Option){"as_is", "yes"}, 1}};
    Live *live = live_open(NULL, &spec, &error);
    assert_ok(live, &error);
    arena_defer(*state, release_live, live);
    const Scoring *whole = live_ask(live, &item);
    live_prefetch(live, &next);
    live_ask_word(live, &item, (Range){0, 3});
    const Scoring *word = live_ask_word(live, &item, (Range){4, 7});
    assert_int_equal(settle(live), 2);
    assert_true(whole->verdict.score.value == 1 && word->verdict.score.value == 2);
    assert_int_equal(live_ask_word(live, &item, (Range){0, 3})->state, SCORING_PENDING);
    assert_int_equal(live_ask_word(live, &item, (Range){4, 7})->state, SCORING_READY);
}

static void live_abandons_a_slow_item_that_was_left(void **state) {
    Live *live = open_live(*state);
    ask(live, "hang");
    const Scoring *shown = ask(live, "shown");
    settle(live);
    assert_int_equal(shown->state, SCORING_READY);
    assert_int_equal(ask(live, "hang")->state, SCORING_PENDING);
}

static void live_keeps_the_latest_results(void **state) {
    Live *live = open_live(*state);
    for (int i = 0; i <= LIVE_CACHED_ITEMS; i++) {
        ask(live, arena_printf(*state, "item %d", i));
        settle(live);
    }
    assert_int_equal(ask(live, "item 1")->state, SCORING_READY);
    assert_int_equal(ask(live, "item 0")->state, SCORING_PENDING);
}

static void live_declines_fails_and_retries(void **state) {
    Live *live = open_live(*state);
    assert_int_equal(live_ask(live, &(Item){.kind = ITEM_ENTITY, .text = "tea"})->state, SCORING_DECLINED);
    for (int i = 0; i < WORKER_FAULT_LIMIT; i++) {
        ask(live, arena_printf(*state, ">nonsense %d", i));
        settle(live);
    }
    const Scoring *shown = ask(live, "good");
    settle(live);
    assert_int_equal(shown->state, SCORING_FAILED);
    live_retry(live);
    settle(live);
    assert_int_equal(shown->state, SCORING_READY);
}

int main(int argc, char **argv) {
    if (argc > 1 && string_equal(argv[1], "worker"))
        return act_as_worker();
    const struct CMUnitTest tests[] = {
        arena_test(a_fault_fails_only_its_own_item),
        arena_test(a_hang_times_out),
        arena_test(only_faults_in_a_row_end_it),
        arena_test(a_plain_script_is_understood),
        arena_test(huge_requests_and_replies_do_not_deadlock),
        arena_test(a_worker_sees_nothing_that_it_should_not),
        arena_test(live_prefetches_and_drops_stale_requests),
        arena_test(live_does_the_latest_word_before_any_prefetching),
        arena_test(live_abandons_a_slow_item_that_was_left),
        arena_test(live_keeps_the_latest_results),
        arena_test(live_declines_fails_and_retries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
