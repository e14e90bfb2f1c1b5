/* The search that a scorer is given: what it sees of a corpus that grows, and what identifies it. */
#include "support/unit.h"

#include "assay/store/corpus.h"
#include "assay/study/corpus/evidence.h"

#include <stdlib.h>
#include <unistd.h>

static Error error;

static void remove_study(void *object) {
    Store *store = object;
    char *path = memory_string(store_path(store));
    store_close(store);
    unlink(path);
    free(path);
}

static Store *make_study(Arena *arena) {
    char *path = arena_string(arena, "/tmp/assay-evidence-XXXXXX");
    close(mkstemp(path));
    Store *store = store_open(path, STORE_CREATE, &error);
    assert_ok(store, &error);
    arena_defer(arena, remove_study, store);
    return store;
}

static SearchScope add(Store *store, Arena *arena, const char *text) {
    bool added = false;
    SearchScope scope;
    assert_ok(store_begin_batch(store, NULL, &error), &error);
    CorpusWriter *writer = corpus_writer_open(store, arena, &error);
    const Hit passage = {.title = "", .text = text, .url = "", .origin = "test"};
    assert_ok(writer && corpus_writer_add(writer, &passage, &added, &error) &&
                  store_end_batch(store, corpus_writer_finish(writer, &error), &error) &&
                  evidence_settle(store, arena, NULL, &scope, &error),
              &error);
    return scope;
}

static void check_sees(Store *store, Arena *arena, const SearchScope *scope, int64_t count) {
    HitList hits;
    const Searcher *searcher = evidence_open(store, arena, NULL, scope, 1, &error);
    assert_ok(searcher && searcher->search(searcher->context, arena, "Bridge", 5, &hits, &error), &error);
    assert_int_equal(searcher->passage_count, count);
    assert_int_equal(searcher->frequency(searcher->context, "bridge"), count);
    assert_int_equal(searcher->frequency(searcher->context, "ferry"), 0);
    assert_int_equal(hits.count, count);
}

static void a_run_keeps_the_corpus_that_it_began_with(void **state) {
    Arena *arena = *state;
    Store *store = make_study(arena);
    const SearchScope first = add(store, arena, "A bridge by a bridge."),
                      second = add(store, arena, "No bridge.");
    check_sees(store, arena, &first, 1);
    check_sees(store, arena, &second, 2);
    check_sees(NULL, arena, &(SearchScope){0}, 0);
}

static void the_identity_follows_the_passages_and_not_the_study(void **state) {
    Arena *arena = *state;
    Store *store = make_study(arena);
    const Uid identity = add(store, arena, "A bridge.").identity;
    assert_true(uid_equal(identity, add(store, arena, "A bridge.").identity));
    assert_true(uid_equal(identity, add(make_study(arena), arena, "A bridge.").identity));
    assert_false(uid_equal(identity, add(store, arena, "A tunnel.").identity));
}

int main(void) {
    const struct CMUnitTest tests[] = {arena_test(a_run_keeps_the_corpus_that_it_began_with),
                                       arena_test(the_identity_follows_the_passages_and_not_the_study)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
