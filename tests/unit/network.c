/* A study on NFS, for which this program's own fstatfs makes every folder pass. */
#include "support/unit.h"

#include "assay/base/files.h"
#include "assay/store/store.h"

#include <signal.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_on_nfs;
static Error error;

/* Named in the object file only, since the C library's header declares the function. */
int pretend_fstatfs(int descriptor, struct statfs *system) __asm__("fstatfs");
int pretend_fstatfs(int descriptor, struct statfs *system) {
    (void)descriptor;
    *system = (struct statfs){.f_type = is_on_nfs ? 0x6969 : 0xEF53};
    return 0;
}

/* Writes a record, and says whether a write-ahead log was made for it. */
static bool writes_with_log(Arena *arena, const char *path, const char *name) {
    Store *store = store_open(path, STORE_CREATE, &error);
    assert_ok(store && store_revise_record(store, "note", name, json_new_object(arena), &error), &error);
    const bool has_log =
        file_exists(arena_printf(arena, "%s-wal", path)) || file_exists(arena_printf(arena, "%s-shm", path));
    store_close(store);
    return has_log;
}

static void a_study_made_on_nfs_never_has_a_log(void **state) {
    const char *path = unit_path(*state, "s.assay");
    is_on_nfs = true;
    assert_false(writes_with_log(*state, path, "first"));
    is_on_nfs = false; /* the server itself, which sees a local disk */
    assert_false(writes_with_log(*state, path, "second"));
}

static void a_study_moved_to_nfs_gives_up_its_log_even_for_a_reader(void **state) {
    const char *path = unit_path(*state, "s.assay");
    is_on_nfs = false;
    assert_true(writes_with_log(*state, path, "first"));
    is_on_nfs = true;
    Store *store = store_open(path, STORE_READ, &error);
    RecordList records;
    assert_ok(store && store_list_records(store, *state, NULL, &records, &error), &error);
    assert_int_equal(records.count, 1);
    assert_false(file_exists(arena_printf(*state, "%s-shm", path)));
    store_close(store);
}

static void a_log_in_use_on_another_host_is_left_alone(void **state) {
    const char *path = unit_path(*state, "s.assay");
    is_on_nfs = false;
    assert_true(writes_with_log(*state, path, "first"));
    int ready[2];
    assert_int_equal(pipe(ready), 0);
    const pid_t server = fork();
    if (server == 0) {
        store_open(path, STORE_WRITE, &error);
        close(ready[1]);
        pause();
    }
    close(ready[1]);
    assert_int_equal(read(ready[0], &(char){0}, 1), 0);
    close(ready[0]);
    is_on_nfs = true;
    Store *store = store_open(path, STORE_READ, &error);
    kill(server, SIGKILL);
    waitpid(server, NULL, 0);
    assert_null(store);
    assert_contains(error.message, "close it everywhere");
    assert_false(writes_with_log(*state, path, "second"));
}

static void many_can_be_the_first_to_open_a_study_that_was_moved_to_nfs(void **state) {
    enum { READERS = 8 };
    const char *path = unit_path(*state, "s.assay");
    is_on_nfs = false;
    assert_true(writes_with_log(*state, path, "first"));
    is_on_nfs = true;
    int start[2];
    assert_int_equal(pipe(start), 0);
    for (int i = 0; i < READERS; i++)
        if (fork() == 0) {
            close(start[1]);
            _exit(read(start[0], &(char){0}, 1) != 0 || !store_open(path, STORE_READ, &error));
        }
    close(start[0]);
    close(start[1]);
    for (int i = 0, status = 0; i < READERS; i++) {
        assert_true(wait(&status) > 0);
        assert_int_equal(status, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arena_test(a_study_made_on_nfs_never_has_a_log),
        arena_test(a_study_moved_to_nfs_gives_up_its_log_even_for_a_reader),
        arena_test(a_log_in_use_on_another_host_is_left_alone),
        arena_test(many_can_be_the_first_to_open_a_study_that_was_moved_to_nfs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
