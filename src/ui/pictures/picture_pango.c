/* Typesets a text into pixels with Pango, which is optional when building and loaded at first use. */
#include "picture.h"

#if __has_include(<pango/pangocairo.h>)

#include "assay/base/library.h"

#include <math.h>
#include <pango/pangocairo.h>
#include <pthread.h>
#include <string.h>

/* Font sizes, in heights of a cell. */
static const double LARGEST = 1.7, LARGEST_WRAPPED = 1.25, STEP = 0.92;
enum { SIZE_COUNT = 12 };
/* A run's size and baseline in one row, and in more. */
static const double RUN_SIZE[] = {0.78, 0.9}, RUN_BASELINE[] = {0.76, 0.55};
enum { CARET_PX = 2, SQUEEZE_STEPS = 16 };

static struct {
    LIBRARY_FUNCTION(cairo_create);
    LIBRARY_FUNCTION(cairo_destroy);
    LIBRARY_FUNCTION(cairo_font_options_create);
    LIBRARY_FUNCTION(cairo_font_options_destroy);
    LIBRARY_FUNCTION(cairo_font_options_set_antialias);
    LIBRARY_FUNCTION(cairo_image_surface_create_for_data);
    LIBRARY_FUNCTION(cairo_move_to);
    LIBRARY_FUNCTION(cairo_scale);
    LIBRARY_FUNCTION(cairo_set_operator);
    LIBRARY_FUNCTION(cairo_set_source_rgb);
    LIBRARY_FUNCTION(cairo_surface_destroy);
    LIBRARY_FUNCTION(cairo_translate);
    LIBRARY_FUNCTION(g_object_unref);
    LIBRARY_FUNCTION(pango_attr_background_new);
    LIBRARY_FUNCTION(pango_attr_list_insert);
    LIBRARY_FUNCTION(pango_attr_list_new);
    LIBRARY_FUNCTION(pango_attr_list_unref);
    LIBRARY_FUNCTION(pango_attr_style_new);
    LIBRARY_FUNCTION(pango_attr_underline_new);
    LIBRARY_FUNCTION(pango_attr_weight_new);
    LIBRARY_FUNCTION(pango_cairo_context_set_font_options);
    LIBRARY_FUNCTION(pango_cairo_font_map_get_default);
    LIBRARY_FUNCTION(pango_cairo_show_layout);
    LIBRARY_FUNCTION(pango_context_set_base_dir);
    LIBRARY_FUNCTION(pango_context_set_language);
    LIBRARY_FUNCTION(pango_font_description_free);
    LIBRARY_FUNCTION(pango_font_description_new);
    LIBRARY_FUNCTION(pango_font_description_set_absolute_size);
    LIBRARY_FUNCTION(pango_font_description_set_family);
    LIBRARY_FUNCTION(pango_font_map_create_context);
    LIBRARY_FUNCTION(pango_font_map_get_family);
    LIBRARY_FUNCTION(pango_language_from_string);
    LIBRARY_FUNCTION(pango_layout_get_baseline);
    LIBRARY_FUNCTION(pango_layout_get_line_count);
    LIBRARY_FUNCTION(pango_layout_get_pixel_extents);
    LIBRARY_FUNCTION(pango_layout_get_unknown_glyphs_count);
    LIBRARY_FUNCTION(pango_layout_index_to_pos);
    LIBRARY_FUNCTION(pango_layout_new);
    LIBRARY_FUNCTION(pango_layout_set_alignment);
    LIBRARY_FUNCTION(pango_layout_set_attributes);
    LIBRARY_FUNCTION(pango_layout_set_auto_dir);
    LIBRARY_FUNCTION(pango_layout_set_ellipsize);
    LIBRARY_FUNCTION(pango_layout_set_font_description);
    LIBRARY_FUNCTION(pango_layout_set_text);
    LIBRARY_FUNCTION(pango_layout_set_width);
    LIBRARY_FUNCTION(pango_layout_set_wrap);
} lib;

