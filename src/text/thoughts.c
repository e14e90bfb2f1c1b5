/* Tells a reasoning model's thoughts from its answer. */
#include "assay/text/thoughts.h"

#include "assay/base/strings.h"

#include <string.h>

static const struct {
    const char *opening, *closing;
} tags[] = {{"<think>", "</think>"},
            {"<thinking>", "</thinking>"},
            {"<reasoning>", "</reasoning>"},
            {"[THINK]", "[/THINK]"}};

static size_t opening_tag(const char *text) {
    size_t tag = 0;
    while (tag < COUNT_OF(tags) && !string_starts(text, tags[tag].opening))
        tag++;
    return tag;
}

bool thoughts_open(const char *text) {
    return opening_tag(text) < COUNT_OF(tags);
}

/* An answer that speaks of the tag has it in backticks or quotes, or has the opening one too. */
static size_t pass_unopened(const char *text) {
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        const char *closing = strstr(text, tags[i].closing), *opening = strstr(text, tags[i].opening);
        if (!closing || (opening && opening < closing))
            continue;
        const char *end = closing + strlen(tags[i].closing);
        if (closing == text || closing[-1] != *end || !strchr("`\"'", *end))
            return (size_t)(end - text);
    }
    return 0;
}

Thoughts thoughts_leading(const char *text) {
    static const char spaces[] = " \t\r\n";
    const char *at = text + (thoughts_open(text + strspn(text, spaces)) ? 0 : pass_unopened(text));
    for (size_t tag; (tag = opening_tag(at + strspn(at, spaces))) < COUNT_OF(tags);) {
        const char *closing = strstr(at, tags[tag].closing);
        if (!closing)
            return (Thoughts){strlen(text), .is_cut = true};
        at = closing + strlen(tags[tag].closing);
    }
    return (Thoughts){.end_byte = (size_t)(at - text)};
}
