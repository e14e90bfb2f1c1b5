/* Loads a prompt, cuts it into turns, and fills in its fields. */
#include "assay/net/prompt.h"

#include "assay/base/assets.h"
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"

#include <ctype.h>
#include <string.h>

#define FIELD_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_-"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* The name of the field that the text starts with, or NULL. Other braces are text, as in a JSON example. */
static const char *read_field(Arena *arena, const char *text) {
    const size_t size = string_starts(text, "{{") ? strspn(text + 2, FIELD_LETTERS) : 0;
    return size && string_starts(text + 2 + size, "}}") ? arena_copy(arena, text + 2, size) : NULL;
}

static StringList list_fields(Arena *arena, const char *text) {
    StringList fields = {0};
    for (; *text; text++) {
        const char *field = read_field(arena, text);
        if (field)
            strings_add_unique(arena, &fields, field);
    }
    return fields;
}

static bool check_fields(Arena *arena, const char *shipped, const char *text, Error *error) {
    const StringList known = list_fields(arena, shipped), used = list_fields(arena, text);
    for (size_t i = 0; i < used.count; i++)
        if (!strings_contain(&known, used.items[i]))
            return strings_unknown(error, ERROR_FAILURE, "field", used.items[i], &known);
    for (size_t i = 0; i < known.count; i++)
        if (!strings_contain(&used, known.items[i]))
            return error_set(error, "the model would not see {{%s}}; put it in", known.items[i]);
    return true;
}

/* The same prompt from any editor gives the same requests and the same run. */
static const char *unify_line_ends(Arena *arena, const char *text) {
    Buffer unified = {0};
    for (; *text; text++) {
        if (*text != '\r')
            buffer_add_byte(&unified, *text);
        else if (text[1] != '\n')
            buffer_add_byte(&unified, '\n');
    }
    return buffer_finish(&unified, arena);
}

/* Leaves *text alone unless the user has a file of that name. */
static bool read_override(Arena *arena, const char *name, const char **text, Error *error) {
    const char *folder = path_user_folder(arena, USER_CONFIG);
    const char *path = folder ? arena_printf(arena, "%s/prompts/%s.txt", folder, name) : NULL;
    if (!path || !file_exists(path))
        return true;
    Buffer contents = {0};
    const bool is_read = file_read(path, &contents, error);
    const size_t size = contents.size;
    const char *own = buffer_finish(&contents, arena), *shipped = *text;
    if (!is_read)
        return false;
    if (strlen(own) < size || utf8_valid_size(own, size) < size)
        return error_set(error, "%s is not UTF-8 text; save it as UTF-8", path);
    *text = unify_line_ends(arena, own + (string_starts(own, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
    return check_fields(arena, shipped, *text, error) || error_prefix(error, "%s", path);
}

static const char *read_role(Arena *arena, const char *line) {
    static const char *const roles[] = {"system", "user", "assistant"};
    const char *whole = arena_copy(arena, line, strcspn(line, "\n"));
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (string_equal(whole, arena_printf(arena, "[%s]", roles[i])))
            return roles[i];
    return NULL;
}

static void add_turn(Arena *arena, PromptTemplate *prompt, const char *role, const char *start,
                     const char *end) {
    while (start < end && *start == '\n')
        start++;
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    if (start < end)
        LIST_PUSH(arena, &prompt->turns, (LlmMessage){role, arena_copy(arena, start, (size_t)(end - start))});
}

bool prompt_load(Arena *arena, const char *name, PromptTemplate *prompt, Error *error) {
    const Asset *asset = asset_find(arena_printf(arena, "assets/prompts/%s.txt", name));
    if (!asset)
        return error_set(error, "there is no prompt \"%s\"", name);
    const char *text = asset->data;
    if (!read_override(arena, name, &text, error))
        return false;
    const Uid hash = uid_add_string((Uid){0}, text);
    *prompt = (PromptTemplate){.name = arena_string(arena, name), .hash = hash};
    const char *role = "user", *start = text;
    while (*text) {
        const char *next_role = read_role(arena, text), *end = strchrnul(text, '\n');
        if (next_role) {
            add_turn(arena, prompt, role, start, text);
            role = next_role;
            start = end;
        }
        text = end + (*end != '\0');
    }
    add_turn(arena, prompt, role, start, text);
    return true;
}

static const char *fill(Arena *arena, const char *text, const Option *values, size_t count) {
    Buffer filled = {0};
    while (*text) {
        const char *field = read_field(arena, text);
        if (!field)
            buffer_add_byte(&filled, *text);
        for (size_t i = 0; field && i < count; i++)
            if (string_equal(values[i].key, field))
                buffer_add_string(&filled, string_or(values[i].value, ""));
        text += field ? strlen(field) + strlen("{{}}") : 1;
    }
    return buffer_finish(&filled, arena);
}

LlmMessages prompt_fill(Arena *arena, const PromptTemplate *prompt, const Option *values, size_t count) {
    LlmMessages messages = {0};
    for (size_t i = 0; i < prompt->turns.count; i++) {
        const LlmMessage turn = prompt->turns.items[i];
        LIST_PUSH(arena, &messages, (LlmMessage){turn.role, fill(arena, turn.content, values, count)});
    }
    return messages;
}

const char *prompts_identify(Arena *arena, const char *names, Error *error) {
    const StringList list = strings_split(arena, names, ' ');
    Uid id = {0};
    for (size_t i = 0; i < list.count; i++) {
        PromptTemplate prompt;
        if (!prompt_load(arena, list.items[i], &prompt, error))
            return NULL;
        id = uid_add(id, prompt.hash.bytes, sizeof prompt.hash.bytes);
    }
    return arena_printf(arena, "%.16s", uid_text(id).text);
}
