/* Typesets a text into pixels with Pango, which is optional when building and loaded at first use. */
#include "picture.h"

#if __has_include(<pango/pangocairo.h>)

#include "assay/base/library.h"

#include <math.h>
#include <pango/pangocairo.h>
#include <pthread.h>

/* Font sizes, in heights of a cell. */
static const double LARGEST = 1.7, LARGEST_WRAPPED = 1.25, STEP = 0.92;
enum { SIZE_COUNT = 12 };

static struct {
    LIBRARY_FUNCTION(cairo_create);
    LIBRARY_FUNCTION(cairo_destroy);
    LIBRARY_FUNCTION(cairo_font_options_create);
    LIBRARY_FUNCTION(cairo_font_options_destroy);
    LIBRARY_FUNCTION(cairo_font_options_set_antialias);
    LIBRARY_FUNCTION(cairo_image_surface_create_for_data);
    LIBRARY_FUNCTION(cairo_move_to);
    LIBRARY_FUNCTION(cairo_set_operator);
    LIBRARY_FUNCTION(cairo_set_source_rgb);
    LIBRARY_FUNCTION(cairo_surface_destroy);
    LIBRARY_FUNCTION(g_object_unref);
    LIBRARY_FUNCTION(pango_attr_background_new);
    LIBRARY_FUNCTION(pango_attr_list_insert);
    LIBRARY_FUNCTION(pango_attr_list_new);
    LIBRARY_FUNCTION(pango_attr_list_unref);
    LIBRARY_FUNCTION(pango_attr_underline_new);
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
    LIBRARY_FUNCTION(pango_layout_get_line_count);
    LIBRARY_FUNCTION(pango_layout_get_pixel_extents);
    LIBRARY_FUNCTION(pango_layout_get_unknown_glyphs_count);
    LIBRARY_FUNCTION(pango_layout_new);
    LIBRARY_FUNCTION(pango_layout_set_alignment);
    LIBRARY_FUNCTION(pango_layout_set_attributes);
    LIBRARY_FUNCTION(pango_layout_set_auto_dir);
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
    LIBRARY_SYMBOL(lib, cairo_set_operator),
    LIBRARY_SYMBOL(lib, cairo_set_source_rgb),
    LIBRARY_SYMBOL(lib, cairo_surface_destroy),
    LIBRARY_SYMBOL(lib, g_object_unref),
    LIBRARY_SYMBOL(lib, pango_attr_background_new),
    LIBRARY_SYMBOL(lib, pango_attr_list_insert),
    LIBRARY_SYMBOL(lib, pango_attr_list_new),
    LIBRARY_SYMBOL(lib, pango_attr_list_unref),
    LIBRARY_SYMBOL(lib, pango_attr_underline_new),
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
    LIBRARY_SYMBOL(lib, pango_layout_get_line_count),
    LIBRARY_SYMBOL(lib, pango_layout_get_pixel_extents),
    LIBRARY_SYMBOL(lib, pango_layout_get_unknown_glyphs_count),
    LIBRARY_SYMBOL(lib, pango_layout_new),
    LIBRARY_SYMBOL(lib, pango_layout_set_alignment),
    LIBRARY_SYMBOL(lib, pango_layout_set_attributes),
    LIBRARY_SYMBOL(lib, pango_layout_set_auto_dir),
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

static void add_to_highlight(PangoAttrList *list, PangoAttribute *attribute, const TypesetRequest *proof) {
    attribute->start_index = (guint)proof->highlight_start_byte;
    attribute->end_index = (guint)proof->highlight_end_byte;
    lib.pango_attr_list_insert(list, attribute);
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
        *left_px = (int)(size_px / 4);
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

/* Ink is added in green and the highlight in red, so that one drawing gives both masks. */
static void draw(PangoLayout *layout, const TypesetRequest *proof, int left_px, int top_px, uint8_t *pixels) {
    const size_t count = (size_t)proof->width_px * (size_t)proof->height_px;
    uint32_t *masks = memory_new(count, sizeof *masks);
    cairo_surface_t *surface = lib.cairo_image_surface_create_for_data(
        (unsigned char *)masks, CAIRO_FORMAT_RGB24, proof->width_px, proof->height_px, proof->width_px * 4);
    cairo_t *cairo = lib.cairo_create(surface);
    lib.cairo_set_operator(cairo, CAIRO_OPERATOR_ADD);
    lib.cairo_set_source_rgb(cairo, 0, 1, 0);
    lib.cairo_move_to(cairo, left_px, top_px);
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
        draw(layout, proof, left_px, top_px, pixels);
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

#endif
