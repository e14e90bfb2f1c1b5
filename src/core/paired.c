/* Finds the replies to a pair of prompts, and says what each one answers. */
#include "assay/core/paired.h"

#include "assay/base/strings.h"
#include "assay/text/normalize.h"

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
    return *plain ? plain : NULL;
}
