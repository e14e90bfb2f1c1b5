/* Reads the user's config with inih, and says on which line it is wrong. */
#include "assay/base/config.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"

#include <ini.h>
#include <string.h>

/* inih cuts a section's name to 49 bytes, and a line to its buffer, without a word. */
enum { LONGEST_LINE = 16000, LONGEST_SECTION = 48 };

typedef struct {
    Arena *arena;
    Config *config;
    const char *next, *end;
    int line;
    bool has_failed;
    Error *error;
} Parser;

static char *give_line(char *line, int capacity, void *context) {
    Parser *parser = context;
    if (parser->has_failed || parser->next == parser->end)
        return NULL;
    const char *start = parser->next, *stop = memchr(start, '\n', (size_t)(parser->end - start));
    const size_t size = (size_t)((stop ? stop : parser->end) - start);
    parser->next = stop ? stop + 1 : parser->end;
    parser->line++;
    if (size + 2 > (size_t)capacity)
        parser->has_failed =
            !error_set(parser->error, "the line is longer than %d bytes; shorten it", capacity - 2);
    else if (memchr(start, '\0', size) || utf8_valid_size(start, size) < size)
        parser->has_failed = !error_set(parser->error, "the line is not UTF-8 text; save the file as UTF-8");
    if (parser->has_failed)
        return NULL;
    memcpy(line, start, size);
    line[size] = '\n';
    line[size + 1] = '\0';
    return line;
}

static bool add_setting(Parser *parser, const char *heading, const char *key, const char *value) {
    Arena *arena = parser->arena;
    const StringList words = strings_split(arena, heading, ' ');
    const char *section = strings_join(arena, &words, " ");
    if (words.count == 0)
        return error_set(parser->error, "\"%s\" needs a [section] line above it", key);
    if (strlen(heading) > LONGEST_SECTION)
        return error_set(parser->error, "the name of this line's section is longer than %d bytes; shorten it",
                         LONGEST_SECTION);
    const Setting *earlier = config_find(parser->config, section, key);
    if (earlier)
        return error_set(parser->error, "[%s] has \"%s\" on line %d already; keep one of them", section, key,
                         earlier->line);
    LIST_PUSH(arena, &parser->config->settings,
              (Setting){section, arena_string(arena, key), arena_string(arena, value), parser->line});
    return true;
}

static int take_setting(void *context, const char *section, const char *key, const char *value) {
    Parser *parser = context;
    parser->has_failed = !add_setting(parser, section, key, value);
    return 1;
}

bool config_load(Arena *arena, Config *config, Error *error) {
    const char *folder = path_user_folder(arena, USER_CONFIG);
    *config = (Config){.path = folder ? arena_printf(arena, "%s/config.ini", folder) : NULL};
    if (!config->path || !file_exists(config->path))
        return true;
    Buffer contents = {0};
    const bool is_read = file_read(config->path, &contents, error);
    const size_t size = contents.size;
    const char *text = buffer_finish(&contents, arena);
    if (!is_read)
        return false;
    /* Debian's inih takes these at run time. A " ;" belongs to a shell command, and an indent means nothing.
     */
    ini_max_line = LONGEST_LINE + 2;
    ini_allow_inline_comments = ini_allow_multiline = false;
    ini_stop_on_first_error = true;
    Parser parser = {.arena = arena, .config = config, .next = text, .end = text + size, .error = error};
    if (ini_parse_stream(give_line, &parser, take_setting, &parser) != 0)
        parser.has_failed = !error_set(error, "a line must be [SECTION], KEY = VALUE or a # comment");
    return !parser.has_failed || error_prefix(error, "%s:%d", config->path, parser.line);
}

const Setting *config_find(const Config *config, const char *section, const char *key) {
    for (size_t i = 0; i < config->settings.count; i++) {
        const Setting *setting = &config->settings.items[i];
        if (string_equal(setting->section, section) && string_equal(setting->key, key))
            return setting;
    }
    return NULL;
}

const Setting *config_first(const Config *config, const char *section) {
    for (size_t i = 0; i < config->settings.count; i++)
        if (string_equal(config->settings.items[i].section, section))
            return &config->settings.items[i];
    return NULL;
}

bool config_check(const Config *config, const char *section, const char *known, Error *error) {
    Arena arena = {0};
    const StringList keys = strings_split(&arena, known, ' ');
    bool ok = true;
    for (size_t i = 0; ok && i < config->settings.count; i++) {
        const Setting *setting = &config->settings.items[i];
        if (string_equal(setting->section, section) && !strings_contain(&keys, setting->key))
            ok = strings_unknown(error, ERROR_FAILURE, "key", setting->key, &keys) ||
                 error_prefix(error, "%s:%d", config->path, setting->line);
    }
    arena_free(&arena);
    return ok;
}
