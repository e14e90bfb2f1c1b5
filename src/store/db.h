/* The connection, and the helpers that the store's files run SQL with.
 *
 * A failure is sticky: later statements do nothing until db_check reports it. So a function runs its
 * statements one after another and checks once. */
#pragma once

#include "assay/base/map.h"
#include "assay/store/store.h"

#include <sqlite3.h>

typedef enum { SEARCH_ITEMS, SEARCH_SOURCES, SEARCH_TABLE_COUNT } SearchTable;

typedef struct {
    int64_t row;
    const char *tokens;
} WaitingText;

typedef struct {
    Arena arena;
    LIST(WaitingText) texts;
    size_t size;
} TokenBacklog;

typedef struct {
    int64_t facet;
    IntList rows;
} WaitingFacet;

typedef struct {
    TokenBacklog tokens[SEARCH_TABLE_COUNT];
    Arena arena;
    Map facet_numbers;
    LIST(WaitingFacet) facets;
} Backlog;

typedef struct {
    int64_t row; /* or 0 */
    Uid uid;
} RowMark;

typedef struct {
    RowMark item, verdict;
} LastRows;

typedef struct Amending Amending;

struct Store {
    Arena arena;
    const char *path;
    sqlite3 *db;
    int lock_descriptor;
    bool is_wal, is_new;
    int64_t version; /* of its schema */

    const char *real_path;                /* where it was last seen; NULL for a scratch study */
    const char *rescue_path;              /* of the copy that was made when it lost its name, or NULL */
    int log_descriptor, watch_descriptor; /* or -1 */
    int log_pages, door_depth;
    bool is_writer, is_lost, needs_rescue;
    bool is_immutable;   /* it is read without locks */
    int64_t modified_ns; /* when the file was last known to be this study */
    LastRows last_rows;  /* as of this handle's last write */

    Map statement_numbers; /* by the address of the SQL */
    LIST(sqlite3_stmt *) statements;
    bool has_failed;
    Error failure;

    int depth; /* of store_begin */
    bool in_snapshot, is_waiting;
    double waiting_since_seconds;

    int64_t batch; /* this handle's, or 0 */
    double batch_started_seconds, slice_started_seconds, slice_checked_seconds;
    bool has_committed_slice, has_more_slices;
    bool is_alone;    /* nobody else had the study open when the slice began */
    bool holds_slice; /* the batch has changed older rows, so the rest of it is one transaction */
    Amending *amending;
    Backlog backlog;
    Arena known_arena;
    Map known; /* see batch_recall */
    Buffer scratch;

    int64_t *row_sources; /* see window.c */
    size_t row_source_count;
};

/* The number of someone else's batch, or NULL. */
#define HIDDEN "(SELECT id FROM batch WHERE id != own_batch())"
#define VISIBLE(row) " " row ".batch IS NOT " HIDDEN " "
#define LATEST_RUN(rater)                                                                                    \
    "coalesce((SELECT run FROM record WHERE kind = 'run' AND name = " rater                                  \
    " AND" VISIBLE("record") "ORDER BY version DESC, uid DESC LIMIT 1), x'')"
/* Whether the row's run is its rater's latest, or else the latest of that rater's probe. */
#define OF_LATEST_RUN(row, rater)                                                                            \
    " (" row                                                                                                 \
    ".run = " LATEST_RUN(row "." rater) " OR " row ".run != x'' AND " row                                    \
                                        ".run = " LATEST_RUN(row "." rater " || '#' || " row ".task") ") "
#define REPLACED(v)                                                                                          \
    "EXISTS (SELECT 1 FROM replacement r WHERE r.item = " v ".item AND r.replaced = " v                      \
    ".uid AND" VISIBLE("r") ")"
#define HEAD(v) " (" VISIBLE(v) "AND" OF_LATEST_RUN(v, "rater") "AND NOT " REPLACED(v) ") "

/* A bound value. Text and blobs are borrowed until the statement is done. */
typedef struct {
    enum { VALUE_NULL, VALUE_INTEGER, VALUE_REAL, VALUE_TEXT, VALUE_BLOB, VALUE_UID } type;
    union {
        int64_t integer;
        double real;
        const char *text;
        const Buffer *blob;
        Uid uid;
    };
} Value;

