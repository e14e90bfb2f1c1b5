/* Colours a picture, and writes it as sixels or in kitty's protocol. Its sixteen colours are known, so there
 * is nothing for an image library to quantise, and the paper can stay clear. */
#include "picture.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { COLOURS = 16, BAND_PX = 6, KITTY_CHUNK_BYTE = 3072 };
enum { PALE_INK = 0xE4E4E4, DARK_INK = 0x1C1C1C, DARK_PAPER = 0x1C1C1C, PALE_PAPER = 0xFFFFFF };

/* One of xterm's colours from 16 on. */
static uint32_t colour_of(uint8_t number, uint32_t fallback) {
    static const uint32_t levels[] = {0, 95, 135, 175, 215, 255};
    if (number < 16)
        return fallback;
    if (number >= 232)
        return (8U + 10U * (number - 232U)) * 0x010101U;
    const int index = number - 16;
    return levels[index / 36] << 16 | levels[index / 6 % 6] << 8 | levels[index % 6];
}

/* On a background that is not known, the picture brings its own. */
Palette picture_palette(const Terminal *terminal, const Style *styles, int count) {
    const bool is_known = terminal->knows_background || terminal->theme <= THEME_LIGHT;
    const bool is_dark = terminal->knows_background ? theme_of_background(terminal->background) == THEME_DARK
                                                    : terminal->theme == THEME_DARK;
    const uint32_t usual_paper = is_dark ? DARK_PAPER : PALE_PAPER;
    const Theme coloured = is_dark ? THEME_DARK : THEME_LIGHT;
    /* On a bar, the colours must be those that the theme has for it. */
    const bool on_bar = styles[0] & (STYLE_HEADER | STYLE_ROW | STYLE_SELECTION);
    const Theme theme = terminal->theme == THEME_MONO || on_bar ? terminal->theme : coloured;
    Palette palette = {.pen_count = count, .is_clear = is_known};
    for (int pen = 0; pen < count; pen++) {
        const Look look = theme_look(theme, styles[pen]);
        const uint32_t ink = colour_of(look.ink, is_dark ? PALE_INK : DARK_INK);
        const uint32_t paper =
            colour_of(look.paper, terminal->knows_background ? terminal->background : usual_paper);
        const bool reversed = look.attributes & LOOK_REVERSE;
        palette.ink[pen] = reversed ? paper : ink;
        palette.paper[pen] = reversed ? ink : paper;
        if (!pen && !on_bar)
            palette.is_clear &= !look.paper && !reversed;
    }
    return palette;
}

/* Every sixel terminal has sixteen colours, which the pens share. */
static int shades_of(const Palette *palette) {
    return MIN(COLOURS / palette->pen_count, SHADES);
}

/* Red, green, blue and opacity. */
static void mix(const Palette *palette, int index, uint8_t colour[4]) {
    const int shades = shades_of(palette), pen = MIN(index / shades, palette->pen_count - 1);
    const uint32_t shade = (uint32_t)(index % shades), full = (uint32_t)shades - 1;
    for (int i = 0; i < 3; i++) {
        const uint32_t ink = palette->ink[pen] >> (16 - 8 * i) & 0xFF,
                       paper = palette->paper[pen] >> (16 - 8 * i) & 0xFF;
        colour[i] = (uint8_t)((ink * shade + paper * (full - shade)) / full);
    }
    colour[3] = palette->is_clear && !shade && palette->paper[pen] == palette->paper[0] ? 0 : 0xFF;
}

static void add_sixel_runs(Buffer *output, const uint8_t *sixels, int count) {
    for (int start = 0, end = 0; start < count; start = end) {
        while (end < count && sixels[end] == sixels[start])
            end++;
        if (end - start > 2)
            buffer_printf(output, "!%d", end - start);
        else if (end - start == 2)
            buffer_add_byte(output, (char)('?' + sixels[start]));
        buffer_add_byte(output, (char)('?' + sixels[start]));
    }
}

