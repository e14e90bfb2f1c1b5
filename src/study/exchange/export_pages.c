/* Where the pages of an export go. */
#include "export_pages.h"

#include "assay/base/files.h"
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/formats/io/output.h"

#include <inttypes.h>
#include <unistd.h>

bool pages_go_to_folder(const char *path) {
    return path && (string_ends(path, "/") || file_is_folder(path));
}

static bool is_too_long(const char *text) {
    int64_t units = 0;
    while (text && *text)
        units += utf8_next(&text) > 0xFFFF ? 2 : 1;
    return units > PAGE_CELL_UNITS;
}

static void warn_of_long_cells(Arena *arena, const PageList *pages, const Progress *warnings) {
    Notes notes = {.arena = arena};
    for (size_t i = 0; i < pages->count; i++) {
        const Page *page = &pages->items[i];
        for (size_t row = 0; row < page->rows.count; row++)
            for (size_t column = 0; column < page->width; column++)
                if (is_too_long(page->rows.items[row].cells[column].text))
                    notes_add(&notes, "a cell is written whole, but Excel cuts it at 32,767 characters",
                              arena_printf(arena, "%s:%" PRId64, page->file, page->rows.items[row].line));
    }
    notes_warn(&notes, warnings);
}

static bool write_file(const Format *format, const Page *pages, size_t count, const char *path,
                       Error *error) {
    Buffer bytes = {0};
    Output *output = format->write_pages(&bytes, pages, count, error) ? output_open(path, error) : NULL;
    const bool ok = output && output_close(output, output_write(output, &bytes, error), error);
    buffer_free(&bytes);
    return ok;
}

/* The name comes from the study, which anyone may have made, so it must not lead out of the folder. */
static const char *path_inside(Arena *arena, const char *folder, const char *file, const char *extension,
                               Map *taken) {
    StringList parts = strings_split(arena, file, '/');
    for (size_t i = 0; i < parts.count; i++)
        if (parts.items[i][0] == '.')
            parts.items[i] = arena_printf(arena, "_%s", parts.items[i]);
    const char *stem = parts.count ? strings_join(arena, &parts, "/") : "items", *name = stem;
    for (int copy = 2; (*map_put_string(arena, taken, name))++; copy++)
        name = arena_printf(arena, "%s-%d", stem, copy);
    return arena_printf(arena, "%s%s%s.%s", folder, string_ends(folder, "/") ? "" : "/", name, extension);
}

bool pages_write(Arena *arena, const Format *format, const PageList *pages, const char *path,
                 const Progress *warnings, Error *error) {
    if (pages->count == 0)
        return error_set(error, "nothing was exported: no item is selected");
    if (format->is_workbook && (!path || string_equal(path, "-")) && isatty(STDOUT_FILENO))
        return error_usage(error, "a workbook is no text for a terminal; name a file with -o FILE");
    if (format->is_workbook)
        warn_of_long_cells(arena, pages, warnings);
    if (!pages_go_to_folder(path))
        return write_file(format, pages->items, pages->count, path, error);
    Map taken = {0};
    for (size_t i = 0; i < pages->count; i++) {
        const char *file = path_inside(arena, path, pages->items[i].file, format->name, &taken);
        if (!progress_advance(NULL, "Exporting", 0, 0, error) ||
            !folder_create(path_folder(arena, file), error) ||
            !write_file(format, &pages->items[i], 1, file, error))
            return false;
    }
    return true;
}
