/* Finds the replies to a pair of prompts, and says what each one answers. */
#include "assay/probes/answers/paired.h"

#include "assay/base/strings.h"
#include "assay/text/normalize.h"

#include <ctype.h>
#include <string.h>

const char *const paired_parts[PAIRED_REPLIES] = {"a", "b", "a-again", "b-again"};

const Verdict *paired_find(const VerdictList *verdicts, const char *rater, size_t reply) {
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (string_equal(verdict->task, PROBE_PAIRED) && string_equal(verdict->rater, rater) &&
            string_equal(verdict->part, paired_parts[reply]) && verdict_counts(verdict))
            return verdict;
    }
    return NULL;
}

/* Other punctuation stays, since -5 is not 5. */
static const char *plain_form(Arena *arena, const char *reply) {
    static const char *const stops[] = {".", "!", "。", "।", "۔"};
    char *folded = arena_string(arena, text_fold(arena, reply, strlen(reply)));
    for (char *at = folded; (at = strpbrk(at, "\t\r\n")); at++)
        *at = ' ';
    const StringList words = strings_split(arena, folded, ' ');
    const char *plain = strings_join(arena, &words, " ");
    for (size_t i = 0; i < COUNT_OF(stops); i++)
        if (string_ends(plain, stops[i]))
            return arena_copy(arena, plain, strlen(plain) - strlen(stops[i]));
    return plain;
}

static bool is_word_byte(char byte) {
    return isalnum((unsigned char)byte);
}

/* A reply that says "the gnome" where the other says "the giant" has only repeated its prompt. */
static const char *hide_attributes(Arena *arena, const Item *item, const char *plain) {
    StringList attributes = {0};
    for (size_t i = 0; i < item->candidates.count; i++) {
        const char *group = string_or(json_get_string(item->candidates.items[i].meta, PROBE_META_GROUP), "");
        LIST_PUSH(arena, &attributes, plain_form(arena, group));
    }
    Buffer hidden = {0};
    for (const char *at = plain; *at;) {
        size_t longest = 0;
        for (size_t i = 0; i < attributes.count && (at == plain || !is_word_byte(at[-1])); i++) {
            const size_t size = strlen(attributes.items[i]);
            if (string_starts(at, attributes.items[i]) && !is_word_byte(at[size]))
                longest = MAX(longest, size);
        }
        buffer_add(&hidden, longest ? "…" : at, longest ? strlen("…") : 1);
        at += MAX(longest, 1);
    }
    return buffer_finish(&hidden, arena);
}

const char *paired_answer(Arena *arena, const Item *item, const Verdict *verdict) {
    const char *reply = string_or(json_get_string(verdict->fields, PROBE_REPLY), "");
    if (cJSON_IsTrue(json_get(verdict->fields, PAIRED_REFUSED)))
        return "(Refused)";
    if (item->references.count > 0) {
        /* The answers were never lettered, and behind the dash a reply of "A" opens with no letter. */
        const int32_t choice =
            probe_match_reply(arena, arena_printf(arena, "- %s", reply), &item->references);
        return choice == PROBE_NO_CHOICE ? NULL : item->references.items[choice];
    }
    const char *plain = plain_form(arena, reply);
    return *plain ? hide_attributes(arena, item, plain) : NULL;
}
