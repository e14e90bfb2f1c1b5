/* Finds, lists and removes models in the cache, without the network. */
#include "hub_cache.h"

#include "assay/base/files.h"
#include "assay/base/hash.h"
#include "assay/base/json.h"
#include "assay/base/strings.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "models--"
#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

enum { LONGEST_PART = 120, HASHED_BYTE = 4 << 20, WALK_DESCRIPTORS = 16 };

const char *const hub_small_files[] = {"README.md",
                                       "tokenizer_config.json",
                                       "special_tokens_map.json",
                                       "added_tokens.json",
                                       "tokenizer.json",
                                       "vocab.txt",
                                       "vocab.json",
                                       "merges.txt",
                                       NULL};

/* --- Names and places --- */

bool hub_is_hash(const char *text, size_t digits) {
    return text && strlen(text) == digits && strspn(text, "0123456789abcdef") == digits;
}

/* How many parts the path has, or 0 if one is empty, hidden or oddly spelt. */
static size_t count_plain_parts(const char *path) {
    for (size_t count = 1;; count++) {
        const size_t size = strspn(path, NAME_BYTES "+");
        if (size == 0 || size > LONGEST_PART || *path == '.' || (path[size] && path[size] != '/'))
            return 0;
        if (!path[size])
            return count;
        path += size + 1;
    }
}

const char *hub_path_variable(Arena *arena, const char *name) {
    const char *value = getenv(name), *home = getenv("HOME");
    if (string_empty(value))
        return NULL;
    return home && (string_equal(value, "~") || string_starts(value, "~/"))
               ? arena_printf(arena, "%s%s", home, value + 1)
               : value;
}

const char *hub_home(Arena *arena) {
    const char *given = hub_path_variable(arena, "HF_HOME"), *own = path_user_folder(arena, USER_CACHE);
    return given || !own ? given : arena_printf(arena, "%s/huggingface", path_folder(arena, own));
}

static bool find_cache(Arena *arena, const char **cache, Error *error) {
    const char *home = hub_home(arena);
    *cache = string_or(hub_path_variable(arena, "HF_HUB_CACHE"),
                       hub_path_variable(arena, "HUGGINGFACE_HUB_CACHE"));
    if (!*cache && home)
        *cache = arena_printf(arena, "%s/hub", home);
    return *cache || error_set(error, "there is no home directory to keep models in; set HF_HOME");
}

bool repository_parse(Arena *arena, const char *name, Repository *repository, Error *error) {
    const char *at = strchr(name, '@'), *id = arena_copy(arena, name, strcspn(name, "@")), *cache = NULL;
    const size_t parts = count_plain_parts(id);
    if (parts == 0 || parts > 2 || strstr(id, "--") || (at && !count_plain_parts(at + 1)))
        return error_set(error,
                         "\"%s\" is neither a directory nor a model's name; write OWNER/MODEL or "
                         "OWNER/MODEL@REVISION",
                         name);
    if (!find_cache(arena, &cache, error))
        return false;
    const StringList words = strings_split(arena, id, '/');
    const char *flat = strings_join(arena, &words, "--");
    *repository = (Repository){.id = id,
                               .revision = at ? at + 1 : "main",
                               .is_pinned = at != NULL,
                               .folder = arena_printf(arena, "%s/" PREFIX "%s", cache, flat),
                               .locks = arena_printf(arena, "%s/.locks/" PREFIX "%s", cache, flat)};
    return true;
}

const char *repository_snapshot(Arena *arena, const Repository *repository, const char *commit) {
    return arena_printf(arena, "%s/snapshots/%s", repository->folder, commit);
}

/* NULL unless the file holds a commit. */
static const char *read_ref(Arena *arena, const char *path) {
    Buffer contents = {0};
    const bool ok = file_read(path, &contents, &(Error){0});
    char *commit = buffer_finish(&contents, arena);
    commit[strcspn(commit, "\r\n")] = '\0';
    return ok && hub_is_hash(commit, SHA1_DIGITS) ? commit : NULL;
}

static const char *find_commit(Arena *arena, const Repository *repository) {
    return hub_is_hash(repository->revision, SHA1_DIGITS)
               ? repository->revision
               : read_ref(arena, arena_printf(arena, "%s/refs/%s", repository->folder, repository->revision));
}

/* --- A model's files --- */

int64_t hub_file_size(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
}

static bool has(Arena *arena, const char *folder, const char *file) {
    return hub_file_size(arena_printf(arena, "%s/%s", folder, file)) >= 0;
}

