/* Named styles, and how they look on each kind of terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Styles are layered with `|`. Bold, italic and underline add up; of two colours, the later one in this
 * list wins. The notes say what tells a style apart without colour. */
typedef uint32_t Style;
enum {
    STYLE_PLAIN = 0,
    STYLE_HEADER = 1 << 0,
    STYLE_KEY_BAR = 1 << 1,
    STYLE_BOLD = 1 << 2,
    STYLE_ITALIC = 1 << 3,
    STYLE_UNDERLINE = 1 << 4,
    STYLE_BORDER = 1 << 5,
    STYLE_DIM = 1 << 6,
    STYLE_ACCENT = 1 << 7,
    STYLE_KEY = 1 << 8, /* a key cap: bold */
    STYLE_SUCCESS = 1 << 9,
    STYLE_WARNING = 1 << 10,
    STYLE_ERROR = 1 << 11,
    STYLE_CONFLICT_INK = 1 << 12, /* a span's colour alone, for strips and legends */
    STYLE_BASELESS_INK = 1 << 13,
    STYLE_OTHER_INK = 1 << 14,
    STYLE_EVIDENCE_INK = 1 << 15,
    STYLE_ROW = 1 << 16,           /* the selected row: bold, and lists mark it */
    STYLE_EVIDENCE_3 = 1 << 17,    /* underlined */
    STYLE_EVIDENCE_2 = 1 << 18,    /* underlined */
    STYLE_EVIDENCE_1 = 1 << 19,    /* bold and underlined; marks give the rank */
    STYLE_OTHER_WASH = 1 << 20,    /* a reference's span, behind another rater's ink and underline: bold */
    STYLE_BASELESS_WASH = 1 << 21, /* bold and italic */
    STYLE_CONFLICT_WASH = 1 << 22, /* bold */
    STYLE_OTHER = 1 << 23,         /* a span with another label or none: underlined */
    STYLE_BASELESS = 1 << 24,      /* italic and underlined */
    STYLE_CONFLICT = 1 << 25,      /* bold and underlined */
    STYLE_CITATION = 1 << 26,      /* bold, italic and underlined */
    STYLE_CURSOR_IDLE = 1 << 27,   /* the cursor of a pane without the focus: bold */
    STYLE_SELECTION = 1 << 28,     /* reversed */
    STYLE_CURSOR = 1 << 29         /* reversed, in the colours of what it is on */
};
/* Markdown's code, under all of those. An enumerator cannot hold this bit. */
#define STYLE_CODE ((Style)1 << 31)

typedef enum {
    THEME_DARK,
    THEME_LIGHT,
    THEME_EITHER, /* 256 colours on an unknown background */
    THEME_BASIC,  /* 8 or 16 colours */
    THEME_MONO,
    THEME_COUNT
} Theme;

enum { LOOK_BOLD = 1, LOOK_ITALIC = 2, LOOK_UNDERLINE = 4, LOOK_REVERSE = 8, LOOK_FAINT = 16 };

typedef struct {
    uint8_t ink, paper; /* colour numbers; 0 is the terminal's own */
    uint8_t attributes;
} Look;

Look theme_look(Theme theme, Style style);
/* Goes by NO_COLOR, the setting (`wanted`) and COLORFGBG. *ask says whether the terminal's own word on its
 * background should overrule the result. */
Theme theme_choose(int colour_count, const char *wanted, bool *ask);
/* Reads a colour as terminals report it, "rgb:ffff/ffff/dddd", into 0xRRGGBB. False if it is none. */
bool theme_parse_colour(const char *text, uint32_t *colour);
Theme theme_of_background(uint32_t colour);

/* The style of a span with that label, which may be NULL; its ink, and its wash. */
Style style_of_span(const char *label);
Style style_of_span_ink(const char *label);
Style style_of_span_wash(const char *label);
/* The best evidence has rank 1. */
Style style_of_evidence(int rank);
