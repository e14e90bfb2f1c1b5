/* Finds added tokens in a text: the leftmost first, and of those the longest. */
#include "stages.h"

#include "assay/text/characters.h"

typedef struct AddedToken {
    int32_t id; /* -1 at a node where no token ends */
    bool is_single_word, strips_left, strips_right;
} AddedToken;

void added_put(Arena *arena, AddedTokens *added, Letters content, int32_t id, const cJSON *json) {
    if (content.count == 0)
        return;
    if (added->nodes.count == 0)
        LIST_PUSH(arena, &added->nodes, (AddedToken){.id = -1});
    added->may_start[content.items[0].code & 0xFF] = true;
    uint32_t node = 0;
    for (size_t i = 0; i < content.count; i++) {
        const uint32_t edge[] = {node, content.items[i].code};
        node = 1 + (uint32_t)map_number(arena, &added->trie, edge, sizeof edge);
        if (node == added->nodes.count)
            LIST_PUSH(arena, &added->nodes, (AddedToken){.id = -1});
    }
    if (added->nodes.items[node].id < 0)
        added->nodes.items[node] =
            (AddedToken){id, stage_flag(json, "single_word", false), stage_flag(json, "lstrip", false),
                         stage_flag(json, "rstrip", false)};
}

static const AddedToken *longest_at(const AddedTokens *added, Letters letters, size_t at, size_t *end) {
    const AddedToken *longest = NULL;
    if (!added->may_start[letters.items[at].code & 0xFF])
        return NULL;
    for (uint32_t node = 0; at < letters.count;) {
        const uint32_t edge[] = {node, letters.items[at++].code};
        const int64_t *number = map_find(&added->trie, edge, sizeof edge);
        if (!number)
            break;
        node = 1 + (uint32_t)*number;
        if (added->nodes.items[node].id >= 0) {
            longest = &added->nodes.items[node];
            *end = at;
        }
    }
    return longest;
}

static bool touches_word(Letters letters, size_t start, size_t end) {
    return (start > 0 && character_is_word(letters.items[start - 1].code)) ||
           (end < letters.count && character_is_word(letters.items[end].code));
}

TextPieces added_split(const AddedTokens *added, Arena *arena, Letters letters) {
    TextPieces stretches = {0};
    size_t done = 0;
    for (size_t at = 0; at < letters.count;) {
        size_t start = at, end = at + 1;
        const AddedToken *token = longest_at(added, letters, at, &end);
        /* The search goes on from here even if the token takes the spaces after it, as the library's does. */
        at = end;
        if (!token || (token->is_single_word && touches_word(letters, start, end)))
            continue;
        while (token->strips_left && start > done && character_is_space(letters.items[start - 1].code))
            start--;
        if (token->strips_left)
            start = MAX(start, done);
        while (token->strips_right && end < letters.count && character_is_space(letters.items[end].code))
            end++;
        if (done < start)
            LIST_PUSH(arena, &stretches, (TextPiece){letters_slice(letters, done, start), -1});
        if (start < end)
            LIST_PUSH(arena, &stretches, (TextPiece){letters_slice(letters, start, end), token->id});
        done = end;
    }
    if (done < letters.count)
        LIST_PUSH(arena, &stretches, (TextPiece){letters_slice(letters, done, letters.count), -1});
    return stretches;
}
