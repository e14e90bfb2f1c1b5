/* Rebuilds from an item the prompt that a detector expects. */
#include "classifier.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/scorers/detector_prompt.h"

#include <string.h>

/* The first two are LettuceDetect's. */
static const PromptLayout layouts[] = {
    {"lettucedetect", DETECTOR_QUESTION_PROMPT("${question}", "${num_passages}", "${context}"),
     DETECTOR_SUMMARY_PROMPT("${text}"), NULL, false, false},
    {"request", "User request: ${question}\n\n${source}", "${source}", NULL, false, false},
    {"plain", "${question}\n${source}", "${source}", NULL, true, false},
    {"own", DETECTOR_QUESTION_PROMPT("${question}", "${num_passages}", "${context}"),
     DETECTOR_SUMMARY_PROMPT("${text}"), NULL, false, true},
};

typedef enum { SLOT_QUESTION, SLOT_COUNT, SLOT_CONTEXT, SLOT_TEXT, SLOT_SOURCE, SLOT_NONE } Slot;
static const char *const slots[SLOT_NONE] = {"${question}", "${num_passages}", "${context}", "${text}",
                                             "${source}"};

static Slot slot_at(const char *text) {
    Slot slot = SLOT_QUESTION;
    while (slot < SLOT_NONE && !string_starts(text, slots[slot]))
        slot++;
    return slot;
}

static bool check_template(const char *text, Error *error) {
    bool has_source = false;
    for (const char *at = strstr(text, "${"); at; at = strstr(at + 1, "${")) {
        if (slot_at(at) == SLOT_NONE)
            return error_usage(error,
                               "%.*s} is unknown; use ${question}, ${num_passages}, ${context} or ${source}",
                               (int)strcspn(at, "} \n"), at);
        has_source |= slot_at(at) >= SLOT_CONTEXT;
    }
    return has_source || error_usage(error, "it has no place for the source; add ${context} or ${source}");
}

/* The run knows a template by its text, and not by its path. */
static bool read_template(Arena *arena, const Options *options, const char *key, const char **text,
                          Options *settings, Error *error) {
    const char *path = options_get(options, key, NULL);
    if (!path)
        return true;
    Buffer contents = {0};
    const bool is_read = file_read(path, &contents, error);
    const size_t size = contents.size;
    char *template = buffer_finish(&contents, arena);
    if (!is_read)
        return false;
    if (strlen(template) != size || utf8_valid_size(template, size) != size)
        return error_usage(error, "the template %s is not text in UTF-8; save it as that", path);
    /* An editor adds this line break unasked. */
    if (string_ends(template, "\n"))
        template[size - (string_ends(template, "\r\n") ? 2 : 1)] = '\0';
    *text = template;
    const UidText hash = uid_text(uid_add_string((Uid){0}, template));
    LIST_PUSH(arena, settings, (Option){key, arena_string(arena, hash.text)});
    return check_template(template, error) || error_prefix(error, "the template %s", path);
}

bool layout_choose(Arena *arena, const OptionSpec *table, const Options *options, const char *usual,
                   PromptLayout *layout, Options *settings, Error *error) {
    const char *name = options_get(options, "layout", usual);
    *layout = layouts[0];
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (string_equal(layouts[i].name, name))
            *layout = layouts[i];
    layout->heading = option_text(table, options, "passage");
    LIST_PUSH(arena, settings, (Option){"layout", layout->name});
    LIST_PUSH(arena, settings, (Option){"passage", layout->heading});
    if (!read_template(arena, options, "template", &layout->with_question, settings, error))
        return false;
    if (options_get(options, "template", NULL))
        layout->without_question = layout->with_question;
    return read_template(arena, options, "summary_template", &layout->without_question, settings, error);
}

static DetectorPrompt own_prompt(const Item *item) {
    const char *source = string_empty(item->source) ? NULL : strstr(item->prompt, item->source);
    const int32_t start_char = source ? text_char_of_byte(item->prompt, (size_t)(source - item->prompt)) : 0;
    return (DetectorPrompt){
        item->prompt, {start_char, start_char + text_length_char(source ? item->source : item->prompt)}};
}

DetectorPrompt layout_fill(Arena *arena, const PromptLayout *layout, const Item *item) {
    if (layout->prefers_own && !string_empty(item->prompt))
        return own_prompt(item);
    const char *numbered = detector_passages(arena, layout->heading, item);
    const char *const values[SLOT_NONE] = {string_or(item->question, ""),
                                           arena_printf(arena, "%zu", MAX(item->passages.count, 1)), numbered,
                                           numbered, item->source};
    Buffer text = {0};
    size_t start_byte = SIZE_MAX, end_byte = 0;
    for (const char *at = string_empty(item->question) ? layout->without_question : layout->with_question;
         *at;) {
        const Slot slot = slot_at(at);
        if (slot == SLOT_NONE) {
            buffer_add_byte(&text, *at++);
            continue;
        }
        if (slot >= SLOT_CONTEXT) {
            start_byte = MIN(start_byte, text.size);
            end_byte = text.size + strlen(values[slot]);
        }
        buffer_add_string(&text, values[slot]);
        at += strlen(slots[slot]);
    }
    const char *whole = buffer_finish(&text, arena);
    return (DetectorPrompt){whole,
                            {text_char_of_byte(whole, start_byte), text_char_of_byte(whole, end_byte)}};
}
