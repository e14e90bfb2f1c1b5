/* Copes with terminals that give two cells to characters of ambiguous East Asian width. */
#include "assay/text/display.h"

#include "assay/base/utf8.h"
#include "glyph.h"

#include <unicode/uchar.h>

/* Borders, bars and marks have one cell by design, so they cannot simply be measured wider. */
static const struct {
    const char *signs, *stand_in;
} stand_ins[] = {
    {"─–—", "-"},   {"│", "|"},  {"┌┐└┘├┤┬┴┼", "+"}, {"┃█▓▇▆▌▍▎▏■", "#"}, {"━", "="},  {"▒▅▄▃", ":"},
    {"┄·…▂▁", "."}, {"←◀", "<"}, {"→▶›", ">"},       {"↑▲", "^"},         {"↓▼", "v"}, {"●•◆", "*"},
    {"○", "o"},     {"¹", "1"},  {"²", "2"},         {"³", "3"},          {"�", "?"},
};

static bool are_wide;

void text_set_ambiguous_wide(bool wide) {
    are_wide = wide;
}

static const char *stand_in_for(uint32_t code_point) {
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
        for (const char *sign = stand_ins[i].signs; *sign;)
            if (utf8_next(&sign) == code_point)
                return stand_ins[i].stand_in;
    return NULL;
}

bool glyph_is_widened(uint32_t code_point) {
    return are_wide && u_getIntPropertyValue((UChar32)code_point, UCHAR_EAST_ASIAN_WIDTH) == U_EA_AMBIGUOUS &&
           !stand_in_for(code_point);
}

const char *text_for_cell(const char *display) {
    const char *rest = display;
    const char *stand_in = are_wide && *rest & 0x80 ? stand_in_for(utf8_next(&rest)) : NULL;
    return stand_in ? stand_in : display;
}
