/* Puts pictures in the place of the canvas's cells, and orders those that are not made yet. */
#include "picture.h"

#include "assay/base/hash.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"

#include <string.h>

enum {
    SIXEL_MOST_PX = 1000 /* xterm cuts off the rest */,
    MOST_PX = 4000,
    LONGEST_CLUSTER_BYTE = 64,
    MOST_ON_SCREEN = PICTURES_KEPT / 2
};

typedef struct {
    const Terminal *terminal;
    Canvas *canvas;
    PlacedPictures placed;
    bool is_final; /* else pictures are only ordered, and the cells stay as they are */
} Placing;

/* Placeholders are as in the cells, but joiners stay, since they choose between a script's shapes. */
static void set_text(Arena *arena, TypesetRequest *proof, const Typeset *typeset) {
    const LayoutOptions logical = {.bidi = BIDI_BY_TERMINAL, .single_line = true};
    const LayoutLine line = text_layout(arena, typeset->text, typeset->lang, 1, logical).items[0];
    Buffer text = {0};
    const char *source = typeset->text;
    for (size_t i = 0; i < line.count; i++) {
        const Cluster *cluster = &line.clusters[i];
        const size_t size = text_byte_of_char(source, cluster->range.end_char - cluster->range.start_char);
        const bool lit = range_overlaps(cluster->range, typeset->highlight);
        if (lit && !proof->highlight_end_byte)
            proof->highlight_start_byte = text.size;
        if (cluster->is_placeholder || cluster->is_space || size > LONGEST_CLUSTER_BYTE ||
            utf8_valid_size(source, size) < size)
            buffer_add_string(&text, cluster->display);
        else
            buffer_add(&text, source, size);
        if (lit)
            proof->highlight_end_byte = text.size;
        source += size;
    }
    proof->text = buffer_finish(&text, arena);
}

/* Sixels come in bands of six, and a last part of one must not scroll the screen. */
static int height_px_of(const Placing *placing, Rect rect) {
    const int height_px = rect.rows * placing->terminal->cell_height_px;
    return height_px - (rect.row + rect.rows + 1 < placing->canvas->rows ? 0 : height_px % 6);
}

/* Cuts the rectangle to what one picture may cover, of which `halves` halves go from its left. The key is for
 * all that decides the picture's bytes, given one for its text. */
static PlacedPicture place_of(const Placing *placing, Rect rect, int halves, const Palette *palette,
                              uint64_t key) {
    const Terminal *terminal = placing->terminal;
    const int most_px = terminal->graphics == GRAPHICS_SIXEL ? SIXEL_MOST_PX : MOST_PX;
    const int spare_col = MAX(rect.cols - most_px / terminal->cell_width_px, 0);
    rect.rows = MIN(rect.rows, most_px / terminal->cell_height_px);
    rect.cols -= spare_col;
    rect.col += spare_col * halves / 2;
    const int64_t facts[] = {
        height_px_of(placing, rect), rect.cols,          halves,           terminal->cell_width_px,
        terminal->cell_height_px,    terminal->graphics, palette->is_clear};
    key =
        hash_bytes(palette->ink, sizeof palette->ink, hash_bytes(palette->paper, sizeof palette->paper, key));
    return (PlacedPicture){.rect = rect, .key = hash_bytes(facts, sizeof facts, key)};
}

/* NULL if it is made already, or must wait its turn. */
static Order *order(const Placing *placing, PlacedPicture place, const Palette *palette, const char *lang) {
    Order *made = placing->is_final ? NULL : studio_order(place.key);
    if (!made)
        return NULL;
    const Terminal *terminal = placing->terminal;
    made->palette = *palette;
    made->graphics = terminal->graphics;
    made->proof = (TypesetRequest){.lang = arena_string(studio_arena(), lang),
                                   .width_px = place.rect.cols * terminal->cell_width_px,
                                   .height_px = height_px_of(placing, place.rect),
                                   .cell_width_px = terminal->cell_width_px,
                                   .cell_height_px = terminal->cell_height_px};
    return made;
}

/* Whether the cells give way. Once Pango is loaded the wait is so short that they would only flicker. */
static bool show(Placing *placing, PlacedPicture place) {
    const Picture *picture = studio_find(place.key);
    if (!placing->is_final || !picture)
        return placing->is_final && studio_is_warm();
    place.bytes = picture->bytes.data;
    place.cell_at = picture->cell_at;
    if (picture->bytes.size)
        LIST_PUSH(&placing->canvas->arena, &placing->placed, place);
    return picture->bytes.size > 0;
}

