/* Makes and measures texts for the tests of the text layer. */
#include "support/texts.h"

#include "assay/base/strings.h"
#include "assay/base/utf8.h"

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
