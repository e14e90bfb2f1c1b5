/* Paths, folders and whole files, over POSIX. */
#include "assay/base/files.h"

#include "assay/base/strings.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool file_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_same(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool file_read(const char *path, Buffer *contents, Error *error) {
    enum { CHUNK_SIZE = 64 * 1024 };
    FILE *file = fopen(path, "rbe");
    if (!file)
        return error_set(error, "cannot read %s: %s", path, strerror(errno));
    size_t size = 0;
    while ((size = fread(buffer_reserve(contents, CHUNK_SIZE), 1, CHUNK_SIZE, file)) > 0)
        buffer_set_size(contents, contents->size + size);
    const bool ok = !ferror(file) || error_set(error, "cannot read %s: %s", path, strerror(errno));
    (void)fclose(file);
    return ok;
}

bool file_write_all(int descriptor, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(descriptor, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(written, 0);
    }
    return true;
}

/* The folders above the one being read, so that a link back up is not followed for ever. */
typedef struct Ancestor {
    const char *path;
    const struct Ancestor *parent;
} Ancestor;

static bool list_under(Arena *arena, const Ancestor *folder, StringList *paths, Error *error) {
    for (const Ancestor *above = folder->parent; above; above = above->parent)
        if (file_is_same(above->path, folder->path))
            return true;
    DIR *listing = opendir(folder->path);
    if (!listing)
        return error_set(error, "cannot read the directory %s: %s", folder->path, strerror(errno));
    const char *slash = string_ends(folder->path, "/") ? "" : "/";
    StringList entries = {0};
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
        if (entry->d_name[0] != '.')
            LIST_PUSH(arena, &entries, arena_printf(arena, "%s%s%s", folder->path, slash, entry->d_name));
    (void)closedir(listing);
    LIST_SORT(&entries, string_compare);
    for (size_t i = 0; i < entries.count; i++) {
        if (!file_is_folder(entries.items[i]))
            LIST_PUSH(arena, paths, entries.items[i]);
        else if (!list_under(arena, &(Ancestor){entries.items[i], folder}, paths, error))
            return false;
    }
    return true;
}

bool folder_list(Arena *arena, const char *folder, StringList *paths, Error *error) {
    return list_under(arena, &(Ancestor){folder, NULL}, paths, error);
}

bool folder_create(const char *folder, Error *error) {
    if (file_is_folder(folder))
        return true;
    Arena arena = {0};
    const char *parent = path_folder(&arena, folder);
    const bool ok = (string_equal(parent, folder) || folder_create(parent, error)) &&
                    (mkdir(folder, 0777) == 0 || file_is_folder(folder) ||
                     error_set(error, "cannot create the directory %s: %s", folder, strerror(errno)));
    arena_free(&arena);
    return ok;
}

static char *without_trailing_slashes(Arena *arena, const char *path) {
    size_t size = strlen(path);
    while (size > 1 && path[size - 1] == '/')
        size--;
    return arena_copy(arena, path, size);
}

const char *path_name(Arena *arena, const char *path) {
    const char *trimmed = without_trailing_slashes(arena, path), *slash = strrchr(trimmed, '/');
    return slash ? slash + 1 : trimmed;
}

const char *path_stem(Arena *arena, const char *path) {
    const char *name = path_name(arena, path);
    char *stem = arena_copy(arena, name, strlen(name) - (string_ends(name, ".gz") ? 3 : 0));
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem)
        *dot = '\0';
    return stem;
}

const char *path_folder(Arena *arena, const char *path) {
    char *folder = without_trailing_slashes(arena, path), *slash = strrchr(folder, '/');
    if (!slash)
        return ".";
    slash[slash == folder] = '\0';
    return folder;
}

const char *path_user_folder(Arena *arena, UserFolder which) {
    static const struct {
        const char *variable, *under_home;
    } folders[] = {
        [USER_CONFIG] = {"XDG_CONFIG_HOME", ".config"},
        [USER_DATA] = {"XDG_DATA_HOME", ".local/share"},
        [USER_CACHE] = {"XDG_CACHE_HOME", ".cache"},
    };
    const char *base = getenv(folders[which].variable), *home = getenv("HOME");
    if (base && base[0] == '/')
        return arena_printf(arena, "%s/assay", base);
    return string_empty(home) ? NULL : arena_printf(arena, "%s/%s/assay", home, folders[which].under_home);
}
