/* Cleans one cluster into a string that every terminal draws safely, and no wider than we measure it. */
#include "glyph.h"

#include "assay/base/utf8.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <unicode/uchar.h>
#include <wchar.h>

enum {
    WIDEST_COL = 6,
    MOST_MARKS = 4,     /* on one letter: a curses cell holds no more */
    LONGEST_BYTE = 256, /* of a cluster that is read: sorting an endless pile of marks is quadratic */
    JOINER = 0x200D,
    DOTTED_CIRCLE = 0x25CC,
    ELLIPSIS = 0x2026
};

static locale_t utf8_locale;

static void open_locale(void) {
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

int32_t glyph_width_col(uint32_t code_point) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_locale);
    /* Were the locale missing, uselocale would change nothing and the process's own would serve. */
    const locale_t previous = uselocale(utf8_locale);
    const int width_col = wcwidth((wchar_t)code_point);
    uselocale(previous);
    return width_col + (width_col == 1 && glyph_is_widened(code_point));
}

/* Joiners, direction marks, soft hyphens and variation selectors: ordinary text has them, unseen. */
static bool is_dropped(UChar32 code_point) {
    return (code_point >= 0x200B && code_point <= 0x200F) || code_point == 0x00AD || code_point == 0x034F ||
           code_point == 0x061C || code_point == 0x2060 || code_point == 0xFEFF ||
           u_hasBinaryProperty(code_point, UCHAR_VARIATION_SELECTOR);
}

static bool is_unshowable(UChar32 code_point, int32_t width_col) {
    return width_col < 0 || u_hasBinaryProperty(code_point, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) ||
           (width_col == 0 && (U_GET_GC_MASK(code_point) & U_GC_C_MASK));
}

/* C0 controls have pictures of their own, such as ␛. */
static UChar32 placeholder_for(UChar32 code_point) {
    return code_point < 0x20 ? 0x2400 + code_point : code_point == 0x7F ? 0x2421 : (UChar32)UTF8_REPLACEMENT;
}

/* Leaves NFC without joiners, selectors and skin tones, and only the first emoji of a joined sequence. */
static void simplify(Buffer *units) {
    units_respell(units);
    UChar *data = units_data(units);
    int32_t kept = 0;
    UChar32 previous = 0;
    for (int32_t i = 0; i < units_count(units);) {
        const UChar32 code_point = units_next(data, &i);
        if (previous == JOINER && u_hasBinaryProperty(code_point, UCHAR_EXTENDED_PICTOGRAPHIC))
            break;
        previous = code_point;
        if (!is_dropped(code_point) && !(kept > 0 && u_hasBinaryProperty(code_point, UCHAR_EMOJI_MODIFIER)))
            units_put(data, &kept, code_point);
    }
    buffer_set_size(units, (size_t)kept * sizeof(UChar));
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *composed = unorm2_getNFCInstance(&status);
    icu_require(status);
    units_normalize(units, composed);
}

typedef struct {
    Buffer display;
    int32_t width_col, letters, marks;
    size_t cut_byte; /* the longest start that leaves room for an ellipsis */
    int32_t cut_col;
} Drawing;

static void draw(Drawing *drawing, UChar32 code_point, int32_t width_col) {
    drawing->marks = width_col ? 0 : drawing->marks + 1;
    if (drawing->marks > MOST_MARKS)
        return;
    utf8_add(&drawing->display, (uint32_t)code_point);
    drawing->width_col += width_col;
    drawing->letters += width_col > 0;
    if (drawing->width_col < WIDEST_COL) {
        drawing->cut_byte = drawing->display.size;
        drawing->cut_col = drawing->width_col;
    }
}

static Glyph draw_units(Arena *arena, const Buffer *units) {
    Glyph glyph = {0};
    Drawing drawing = {0};
    for (int32_t i = 0; i < units_count(units) && glyph.kind == GLYPH_TEXT;) {
        const UChar32 code_point = units_next(units_data(units), &i);
        const int32_t width_col = glyph_width_col((uint32_t)code_point);
        if (is_unshowable(code_point, width_col)) {
            draw(&drawing, placeholder_for(code_point), 1);
            glyph.kind = GLYPH_PLACEHOLDER;
            continue;
        }
        /* A mark without a letter would land on whatever was drawn before it. */
        const bool is_mark = width_col == 0 || (U_GET_GC_MASK(code_point) & U_GC_M_MASK);
        if (is_mark && drawing.width_col == 0)
            draw(&drawing, DOTTED_CIRCLE, 1);
        draw(&drawing, code_point, width_col);
        /* Some terminals join an Indic letter that has a mark to the letter after it. */
        glyph.is_complex |= is_mark && code_point >= 0x0900 && code_point <= 0x0DFF;
    }
    if (drawing.width_col > WIDEST_COL) {
        buffer_set_size(&drawing.display, drawing.cut_byte);
        drawing.width_col = drawing.cut_col;
        draw(&drawing, ELLIPSIS, 1);
    }
    glyph.is_complex |= drawing.letters > 1;
    glyph.width_col = drawing.width_col;
    glyph.display = buffer_finish(&drawing.display, arena);
    return glyph;
}

Glyph glyph_of(Arena *arena, const char *text, Segment cluster) {
    const char *start = text + cluster.start_byte, *cursor = start;
    const size_t size = (size_t)(cluster.end_byte - cluster.start_byte);
    const uint32_t first = utf8_next(&cursor);
    if (size == 1 && first >= ' ' && first <= '~')
        return (Glyph){.display = arena_copy(arena, start, 1), .width_col = 1};
    if (first == '\t')
        return (Glyph){.display = " ", .width_col = 1, .kind = GLYPH_TAB};
    if (first == '\n' || first == '\r' || first == 0x2028 || first == 0x2029)
        return (Glyph){.display = " ", .width_col = 1, .kind = GLYPH_LINE_BREAK};
    while (cursor < start + MIN(size, (size_t)LONGEST_BYTE))
        utf8_next(&cursor);
    Buffer units = {0};
    units_set(&units, start, (size_t)(cursor - start));
    simplify(&units);
    const Glyph glyph = draw_units(arena, &units);
    buffer_free(&units);
    return glyph;
}

Glyph glyph_spread(Arena *arena, Glyph glyph) {
    enum { FIRST_INDIC = 0x0900, LAST_INDIC = 0x0DFF, VIRAMA_CLASS = 9 };
    const char *cursor = glyph.display;
    const uint32_t first = *cursor ? utf8_next(&cursor) : 0;
    if (first < FIRST_INDIC || first > LAST_INDIC || !u_isalpha((UChar32)first))
        return glyph;
    Buffer display = {0};
    for (cursor = glyph.display; *cursor;) {
        const uint32_t code_point = utf8_next(&cursor);
        utf8_add(&display, code_point);
        if (!*cursor || u_getCombiningClass((UChar32)code_point) == VIRAMA_CLASS) {
            buffer_add_byte(&display, ' ');
            glyph.width_col++;
        }
    }
    glyph.display = buffer_finish(&display, arena);
    glyph.is_complex = true;
    return glyph;
}
