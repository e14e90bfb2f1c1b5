/* Pictures of text: where they go (pictures.c, runs.c), the fonts (scripts.c), typesetting (picture_pango.c),
 * the terminals' formats (picture_encode.c), and the thread and cache that keep them out of a key's way
 * (studio.c). */
#pragma once

#include "assay/base/buffer.h"
#include "assay/ui/pictures/typeset.h"
#include "ui/terminal.h"

typedef struct {
    const char *lang, *name;
    const char *font, *package; /* a family, and the Debian package that has it */
    const char *sample;
} Script;

enum { SCRIPT_COUNT = 9 };
extern const Script scripts[SCRIPT_COUNT];
/* By a tag such as "ur" or "zh-Hans". NULL for NULL and for any other language. */
const Script *script_of(const char *lang);
/* A language that is written in the text's first Indic or Arabic letters; NULL if none is known. */
const char *script_guess(const char *text);

/* What typeset_draw leaves on the canvas. */
struct CanvasPicture {
    Rect rect;
    Typeset typeset;
    bool right_to_left;
};

/* A pixel is an index: how much ink it has, from 0 to SHADES - 1, plus SHADES times its pen, which is an ink
 * and a paper. In a block, pen 1 is the highlight's. */
enum { SHADES = 8, MOST_PENS = 8 };

/* A cluster of a run. It has no padding, and is hashed whole. */
typedef struct {
    int32_t start_byte, end_byte;
    int16_t col;         /* of its cell, from the picture's left */
    uint16_t attributes; /* LOOK_ bits */
    uint16_t pen, caret;
} RunLetter;

typedef struct {
    const char *text, *lang; /* safe text on one line */
    size_t highlight_start_byte, highlight_end_byte;
    bool right_to_left, centred, underlines_highlight;
    int width_px, height_px, cell_width_px, cell_height_px;
    const RunLetter *letters; /* of a run, in the text's order; NULL for a block */
    size_t letter_count;
    bool keeps_right;
    bool is_cut; /* it ends in an ellipsis where it is too wide, and is not squeezed */
} TypesetRequest;

/* Loads Pango at the first call, from any thread. The error says what to install. */
bool pango_ready(Error *error);
/* These two need pango_ready. */
bool pango_has_font(const char *family);
/* Fills pixels[height_px][width_px]. False if the text does not fit at a legible size, or no font has one
 * of its letters. */
bool pango_typeset(const TypesetRequest *proof, uint8_t *pixels);
/* The same for a run, which is one line and is squeezed until it fits. Fills cell_at for each column. */
bool pango_typeset_run(const TypesetRequest *proof, uint8_t *pixels, int16_t *cell_at);

typedef struct {
    uint32_t ink[MOST_PENS], paper[MOST_PENS]; /* 0xRRGGBB */
    int pen_count;
    bool is_clear; /* paper[0] is what the cells show, and is left unpainted */
} Palette;

Palette picture_palette(const Terminal *terminal, const Style *styles, int count);
/* Appends what draws the pixels at the cursor. */
void picture_encode(Buffer *output, Graphics graphics, const uint8_t *pixels, int width_px, int height_px,
                    const Palette *palette);

/* A stretch of one row that cells cannot draw. */
typedef struct {
    Rect rect;           /* the room for its picture */
    int first_col, cols; /* its own cells */
    const char *text, *lang;
    LIST(RunLetter) letters;
    Style styles[MOST_PENS]; /* by pen; the first is that of the bar that it lies on */
    int style_count;
    bool right_to_left, keeps_right, has_caret, is_cut;
    bool is_logical; /* else overrides in the text give the order */
} TextRun;
typedef LIST(TextRun) TextRunList;

/* In the canvas's arena. */
TextRunList runs_find(const Terminal *terminal, Canvas *canvas);

enum { PICTURES_KEPT = 1024 };

typedef struct {
    uint64_t key, used_at;
    Buffer bytes;     /* empty if the text cannot be typeset there */
    int16_t *cell_at; /* of a run: see PlacedPicture */
} Picture;

typedef struct {
    TypesetRequest proof;
    Palette palette;
    Graphics graphics;
    Picture picture;
} Order;

/* NULL if it is not made. It lasts until the next pictures_collect or studio_begin. */
const Picture *studio_find(uint64_t key);
/* An order to fill in from studio_arena; NULL if the picture is made or ordered, or the thread is busy. */
Order *studio_order(uint64_t key);
Arena *studio_arena(void);
/* Starts on the orders. Once Pango is loaded it waits for them, for some milliseconds at most. */
void studio_begin(void);
/* Whether the last orders gave pictures. */
bool studio_is_warm(void);

/* Blanks the cells of the canvas's uncovered blocks and runs, and lists the pictures that are made, in its
 * arena and until the next call. The others are begun. */
PlacedPictures pictures_place(const Terminal *terminal, Canvas *canvas);
/* Readable when pictures are finished; -1 if none was ever begun. */
int pictures_descriptor(void);
/* Takes the finished pictures. */
void pictures_collect(void);
/* What the user should install, once for each thing, or NULL. */
const char *pictures_lack(void);
void pictures_stop(void);
