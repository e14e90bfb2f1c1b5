/* Label Studio's export lacks the project's configuration, so the whole file must tell what was asked. */
#pragma once

#include "assay/formats/io/reading.h"

/* How many of a tag's regions quote a field's text. */
typedef struct {
    const char *tag, *field;
    int64_t fits;
} TagFit;

typedef struct {
    LIST(TagFit) fits;
    StringList marked;      /* the fields that have spans, or may have */
    bool has_unnamed_marks; /* spans whose field nothing tells */
    bool has_results, has_ranker;
} Project;

/* Starts from {0}, and lasts as long as the reading's arena. */
bool project_survey(const Reading *reading, Project *project, Error *error);
/* The member of a task's data that a region lies in, or NULL if nothing tells. */
const cJSON *project_find_field(const Reading *reading, Arena *arena, const Project *project,
                                const cJSON *data, const cJSON *result, const char *output_key);

const cJSON *label_studio_annotations(const cJSON *task);
bool result_is(const cJSON *result, const char *type);
/* Whether one of an annotation's results makes a span, and does not only say more of another's. */
bool result_is_region(const cJSON *results, const cJSON *result);
