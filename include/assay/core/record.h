/* A record: anything kept that is no item or verdict, such as a plan, a guideline or a scorer's run. */
#pragma once

#include "assay/base/hash.h"
#include "assay/base/json.h"
#include "assay/base/options.h"

/* Its name is a rater, or for a probe's run RATER#TASK. Its body has "run": the id that the run's verdicts
 * carry. */
#define RECORD_RUN "run"
/* Its name is a task. */
#define RECORD_PLAN "plan"
/* Its name is a task, and its body has "text". */
#define RECORD_GUIDELINE "guideline"
/* Makes its study a pack. Its name is the person, and its body has "plans": for each task, the uid of the
 * plan that it was made from, or "". */
#define RECORD_PACK "pack"
/* Its body has "people", in the order of their pseudonyms, and a secret "salt". */
#define RECORD_PSEUDONYMS "pseudonyms"
/* Its name is a person who asked to see the answers. Its body has "time", and in "left" the number of items
 * that each of their tasks still had for them. */
#define RECORD_UNBLINDING "unblinding"

/* Of the records with one kind and name, the highest version is in force; the uid breaks a tie. */
typedef struct {
    const char *kind, *name;
    int32_t version;   /* from 1 */
    const cJSON *body; /* an object, without the keys "record", "name" and "version" */
} Record;
typedef LIST(Record) RecordList;

Uid record_uid(const Record *record);
/* Appends {"record": KIND, "name": ..., "version": ..., and the body's members}. */
void record_write(Buffer *buffer, const Record *record);
/* The record borrows from `json`. Fails with ERROR_INPUT. */
bool record_read(Arena *arena, const cJSON *json, Record *record, Error *error);

/* The name of a RECORD_RUN. `task` is NULL but for a probe. */
const char *record_run_name(Arena *arena, const char *rater, const char *task);
/* The start of its body: the members that have a value, and the settings as "options". */
cJSON *record_run_body(Arena *arena, const Option *members, size_t count, const Options *settings);