static const LibrarySymbol symbols[] = {
    LIBRARY_SYMBOL(lib, cairo_create),
    LIBRARY_SYMBOL(lib, cairo_destroy),
    LIBRARY_SYMBOL(lib, cairo_font_options_create),
    LIBRARY_SYMBOL(lib, cairo_font_options_destroy),
    LIBRARY_SYMBOL(lib, cairo_font_options_set_antialias),
    LIBRARY_SYMBOL(lib, cairo_image_surface_create_for_data),
    LIBRARY_SYMBOL(lib, cairo_move_to),
    LIBRARY_SYMBOL(lib, cairo_scale),
    LIBRARY_SYMBOL(lib, cairo_set_operator),
    LIBRARY_SYMBOL(lib, cairo_set_source_rgb),
    LIBRARY_SYMBOL(lib, cairo_surface_destroy),
    LIBRARY_SYMBOL(lib, cairo_translate),
    LIBRARY_SYMBOL(lib, g_object_unref),
    LIBRARY_SYMBOL(lib, pango_attr_background_new),
    LIBRARY_SYMBOL(lib, pango_attr_list_insert),
    LIBRARY_SYMBOL(lib, pango_attr_list_new),
    LIBRARY_SYMBOL(lib, pango_attr_list_unref),
    LIBRARY_SYMBOL(lib, pango_attr_style_new),
    LIBRARY_SYMBOL(lib, pango_attr_underline_new),
    LIBRARY_SYMBOL(lib, pango_attr_weight_new),
    LIBRARY_SYMBOL(lib, pango_cairo_context_set_font_options),
    LIBRARY_SYMBOL(lib, pango_cairo_font_map_get_default),
    LIBRARY_SYMBOL(lib, pango_cairo_show_layout),
    LIBRARY_SYMBOL(lib, pango_context_set_base_dir),
    LIBRARY_SYMBOL(lib, pango_context_set_language),
    LIBRARY_SYMBOL(lib, pango_font_description_free),
    LIBRARY_SYMBOL(lib, pango_font_description_new),
    LIBRARY_SYMBOL(lib, pango_font_description_set_absolute_size),
    LIBRARY_SYMBOL(lib, pango_font_description_set_family),
    LIBRARY_SYMBOL(lib, pango_font_map_create_context),
    LIBRARY_SYMBOL(lib, pango_font_map_get_family),
    LIBRARY_SYMBOL(lib, pango_language_from_string),
    LIBRARY_SYMBOL(lib, pango_layout_get_baseline),
    LIBRARY_SYMBOL(lib, pango_layout_get_line_count),
    LIBRARY_SYMBOL(lib, pango_layout_get_pixel_extents),
    LIBRARY_SYMBOL(lib, pango_layout_get_unknown_glyphs_count),
    LIBRARY_SYMBOL(lib, pango_layout_index_to_pos),
    LIBRARY_SYMBOL(lib, pango_layout_new),
    LIBRARY_SYMBOL(lib, pango_layout_set_alignment),
    LIBRARY_SYMBOL(lib, pango_layout_set_attributes),
    LIBRARY_SYMBOL(lib, pango_layout_set_auto_dir),
    LIBRARY_SYMBOL(lib, pango_layout_set_ellipsize),
    LIBRARY_SYMBOL(lib, pango_layout_set_font_description),
    LIBRARY_SYMBOL(lib, pango_layout_set_text),
    LIBRARY_SYMBOL(lib, pango_layout_set_width),
    LIBRARY_SYMBOL(lib, pango_layout_set_wrap),
};

static bool is_loaded;
static Error load_error;

#ifdef __SANITIZE_ADDRESS__
/* Fontconfig holds its caches by offsets, which the leak checker cannot follow. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig";
}
#endif

static void load(void) {
    is_loaded = library_load("libpangocairo-1.0.so.0", "libpangocairo-1.0-0", symbols, COUNT_OF(symbols),
                             &load_error);
}

bool pango_ready(Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return is_loaded || error_set(error, "%s", load_error.message);
}

bool pango_has_font(const char *family) {
    return lib.pango_font_map_get_family(lib.pango_cairo_font_map_get_default(), family) != NULL;
}

static void add_attribute(PangoAttrList *list, PangoAttribute *attribute, size_t start_byte,
                          size_t end_byte) {
    attribute->start_index = (guint)start_byte;
    attribute->end_index = (guint)end_byte;
    lib.pango_attr_list_insert(list, attribute);
}

static void add_to_highlight(PangoAttrList *list, PangoAttribute *attribute, const TypesetRequest *proof) {
    add_attribute(list, attribute, proof->highlight_start_byte, proof->highlight_end_byte);
}

/* Neighbours that look alike share one attribute, so that they are shaped together. */
static void add_looks(PangoAttrList *list, const TypesetRequest *proof) {
    const RunLetter *letters = proof->letters;
    for (size_t start = 0, end = 0; start < proof->letter_count; start = end) {
        while (end < proof->letter_count && letters[end].attributes == letters[start].attributes)
            end++;
        const size_t start_byte = (size_t)letters[start].start_byte,
                     end_byte = (size_t)letters[end - 1].end_byte;
        if (letters[start].attributes & LOOK_BOLD)
            add_attribute(list, lib.pango_attr_weight_new(PANGO_WEIGHT_BOLD), start_byte, end_byte);
        if (letters[start].attributes & LOOK_ITALIC)
            add_attribute(list, lib.pango_attr_style_new(PANGO_STYLE_ITALIC), start_byte, end_byte);
    }
}

