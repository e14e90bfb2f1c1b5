/* Sends a command's table to standard output or to a file. */
#include "tables.h"

#include "assay/base/extension.h"
#include "assay/base/strings.h"
#include "assay/cli/console.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char *output_path(const Invocation *invocation) {
    const char *path = invocation_flag(invocation, "output", NULL);
    return string_equal(path, "-") ? NULL : path;
}

const TableFormat *tables_choose_format(const Invocation *invocation, Error *error) {
    const char *path = output_path(invocation);
    if (path && store_is_study(path)) {
        error_set(error, "%s is a study, and the table would overwrite it; give -o another name", path);
        return NULL;
    }
    const TableFormat *format =
        table_format_find(invocation_flag(invocation, "format", table_format_of_path(path)->name), error);
    if (!format)
        return NULL;
    const char *fitting = invocation_has(invocation, "format")
                              ? arena_printf(invocation->arena, "%s " EXTENSIONS_OF_TEXT, format->extension)
                              : ".csv .json .md .tex .html .txt";
    return extension_check(path, fitting, "a table as text", error) ? format : NULL;
}

static bool save(const char *path, const Buffer *text, Error *error) {
    FILE *file = fopen(path, "we");
    bool ok = file && fputs(buffer_string(text), file) != EOF;
    if (file && fclose(file) != 0)
        ok = false;
    return ok || error_set(error, "cannot write %s: %s", path, strerror(errno));
}

bool tables_send(const Invocation *invocation, const Buffer *text, Error *error) {
    const char *path = output_path(invocation);
    console_clear();
    if (!path)
        (void)fputs(buffer_string(text), stdout);
    return !path || save(path, text, error);
}

bool tables_write(const Invocation *invocation, const TableFormat *format, const Table *table, Error *error) {
    Buffer text = {0};
    format->write(&text, table, output_path(invocation) ? 0 : console_width_col());
    const bool ok = tables_send(invocation, &text, error);
    buffer_free(&text);
    for (size_t i = 0; ok && format->drops_notes && i < table->notes.count; i++)
        console_note("note: %s", table->notes.items[i]);
    return ok;
}

void tables_describe_formats(Buffer *text) {
    buffer_add_string(text, "Formats:");
    for (const TableFormat *format = table_formats; format->name; format++)
        buffer_printf(text, "%s %s", format == table_formats ? "" : ",", format->name);
    buffer_add_byte(text, '\n');
}
