/* What a format's reader is given, and how it hands over its rows. A reader never sees the study. */
#pragma once

#include "assay/base/options.h"
#include "assay/core/record.h"
#include "assay/core/verdict.h"
#include "assay/formats/io/source.h"

typedef enum {
    ROW_ITEM,     /* an item, perhaps with verdicts */
    ROW_VERDICTS, /* verdicts for the item that has item.id, in item.set if that is given */
    ROW_RECORD
} RowKind;

/* A row as the file gives it. The importer fills in what is absent, and checks the rest. */
typedef struct {
    RowKind kind;
    Item item;
    VerdictList verdicts; /* a span may quote its text as "text" in its `extra`, to have it verified */
    VerdictList history;  /* verdicts that are no longer current */
    Record record;
    bool joins_by_text; /* a question with these texts is the same one, whatever its language or made id */
} ImportRow;

/* Something that a reader repaired or left out, counted over a whole import so that it is said once. */
typedef struct {
    const char *message, *first_place;
    int64_t count;
} Note;
typedef struct {
    Arena *arena;
    LIST(Note) list;
} Notes;

typedef struct Reading {
    Arena *arena; /* lasts until the file has been read */
    const Source *source;
    SourceList companions;   /* the format's FILE_COMPANION files in this import */
    const char *kind, *lang; /* the user's, for items that name none; or NULL */
    const char *rater;       /* the user's, which the import gives to verdicts that name none; or NULL */
    const char *set, *stem;  /* the set that items go to, and the file's bare name or NULL */
    const Options *options;
    const Options *map;  /* FIELD=PATH */
    const Options *meta; /* the user's, which the import adds to each item that lacks the key */
    const Progress *progress;
    Notes *notes; /* or NULL */
    bool skip_bad;
    bool is_format_named; /* by the user */

    /* Takes a row, whole or not at all, and may change it. ERROR_INPUT means that the row is bad. */
    bool (*take)(struct Reading *reading, Arena *arena, ImportRow *row, Error *error);
    /* Puts the study's item in the place of one that has an id and perhaps a set. ERROR_INPUT if there is
     * none. */
    bool (*find)(struct Reading *reading, Arena *arena, Item *item, Error *error);
    /* The study's items for that probe, without their sources; those of one set, if the user named it. */
    bool (*list_probe)(struct Reading *reading, Arena *arena, const char *probe, ItemList *items,
                       Error *error);
    /* Called after each row, with the place reached in `source`. */
    bool (*pace)(struct Reading *reading, int64_t offset_byte, Error *error);
    void *context;

    /* Filled in by the reading. */
    const char *encoding;
    int64_t line;         /* where the row that is being read starts */
    IntList number_cells; /* in a workbook: which of that row's cells are numbers, from 0 */
    int64_t list_number;  /* in JSON: how many arrays of rows have begun */
    int64_t bad_rows, rows_without_output;
    const char *layout; /* what to call the file's format, where that has several; or NULL */
    StringList columns; /* how the first row's columns were understood, a line for each field; in `arena` */
} Reading;

/* Settles the outcome of the row on that line: a bad row's error gets its place and its remedy, and under
 * skip_bad becomes a warning. True if the reader should go on. */
bool reading_settle(Reading *reading, const Source *source, int64_t line, bool ok, Error *error);

/* Counts one more case of this, at the row being read. */
void reading_note(const Reading *reading, const char *message);
/* Counts a row that is sound but holds no output, and notes why. */
void reading_leave_out(Reading *reading, const char *why);
void reading_note_all(const Reading *reading, StringList messages);
void notes_add(Notes *notes, const char *message, const char *place);
/* One warning for each message, with its first place and its count. */
void notes_warn(const Notes *notes, const Progress *progress);
/* A copy for a first look at a file: it passes over bad rows, and says nothing. */
Reading reading_quiet(const Reading *reading);

/* The arena is cleared after each row. */
typedef bool JsonRowReader(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error);
/* The whole loop for a JSON file, which is reading->source or a companion. */
bool reading_each_json(Reading *reading, const Source *source, JsonRowReader *read_row, void *state,
                       Error *error);
