/* Parquet, through the program duckdb. It gets a fixed script, and the file as its standard input: no name
 * can pass for SQL, a pattern or a URL, and a file that crashes it does not take the import down. */
#include "containers.h"

#include "assay/base/assets.h"
#include "assay/base/buffer.h"
#include "assay/base/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHUNK_BYTE = 64 * 1024, WAIT_MILLISECONDS = 100, WORDS_SIZE = 400 };

/* A text may start with these letters too, but has no field of Thrift's after them. */
static bool detect(const Source *source, const char head[CONTAINER_HEAD_SIZE]) {
    (void)source;
    return string_starts(head, "PAR1") && memchr(head, 0x15, CONTAINER_HEAD_SIZE);
}

static bool check_end(SourceCursor *file, Error *error) {
    char end[4] = {0};
    file->offset_byte = file->source->size_byte - (int64_t)sizeof end;
    return source_read(file, end, &(size_t){sizeof end}, error) &&
           (memcmp(end, "PAR1", sizeof end) == 0 ||
            error_set(error, "the Parquet file is cut short; copy or download it again"));
}

/* Returns 0 or an errno. It leads a process group, since PyPI's duckdb is a script around the real one. */
static int spawn(pid_t *id, const int streams[3]) {
    Arena arena = {0};
    StringList words = strings_split(&arena, "duckdb -init /dev/null -batch -bail -list -noheader -c", ' ');
    LIST_PUSH(&arena, &words, asset_find("assets/formats/parquet.sql")->data);
    LIST_PUSH(&arena, &words, NULL);
    /* Rows, and the ids made from them, must not depend on where they are read. */
    StringList variables = {0};
    LIST_PUSH(&arena, &variables, "TZ=UTC");
    for (char **variable = environ; *variable; variable++)
        if (!string_starts(*variable, "TZ="))
            LIST_PUSH(&arena, &variables, *variable);
    LIST_PUSH(&arena, &variables, NULL);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    const int failure = posix_spawnp(id, words.items[0], &actions, &attributes, (char *const *)words.items,
                                     (char *const *)variables.items);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    arena_free(&arena);
    return failure;
}

static bool refuse_start(int failure, Error *error) {
    if (failure != ENOENT)
        return error_set(error, "cannot run duckdb: %s", strerror(failure));
    error_format(
        error, ERROR_UNABLE,
        "Parquet needs the program duckdb on PATH; get it with `pip install duckdb-cli` (or pipx), or "
        "from https://duckdb.org/install");
    return false;
}

typedef struct {
    const Source *source;
    const Progress *progress;
    Spool *rows;
    Spool log;             /* DuckDB's standard error */
    Buffer binary_columns; /* the script's first line */
    bool is_at_rows;
} Conversion;

static bool take_output(Conversion *conversion, const char *data, size_t size, Error *error) {
    size_t at = 0;
    for (; !conversion->is_at_rows && at < size; at++) {
        conversion->is_at_rows = data[at] == '\n';
        if (!conversion->is_at_rows && conversion->binary_columns.size < WORDS_SIZE)
            buffer_add_byte(&conversion->binary_columns, data[at]);
    }
    return spool_add(conversion->rows, data + at, size - at, error) &&
           spool_check_size(conversion->source, conversion->rows->size_byte, error);
}

static bool receive(Conversion *conversion, int from, Error *error) {
    char chunk[CHUNK_BYTE];
    while (progress_advance(conversion->progress, "Unpacking", conversion->rows->size_byte, 0, error)) {
        if (poll(&(struct pollfd){.fd = from, .events = POLLIN}, 1, WAIT_MILLISECONDS) <= 0)
            continue;
        const ssize_t size = TEMP_FAILURE_RETRY(read(from, chunk, sizeof chunk));
        if (size <= 0)
            return size == 0 || error_set(error, "cannot read from duckdb: %s", strerror(errno));
        if (!take_output(conversion, chunk, (size_t)size, error))
            break;
    }
    return false;
}

static bool refuse_run(const Conversion *conversion, int status, Error *error) {
    char words[WORDS_SIZE + 1] = {0};
    if (WIFSIGNALED(status))
        return error_set(error, "duckdb was ended (%s); the file is damaged, or memory ran out",
                         strsignal(WTERMSIG(status)));
    const char *cause =
        pread(conversion->log.descriptor, words, WORDS_SIZE, 0) > 0 ? words : "no cause is given";
    const char *found = strstr(cause, "Error");
    for (const char *at = cause; found && at < found; at++)
        cause = *at == '\n' ? at + 1 : cause;
    return error_set(error, "duckdb failed (%.*s); the file is damaged, or DuckDB is older than 1.4",
                     (int)strcspn(cause, "\n"), cause);
}

static bool run(Conversion *conversion, int file, Error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return refuse_start(errno, error);
    pid_t id = 0;
    const int failure = spawn(&id, (int[]){file, ends[1], conversion->log.descriptor});
    (void)close(ends[1]);
    const bool ok = failure ? refuse_start(failure, error) : receive(conversion, ends[0], error);
    (void)close(ends[0]);
    if (failure)
        return false;
    if (!ok)
        (void)kill(-id, SIGKILL);
    int status = 0;
    (void)TEMP_FAILURE_RETRY(waitpid(id, &status, 0));
    return ok && (status == 0 || refuse_run(conversion, status, error));
}

static bool unpack(const Source *source, const Progress *progress, Spool *rows, Error *error) {
    SourceCursor file;
    Conversion conversion = {.source = source, .progress = progress, .rows = rows, .log = {.descriptor = -1}};
    const bool ok = source_open(source, &file, error) && check_end(&file, error) &&
                    spool_open(&conversion.log, error) && run(&conversion, file.descriptor, error);
    if (ok && conversion.binary_columns.size)
        progress_warn(progress, "%s: bytes that are no text, such as images, are left out of %s",
                      source->name, buffer_string(&conversion.binary_columns));
    buffer_free(&conversion.binary_columns);
    spool_close(&conversion.log);
    source_close(&file);
    return ok;
}

const Container container_parquet = {"Parquet", detect, unpack};