static void encode_sixel(Buffer *output, const uint8_t *pixels, int width_px, int height_px,
                         uint8_t colours[COLOURS][4]) {
    buffer_printf(output, "\033P0;1q\"1;1;%d;%d", width_px, height_px);
    bool is_used[COLOURS] = {0};
    for (int i = 0; i < width_px * height_px; i++)
        is_used[pixels[i]] = true;
    for (int i = 0; i < COLOURS; i++)
        if (is_used[i] && colours[i][3])
            buffer_printf(output, "#%d;2;%d;%d;%d", i, (colours[i][0] * 100 + 127) / 255,
                          (colours[i][1] * 100 + 127) / 255, (colours[i][2] * 100 + 127) / 255);
    const size_t width = (size_t)width_px;
    uint8_t *band = memory_new(COLOURS, width); /* [COLOURS][width_px] */
    for (int top = 0; top < height_px; top += BAND_PX) {
        int used_px[COLOURS] = {0};
        memset(band, 0, COLOURS * width);
        for (size_t x = 0; x < width; x++) {
            for (int y = top; y < MIN(top + BAND_PX, height_px); y++) {
                const uint8_t index = pixels[(size_t)y * width + x];
                band[index * width + x] |= (uint8_t)(1 << (y - top));
                used_px[index] = (int)x + 1;
            }
        }
        if (top)
            buffer_add_byte(output, '-');
        for (size_t i = 0; i < COLOURS; i++) {
            if (!used_px[i] || !colours[i][3])
                continue;
            buffer_printf(output, "#%zu", i);
            add_sixel_runs(output, band + i * width, used_px[i]);
            buffer_add_byte(output, '$');
        }
    }
    free(band);
    buffer_add_string(output, "\033\\");
}

static void add_base64(Buffer *output, const uint8_t *data, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    for (size_t start = 0; start < size; start += 3) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (start + i < size ? data[start + i] : 0U);
        for (size_t i = 0; i < 4; i++)
            buffer_add_byte(output, digits[start + i <= size ? bits >> (18 - 6 * i) & 63 : 64]);
    }
}

static void encode_kitty(Buffer *output, const uint8_t *pixels, int width_px, int height_px,
                         uint8_t colours[COLOURS][4]) {
    const size_t count = (size_t)width_px * (size_t)height_px;
    uLongf size = compressBound(count * 4);
    uint8_t *plain = memory_new(count, 4), *packed = memory_new(size, 1);
    for (size_t i = 0; i < count; i++)
        memcpy(plain + i * 4, colours[pixels[i]], 4);
    if (compress2(packed, &size, plain, count * 4, 3) != Z_OK)
        size = 0;
    for (size_t start = 0; start < size; start += KITTY_CHUNK_BYTE) {
        buffer_add_string(output, "\033_G");
        if (!start) /* shown at once, without an answer and without moving the cursor */
            buffer_printf(output, "a=T,q=2,C=1,f=32,o=z,s=%d,v=%d,", width_px, height_px);
        buffer_printf(output, "m=%d;", start + KITTY_CHUNK_BYTE < size);
        add_base64(output, packed + start, MIN(size - start, (size_t)KITTY_CHUNK_BYTE));
        buffer_add_string(output, "\033\\");
    }
    free(plain);
    free(packed);
}

void picture_encode(Buffer *output, Graphics graphics, const uint8_t *pixels, int width_px, int height_px,
                    const Palette *palette) {
    uint8_t colours[COLOURS][4];
    for (int i = 0; i < COLOURS; i++)
        mix(palette, i, colours[i]);
    const size_t count = (size_t)width_px * (size_t)height_px;
    const int shades = shades_of(palette);
    uint8_t *indexes = memory_new(count, 1);
    for (size_t i = 0; i < count; i++)
        indexes[i] = (uint8_t)(pixels[i] / SHADES * shades +
                               (pixels[i] % SHADES * (shades - 1) + SHADES / 2) / (SHADES - 1));
    (graphics == GRAPHICS_SIXEL ? encode_sixel : encode_kitty)(output, indexes, width_px, height_px, colours);
    free(indexes);
}