static bool is_uncovered(Canvas *canvas, const CanvasPicture *wanted) {
    const Rect rect = wanted->rect;
    for (int row = rect.row; row < rect.row + rect.rows; row++) {
        for (int col = rect.col; col < rect.col + rect.cols; col++) {
            const CanvasCell *cell = canvas_cell(canvas, row, col);
            if (!cell || cell->picture != wanted)
                return false;
        }
    }
    /* A sixel picture on the last row would scroll the screen. */
    return rect.row + rect.rows < canvas->rows;
}

static void place_block(Placing *placing, const CanvasPicture *wanted) {
    const Typeset *typeset = &wanted->typeset;
    const Style styles[] = {typeset->style, typeset->style | typeset->highlight_style};
    const Palette palette = picture_palette(placing->terminal, styles, COUNT_OF(styles));
    const uint64_t seed = hash_bytes(&typeset->highlight, sizeof typeset->highlight, 0);
    const PlacedPicture place =
        place_of(placing, wanted->rect, typeset->centred ? 1 : 2 * wanted->right_to_left, &palette,
                 hash_string(typeset->text, hash_string(string_or(typeset->lang, ""), seed)));
    Order *made = order(placing, place, &palette, typeset->lang);
    if (made) {
        made->proof.right_to_left = wanted->right_to_left;
        made->proof.centred = typeset->centred;
        made->proof.underlines_highlight = palette.paper[0] == palette.paper[1];
        set_text(studio_arena(), &made->proof, typeset);
    }
    if (show(placing, place))
        canvas_fill(placing->canvas, wanted->rect, STYLE_PLAIN);
}

static void place_run(Placing *placing, const TextRun *run) {
    Canvas *canvas = placing->canvas;
    const Palette palette = picture_palette(placing->terminal, run->styles, run->style_count);
    const size_t size = run->letters.count * sizeof(RunLetter);
    const PlacedPicture place =
        place_of(placing, run->rect, 2 * run->keeps_right, &palette,
                 hash_string(run->text, hash_bytes(run->letters.items, size, run->is_cut)));
    Order *made = order(placing, place, &palette, run->lang);
    if (made) {
        made->proof.text = arena_string(studio_arena(), run->text);
        made->proof.right_to_left = run->right_to_left && run->is_logical;
        made->proof.keeps_right = run->keeps_right;
        made->proof.is_cut = run->is_cut;
        made->proof.letter_count = run->letters.count;
        RunLetter *letters = ARENA_NEW(studio_arena(), RunLetter, run->letters.count);
        for (size_t i = 0; i < run->letters.count; i++) {
            letters[i] = run->letters.items[i];
            letters[i].col = (int16_t)(letters[i].col + run->rect.col - place.rect.col);
        }
        made->proof.letters = letters;
    }
    if (show(placing, place)) {
        canvas_fill(canvas, (Rect){run->rect.row, run->first_col, 1, run->cols}, run->styles[0]);
        canvas->cursor.shown &= !run->has_caret;
    }
}

/* A block that shows has blanked its cells; one that is partly covered shows as its lines. */
static void place_all(Placing *placing, const TextRunList *runs) {
    Canvas *canvas = placing->canvas;
    for (size_t i = 0; i < MIN(canvas->pictures.count, (size_t)MOST_ON_SCREEN / 2); i++)
        if (is_uncovered(canvas, canvas->pictures.items[i]))
            place_block(placing, canvas->pictures.items[i]);
    for (size_t i = 0; i < MIN(runs->count, (size_t)MOST_ON_SCREEN / 2); i++)
        if (canvas_cell(canvas, runs->items[i].rect.row, runs->items[i].first_col)->spelling)
            place_run(placing, &runs->items[i]);
}

PlacedPictures pictures_place(const Terminal *terminal, Canvas *canvas) {
    Placing placing = {terminal, canvas, .is_final = false};
    if (!terminal->graphics)
        return placing.placed;
    const TextRunList runs = runs_find(terminal, canvas);
    place_all(&placing, &runs);
    studio_begin();
    placing.is_final = true;
    place_all(&placing, &runs);
    return placing.placed;
}
