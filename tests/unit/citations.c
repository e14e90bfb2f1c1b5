/* Which passage a citation marker means. */
#include "assay/core/citations.h"

#include "assay/base/strings.h"
#include "support/texts.h"

/* Each marker, and what it cites; "?" for a passage that is not there. Bars part the passages and titles. */
static const char *cited(Arena *arena, const char *source, const char *titles, const char *output) {
    Item item = {.source = source, .output = output};
    const StringList texts = strings_split(arena, source, '|'),
                     names = strings_split(arena, string_or(titles, ""), '|');
    if (texts.count > 1)
        item_join_passages(arena, &item, &texts, titles ? &names : NULL);
    const OutputCitations citations = item_citations(arena, &item);
    StringList parts = {0};
    for (const OutputCitation *at = citations.items; at && at < citations.items + citations.count; at++) {
        LIST_PUSH(arena, &parts, arena_printf(arena, "%s =", text_slice(arena, output, at->marker)));
        for (size_t i = 0; i < at->passages.count; i++) {
            const Range place = at->passages.items[i].place;
            LIST_PUSH(arena, &parts, place.end_char ? text_slice(arena, item.source, place) : "?");
        }
    }
    return strings_join(arena, &parts, " ");
}

static void markers_lead_to_their_passages(void **state) {
    static const char *const cases[][4] = {
        {"a|b|c|d", NULL, "É [1, 3] x[2-4].", "[1, 3] = a c [2-4] = b c d"},
        {"a|b", NULL, "[^1] [doc2] (Passage 2) 【1】 (2) [3]",
         "[^1] = a [doc2] = b (Passage 2) = b 【1】 = a [3] = ?"},
        {"a|b|c", NULL, "Passages 1, 2 and 3 agree; in passage 2, 30 do.",
         "Passages 1, 2 and 3 = a b c passage 2 = b"},
        {"a|b", NULL, "[0] and [1], not `x[1]`", "[0] = a [1] = b"},
        {"[7] a|[3] b", NULL, "[3] [1]", "[3] = [3] b [1] = ?"},
        {"a|b", "doc2|doc1", "[doc1]", "[doc1] = b"},
        {"Hi\npassage 1:é\nmore\n\npassage 2: b", NULL, "[1] passage 2",
         "[1] = passage 1:é\nmore passage 2 = passage 2: b"},
        {"a", NULL, "Document 12 says [1] [2]", "[1] = a [2] = ?"},
        {"a|b", "Oslo|Oslo Fjord", "Oslo is near (Oslo Fjord) [oslo](http://x)", "Oslo Fjord = b oslo = a"},
        {"a|b", "x.pdf|guide.pdf", "[Source: guide.pdf, page 1] [y.pdf]",
         "[Source: guide.pdf, page 1] = b [y.pdf] = ?"},
        {"", NULL, "[1]", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(cited(*state, cases[i][0], cases[i][1], cases[i][2]), cases[i][3]);
}

int main(void) {
    const struct CMUnitTest tests[] = {arena_test(markers_lead_to_their_passages)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