static PangoLayout *new_layout(const TypesetRequest *proof) {
    PangoContext *context = lib.pango_font_map_create_context(lib.pango_cairo_font_map_get_default());
    cairo_font_options_t *options = lib.cairo_font_options_create();
    lib.cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    lib.pango_cairo_context_set_font_options(context, options);
    lib.cairo_font_options_destroy(options);
    lib.pango_context_set_language(context, lib.pango_language_from_string(proof->lang));
    lib.pango_context_set_base_dir(context, proof->right_to_left ? PANGO_DIRECTION_RTL : PANGO_DIRECTION_LTR);
    PangoLayout *layout = lib.pango_layout_new(context);
    (lib.g_object_unref)(context);
    /* An Urdu context may begin with [MASK], so the first letter must not set the direction. */
    lib.pango_layout_set_auto_dir(layout, false);
    const PangoAlignment side = proof->right_to_left ? PANGO_ALIGN_RIGHT : PANGO_ALIGN_LEFT;
    lib.pango_layout_set_alignment(layout, proof->centred ? PANGO_ALIGN_CENTER : side);
    lib.pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    lib.pango_layout_set_text(layout, proof->text, -1);
    PangoAttrList *list = lib.pango_attr_list_new();
    add_to_highlight(list, lib.pango_attr_background_new(UINT16_MAX, 0, 0), proof);
    if (proof->underlines_highlight)
        add_to_highlight(list, lib.pango_attr_underline_new(PANGO_UNDERLINE_SINGLE), proof);
    add_looks(list, proof);
    lib.pango_layout_set_attributes(layout, list);
    lib.pango_attr_list_unref(list);
    return layout;
}

static void set_font(PangoLayout *layout, const char *lang, double size_px) {
    const Script *script = script_of(lang);
    char families[128];
    (void)snprintf(families, sizeof families, "%s,Noto Sans,sans-serif", script ? script->font : "Noto Sans");
    PangoFontDescription *font = lib.pango_font_description_new();
    lib.pango_font_description_set_family(font, families);
    lib.pango_font_description_set_absolute_size(font, size_px * PANGO_SCALE);
    lib.pango_layout_set_font_description(layout, font);
    lib.pango_font_description_free(font);
}

/* Takes the largest size at which all of the ink fits, and says where the layout then starts. Nastaliq's
 * lines are far taller than most of its words, so the lines themselves need not fit. */
static bool fit(PangoLayout *layout, const TypesetRequest *proof, int *left_px, int *top_px) {
    for (int step = 0; step < SIZE_COUNT; step++) {
        const double size = LARGEST * pow(STEP, step);
        const double size_px = size * proof->cell_height_px;
        /* The stroke of a Nastaliq kaf reaches far back over the start of its line. */
        *left_px = (int)(size_px / (proof->right_to_left ? 2 : 4));
        set_font(layout, proof->lang, size_px);
        lib.pango_layout_set_width(layout, MAX(proof->width_px - 2 * *left_px, 1) * PANGO_SCALE);
        PangoRectangle ink, lines;
        lib.pango_layout_get_pixel_extents(layout, &ink, &lines);
        if (ink.height > proof->height_px || *left_px + ink.x < 0 ||
            *left_px + ink.x + ink.width > proof->width_px ||
            (size > LARGEST_WRAPPED && lib.pango_layout_get_line_count(layout) > 1))
            continue;
        *top_px = CLAMP((proof->height_px - lines.height) / 2, -ink.y, proof->height_px - ink.height - ink.y);
        return true;
    }
    return false;
}

