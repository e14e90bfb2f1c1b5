/* Works through a task as a person would, without a screen. Usage: annotator STUDY PERSON TASK STEP...
 * A step is an answer as JSON (which moves on), next, previous, skip, flag, undo, or see=RATER. */
#include "assay/base/strings.h"
#include "assay/core/verdict_json.h"
#include "assay/study/work/work.h"

#include <stdio.h>
#include <string.h>

static bool take_step(Work *work, Arena *arena, const char *step, Error *error) {
    bool happened = false;
    if (string_equal(step, "next") || string_equal(step, "previous"))
        return work_move(work, *step == 'n' ? 1 : -1, &happened, error);
    if (string_equal(step, "skip"))
        return work_skip(work, error);
    /* It is refused where there are two answers, which changes nothing, as on the screen. */
    if (string_equal(step, "flag"))
        return work_toggle_flag(work, error) || strstr(error->message, "two answers");
    if (string_equal(step, "undo"))
        return work_undo(work, &happened, error);
    if (string_starts(step, "see="))
        return work_see(work, step + strlen("see="), error);
    Verdict answer;
    const cJSON *json = json_parse(arena, step, strlen(step), NULL, error);
    return json && verdict_read(arena, json, &answer, error) && work_answer(work, &answer, NULL, error) &&
           work_advance(work, error);
}

int main(int argc, char **argv) {
    if (argc < 4)
        return 2;
    Error error;
    Arena arena = {0};
    Store *store = store_open(argv[1], STORE_WRITE, &error);
    Work *work = store ? work_open(store, &(WorkRequest){.person = argv[2], .task = argv[3]}, &error) : NULL;
    bool ok = work != NULL;
    for (int i = 4; ok && i < argc; i++)
        ok = take_step(work, &arena, argv[i], &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    work_close(work);
    store_close(store);
    arena_free(&arena);
    return !ok;
}
