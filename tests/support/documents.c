/* Checks of a text that is laid out as a document. */
#include "support/documents.h"

#include "assay/base/utf8.h"
#include "support/texts.h"

#include <string.h>

static void check_line(const Document *document, size_t index, int32_t width_col, uint8_t *uses) {
    const LayoutLine *line = &document->layout.items[index];
    int32_t end_col = 0;
    for (size_t i = 0; i < line->count; i++) {
        const Cluster *cluster = &line->clusters[i];
        assert_true(cluster->start_col >= end_col);
        end_col = cluster->start_col + cluster->width_col;
        assert_true(end_col <= width_col);
        assert_int_equal(texts_cells(cluster->display), cluster->role & ROLE_BORDER ? 1 : cluster->width_col);
        if (cluster->role & ROLE_ADDED)
            continue;
        assert_in_range(cluster->range.end_char, cluster->range.start_char + 1, document->length_char);
        assert_int_equal(document_line_of(document, cluster->range.start_char), index);
        assert_ptr_equal(document_cluster_of(document, cluster->range.end_char - 1, true), cluster);
        for (int32_t at = cluster->range.start_char; at < cluster->range.end_char; at++)
            assert_int_equal(uses[at]++, 0);
    }
}

void documents_check(Arena *arena, const char *text, const char *lang, int32_t width_col,
                     DocumentOptions options) {
    const DocumentSections sections = document_sections(arena, text, &(IntList){0}, true);
    const Document document = document_layout(arena, text, lang, &sections, width_col, options);
    uint8_t *uses = ARENA_NEW(arena, uint8_t, (size_t)document.length_char);
    assert_true(document.layout.count > 0);
    for (size_t i = 0; i < document.layout.count; i++)
        check_line(&document, i, width_col, uses);
    for (int32_t at = 0; *text; at++) {
        const uint32_t code_point = utf8_next(&text);
        assert_true(uses[at] ||
                    (code_point && code_point < 0x80 && strchr(" \t\r*_`~#[\\|:=-", (int)code_point)));
    }
}