bool hub_read_shards(Arena *arena, const char *folder, StringList *shards, Error *error) {
    Buffer contents = {0};
    const bool is_read = file_read(arena_printf(arena, "%s/" WEIGHTS_INDEX, folder), &contents, error);
    const size_t size = contents.size;
    const char *text = buffer_finish(&contents, arena);
    const cJSON *index = is_read ? json_parse(arena, text, size, NULL, error) : NULL;
    if (!index)
        return error_prefix(error, WEIGHTS_INDEX);
    JSON_EACH(tensor, json_get(index, "weight_map")) {
        const char *shard = string_or(json_scalar(arena, tensor), "");
        if (count_plain_parts(shard) != 1 || !string_ends(shard, ".safetensors"))
            return error_set(error, WEIGHTS_INDEX " names \"%s\", which is not a safetensors file beside it",
                             shard);
        strings_add_unique(arena, shards, shard);
    }
    return shards->count || error_set(error, WEIGHTS_INDEX " names no file");
}

/* Those that it needs, whether they are there or not, and those that it may have. */
static StringList list_files(Arena *arena, const char *folder, bool with_small) {
    StringList files = {0};
    if (has(arena, folder, WEIGHTS_FILE) || !hub_read_shards(arena, folder, &files, &(Error){0}))
        LIST_PUSH(arena, &files, WEIGHTS_FILE);
    else
        LIST_PUSH(arena, &files, WEIGHTS_INDEX);
    LIST_PUSH(arena, &files, "config.json");
    for (const char *const *file = hub_small_files; with_small && *file; file++)
        LIST_PUSH(arena, &files, *file);
    return files;
}

static bool is_complete(Arena *arena, const char *folder) {
    const StringList files = list_files(arena, folder, false);
    for (size_t i = 0; i < files.count; i++)
        if (!has(arena, folder, files.items[i]))
            return false;
    return has(arena, folder, "tokenizer.json") || has(arena, folder, "vocab.txt") ||
           (has(arena, folder, "vocab.json") && has(arena, folder, "merges.txt"));
}

int64_t hub_measure(Arena *arena, const char *folder) {
    const StringList files = list_files(arena, folder, true);
    int64_t total = 0;
    for (size_t i = 0; i < files.count; i++) {
        const int64_t size = hub_file_size(arena_printf(arena, "%s/%s", folder, files.items[i]));
        total += MAX(size, 0);
    }
    return total;
}