/* Where the layout's corner goes, and how much it is squeezed. */
typedef struct {
    double left_px, top_px, across, down;
} Fitting;

/* Ink is added in green and the highlight in red, so that one drawing gives both masks. */
static void draw(PangoLayout *layout, const TypesetRequest *proof, Fitting fitted, uint8_t *pixels) {
    const size_t count = (size_t)proof->width_px * (size_t)proof->height_px;
    uint32_t *masks = memory_new(count, sizeof *masks);
    cairo_surface_t *surface = lib.cairo_image_surface_create_for_data(
        (unsigned char *)masks, CAIRO_FORMAT_RGB24, proof->width_px, proof->height_px, proof->width_px * 4);
    cairo_t *cairo = lib.cairo_create(surface);
    lib.cairo_set_operator(cairo, CAIRO_OPERATOR_ADD);
    lib.cairo_set_source_rgb(cairo, 0, 1, 0);
    lib.cairo_translate(cairo, fitted.left_px, fitted.top_px);
    lib.cairo_scale(cairo, fitted.across, fitted.down);
    lib.cairo_move_to(cairo, 0, 0);
    lib.pango_cairo_show_layout(cairo, layout);
    lib.cairo_destroy(cairo);
    lib.cairo_surface_destroy(surface);
    for (size_t i = 0; i < count; i++) {
        const uint32_t red = masks[i] >> 16 & 0xFF, green = masks[i] >> 8 & 0xFF;
        pixels[i] = (uint8_t)((green * (SHADES - 1) + 127) / 255 + (red == 0xFF ? SHADES : 0));
    }
    free(masks);
}

bool pango_typeset(const TypesetRequest *proof, uint8_t *pixels) {
    PangoLayout *layout = new_layout(proof);
    int left_px, top_px;
    const bool ok =
        fit(layout, proof, &left_px, &top_px) && lib.pango_layout_get_unknown_glyphs_count(layout) == 0;
    if (ok)
        draw(layout, proof, (Fitting){left_px, top_px, 1, 1}, pixels);
    (lib.g_object_unref)(layout);
    return ok;
}

/* In steps, since the glyphs are drawn anew for each scale. */
static double squeeze(int room_px, int needed_px) {
    const double share = (double)room_px / MAX(needed_px, 1);
    return share * SQUEEZE_STEPS < 1 ? share : MIN(floor(share * SQUEEZE_STEPS) / SQUEEZE_STEPS, 1);
}

/* No ink is cut off: a stacked conjunct or a tall word moves off the baseline, and then is squeezed. */
static Fitting set_run(PangoLayout *layout, const TypesetRequest *proof) {
    const bool is_tall = proof->height_px > proof->cell_height_px;
    set_font(layout, proof->lang, round(RUN_SIZE[is_tall] * proof->cell_height_px));
    if (proof->is_cut) {
        lib.pango_layout_set_width(layout, MAX(proof->width_px - 2 * CARET_PX, 1) * PANGO_SCALE);
        lib.pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    }
    PangoRectangle ink, line;
    lib.pango_layout_get_pixel_extents(layout, &ink, &line);
    const int left_px = MIN(ink.x, line.x), needed_px = MAX(ink.x + ink.width, line.x + line.width) - left_px;
    Fitting fitted = {.down = squeeze(proof->height_px, ink.height)};
    fitted.across = MIN(squeeze(MAX(proof->width_px - CARET_PX, 1), needed_px), fitted.down + 0.25);
    fitted.left_px = round((proof->keeps_right ? proof->width_px - needed_px * fitted.across - 1 : 1) -
                           left_px * fitted.across);
    const double baseline_px = (double)lib.pango_layout_get_baseline(layout) / PANGO_SCALE;
    fitted.top_px = CLAMP(round(RUN_BASELINE[is_tall] * proof->height_px) - baseline_px * fitted.down,
                          -ink.y * fitted.down, proof->height_px - (ink.y + ink.height) * fitted.down);
    return fitted;
}

typedef struct {
    int left_px, right_px;
} Extent;

