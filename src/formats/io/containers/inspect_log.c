/* Inspect's .eval log: a zip with a header and a JSON file for each sample. */
#include "containers.h"

#include "assay/base/json.h"
#include "assay/base/strings.h"
#include "zip.h"

#include <string.h>

enum { MEMBER_LIMIT_BYTE = 256 * 1024 * 1024, NAME_OFFSET_BYTE = 30 };

/* A log that is still being written, or whose run was killed, has only the second. */
static const char HEADER[] = "header.json", START[] = "_journal/start.json", SAMPLES[] = "samples/";

typedef struct {
    const char *name;
    double epoch;
    int64_t offset_byte; /* in the spool, which has them in the order of the file */
    size_t size;
} LogSample;

typedef struct {
    Arena arena;
    const Source *source;
    const Progress *progress;
    int64_t sample_count;
    const char *opening; /* of every row, up to its sample */
    Spool spool;
    LIST(LogSample) samples;
} Log;

static bool detect(const Source *source, const char head[CONTAINER_HEAD_SIZE]) {
    const char *first = head + NAME_OFFSET_BYTE;
    return string_starts(head, "PK\x03\x04") && (string_ends(source->name, ".eval") ||
                                                 string_starts(first, START) || string_starts(first, HEADER));
}

static bool is_sample(const char *name) {
    return string_starts(name, SAMPLES) && string_ends(name, ".json");
}

static bool is_chunk(const char *name) {
    const char *epoch = strstr(name, "_epoch_");
    return epoch && strchr(epoch, '/');
}

/* From the zip's own list, so that a bomb is refused before anything is unpacked. */
static bool check_members(Log *log, Error *error) {
    Zip zip;
    int64_t unpacked_byte = 0;
    bool ok = zip_open(&zip, log->source, error);
    while (ok && (ok = zip_next(&zip, error)) && zip.name) {
        log->sample_count += is_sample(zip.name);
        if (zip.size_byte > MEMBER_LIMIT_BYTE)
            ok = error_set(error, "%.200s in it unpacks to more than the limit of %d MB", zip.name,
                           MEMBER_LIMIT_BYTE >> 20);
        else if (is_sample(zip.name) && is_chunk(zip.name))
            ok = error_set(error,
                           "its samples are stored in chunks; import the log that it was converted from");
        else
            ok = spool_check_size(log->source, unpacked_byte += zip.size_byte, error);
    }
    zip_close(&zip);
    return ok;
}

static cJSON *read_object(Zip *zip, Arena *arena, Error *error) {
    Buffer text = {0};
    cJSON *json = NULL;
    if (zip_unpack(zip, &text, error)) {
        json = json_parse_within(arena, buffer_string(&text), text.size, JSON_ROW_LIMITS, NULL, error);
        if (!cJSON_IsObject(json)) {
            error_set(error, "%.200s in it is damaged (%s); save or fetch the log again", zip->name,
                      json ? "it is no JSON object" : arena_string(arena, error->message));
            json = NULL;
        }
    }
    buffer_free(&text);
    return json;
}

static void take_header(Log *log, cJSON *header) {
    static const char *const kept[] = {"version", "status", "eval"};
    /* This list would make every row as long as the data set. */
    cJSON *eval = cJSON_GetObjectItemCaseSensitive(header, "eval");
    cJSON_DeleteItemFromObjectCaseSensitive(cJSON_GetObjectItemCaseSensitive(eval, "dataset"), "sample_ids");
    if (!json_get(header, "status"))
        json_set_string(header, "status", "started");
    Buffer opening = {0};
    buffer_add_byte(&opening, '{');
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        if (json_get(header, kept[i])) {
            json_write_key(&opening, kept[i]);
            json_write(&opening, json_get(header, kept[i]));
        }
    }
    buffer_add_string(&opening, ",\"samples\":[");
    log->opening = buffer_finish(&opening, &log->arena);
}

/* The events, with the attachments that only they use, repeat the messages at every step of an agent. */
static bool take_sample(Log *log, Arena *arena, const char *name, cJSON *sample, Error *error) {
    static const char *const dropped[] = {"events", "events_data", "timelines", "transcript"};
    for (size_t i = 0; i < COUNT_OF(dropped); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(sample, dropped[i]);
    const char *text = json_text(arena, sample);
    if (!strstr(text, "attachment://")) {
        cJSON_DeleteItemFromObjectCaseSensitive(sample, "attachments");
        text = json_text(arena, sample);
    }
    LIST_PUSH(&log->arena, &log->samples,
              (LogSample){arena_string(&log->arena, name), json_get_number(sample, "epoch", 1),
                          log->spool.size_byte, strlen(text)});
    return spool_add(&log->spool, text, strlen(text), error);
}

static bool read_members(Log *log, Error *error) {
    Zip zip;
    Arena arena = {0};
    bool ok = zip_open(&zip, log->source, error);
    for (; ok && (ok = zip_next(&zip, error)) && zip.name; arena_clear(&arena)) {
        const bool is_header =
            string_equal(zip.name, HEADER) || (!log->opening && string_equal(zip.name, START));
        if (!is_header && !is_sample(zip.name))
            continue;
        cJSON *json = read_object(&zip, &arena, error);
        if (json && is_header)
            take_header(log, json);
        ok = json && (is_header || take_sample(log, &arena, zip.name, json, error)) &&
             progress_advance(log->progress, "Unpacking", (int64_t)log->samples.count, log->sample_count,
                              error);
    }
    arena_free(&arena);
    zip_close(&zip);
    return ok;
}

static int compare_samples(const void *a, const void *b) {
    const LogSample *first = a, *second = b;
    if (first->epoch != second->epoch)
        return first->epoch < second->epoch ? -1 : 1;
    const int order = strverscmp(first->name, second->name);
    return order ? order : first->offset_byte < second->offset_byte ? -1 : 1;
}

/* Samples are logged as they finish, and one that is run again is added under the same name. */
static bool write_rows(Log *log, Spool *rows, Error *error) {
    const char *texts = spool_finish(&log->arena, &log->spool, error);
    LIST_SORT(&log->samples, compare_samples);
    Buffer row = {0};
    bool ok = texts != NULL;
    for (size_t i = 0; ok && i < log->samples.count; i++) {
        const LogSample *sample = &log->samples.items[i];
        if (i + 1 < log->samples.count && string_equal(sample->name, sample[1].name))
            continue;
        buffer_set_size(&row, 0);
        buffer_add_string(&row, log->opening);
        buffer_add(&row, texts + sample->offset_byte, sample->size);
        buffer_add_string(&row, "]}\n");
        ok = spool_add(rows, row.data, row.size, error) &&
             spool_check_size(log->source, rows->size_byte, error);
    }
    buffer_free(&row);
    return ok;
}

static bool unpack(const Source *source, const Progress *progress, Spool *rows, Error *error) {
    Log log = {.source = source, .progress = progress};
    const bool ok = spool_open(&log.spool, error) && check_members(&log, error) &&
                    read_members(&log, error) &&
                    (log.opening || error_set(error, "it has no %s, so it is no log of Inspect's", HEADER)) &&
                    write_rows(&log, rows, error);
    spool_close(&log.spool);
    arena_free(&log.arena);
    return ok;
}

const Container container_inspect_log = {"zip", detect, unpack};
