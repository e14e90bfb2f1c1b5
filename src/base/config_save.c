/* Changes one line of the user's config, and leaves every other byte of it as it was. */
#include "assay/base/config.h"

#include "assay/base/draft.h"
#include "assay/base/files.h"
#include "assay/base/strings.h"

#include <errno.h>
#include <string.h>

static const char *after_lines(const char *text, int count) {
    for (; count > 0 && *text; text++)
        count -= *text == '\n';
    return text;
}

static const char *with_setting(Arena *arena, const Config *config, const char *text, Setting setting) {
    const Setting *old = config_find(config, setting.section, setting.key);
    const Setting *neighbour = old ? old : config_first(config, setting.section);
    const char *cut = neighbour ? after_lines(text, neighbour->line - (old != NULL)) : strchr(text, '\0');
    const char *newline = strstr(text, "\r\n") ? "\r\n" : "\n";
    Buffer result = {0};
    buffer_add(&result, text, (size_t)(cut - text));
    if (cut > text && cut[-1] != '\n')
        buffer_add_string(&result, newline);
    if (!neighbour)
        buffer_printf(&result, "%s[%s]%s", *text ? newline : "", setting.section, newline);
    buffer_printf(&result, "%s = %s%s%s", setting.key, setting.value, newline, after_lines(cut, old != NULL));
    return buffer_finish(&result, arena);
}

bool config_save(Arena *arena, Setting setting, const char **path, Error *error) {
    Config config;
    if (!config_load(arena, &config, error))
        return false;
    if (!config.path)
        return error_set(error, "there is no directory for the config; set HOME or XDG_CONFIG_HOME");
    *path = config.path;
    Buffer contents = {0};
    const bool ready = file_exists(config.path) ? file_read(config.path, &contents, error)
                                                : folder_create(path_folder(arena, config.path), error);
    const char *text = buffer_finish(&contents, arena);
    return ready &&
           (draft_write(config.path, DRAFT_DOCUMENT, 0600, with_setting(arena, &config, text, setting)) ||
            error_set(error, "cannot write %s: %s; it is unchanged", config.path, strerror(errno)));
}