#define NONE ((Value){.type = VALUE_NULL})
#define INT(x) ((Value){.type = VALUE_INTEGER, .integer = (int64_t)(x)})
#define REAL(x) ((Value){.type = VALUE_REAL, .real = (x)})
#define TEXT(x) ((Value){.type = VALUE_TEXT, .text = (x)})
#define BLOB(x) ((Value){.type = VALUE_BLOB, .blob = (x)})
#define UID(x) ((Value){.type = VALUE_UID, .uid = (x)})
#define VALUES(...) (const Value[]){__VA_ARGS__}, sizeof((const Value[]){__VA_ARGS__}) / sizeof(Value)
#define NO_VALUES NULL, 0

/* Binds the values to a cached statement; `sql` must be a constant. Values that it has no place for are
 * ignored. */
sqlite3_stmt *db_query(Store *store, const char *sql, const Value *values, size_t count);
/* True while there is a row. A statement that is left before its end needs sqlite3_reset. */
bool db_next(Store *store, sqlite3_stmt *statement);
/* Runs a statement, and returns how many rows it changed. */
int64_t db_run(Store *store, const char *sql, const Value *values, size_t count);
/* Runs an INSERT, and returns the new row's number. */
int64_t db_insert(Store *store, const char *sql, const Value *values, size_t count);
/* The first column of the first row; 0 without one. */
int64_t db_integer(Store *store, const char *sql, const Value *values, size_t count);
/* Appends the first column of each row. */
void db_gather(Store *store, Arena *arena, sqlite3_stmt *found, IntList *list);
/* Runs statements that are not worth caching. */
void db_script(Store *store, const char *sql);
/* Records that the file holds something that Assay would not have written. */
void db_damaged(Store *store, const char *what);
/* Records a failure that is not SQLite's. */
void db_fail(Store *store, const Error *error);
/* Records one of SQLite's result codes. */
void db_fail_with(Store *store, int code);
void db_fail_busy(Store *store);
/* Hands over the first failure since the last check, if there was one. */
bool db_check(Store *store, Error *error);

/* NULL for SQL's NULL. */
const char *column_text(Arena *arena, sqlite3_stmt *statement, int column);
Uid column_uid(sqlite3_stmt *statement, int column);
/* A JSON object; NULL for SQL's NULL, and after db_damaged for anything else. */
cJSON *column_object(Store *store, Arena *arena, sqlite3_stmt *statement, int column);

/* --- locks.c: who may write, and when --- */

/* Bytes of the study file, far beyond its end, that processes lock to signal to each other. */
typedef enum { LOCK_OPEN, LOCK_BATCH, LOCK_WAITING, LOCK_TURN, LOCK_DOOR } LockByte;
/* `type` is F_RDLCK, F_WRLCK or F_UNLCK. Never waits; false if another process is in the way. */
bool lock_set(Store *store, LockByte byte, short type);
bool lock_is_held_elsewhere(Store *store, LockByte byte);
/* Installs the busy handler and the checkpoint rule. */
void locks_install(Store *store);
void locks_stop_waiting(Store *store);
/* The turn is held for each write and each checkpoint. False if another process has kept it for too long. */
bool turn_take(Store *store);
void turn_end(Store *store);
/* One process at a time opens the study, leaves it or moves its log. These nest. */
void door_enter(Store *store);
void door_leave(Store *store);
/* Copies the log into the study and empties it, as far as that can be done without waiting. */
void checkpoint_if_free(Store *store);
/* For a batch, between its slices. False if the log is still short. */
bool checkpoint_if_due(Store *store);
void transaction_begin(Store *store);
/* Commits, or rolls back if told to or after a failure. */
void transaction_end(Store *store, bool commit);

/* --- log.c: which write-ahead log is this study's --- */

/* Before SQLite is let in: fetches the log of a renamed study, and fails if another file's is in the way. */
bool log_prepare(Store *store, bool is_empty, Error *error);
/* The part of that for a rollback journal. */
bool log_fetch_journal(Store *store, Error *error);
/* Notes on the study where its journal will be. */
void log_note_path(const Store *store);
/* Once SQLite has opened the log: holds on to it, and marks it as this study's. */
void log_attach(Store *store);
void log_detach(Store *store);
void log_detach_if_removed(Store *store);
/* In bytes; 0 without a log. */
int64_t log_size(const Store *store);
/* Moves the log beside the study's new name, which becomes its real_path. */
bool log_follow(Store *store, const char *path, Error *error);
void log_remove(const Store *store);
/* The same for one file under any name, and for no other file. */
Uid log_study_identity(const Store *store);

