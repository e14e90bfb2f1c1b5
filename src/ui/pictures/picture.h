/* Pictures of text: the fonts (scripts.c), typesetting (picture_pango.c), the terminals' formats
 * (picture_encode.c), and the thread and cache that keep them out of a key's way (pictures.c). */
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

/* What typeset_draw leaves on the canvas. */
struct CanvasPicture {
    Rect rect;
    Typeset typeset;
    bool right_to_left;
};

/* A pixel is an index: how much ink it has, from 0 to SHADES - 1, plus SHADES within the highlight. That
 * makes the 16 colours that every sixel terminal has. */
enum { SHADES = 8 };

typedef struct {
    const char *text, *lang; /* safe text on one line */
    size_t highlight_start_byte, highlight_end_byte;
    bool right_to_left, centred, underlines_highlight;
    int width_px, height_px, cell_height_px;
} TypesetRequest;

/* Loads Pango at the first call, from any thread. The error says what to install. */
bool pango_ready(Error *error);
/* These two need pango_ready. */
bool pango_has_font(const char *family);
/* Fills pixels[height_px][width_px]. False if the text does not fit at a legible size, or no font has one
 * of its letters. */
bool pango_typeset(const TypesetRequest *proof, uint8_t *pixels);

typedef struct {
    uint32_t ink[2], paper[2]; /* 0xRRGGBB, outside and within the highlight */
    bool is_clear;             /* paper[0] is the terminal's own, and is left unpainted */
} Palette;

Palette picture_palette(const Terminal *terminal, const Typeset *typeset);
/* Appends what draws the pixels at the cursor. */
void picture_encode(Buffer *output, Graphics graphics, const uint8_t *pixels, int width_px, int height_px,
                    const Palette *palette);

/* Blanks the cells of the canvas's uncovered pictures and lists those that are made, in its arena and until
 * the next call. The first that is not made yet is begun. Never waits. */
PlacedPictures pictures_place(const Terminal *terminal, Canvas *canvas);
/* Readable when a picture is finished; -1 if none was ever begun. */
int pictures_descriptor(void);
/* Takes the finished picture. Gives what the user should install, once for each thing, or NULL. */
const char *pictures_collect(void);
void pictures_stop(void);
