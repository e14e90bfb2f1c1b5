/* Saves one label after another as a person would, and prints each acknowledged item with the time that
 * its save took. Usage: saver STUDY PERSON PAUSE_SECONDS. It stops when no item is left, or at a signal. */
#include "assay/study/work/work.h"

#include <stdio.h>
#include <stdlib.h>

static bool save_all(Work *work, double pause_seconds, Error *error) {
    Arena arena = {0};
    const Verdict answer = {.fields = json_new_object(&arena)};
    json_set(answer.fields, "label", cJSON_CreateString("seen"));
    bool ok = true;
    while (ok && !work_current(work)->is_finished && !interrupt_requested()) {
        const double started_seconds = clock_seconds();
        ok = work_answer(work, &answer, NULL, error);
        if (ok) {
            printf("%s %.6f\n", work_current(work)->item.id, clock_seconds() - started_seconds);
            fflush(stdout);
        }
        ok = ok && work_advance(work, error);
        clock_sleep(pause_seconds);
    }
    arena_free(&arena);
    return ok;
}

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    interrupt_catch();
    Error error;
    Store *store = store_open(argv[1], STORE_WRITE, &error);
    Work *work = store ? work_open(store, &(WorkRequest){.person = argv[2], .task = "label"}, &error) : NULL;
    const bool ok = work && save_all(work, strtod(argv[3], NULL), &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    work_close(work);
    store_close(store);
    return !ok;
}
