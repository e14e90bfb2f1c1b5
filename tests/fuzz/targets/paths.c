/* Follows each setting's value as a path through each part, which is JSON, and reads what it finds as
 * messages. The layouts themselves are reached through readers.c. */
#include "assay/base/strings.h"
#include "formats/generic/path.h"
#include "formats/results/messages.h"
#include "formats/results/prompt_parts.h"
#include "fuzz/fuzz.h"

#include <string.h>

static void check_messages(Arena *arena, const cJSON *value) {
    const ChatMessages messages = messages_read(arena, value, SPEAKER_USER);
    for (size_t i = 0; i < messages.count; i++) {
        const char *text = messages.items[i].text, *context = NULL, *question = NULL;
        fuzz_check_text(text);
        assert_true(!prompt_announces_context(text) || prompt_states_facts(arena, text));
        if (prompt_split(arena, text, &context, &question)) {
            assert_true(strstr(text, context) && strstr(text, question));
            fuzz_check_text(context);
            fuzz_check_text(question);
        }
    }
}

bool fuzz_target(Arena *arena, const FuzzInput *input, Error *error) {
    for (size_t i = 0; i < input->parts.count; i++) {
        const Part *part = &input->parts.items[i];
        const cJSON *row = json_parse(arena, part->data, part->size, NULL, error);
        if (!row)
            return false;
        const char *before = json_text(arena, row);
        for (size_t j = 0; j < input->settings.count; j++) {
            const PathMatch match = path_find(arena, row, NULL, input->settings.items[j].value);
            assert_true(match.value || match.places.count == 0);
            if (match.value)
                fuzz_check_text(json_text(arena, match.value));
            check_messages(arena, match.value);
        }
        assert_string_equal(json_text(arena, row), before);
    }
    return true;
}