/* --- place.c: a study that is renamed, replaced or deleted while it is open --- */

bool place_is_at(int descriptor, const char *path);
/* The name that an open file has now, or had last; NULL without /proc. */
const char *place_find(Arena *arena, int descriptor);
/* Whether a commit would be found by whoever opens the study next. Follows a rename if it can. */
bool place_holds(Store *store, Error *error);
/* The same outside a transaction, where it also copies out work that would otherwise be lost. */
bool place_check(Store *store, Error *error);
int64_t place_modified_ns(const Store *store);
LastRows place_read_last_rows(Store *store);

/* --- leave.c: the last one out --- */

/* For store_hand_over. */
void leave_register(Store *store);
void leave_unregister(Store *store);
/* After the connection is closed. Fails as store_finish does. */
bool leave_study(Store *store, Error *error);
/* Takes a log or journal into the file at that absolute path. The caller has the turn, or the only name. */
void leave_one_file(const char *path);

/* --- backup.c --- */

/* Not every file system can, and the files are whole either way. */
void folder_sync(const char *folder);

/* --- access.c: Unix accounts and network file systems --- */

bool access_is_on_network(int descriptor);
/* Lets the group write to a new study in a folder that is set up for a group: setgid, and writable by it. */
void access_share(Arena *arena, int descriptor, const char *path);
/* Fails, with the remedy, if this user cannot write to the study or would lock its owner out by doing so. */
bool access_check_writing(Arena *arena, const char *path, Error *error);

/* --- verdicts.c --- */

/* SQL's same_answer(body, body), which is verdict_same_answer. */
void verdicts_compare_answers(sqlite3_context *context, int count, sqlite3_value **bodies);

/* --- schema.c --- */

enum {
    APPLICATION_ID = 0x41737379 /* "Assy" */,
    CORPUS_VERSION = 2,    /* the first with a corpus */
    MEMBERSHIP_VERSION = 3 /* and with memberships, and spans by rater */
};
int schema_version(void);
/* Lets an older study be read with the SQL of the latest version. */
void schema_adapt(Store *store);
bool schema_refuse_version(const char *path, int64_t version, Error *error);
/* Checks the schema against its version's, then creates or migrates it as need be. A reader leaves an
 * older study as it is, which may be read-only or someone's pack. */
bool schema_prepare(Store *store, StoreMode mode, Error *error);

/* --- batch.c --- */

/* A place for the number of a row that this batch has found or written, which spares asking again. It holds 0
 * at first, and again once it is forgotten, and lasts until the next call. */
int64_t *batch_recall(Store *store, Uid key);

/* --- backlog.c: index entries that are written in bulk, at the latest with the slice's commit --- */

void backlog_add_tokens(Store *store, SearchTable table, int64_t row, const Buffer *tokens);
void backlog_add_facet(Store *store, int64_t facet, int64_t row);
/* Whoever reads `item_facet` or the search tables within a batch calls this first. */
void backlog_write(Store *store);
void backlog_drop(Store *store);

/* --- facets.c and search.c: an item's entries in the indexes --- */

/* How a value is kept in the `facet` table: a long one is cut, and ends with a hash of the whole. */
const char *facet_value(Arena *arena, const char *value);
/* "set", "kind", "lang" or "meta.KEY" for a field as a user writes it. */
const char *facet_field(Arena *arena, const char *field);
void facets_add(Store *store, const Item *item);
/* For a new study. The settings are rows of FTS5's own, and no part of the schema. */
void search_tune(Store *store);
void search_add_item(Store *store, const Item *item);
void search_add_source(Store *store, int64_t text_row, const char *source);
/* Whether a token of the item or its source, or a run of them, starts so. It reads the texts, and not the
 * index. */
bool search_item_has_prefix(Store *store, int64_t row, const char *start);
/* Makes temp.item_tokens and temp.source_tokens, which have a row for each token of each text. */
void search_expose_tokens(Store *store);

/* --- words.c: a scorer's detail as one blob --- */

void words_pack(Buffer *packed, const WordList *words);
bool words_unpack(Arena *arena, const void *packed, size_t size, WordList *words);
