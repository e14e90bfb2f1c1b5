/* Makes and measures texts for the tests of the text layer. */
#include "support/texts.h"

#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/text/segment.h"

#include <locale.h>
#include <stdlib.h>
#include <wchar.h>

const char *texts_from_hex(Arena *arena, const char *hex) {
    Buffer text = {0};
    for (char *rest = NULL; *hex; hex = rest)
        utf8_add(&text, (uint32_t)strtoul(hex, &rest, 16));
    return buffer_finish(&text, arena);
}

const char *texts_random(Arena *arena, Random *random, const char *const *pieces, size_t count, size_t most) {
    Buffer text = {0};
    for (size_t i = random_below(random, most + 1); i > 0; i--)
        buffer_add_string(&text, pieces[random_below(random, count)]);
    return buffer_finish(&text, arena);
}

const char *texts_mixed(Arena *arena, Random *random, size_t most) {
    const StringList pieces = strings_split(arena,
                                            "a|word|Zz|7|3.5|(|)|[|-|.|,|'|:|_|@|é|北京|烤|。|「|ゃ|한글|ไทย|"
                                            "हिन्दी|स्त्री|അവന്|سلام|پاکستان|۲۵|שלום|👨|🇮|ｶﾞ|﷽",
                                            '|');
    static const char *const unseen[] = {"20",   "20",   "20",   "20",    "9",     "A",    "D",    "D A",
                                         "0",    "1B",   "85",   "A0",    "AD",    "301",  "64F",  "600",
                                         "93F",  "1161", "200B", "200C",  "200D",  "200F", "202E", "2028",
                                         "3000", "FE0F", "FFFF", "1F3FD", "E0041", "1E900"};
    Buffer text = {0};
    for (size_t i = random_below(random, most + 1); i > 0; i--)
        buffer_add_string(&text, random_below(random, 5) < 3
                                     ? pieces.items[random_below(random, pieces.count)]
                                     : texts_from_hex(arena, unseen[random_below(random, COUNT_OF(unseen))]));
    return buffer_finish(&text, arena);
}

const char *texts_repeat(Arena *arena, const char *piece, size_t times) {
    Buffer text = {0};
    for (size_t i = 0; i < times; i++)
        buffer_add_string(&text, piece);
    return buffer_finish(&text, arena);
}

int32_t texts_cells(const char *text) {
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    const locale_t previous = uselocale(utf8);
    int32_t cells = 0;
    while (*text) {
        const uint32_t code_point = utf8_next(&text);
        assert_in_range(wcwidth((wchar_t)code_point), 0, 2);
        assert_int_not_equal(code_point, 0);
        cells += wcwidth((wchar_t)code_point);
    }
    uselocale(previous);
    return cells;
}

void texts_check_layout(Arena *arena, const char *text, const char *lang, int32_t width_col,
                        LayoutOptions options) {
    const Layout layout = text_layout(arena, text, lang, width_col, options);
    const SegmentList clusters = text_clusters(arena, text);
    bool *is_placed = ARENA_NEW(arena, bool, clusters.count);
    size_t placed = 0;
    for (size_t i = 0; i < layout.count; i++) {
        const LayoutLine *line = &layout.items[i];
        assert_int_equal(line->range.start_char, i ? layout.items[i - 1].range.end_char : 0);
        int32_t next_col = line->indent_col;
        for (size_t j = 0; j < line->count; j++) {
            const Cluster *cluster = &line->clusters[j];
            const size_t index = segments_find(&clusters, cluster->range.start_char);
            assert_true(range_equal(cluster->range, clusters.items[index].range) && !is_placed[index]);
            is_placed[index] = true;
            placed++;
            assert_int_equal(layout_line_of(&layout, cluster->range.start_char), i);
            assert_int_equal(cluster->start_col, next_col);
            assert_int_equal(cluster->width_col, texts_cells(cluster->display));
            if (cluster->width_col > 0 && line->count < 100)
                assert_ptr_equal(layout_cluster_at(&layout, i, next_col), cluster);
            next_col += cluster->width_col;
        }
        assert_int_equal(next_col, line->indent_col + line->width_col);
        assert_true(options.single_line ? layout.count == 1 : next_col <= width_col);
    }
    assert_int_equal(placed, clusters.count);
}
