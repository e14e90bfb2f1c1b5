/* Pairs a tokenizer with its transformer, reads a model's languages, and plans the windows on a long text. */
#include "assay/models/model.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/text/language.h"

#include <string.h>

static void close_tokenizer(void *tokenizer) {
    tokenizer_close(tokenizer);
}

static void close_transformer(void *transformer) {
    transformer_close(transformer);
}

static bool open_both(Arena *arena, const char *folder, TransformerOptions options, LoadedModel *model,
                      Error *error) {
    if (!(model->tokenizer = tokenizer_open(folder, error)))
        return false;
    arena_defer(arena, close_tokenizer, model->tokenizer);
    if (!(model->transformer = transformer_open(folder, options, error)))
        return false;
    arena_defer(arena, close_transformer, model->transformer);
    return true;
}

bool model_load(Arena *arena, const ModelFiles *files, TransformerOptions options, LoadedModel *model,
                Error *error) {
    if (!open_both(arena, files->folder, options, model, error)) {
        const bool is_cached = !string_equal(files->folder, files->name);
        return is_cached && error_set(error, "%s (`assay model get %s` mends a damaged file)",
                                      arena_string(arena, error->message), files->name);
    }
    const size_t given = tokenizer_size(model->tokenizer),
                 known = transformer_shape(model->transformer)->vocabulary_size;
    return given <= known ||
           error_set(error,
                     "%s: its tokenizer has %zu tokens and its weights know only %zu; use the tokenizer that "
                     "it was trained with",
                     files->name, given, known);
}

/* --- Languages --- */

static void add_tags(Arena *arena, const char *values, StringList *tags) {
    static const char separators[] = " \t\r,[]'\"";
    for (values += strspn(values, separators); *values && *values != '#';
         values += strspn(values, separators)) {
        const size_t size = strcspn(values, separators);
        if (*values != '-')
            strings_add_unique(arena, tags, arena_copy(arena, values, size));
        values += size;
    }
}

/* The card opens with YAML between two lines of dashes, where `language` is one tag, a list in brackets, or a
 * list on the lines that follow. */
static StringList read_card(Arena *arena, const char *folder) {
    Buffer contents = {0};
    (void)file_read(arena_printf(arena, "%s/README.md", folder), &contents, &(Error){0});
    const char *card = buffer_finish(&contents, arena);
    card += strspn(card, " \r\n");
    const char *end = string_starts(card, "---") ? strstr(card, "\n---") : NULL;
    const char *key = end ? strstr(card, "\nlanguage:") : NULL;
    StringList tags = {0};
    if (!key || key > end)
        return tags;
    const char *line = key + strlen("\nlanguage:");
    do {
        const size_t size = strcspn(line, "\n");
        add_tags(arena, arena_copy(arena, line, size), &tags);
        line += size + 1;
    } while (line < end && strchr("- \t#\r\n", *line));
    return tags;
}

static const char *read_suffix(Arena *arena, const char *name) {
    const char *model = path_name(arena, name);
    StringList parts = strings_split(arena, arena_copy(arena, model, strcspn(model, "@")), '-');
    const char *last = parts.count ? parts.items[parts.count - 1] : "";
    if (*last == 'v' && strpbrk(last, "0123456789"))
        parts.count--;
    const char *tag = parts.count > 1 ? parts.items[parts.count - 1] : "";
    if (string_equal(tag, "cn")) /* as LettuceDetect spells Chinese */
        return "zh";
    const bool is_short = strlen(tag) == 2 && strspn(tag, "abcdefghijklmnopqrstuvwxyz") == 2;
    return is_short && !string_equal(text_language_name(arena, tag), tag) ? tag : NULL;
}

StringList model_languages(Arena *arena, const ModelFiles *files) {
    StringList tags = read_card(arena, files->folder);
    const char *suffix = tags.count ? NULL : read_suffix(arena, files->name);
    if (suffix)
        LIST_PUSH(arena, &tags, suffix);
    return strings_contain(&tags, "multilingual") ? (StringList){0} : tags;
}

/* --- Windows --- */

TokenWindows windows_cover(Arena *arena, size_t count, size_t size) {
    size = MIN(size, count);
    const size_t rest = count - size, stride = MAX(size - size / 4, 1), steps = (rest + stride - 1) / stride;
    TokenWindows windows = {0};
    for (size_t i = 0; i <= steps; i++) {
        const size_t start = i ? rest * i / steps : 0;
        TokenWindow window = {start, start + size, 0, count};
        if (i) {
            TokenWindow *before = &windows.items[i - 1];
            before->own_end_token = window.own_start_token = (start + before->end_token) / 2;
        }
        LIST_PUSH(arena, &windows, window);
    }
    return windows;
}
