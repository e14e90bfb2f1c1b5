/* Turns the paths of an import into files, each with a format and a default set. */
#include "import_parts.h"

#include "assay/base/assets.h"
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

typedef struct {
    Arena *arena;
    const ImportRequest *request;
    FormatRequest wanted;
    const char *study;
    const Progress *progress;
    ImportFiles *files;
    StringList passed_over;
    const char *why_not; /* of the largest of those, or NULL */
    int64_t largest_byte;
    bool has_bad_json;
    Error unable; /* why a folder's file was passed over, if a program would have read it */
} Search;

/* A file's name may be any bytes, but a set's or a rater's is text. */
static const char *as_text(Arena *arena, const char *name) {
    Buffer text = {0};
    while (*name)
        utf8_add(&text, utf8_next(&name));
    return buffer_finish(&text, arena);
}

/* Shards, such as train-00001-of-00004.parquet, share a name. */
static const char *stem_of(Arena *arena, const Source *source) {
    const char *stem = as_text(arena, path_stem(arena, source->path));
    for (const char *dash = strchr(stem, '-'); source->container && dash; dash = strchr(dash + 1, '-'))
        if (dash > stem && fnmatch("-[0-9][0-9][0-9][0-9][0-9]-of-[0-9]*", dash, 0) == 0)
            return arena_copy(arena, stem, (size_t)(dash - stem));
    return stem;
}

/* Such as LICENSE-MIT or any Markdown: nobody expects these to be imported, though a line of prose with
 * commas in it can pass for a table's header. */
static bool is_paperwork(const char *path) {
    static const char *const names[] = {"readme", "license", "licence",   "copying",
                                        "notice", "authors", "changelog", "citation"};
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const size_t size = strcspn(name, ".-_");
    if (string_ends(name, ".md") || string_ends(name, ".rst"))
        return true;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strlen(names[i]) == size && strncasecmp(name, names[i], size) == 0)
            return !strstr(name, ".json") && !strstr(name, ".csv") && !strstr(name, ".tsv") &&
                   !strstr(name, ".xlsx");
    return false;
}

/* A folder's files must be claimed by their content even when a format was named: a README is no bad row. */
static bool add_source(Search *search, const Source *source, const char *folder_set, Error *error) {
    Detection found;
    if (folder_set && is_paperwork(source->name))
        return true;
    if (!format_choose(search->arena, source, &search->wanted, &found, error))
        return false;
    if (!found.format && folder_set && !found.is_doubtful) {
        if (found.why_not && source->size_byte > search->largest_byte) {
            search->largest_byte = source->size_byte;
            search->why_not = arena_printf(search->arena, "%s: %s", source->name, found.why_not);
        }
        LIST_PUSH(search->arena, &search->passed_over, source->name);
        return true;
    }
    if (!found.format && !found.asked)
        return error_set(error, "cannot import %s: %s; see `assay help formats`", source->name,
                         found.why_not);
    search->has_bad_json |= found.is_bad_json;
    ImportFile file = {.source = source,
                       .format = found.format ? found.format : found.asked,
                       .role = found.format ? found.role : FILE_ITEMS,
                       .stem = source->path ? stem_of(search->arena, source) : NULL,
                       .folder_set = folder_set,
                       .place = search->files->count};
    file.set = string_or(file.format->has_set_per_file ? file.stem : folder_set,
                         string_or(file.format->set, string_or(file.stem, "input")));
    LIST_PUSH(search->arena, search->files, file);
    return true;
}

