/* A directory's files share a set, unless they give the same ids other outputs. Then they are versions, and
 * each is a set. */
#include "import_parts.h"

#include "assay/base/strings.h"

#include <string.h>

/* A look at the outputs that a file gives under ids of its own. */
typedef struct {
    Arena *arena;
    const char *first_id;
    Map *contents; /* a hash for each id; NULL to stop at the first row */
    bool clashes;
} VersionLook;

static bool see_row(Reading *reading, Arena *arena, ImportRow *row, Error *error) {
    (void)arena;
    VersionLook *look = reading->context;
    const Item *item = &row->item;
    const bool counts = row->kind == ROW_ITEM && item->output && !string_empty(item->id) && !item->set;
    if (!look->contents) {
        look->first_id = counts ? arena_string(look->arena, item->id) : NULL;
        return error_set(error, "one row is enough");
    }
    if (counts) {
        const Uid content = item_content_hash(item);
        const int64_t hash = (int64_t)(hash_bytes(&content, sizeof content, 0) | 1);
        int64_t *known = map_put_string(look->arena, look->contents, item->id);
        look->clashes = *known && *known != hash;
        *known = hash;
    }
    return !look->clashes || error_set(error, "one clash is enough");
}

/* What is wrong with a file is said when it is imported. */
static void look_at(Import *import, const ImportFile *file, VersionLook *look) {
    Arena arena = {0};
    const Reading whole = import_start_reading(import, &arena, file);
    Reading reading = reading_quiet(&whole);
    reading.take = see_row;
    reading.context = look;
    (void)file->format->read(&reading, &(Error){0});
    arena_free(&arena);
}

static bool are_versions(Import *import, const ImportFile *first, const ImportFile *second) {
    Arena arena = {0};
    VersionLook look = {&arena, .contents = &(Map){0}};
    look_at(import, first, &look);
    const bool is_sound = !look.clashes;
    if (is_sound)
        look_at(import, second, &look);
    arena_free(&arena);
    return is_sound && look.clashes;
}

void import_part_versions(Import *import, ImportFiles *files) {
    Arena arena = {0};
    Map firsts = {0};
    for (size_t i = 0; files->count > 1 && !import->request->set && i < files->count; i++) {
        ImportFile *file = &files->items[i];
        VersionLook look = {.arena = &arena};
        if (file->parent && file->role == FILE_ITEMS &&
            (file->format == &format_rows || file->format == &format_native))
            look_at(import, file, &look);
        if (!look.first_id)
            continue;
        int64_t *place =
            map_put_string(&arena, &firsts, arena_printf(&arena, "%s/%s", file->set, look.first_id));
        ImportFile *first = *place ? &files->items[*place - 1] : NULL;
        *place = *place ? *place : (int64_t)i + 1;
        if (!first || !are_versions(import, first, file))
            continue;
        const bool share_name = string_equal(first->stem, file->stem);
        first->set =
            share_name ? arena_printf(import->arena, "%s-%s", first->parent, first->stem) : first->stem;
        file->set = share_name ? arena_printf(import->arena, "%s-%s", file->parent, file->stem) : file->stem;
        if (!string_equal(first->set, file->set))
            progress_warn(import->progress,
                          "%s and %s give the same ids other texts, so they are the sets \"%s\" and \"%s\"",
                          first->source->name, file->source->name, first->set, file->set);
    }
    arena_free(&arena);
}
