/* The study file: slots and runs, batches, queries, and the files that it refuses. */
#include "support/unit.h"

#include "assay/base/files.h"
#include "assay/base/random.h"
#include "assay/base/strings.h"
#include "assay/core/item_json.h"
#include "assay/core/verdict_json.h"
#include "assay/study/select.h"

#include <signal.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static Error error;

/* JSON with ' for ", which is easier to read inside C. */
static const cJSON *parse(Arena *arena, const char *text) {
    char *json = arena_string(arena, text);
    for (char *quote = strchr(json, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    const cJSON *value = json_parse(arena, json, strlen(json), NULL, &error);
    assert_ok(value, &error);
    return value;
}

static Uid add_verdict(Store *store, Arena *arena, int64_t row, const char *json) {
    Verdict verdict;
    assert_ok(verdict_read(arena, parse(arena, json), &verdict, &error), &error);
    verdict_identify(&verdict, (Uid){0});
    assert_ok(store_add_verdict(store, row, &verdict, NULL, &error), &error);
    return verdict.uid;
}

static bool add_item(Store *store, Arena *arena, const char *json) {
    Item item;
    bool added = false;
    assert_ok(item_read(arena, parse(arena, json), &item, &error), &error);
    item.set = string_or(item.set, "main");
    item_identify(arena, &item);
    return store_add_item(store, &item, &added, &error);
}

static void close_store(void *store) {
    store_close(store);
}

static Store *make_study(Arena *arena, const char *path) {
    static const char *const items[] = {
        "{'id':'a','output':'It opened in 1923.','source':'The bridge opened in "
        "1932.','meta':{'model':'M1','t':0.7}}",
        "{'id':'b','output':'A tunnel.','source':'The bridge opened in "
        "1932.','meta':{'model':'m2','t':1,'tags':['x','y']}}",
        "{'id':'c','lang':'zh','output':'我喜欢吃北京烤鸭','meta':{'model':'big "
        "one','label':'z','run':{'gpu':2}}}",
    };
    Store *store = store_open(path, STORE_CREATE, &error);
    assert_ok(store && store_begin_batch(store, NULL, &error), &error);
    for (size_t i = 0; i < COUNT_OF(items); i++)
        assert_ok(add_item(store, arena, items[i]), &error);
    add_verdict(store, arena, 1, "{'rater':'gold','spans':[{'start':13,'end':17,'label':'conflict'}]}");
    add_verdict(store, arena, 2, "{'rater':'gold','spans':[]}");
    add_verdict(store, arena, 3, "{'rater':'gold','spans':[{'start':0,'end':1}]}");
    add_verdict(store, arena, 1, "{'rater':'d:1','origin':'machine','score':0.2,'spans':[]}");
    add_verdict(store, arena, 2,
                "{'rater':'d:1','origin':'machine','score':0.9,'spans':[{'start':2,'end':8}]}");
    assert_ok(store_end_batch(store, true, &error), &error);
    return store;
}

static Store *study(Arena *arena) {
    Store *store = make_study(arena, unit_path(arena, "s.assay"));
    arena_defer(arena, close_store, store);
    return store;
}

/* The ids that match, run together; or the error. */
static const char *find(Store *store, Arena *arena, const char *where) {
    IntList rows;
    if (!selection_rows(store, arena, &(Selection){.where = where}, &rows, &error))
        return arena_string(arena, error.message);
    const char *ids = "";
    for (size_t i = 0; i < rows.count; i++) {
        Item item;
        assert_ok(store_get_item(store, arena, rows.items[i], ITEM_BRIEF, &item, &error), &error);
        ids = arena_printf(arena, "%s%s", ids, item.id);
    }
    return ids;
}

static void queries_find_their_items(void **state) {
    static const char *const cases[][2] = {
        {"", "abc"},
        {"BRIDGE", "ab"},
        {"\"opened in 1923\"", "a"},
        {"\"in opened\"", ""},
        {"tun*", "b"},
        {"北京", "c"},
        {"鸭", "c"},
        {"bridge -tunnel", "a"},
        {"-(bridge OR 北京)", ""},
        {"model:m1 OR lang:zh", "ac"},
        {"meta.model:\"big one\"", "c"},
        {"model:m*", "ab"},
        {"t>0.7", "b"},
        {"t>=0.7", "ab"},
        {"t:0.70", "a"},
        {"-t<5", "c"},
        {"tags:y", "b"},
        {"run.gpu:2", "c"},
        {"meta.label:z", "c"},
        {"id:main/b", "b"},
        {"kind:output set:main", "abc"},
        {"rater:d:1", "ab"},
        {"label:gold=conflict", "a"},
        {"score:d:1>0.5", "b"},
        {"spans:gold>0", "ac"},
        {"missed:d:1", "a"},
        {"spurious:d:1", "b"},
        {"disagree:gold,\"d:1\"", "ab"},
        {"is:todo", "abc"},
        {"is:flagged", ""},
        {"\"a NEAR b\" \"x:y\"", ""},
    };
    Store *store = study(*state);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (!string_equal(find(store, *state, cases[i][0]), cases[i][1]))
            fail_msg("%s gave %s", cases[i][0], find(store, *state, cases[i][0]));
}

static void bad_queries_say_what_to_write(void **state) {
    static const char *const cases[][2] = {
        {"modle:m1", "did you mean \"model\""},
        {"rater:glod", "did you mean \"gold\""},
        {"(a", "never closed"},
        {"a)", "closes no bracket"},
        {"\"a", "never closed"},
        {"a OR", "both sides"},
        {"score:gold", "score:RATER>NUMBER"},
        {"is:done", "is:todo"},
        {"t>x", "a number"},
        {"model:", "needs a value"},
        {"mised:gold", "missed:"},
    };
    Store *store = study(*state);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(find(store, *state, cases[i][0]), cases[i][1]);
    IntList rows;
    assert_false(
        selection_rows(store, *state, &(Selection){.where = "model:m1", .shown_meta = ""}, &rows, &error));
    assert_false(
        selection_rows(store, *state, &(Selection){.where = "rater:gold", .shown_meta = ""}, &rows, &error));
    assert_contains(error.message, "blind");
}

static const char *standings(Store *store, Arena *arena, const char *rater) {
    VerdictList verdicts;
    assert_ok(store_get_verdicts(store, arena, 1, (VerdictRequest){.rater = rater, .with_history = true},
                                 &verdicts, &error),
              &error);
    char *letters = ARENA_NEW(arena, char, verdicts.count + 1);
    for (size_t i = 0; i < verdicts.count; i++)
        letters[i] = "C!-dro"[verdicts.items[i].standing];
    return letters;
}

static void two_heads_conflict_until_one_verdict_replaces_both(void **state) {
    Store *store = study(*state);
    const Uid first = add_verdict(store, *state, 1, "{'rater':'a1','label':'x'}");
    const Uid second = add_verdict(store, *state, 1, "{'rater':'a1','label':'y'}");
    add_verdict(store, *state, 1, "{'rater':'a1','label':'y','repeat':1}");
    assert_string_equal(standings(store, *state, "a1"), "!!C");
    assert_string_equal(find(store, *state, "is:conflict"), "a");
    add_verdict(store, *state, 1,
                arena_printf(*state, "{'rater':'a1','label':'z','replaces':['%s','%s']}",
                             uid_text(first).text, uid_text(second).text));
    assert_string_equal(standings(store, *state, "a1"), "rrCC");
    assert_string_equal(find(store, *state, "is:conflict OR label:a1=x OR label:a1=y"), "");
    assert_string_equal(find(store, *state, "is:todo"), "bc");
}

static void a_name_means_its_latest_published_run(void **state) {
    Store *store = study(*state);
    const char *bodies[2];
    for (int i = 0; i < 2; i++) {
        const UidText run = uid_text(uid_add_integer((Uid){0}, i));
        add_verdict(store, *state, 1, arena_printf(*state, "{'rater':'s','run':'%s','spans':[]}", run.text));
        bodies[i] = arena_printf(*state, "{'run':'%s'}", run.text);
    }
    assert_string_equal(standings(store, *state, "s"), "oo");
    for (int i = 0; i < 3; i++) {
        assert_ok(store_revise_record(store, RECORD_RUN, "s", parse(*state, bodies[i % 2]), &error), &error);
        assert_string_equal(standings(store, *state, "s"), i % 2 ? "oC" : "Co");
    }
}

static void words_come_back_exactly(void **state) {
    Store *store = study(*state);
    Random random = {7};
    Verdict verdict = {.rater = "w", .task = "spans", .type = "spans", .has_spans = true};
    for (int32_t i = 0; i < 300; i++) {
        const double numbers[] = {NAN, random_unit(&random), (double)random_below(&random, 10001) / 10000,
                                  -0.25, 1e300};
        Word word = {{i * 977, i * 977 + 5},
                     score_of(numbers[i % 5]),
                     .extra = i % 7 ? NULL : parse(*state, "{'k':[1]}")};
        for (int32_t j = 0; j < i % 4; j++)
            LIST_PUSH(*state, &word.evidence,
                      (Evidence){{j, j + i}, score_of(numbers[random_below(&random, 5)])});
        LIST_PUSH(*state, &verdict.words, word);
    }
    verdict_identify(&verdict, (Uid){0});
    VerdictList loaded;
    assert_ok(store_add_verdict(store, 1, &verdict, NULL, &error) &&
                  store_get_verdicts(store, *state, 1, (VerdictRequest){.rater = "w", .with_words = true},
                                     &loaded, &error),
              &error);
    assert_true(loaded.count == 1 && verdict_same_content(&loaded.items[0], &verdict));
}

static void an_id_has_one_text_in_a_set(void **state) {
    Store *store = study(*state);
    assert_ok(store_begin_batch(store, NULL, &error), &error);
    assert_false(add_item(store, *state, "{'id':'a','output':'Other.'}"));
    assert_contains(error.message, "--set");
    assert_ok(add_item(store, *state, "{'id':'a','set':'new','output':'Other.'}") &&
                  add_item(store, *state, "{'id':'c','set':'new','lang':'zh','output':'我喜欢吃北京烤鸭'}") &&
                  store_end_batch(store, true, &error),
              &error);
    assert_string_equal(find(store, *state, "set:new"), "ca");
    int64_t row = 0;
    assert_false(store_resolve_item(store, "a", &row, &error));
    assert_contains(error.message, "main/a or new/a");
    assert_true(store_resolve_item(store, "new/a", &row, &error) && row == 4);
}

static int64_t ask_sqlite(const char *path, const char *sql) {
    sqlite3 *db = NULL;
    sqlite3_stmt *statement = NULL;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(db, sql, -1, &statement, NULL), SQLITE_OK);
    const int64_t answer = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_finalize(statement);
    sqlite3_close(db);
    return answer;
}

/* Adds to the study in a batch that never ends, and says when the first of it is written. */
static _Noreturn void write_for_ever(const char *path, int ready) {
    Arena arena = {0};
    Store *store = store_open(path, STORE_WRITE, &error);
    assert_ok(store && store_begin_batch(store, NULL, &error), &error);
    add_verdict(store, &arena, 1, "{'rater':'ghost','spans':[{'start':0,'end':1}]}");
    for (int i = 0; store_yield(store, &error); i++) {
        add_item(
            store, &arena,
            arena_printf(&arena, "{'id':'n%d','output':'ghost','source':'s%d','meta':{'k':%d}}", i, i, i));
        if (i == 500)
            close(ready);
        arena_clear(&arena);
    }
    _exit(1);
}

static void an_unfinished_batch_is_hidden_gives_way_and_is_swept(void **state) {
    const char *path = unit_path(*state, "s.assay");
    store_close(make_study(*state, path));
    int ready[2];
    assert_int_equal(pipe(ready), 0);
    const pid_t child = fork();
    if (child == 0)
        write_for_ever(path, ready[1]);
    close(ready[1]);
    assert_int_equal(read(ready[0], &(char){0}, 1), 0);
    close(ready[0]);
    Store *store = store_open(path, STORE_WRITE, &error);
    assert_ok(store, &error);
    add_verdict(store, *state, 2, "{'rater':'a1','label':'kept'}");
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    assert_string_equal(find(store, *state, ""), "abc");
    assert_string_equal(standings(store, *state, "ghost"), "");
    assert_contains(find(store, *state, "k:1"), "unknown field");
    store_close(store);
    assert_true(ask_sqlite(path, "SELECT count(*) FROM item") > 500);

    store = store_open(path, STORE_WRITE, &error);
    assert_ok(store && store_begin_batch(store, NULL, &error) &&
                  add_item(store, *state, "{'id':'d','output':'x'}") && store_end_batch(store, true, &error),
              &error);
    assert_string_equal(find(store, *state, "-ghost"), "abcd");
    assert_string_equal(find(store, *state, "label:a1=kept"), "b");
    assert_string_equal(standings(store, *state, "ghost"), "");
    store_close(store);
    assert_int_equal(ask_sqlite(path, "SELECT count(*) FROM item_text"), 4);
    assert_int_equal(ask_sqlite(path, "SELECT count(*) FROM shared_text"), 1);
    assert_int_equal(
        ask_sqlite(path, "SELECT count(*) FROM item_facet WHERE item NOT IN (SELECT id FROM item)"), 0);
}

static void newer_foreign_and_tampered_files_are_refused_untouched(void **state) {
    static const char *const cases[][2] = {
        {"PRAGMA user_version = 999", "newer"},
        {"PRAGMA application_id = 7", "not a study"},
        {"CREATE TRIGGER t BEFORE INSERT ON verdict BEGIN SELECT RAISE(IGNORE); END", "not safe"},
        {"CREATE VIEW v AS SELECT 1", "not safe"},
        {"DROP INDEX verdict_by_item", "not safe"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = unit_path(*state, "s.assay");
        store_close(make_study(*state, path));
        ask_sqlite(path, cases[i][0]);
        Buffer before = {0}, after = {0};
        assert_ok(file_read(path, &before, &error), &error);
        assert_null(store_open(path, STORE_CREATE, &error));
        assert_contains(error.message, cases[i][1]);
        assert_ok(file_read(path, &after, &error), &error);
        assert_int_equal(before.size, after.size);
        assert_memory_equal(before.data, after.data, before.size);
        buffer_free(&before);
        buffer_free(&after);
    }
}

static void a_new_study_that_got_nothing_is_removed(void **state) {
    const char *path = unit_path(*state, "odd ?#%.assay");
    Store *store = store_open(path, STORE_CREATE, &error);
    assert_ok(store && store_begin_batch(store, NULL, &error) &&
                  add_item(store, *state, "{'id':'a','output':'x'}"),
              &error);
    assert_true(file_exists(path));
    store_close(store);
    assert_false(file_exists(path));
}

static void clusters_join_by_source_or_question_but_not_by_instruction(void **state) {
    (void)state;
    ClusterKeys keys[40] = {{1, 0}, {2, 9}, {1, 9}, {3, 0}, {0, 0}, {0, 0}};
    for (uint64_t i = 6; i < COUNT_OF(keys); i++)
        keys[i] = (ClusterKeys){100 + i, 77};
    size_t clusters[COUNT_OF(keys)];
    assert_int_equal(clusters_assign(keys, COUNT_OF(keys), clusters), 38);
    assert_true(clusters[0] == clusters[1] && clusters[1] == clusters[2]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arena_test(queries_find_their_items),
        arena_test(bad_queries_say_what_to_write),
        arena_test(two_heads_conflict_until_one_verdict_replaces_both),
        arena_test(a_name_means_its_latest_published_run),
        arena_test(words_come_back_exactly),
        arena_test(an_id_has_one_text_in_a_set),
        arena_test(an_unfinished_batch_is_hidden_gives_way_and_is_swept),
        arena_test(newer_foreign_and_tampered_files_are_refused_untouched),
        arena_test(a_new_study_that_got_nothing_is_removed),
        arena_test(clusters_join_by_source_or_question_but_not_by_instruction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