/* Reading the open study, or a file that SQLite keeps beside it, would drop its locks. */
static bool is_part_of_study(const Search *search, const char *path) {
    static const char *const endings[] = {"", "-wal", "-shm", "-journal"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (file_is_same(path, arena_printf(search->arena, "%s%s", search->study, endings[i])))
            return true;
    return false;
}

static bool add_file(Search *search, const char *path, const char *folder_set, Error *error) {
    if (is_part_of_study(search, path))
        return folder_set ||
               error_set(error, "%s is the study itself; name the files to import after it", path);
    struct stat status;
    if (folder_set && (stat(path, &status) != 0 || !S_ISREG(status.st_mode))) {
        LIST_PUSH(search->arena, &search->passed_over, path);
        return true;
    }
    const Source *source = source_of_path(search->arena, path, search->progress, error);
    if (!source && folder_set && error->kind == ERROR_UNABLE) {
        search->unable = *error;
        LIST_PUSH(search->arena, &search->passed_over, path);
        return true;
    }
    return source && add_source(search, source, folder_set, error);
}

static const char *folder_name(Arena *arena, const char *folder) {
    const char *name = path_name(arena, folder);
    if (string_equal(name, ".") || string_equal(name, "..")) {
        char *resolved = realpath(folder, NULL);
        name = path_name(arena, string_or(resolved, name));
        free(resolved);
    }
    return as_text(arena, string_empty(name) ? "input" : name);
}

/* Tools give every run's file the same name, and the directory tells them apart. */
static void name_parents(Arena *arena, ImportFiles *files) {
    for (size_t i = 0; i < files->count; i++) {
        ImportFile *file = &files->items[i];
        if (!file->stem || file->source->data)
            continue;
        const char *name = file->source->name, *slash = strrchr(name, '/');
        file->parent = folder_name(arena, slash ? arena_copy(arena, name, (size_t)(slash - name + 1)) : ".");
        for (size_t j = 0; file->format == &format_results && j < files->count; j++)
            if (j != i && string_equal(files->items[j].stem, file->stem) && !string_starts(name, "/dev/") &&
                files->items[j].role == file->role &&
                strncmp(name, files->items[j].source->name, slash ? (size_t)(slash - name + 1) : 0) != 0)
                file->set = arena_printf(arena, "%s-%s", file->parent, file->stem);
    }
}

static bool add_folder(Search *search, const char *folder, Error *error) {
    StringList paths = {0};
    const char *set = folder_name(search->arena, folder);
    bool ok = folder_list(search->arena, folder, &paths, error);
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = add_file(search, paths.items[i], set, error);
    return ok;
}

/* Without its subfolders, which hold samples that are no part of the tour. */
static bool add_assets(Search *search, const char *path, Error *error) {
    const char *inside = arena_printf(search->arena, "%s%s", path, string_ends(path, "/") ? "" : "/");
    for (const Asset *asset = asset_table; asset->path; asset++) {
        const bool is_inside =
            string_starts(asset->path, inside) && !strchr(asset->path + strlen(inside), '/');
        const char *set = is_inside ? path_name(search->arena, path) : NULL;
        if ((set || string_equal(asset->path, path)) &&
            !add_source(search, source_of_memory(search->arena, asset->path, asset->data, asset->size), set,
                        error))
            return false;
    }
    return true;
}

static void note_passed_over(Search *search) {
    enum { MOST_NAMED = 8 };
    StringList named = search->passed_over;
    named.count = MIN(named.count, (size_t)MOST_NAMED);
    const size_t others = search->passed_over.count - named.count;
    if (named.count && !search->request->from_assets)
        progress_warn(search->progress, "skipped %s%s, in no format that can be imported",
                      strings_join(search->arena, &named, ", "),
                      others ? arena_printf(search->arena, " and %zu more", others) : "");
    if (*search->unable.message)
        progress_warn(search->progress, "%s", search->unable.message);
}

static bool check_companions(const ImportFiles *files, Error *error) {
    for (size_t i = 0; i < files->count; i++) {
        const ImportFile *file = &files->items[i];
        bool is_used = file->role != FILE_COMPANION;
        for (size_t j = 0; !is_used && j < files->count; j++)
            is_used = files->items[j].format == file->format && files->items[j].role != FILE_COMPANION;
        if (!is_used)
            return error_set(error, "%s holds no items of its own; import it together with its %s",
                             file->source->name, file->format->main_file);
    }
    return true;
}

static int compare_files(const void *a, const void *b) {
    const ImportFile *first = a, *second = b;
    if (first->role != second->role)
        return first->role < second->role ? -1 : 1;
    return first->place < second->place ? -1 : 1;
}

bool import_find_files(Arena *arena, const ImportRequest *request, const char *study,
                       const Progress *progress, ImportFiles *files, Error *error) {
    Search search = {
        .arena = arena, .request = request, .study = study, .progress = progress, .files = files};
    search.wanted =
        (FormatRequest){.named = request->format ? format_require(request->format, false, error) : NULL,
                        .kind = request->kind,
                        .options = &request->options,
                        .map = &request->map};
    if ((request->format && !search.wanted.named) || !format_check_request(&search.wanted, error))
        return false;
    for (size_t i = 0; i < request->paths.count; i++) {
        const char *path = request->paths.items[i];
        const size_t before = files->count;
        search.why_not = NULL;
        search.largest_byte = 0;
        if (!(request->from_assets   ? add_assets(&search, path, error)
              : file_is_folder(path) ? add_folder(&search, path, error)
                                     : add_file(&search, path, NULL, error)))
            return false;
        if (files->count == before && *search.unable.message)
            return error_set(error, "%s", search.unable.message);
        if (files->count == before)
            return error_set(error, "%s holds no file that can be imported; %s%ssee `assay help formats`",
                             path, string_or(search.why_not, ""), search.why_not ? "; " : "");
    }
    note_passed_over(&search);
    name_parents(arena, files);
    LIST_SORT(files, compare_files);
    /* A main file that is broken passes for no format's, and the reading will name its fault. */
    return (search.has_bad_json && !request->skip_bad) || check_companions(files, error);
}
