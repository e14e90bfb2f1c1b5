/* A file to which each pass's logits are appended: its key, the sentence's, each token's, and their hash. */
#include "assay/base/files.h"
#include "assay/base/map.h"
#include "training.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    Uid key;
    uint32_t token_count;
    FindingLogits sentence;
} Opening;

struct LogitCache {
    const char *path;
    int descriptor;
    Buffer bytes; /* of the file as it was opened */
    Map places;   /* from a key to its entry's first byte */
};

static size_t hashed_size(const Opening *opening) {
    return sizeof *opening + opening->token_count * sizeof(FindingLogits);
}

/* Returns the size of the entries that are whole. */
static size_t index_entries(Arena *arena, LogitCache *cache) {
    size_t at = 0;
    for (Opening opening; cache->bytes.size - at >= sizeof opening;) {
        const char *entry = cache->bytes.data + at;
        memcpy(&opening, entry, sizeof opening);
        const size_t size = hashed_size(&opening);
        if (cache->bytes.size - at < size + sizeof(Uid) ||
            memcmp(uid_add((Uid){0}, entry, size).bytes, entry + size, sizeof(Uid)) != 0)
            break;
        *map_put(arena, &cache->places, &opening.key, sizeof(Uid)) = (int64_t)at;
        at += size + sizeof(Uid);
    }
    return at;
}

static void close_cache(void *opened) {
    LogitCache *cache = opened;
    buffer_free(&cache->bytes);
    if (cache->descriptor >= 0)
        close(cache->descriptor);
}

LogitCache *logit_cache_open(Arena *arena, const char *folder, Uid maker, Error *error) {
    LogitCache *cache = ARENA_NEW(arena, LogitCache, 1);
    cache->path = arena_printf(arena, "%s/logits-%s", folder, uid_text(maker).text);
    (void)file_read(cache->path, &cache->bytes, &(Error){0});
    cache->descriptor = open(cache->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    arena_defer(arena, close_cache, cache);
    if (cache->descriptor >= 0 && ftruncate(cache->descriptor, (off_t)index_entries(arena, cache)) == 0)
        return cache;
    error_format(error, ERROR_FAILURE, "cannot write %s: %s", cache->path, strerror(errno));
    return NULL;
}

static bool run_and_keep(const LogitCache *cache, const VerifierModel *model, Uid key, Arena *arena,
                         VerifierPass *pass, Error *error) {
    Arena scratch = {0};
    Buffer entry = {0};
    const size_t size = pass->tokens.count * sizeof(FindingLogits);
    bool ok = verifier_run_pass(model, &scratch, pass, error);
    if (ok) {
        pass->middle_states = NULL;
        pass->logits = arena_copy(arena, pass->logits, size);
        buffer_add(&entry, &(Opening){key, (uint32_t)pass->tokens.count, pass->sentence}, sizeof(Opening));
        buffer_add(&entry, pass->logits, size);
        const Uid hash = uid_add((Uid){0}, entry.data, entry.size);
        buffer_add(&entry, &hash, sizeof hash);
        ok = file_write_all(cache->descriptor, entry.data, entry.size) ||
             error_set(error, "cannot write %s: %s", cache->path, strerror(errno));
    }
    buffer_free(&entry);
    arena_free(&scratch);
    return ok;
}

bool logit_cache_run(LogitCache *cache, const VerifierModel *model, VerifierReading *reading, Error *error) {
    for (size_t p = 0; p < reading->passes.count; p++) {
        VerifierPass *pass = &reading->passes.items[p];
        if (pass->is_copied)
            continue;
        Uid key = {0};
        for (size_t i = 0; i < pass->tokens.count; i++)
            key = uid_add_integer(key, pass->tokens.items[i].id);
        const int64_t *place = map_find(&cache->places, &key, sizeof key);
        Opening opening = {0};
        if (place)
            memcpy(&opening, cache->bytes.data + *place, sizeof opening);
        if (place && opening.token_count == pass->tokens.count) {
            pass->sentence = opening.sentence;
            pass->logits = arena_copy(reading->arena, cache->bytes.data + *place + sizeof opening,
                                      pass->tokens.count * sizeof(FindingLogits));
        } else if (!run_and_keep(cache, model, key, reading->arena, pass, error)) {
            return false;
        }
    }
    return true;
}
