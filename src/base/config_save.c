/* Changes one line of the user's config, and leaves every other byte of it as it was. */
#include "assay/base/config.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* A link stays a link, the permissions stay, and a crash leaves the old file or the new one. */
static bool replace_file(Arena *arena, const char *path, const char *text, Error *error) {
    char *resolved = realpath(path, NULL);
    const char *target = arena_string(arena, string_or(resolved, path));
    free(resolved);
    struct stat old;
    const bool exists = stat(target, &old) == 0;
    char *draft = arena_printf(arena, "%s.XXXXXX", target);
    const int file = exists && access(target, W_OK) != 0 ? -1 : mkstemp(draft);
    const bool ok = file >= 0 && (!exists || fchmod(file, old.st_mode & ALLPERMS) == 0) &&
                    file_write_all(file, text, strlen(text)) && fsync(file) == 0 &&
                    rename(draft, target) == 0;
    const int cause = errno;
    if (file >= 0)
        close(file);
    if (file >= 0 && !ok)
        unlink(draft);
    return ok || error_set(error, "cannot write %s: %s; it is unchanged", path, strerror(cause));
}

bool config_save(Arena *arena, Setting setting, const char **path, Error *error) {
    Config config;
    if (!config_load(arena, &config, error))
        return false;
    if (!config.path)
        return error_set(error, "there is no folder for the config; set HOME or XDG_CONFIG_HOME");
    *path = config.path;
    Buffer contents = {0};
    const bool ready = file_exists(config.path) ? file_read(config.path, &contents, error)
                                                : folder_create(path_folder(arena, config.path), error);
    const char *text = buffer_finish(&contents, arena);
    return ready && replace_file(arena, config.path, with_setting(arena, &config, text, setting), error);
}
