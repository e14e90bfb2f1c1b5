/* Chooses a model's files, and brings each into the cache under a lock, checked against its sum. */
#include "assay/base/draft.h"
#include "assay/base/files.h"
#include "assay/base/library.h"
#include "assay/base/strings.h"
#include "assay/models/transformer/transformer.h"
#include "hub_remote.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { CHUNK_BYTE = 1 << 16 };

static struct {
    LIBRARY_FUNCTION(EVP_MD_CTX_new);
    LIBRARY_FUNCTION(EVP_MD_CTX_free);
    LIBRARY_FUNCTION(EVP_DigestInit_ex);
    LIBRARY_FUNCTION(EVP_DigestUpdate);
    LIBRARY_FUNCTION(EVP_DigestFinal_ex);
    LIBRARY_FUNCTION(EVP_sha1);
    LIBRARY_FUNCTION(EVP_sha256);
} crypto;

static bool load_crypto(Error *error) {
    const LibrarySymbol symbols[] = {
        LIBRARY_SYMBOL(crypto, EVP_MD_CTX_new),     LIBRARY_SYMBOL(crypto, EVP_MD_CTX_free),
        LIBRARY_SYMBOL(crypto, EVP_DigestInit_ex),  LIBRARY_SYMBOL(crypto, EVP_DigestUpdate),
        LIBRARY_SYMBOL(crypto, EVP_DigestFinal_ex), LIBRARY_SYMBOL(crypto, EVP_sha1),
        LIBRARY_SYMBOL(crypto, EVP_sha256)};
    return library_load("libcrypto.so.3 libcrypto.so.1.1", "libssl3", symbols, COUNT_OF(symbols), error);
}

static bool refuse_path(const char *verb, const char *path, Error *error) {
    return error_set(error, "cannot %s %s: %s; fix that, or set HF_HOME to another directory", verb, path,
                     strerror(errno));
}

/* --- Sums --- */

static bool digest_file(const Remote *remote, const RemoteFile *file, const char *path, EVP_MD_CTX *digest,
                        Error *error) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return refuse_path("read", path, error);
    const char *activity = arena_printf(remote->arena, "Checking %s", file->name);
    char chunk[CHUNK_BYTE];
    bool ok = true;
    ssize_t size = 0;
    for (int64_t done = 0; ok && (size = read(descriptor, chunk, sizeof chunk)) > 0; done += size) {
        crypto.EVP_DigestUpdate(digest, chunk, (size_t)size);
        ok = progress_advance(remote->progress, activity, done, file->size, error);
    }
    ok = ok && (size == 0 || refuse_path("read", path, error));
    close(descriptor);
    return ok;
}

/* A file that is absent is not sound. */
static bool check_sum(const Remote *remote, const RemoteFile *file, const char *path, bool *is_sound,
                      Error *error) {
    *is_sound = false;
    if (hub_file_size(path) != file->size)
        return true;
    const bool is_git = strlen(file->sum) == SHA1_DIGITS;
    EVP_MD_CTX *digest = crypto.EVP_MD_CTX_new();
    bool ok = (digest &&
               crypto.EVP_DigestInit_ex(digest, is_git ? crypto.EVP_sha1() : crypto.EVP_sha256(), NULL)) ||
              error_set(error, "libcrypto computes no checksum; check its configuration");
    if (ok && is_git) {
        const char *header = arena_printf(remote->arena, "blob %" PRId64, file->size);
        crypto.EVP_DigestUpdate(digest, header, strlen(header) + 1);
    }
    unsigned char bytes[EVP_MAX_MD_SIZE];
    unsigned count = 0;
    if ((ok = ok && digest_file(remote, file, path, digest, error)))
        crypto.EVP_DigestFinal_ex(digest, bytes, &count);
    crypto.EVP_MD_CTX_free(digest);
    Buffer sum = {0};
    for (unsigned i = 0; i < count; i++)
        buffer_printf(&sum, "%02x", bytes[i]);
    *is_sound = string_equal(buffer_finish(&sum, remote->arena), file->sum);
    return ok;
}

/* --- One file --- */

/* The same lock as huggingface_hub takes. Where the file system has none, the sums still catch a clash. */
static bool wait_for_lock(const Remote *remote, const RemoteFile *file, int descriptor, Error *error) {
    for (int i = 0; flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; i++) {
        if (i == 0)
            progress_warn(remote->progress, "another process is getting %s; waiting for it", file->name);
        if (!progress_advance(remote->progress, "Waiting", 0, 0, error))
            return false;
        clock_sleep(0.05);
    }
    return true;
}