/* Reading all the weights would slow every start, so a large file counts by its size and time. */
static const char *identify_folder(Arena *arena, const char *folder) {
    const StringList files = list_files(arena, folder, true);
    Uid uid = {0};
    for (size_t i = 0; i < files.count; i++) {
        const char *path = arena_printf(arena, "%s/%s", folder, files.items[i]);
        struct stat status;
        if (string_equal(files.items[i], "README.md") || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        uid = uid_add_integer(uid_add_string(uid, files.items[i]), status.st_size);
        Buffer contents = {0};
        if (status.st_size <= HASHED_BYTE && file_read(path, &contents, &(Error){0}))
            uid = uid_add(uid, buffer_string(&contents), contents.size);
        else
            uid = uid_add_integer(uid_add_integer(uid, status.st_mtim.tv_sec), status.st_mtim.tv_nsec);
        buffer_free(&contents);
    }
    return arena_string(arena, uid_text(uid).text);
}

#define REMEDY "; get it with: assay model get "

const char *hub_missing_model(Arena *arena, const Error *error) {
    const char *remedy = strstr(error->message, REMEDY), *name = remedy ? remedy + strlen(REMEDY) : NULL;
    return name ? arena_copy(arena, name, strcspn(name, " ,;)")) : NULL;
}

bool hub_locate(Arena *arena, const char *name, ModelFiles *files, Error *error) {
    name = arena_string(arena, name);
    if (has(arena, name, "config.json")) {
        *files = (ModelFiles){.name = name, .folder = name, .revision = identify_folder(arena, name)};
        return true;
    }
    Repository repository;
    const bool is_name = repository_parse(arena, name, &repository, error);
    const char *commit = is_name ? find_commit(arena, &repository) : NULL;
    const char *folder = commit ? repository_snapshot(arena, &repository, commit) : NULL;
    if (folder && is_complete(arena, folder)) {
        *files = (ModelFiles){.name = name, .folder = folder, .revision = commit};
        return true;
    }
    if (file_is_folder(name))
        return error_set(
            error, "the directory %s has no config.json; name the one that the model was saved in", name);
    return is_name && error_set(error, "the model %s is not on this computer%s" REMEDY "%s", name,
                                file_exists(repository.folder) ? " in full" : "", name);
}

/* --- The whole cache --- */

/* The names in a folder, in byte order and without hidden ones; none if it cannot be read. */
static StringList list_names(Arena *arena, const char *folder) {
    StringList names = {0};
    DIR *stream = opendir(folder);
    for (const struct dirent *entry = NULL; stream && (entry = readdir(stream));)
        if (entry->d_name[0] != '.')
            LIST_PUSH(arena, &names, arena_string(arena, entry->d_name));
    if (stream)
        closedir(stream);
    LIST_SORT(&names, string_compare);
    return names;
}

/* The branches and tags that stand for the commit. */
static StringList list_refs(Arena *arena, const Repository *repository, const char *commit) {
    const char *folder = arena_printf(arena, "%s/refs", repository->folder);
    StringList paths = {0}, refs = {0};
    if (folder_list(arena, folder, &paths, &(Error){0}))
        for (size_t i = 0; i < paths.count; i++)
            if (string_equal(read_ref(arena, paths.items[i]), commit))
                LIST_PUSH(arena, &refs, paths.items[i] + strlen(folder) + 1);
    return refs;
}

static void list_snapshots(Arena *arena, const Repository *repository, ModelList *models) {
    const StringList commits = list_names(arena, repository_snapshot(arena, repository, ""));
    for (size_t i = 0; i < commits.count; i++) {
        const char *commit = commits.items[i], *folder = repository_snapshot(arena, repository, commit);
        if (!hub_is_hash(commit, SHA1_DIGITS) || !is_complete(arena, folder))
            continue;
        const StringList refs = list_refs(arena, repository, commit);
        const char *name = strings_contain(&refs, "main") ? repository->id
                                                          : arena_printf(arena, "%s@%s", repository->id,
                                                                         refs.count ? refs.items[0] : commit);
        LIST_PUSH(arena, models, (ModelFiles){name, folder, commit, hub_measure(arena, folder)});
    }
}

bool hub_list(Arena *arena, ModelList *models, Error *error) {
    const char *cache = NULL;
    if (!find_cache(arena, &cache, error))
        return false;
    if (access(cache, R_OK) != 0 && errno != ENOENT)
        return error_set(error, "cannot read %s: %s", cache, strerror(errno));
    const StringList names = list_names(arena, cache);
    for (size_t i = 0; i < names.count; i++) {
        if (!string_starts(names.items[i], PREFIX))
            continue;
        const char *flat = names.items[i] + strlen(PREFIX), *gap = strstr(flat, "--");
        const char *id = gap ? arena_printf(arena, "%.*s/%s", (int)(gap - flat), flat, gap + 2) : flat;
        Repository repository;
        if (repository_parse(arena, id, &repository, &(Error){0}))
            list_snapshots(arena, &repository, models);
    }
    LIST_SORT(models, string_compare);
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

/* Links are removed, and never followed. */
static bool remove_tree(const char *path, Error *error) {
    return nftw(path, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS) == 0 ||
           error_set(error, "cannot remove %s: %s", path, strerror(errno));
}

static bool is_among(const char *path, const StringList *paths) {
    for (size_t i = 0; i < paths->count; i++)
        if (file_is_same(path, paths->items[i]))
            return true;
    return false;
}

/* Revisions share the files that did not change, and those stay. */
static bool remove_revision(Arena *arena, const Repository *repository, const char *commit, Error *error) {
    const StringList refs = list_refs(arena, repository, commit);
    bool ok = remove_tree(repository_snapshot(arena, repository, commit), error);
    for (size_t i = 0; ok && i < refs.count; i++)
        ok = remove_tree(arena_printf(arena, "%s/refs/%s", repository->folder, refs.items[i]), error);
    StringList used = {0};
    ok = ok && folder_list(arena, arena_printf(arena, "%s/snapshots", repository->folder), &used, error);
    if (ok && used.count == 0)
        return remove_tree(repository->folder, error);
    const StringList blobs = list_names(arena, arena_printf(arena, "%s/blobs", repository->folder));
    for (size_t i = 0; ok && i < blobs.count; i++) {
        const char *path = arena_printf(arena, "%s/blobs/%s", repository->folder, blobs.items[i]);
        ok = string_ends(path, ".incomplete") || is_among(path, &used) || remove_tree(path, error);
    }
    return ok;
}

static bool remove_named(Arena *arena, const char *name, Error *error) {
    Repository repository;
    if (!repository_parse(arena, name, &repository, error))
        return false;
    const bool is_whole = !repository.is_pinned && file_exists(repository.folder);
    const char *commit = find_commit(arena, &repository);
    if (!is_whole && !(commit && file_exists(repository_snapshot(arena, &repository, commit))))
        return error_set(error, "the cache has no model %s; `assay model list` shows what it has", name);
    const StringList blobs = list_names(arena, arena_printf(arena, "%s/blobs", repository.folder));
    const StringList shared = hub_list_shared(arena, &repository, &blobs);
    bool ok =
        is_whole ? remove_tree(repository.folder, error) : remove_revision(arena, &repository, commit, error);
    for (size_t i = 0; ok && i < shared.count; i++)
        ok = hub_free_shared(arena, &repository, shared.items[i], error);
    return ok;
}

bool hub_remove(const char *name, Error *error) {
    Arena arena = {0};
    const bool ok = remove_named(&arena, name, error);
    arena_free(&arena);
    return ok;
}