/* Pango may count several letters in what ICU takes for one. */
static Extent extent_of(PangoLayout *layout, const TypesetRequest *proof, Fitting fitted, RunLetter letter) {
    int least = INT_MAX, most = INT_MIN;
    for (int32_t byte = letter.start_byte; byte < letter.end_byte; byte++) {
        if ((proof->text[byte] & 0xC0) == 0x80)
            continue;
        PangoRectangle place;
        lib.pango_layout_index_to_pos(layout, byte, &place);
        least = MIN(least, place.x + MIN(place.width, 0));
        most = MAX(most, place.x + MAX(place.width, 0));
    }
    const double scale = fitted.across / PANGO_SCALE;
    /* It gives a spacing vowel sign no width, so the letter reaches to where the next begins. */
    PangoRectangle next;
    lib.pango_layout_index_to_pos(layout, letter.end_byte, &next);
    if (MAX(least - next.x, next.x - most) * scale < proof->cell_height_px) {
        least = MIN(least, next.x);
        most = MAX(most, next.x);
    }
    return (Extent){CLAMP((int)lround(fitted.left_px + least * scale), 0, proof->width_px),
                    CLAMP((int)lround(fitted.left_px + most * scale), 0, proof->width_px)};
}

static void colour_columns(const TypesetRequest *proof, Extent extent, RunLetter letter, uint8_t *pixels) {
    for (int y = 0; y < proof->height_px; y++) {
        const bool is_underline = letter.attributes & LOOK_UNDERLINE && y == proof->height_px - 1;
        uint8_t *row = pixels + (size_t)y * (size_t)proof->width_px;
        for (int x = extent.left_px; x < extent.right_px; x++)
            row[x] = (uint8_t)(letter.pen * SHADES + (is_underline ? SHADES - 1 : row[x] % SHADES));
    }
}

static void draw_caret(const TypesetRequest *proof, int edge_px, uint8_t *pixels) {
    const int left_px = CLAMP(edge_px - CARET_PX / 2, 0, proof->width_px - CARET_PX);
    for (int y = 0; y < proof->height_px; y++)
        memset(pixels + (size_t)y * (size_t)proof->width_px + left_px, SHADES - 1, CARET_PX);
}

static void finish_run(PangoLayout *layout, const TypesetRequest *proof, Fitting fitted, uint8_t *pixels,
                       int16_t *cell_at) {
    Extent *extents = memory_new(proof->letter_count, sizeof *extents);
    for (size_t i = 0; i < proof->letter_count; i++) {
        extents[i] = proof->is_cut ? (Extent){0, proof->width_px}
                                   : extent_of(layout, proof, fitted, proof->letters[i]);
        colour_columns(proof, extents[i], proof->letters[i], pixels);
    }
    for (size_t i = 0; i < proof->letter_count; i++)
        if (proof->letters[i].caret)
            draw_caret(proof,
                       proof->letters[i].caret == CARET_LEFT ? extents[i].left_px : extents[i].right_px,
                       pixels);
    for (int col = 0; col < proof->width_px / proof->cell_width_px; col++) {
        const int middle_px = col * proof->cell_width_px + proof->cell_width_px / 2;
        int least_px = INT_MAX;
        for (size_t i = 0; i < proof->letter_count; i++) {
            const int apart_px = MAX(extents[i].left_px - middle_px, middle_px + 1 - extents[i].right_px);
            if (apart_px < least_px)
                cell_at[col] = proof->letters[i].col;
            least_px = MIN(least_px, apart_px);
        }
    }
    free(extents);
}

bool pango_typeset_run(const TypesetRequest *proof, uint8_t *pixels, int16_t *cell_at) {
    PangoLayout *layout = new_layout(proof);
    const Fitting fitted = set_run(layout, proof);
    const bool ok = lib.pango_layout_get_unknown_glyphs_count(layout) == 0;
    if (ok) {
        draw(layout, proof, fitted, pixels);
        finish_run(layout, proof, fitted, pixels, cell_at);
    }
    (lib.g_object_unref)(layout);
    return ok;
}

#else

bool pango_ready(Error *error) {
    return error_set(error,
                     "Assay was built without Pango; install libpango1.0-dev, then run make clean all");
}

bool pango_has_font(const char *family) {
    (void)family;
    return false;
}

bool pango_typeset(const TypesetRequest *proof, uint8_t *pixels) {
    (void)proof, (void)pixels;
    return false;
}

bool pango_typeset_run(const TypesetRequest *proof, uint8_t *pixels, int16_t *cell_at) {
    (void)cell_at;
    return pango_typeset(proof, pixels);
}

#endif