static bool download(Remote *remote, const RemoteFile *file, const char *blob, Error *error) {
    const char *part = arena_printf(remote->arena, "%s.incomplete", blob);
    if (hub_file_size(part) > file->size)
        unlink(part);
    const int descriptor = open(part, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return refuse_path("write", part, error);
    bool is_sound = false;
    const bool ok = remote_download(remote, file, descriptor, error) &&
                    (fsync(descriptor) == 0 || refuse_path("write", part, error)) &&
                    check_sum(remote, file, part, &is_sound, error);
    close(descriptor);
    if (!ok)
        return false;
    if (is_sound)
        return rename(part, blob) == 0 || refuse_path("write", blob, error);
    unlink(part);
    return error_set(error, "what came does not match its checksum, and has been removed; try again");
}

static bool fetch_locked(Remote *remote, const RemoteFile *file, Error *error) {
    Arena *arena = remote->arena;
    const char *blob = arena_printf(arena, "%s/blobs/%s", remote->repository.folder, file->sum);
    const char *path = arena_printf(
        arena, "%s/%s", repository_snapshot(arena, &remote->repository, remote->commit), file->name);
    const bool is_linked = file_exists(path);
    bool is_sound = false;
    if (!check_sum(remote, file, is_linked ? path : blob, &is_sound, error))
        return false;
    if (is_sound && is_linked)
        return true;
    unlink(path);
    if (!is_sound && (unlink(blob) == 0 || is_linked))
        progress_warn(remote->progress,
                      "%s did not match its checksum, and has been removed; getting it again", file->name);
    if (!is_sound && !download(remote, file, blob, error))
        return false;
    /* Where there are no links, the snapshot holds the file itself. */
    return symlink(arena_printf(arena, "../../blobs/%s", file->sum), path) == 0 ||
           (errno == EEXIST && file_is_same(path, blob)) || rename(blob, path) == 0 ||
           refuse_path("write", path, error);
}

static const RemoteFile *find(const Remote *remote, const char *name) {
    for (size_t i = 0; i < remote->files.count; i++)
        if (string_equal(remote->files.items[i].name, name))
            return &remote->files.items[i];
    return NULL;
}

/* `name` is one of ours or a checked shard's, and the sum is checked here, since both become paths. */
static bool fetch(Remote *remote, const char *name, Error *error) {
    const RemoteFile *file = find(remote, name);
    if (!file)
        return error_set(error, "it lacks %s, so it is no whole transformers checkpoint; choose another",
                         name);
    if (file->size < 0 || !(hub_is_hash(file->sum, SHA1_DIGITS) || hub_is_hash(file->sum, SHA256_DIGITS)))
        return error_set(error, "the server gives no checksum for %s; if the model is gated, set HF_TOKEN",
                         name);
    const char *lock = arena_printf(remote->arena, "%s/%s.lock", remote->repository.locks, file->sum);
    const int descriptor = open(lock, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return refuse_path("write", lock, error);
    const bool ok = wait_for_lock(remote, file, descriptor, error) && fetch_locked(remote, file, error);
    close(descriptor);
    return ok || error_prefix(error, "%s", name);
}

/* --- The model --- */

static bool check_offer(const Remote *remote, Error *error) {
    if (!find(remote, WEIGHTS_FILE) && !find(remote, WEIGHTS_INDEX))
        return error_set(error, "it has no " WEIGHTS_FILE ", and pickled weights are never read; name a "
                                "revision that has one, or save it again with transformers");
    return find(remote, "tokenizer.json") || find(remote, "vocab.txt") ||
           (find(remote, "vocab.json") && find(remote, "merges.txt")) ||
           error_set(error, "it has no tokenizer.json or vocabulary; save it again with transformers");
}

static bool fetch_weights(Remote *remote, const char *snapshot, Error *error) {
    if (find(remote, WEIGHTS_FILE))
        return fetch(remote, WEIGHTS_FILE, error);
    StringList shards = {0};
    bool ok = fetch(remote, WEIGHTS_INDEX, error) && hub_read_shards(remote->arena, snapshot, &shards, error);
    for (size_t i = 0; ok && i < shards.count; i++)
        ok = fetch(remote, shards.items[i], error);
    return ok;
}

static bool write_ref(const Remote *remote, Error *error) {
    Arena *arena = remote->arena;
    const Repository *repository = &remote->repository;
    if (string_equal(repository->revision, remote->commit))
        return true;
    const char *path = arena_printf(arena, "%s/refs/%s", repository->folder, repository->revision);
    return folder_create(path_folder(arena, path), error) &&
           (draft_write(path, DRAFT_CACHED, 0666, remote->commit) || refuse_path("write", path, error));
}

/* The weights come late and the ref last, so that a cut leaves no model that only seems whole, and an
 * earlier revision stays in use meanwhile. */
static bool fetch_model(Remote *remote, ModelFiles *files, Error *error) {
    Arena *arena = remote->arena;
    if (!load_crypto(error) || !remote_open(remote, error) || !check_offer(remote, error))
        return false;
    files->revision = remote->commit;
    files->folder = repository_snapshot(arena, &remote->repository, remote->commit);
    ModelShape shape;
    bool ok = folder_create(files->folder, error) && folder_create(remote->repository.locks, error) &&
              folder_create(arena_printf(arena, "%s/blobs", remote->repository.folder), error) &&
              fetch(remote, "config.json", error) &&
              transformer_read_shape(arena, files->folder, &shape, error);
    for (const char *const *name = hub_small_files; ok && *name; name++)
        ok = !find(remote, *name) || fetch(remote, *name, error);
    return ok && fetch_weights(remote, files->folder, error) && write_ref(remote, error);
}

bool hub_get(Arena *arena, const char *name, const Progress *progress, ModelFiles *files, Error *error) {
    *files = (ModelFiles){.name = arena_string(arena, name)};
    Remote remote = {.arena = arena, .progress = progress};
    if (file_exists(arena_printf(arena, "%s/config.json", name)))
        return error_set(
            error, "%s is a directory with a model, which is used as it is; there is nothing to get", name);
    if (!repository_parse(arena, name, &remote.repository, error))
        return false;
    if (remote_is_forbidden()) {
        if (!hub_locate(arena, name, files, error))
            return error_set(error, "%s is not in the cache, and %s forbids getting it; unset that", name,
                             "HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE");
    } else if (!fetch_model(&remote, files, error)) {
        return error_prefix(error, "%s", name);
    }
    files->size = hub_measure(arena, files->folder);
    return true;
}
