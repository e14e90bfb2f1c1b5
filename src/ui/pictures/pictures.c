/* Has pictures made by a thread of their own, one at a time, and keeps the latest. Loading Pango and a font
 * takes longer than a key may wait. */
#include "picture.h"

#include "assay/base/hash.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    KEPT = 32,
    SIXEL_MOST_PX = 1000 /* xterm cuts off the rest */,
    MOST_PX = 4000,
    LONGEST_CLUSTER_BYTE = 64
};

typedef struct {
    uint64_t key, used_at;
    Buffer bytes; /* empty if the text cannot be typeset there */
} Picture;

/* The thread's from `begun` until `finished`. */
typedef struct {
    Arena arena;
    TypesetRequest proof;
    Palette palette;
    Graphics graphics;
    Picture picture;
    const char *lack;
} Job;

static struct {
    pthread_t thread;
    sem_t begun;
    int finished;
    bool has_thread, is_busy, is_warm;
    Job job; /* without a text, it ends the thread */
    Picture kept[KEPT];
    uint64_t clock;
    Arena arena;
    StringList told;
} studio;

static void make_picture(Job *job) {
    Error error;
    if (!pango_ready(&error)) {
        job->lack = arena_printf(&job->arena, "No typeset text: %s", error.message);
        return;
    }
    const TypesetRequest *proof = &job->proof;
    const Script *script = script_of(proof->lang);
    if (script && !pango_has_font(script->font))
        job->lack =
            arena_printf(&job->arena, "The font %s is missing; install %s", script->font, script->package);
    uint8_t *pixels = arena_alloc(&job->arena, (size_t)proof->width_px, (size_t)proof->height_px);
    if (pango_typeset(proof, pixels))
        picture_encode(&job->picture.bytes, job->graphics, pixels, proof->width_px, proof->height_px,
                       &job->palette);
}

static void *work(void *unused) {
    while (sem_wait(&studio.begun) == 0 && studio.job.proof.text) {
        make_picture(&studio.job);
        eventfd_write(studio.finished, 1);
    }
    return unused;
}

/* Signals stay with the thread that owns the terminal. */
static bool start_thread(void) {
    studio.finished = eventfd(0, EFD_CLOEXEC);
    if (studio.finished < 0)
        return false;
    sigset_t all, before;
    sigfillset(&all);
    sem_init(&studio.begun, 0, 0);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    studio.has_thread = pthread_create(&studio.thread, NULL, work, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!studio.has_thread)
        close(studio.finished);
    return studio.has_thread;
}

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

static void begin(const Terminal *terminal, const CanvasPicture *wanted, PlacedPicture place) {
    const Typeset *typeset = &wanted->typeset;
    const int height_px = place.rect.rows * terminal->cell_height_px;
    Job *job = &studio.job;
    arena_free(&job->arena);
    *job = (Job){.palette = picture_palette(terminal, typeset),
                 .graphics = terminal->graphics,
                 .picture.key = place.key};
    job->proof =
        (TypesetRequest){.lang = arena_string(&job->arena, typeset->lang),
                         .right_to_left = wanted->right_to_left,
                         .centred = typeset->centred,
                         .underlines_highlight = job->palette.paper[0] == job->palette.paper[1],
                         .width_px = place.rect.cols * terminal->cell_width_px,
                         /* Sixels come in bands of six, and a last part of one could reach the row below. */
                         .height_px = height_px - height_px % 6,
                         .cell_height_px = terminal->cell_height_px};
    set_text(&job->arena, &job->proof, typeset);
    studio.is_busy = true;
    sem_post(&studio.begun);
}

/* As much of the rectangle as one picture may cover, and a key for all that decides its bytes. */
static PlacedPicture place_of(const Terminal *terminal, const CanvasPicture *wanted) {
    const Typeset *typeset = &wanted->typeset;
    const int most_px = terminal->graphics == GRAPHICS_SIXEL ? SIXEL_MOST_PX : MOST_PX;
    Rect rect = wanted->rect;
    rect.rows = MIN(rect.rows, most_px / terminal->cell_height_px);
    rect.cols = MIN(rect.cols, most_px / terminal->cell_width_px);
    const int spare_col = wanted->rect.cols - rect.cols;
    rect.col += typeset->centred ? spare_col / 2 : spare_col * wanted->right_to_left;
    const Palette palette = picture_palette(terminal, typeset);
    const int64_t facts[] = {rect.rows,
                             rect.cols,
                             terminal->cell_width_px,
                             terminal->cell_height_px,
                             terminal->graphics,
                             typeset->highlight.start_char,
                             typeset->highlight.end_char,
                             typeset->centred,
                             palette.ink[0],
                             palette.ink[1],
                             palette.paper[0],
                             palette.paper[1],
                             palette.is_clear};
    const uint64_t seed = hash_string(string_or(typeset->lang, ""), hash_bytes(facts, sizeof facts, 0));
    return (PlacedPicture){.rect = rect, .key = hash_string(typeset->text, seed)};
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

static const Picture *find(uint64_t key) {
    for (size_t i = 0; i < KEPT; i++) {
        if (studio.kept[i].used_at && studio.kept[i].key == key) {
            studio.kept[i].used_at = ++studio.clock;
            return &studio.kept[i];
        }
    }
    return NULL;
}

PlacedPictures pictures_place(const Terminal *terminal, Canvas *canvas) {
    PlacedPictures placed = {0};
    for (size_t i = 0; i < MIN(canvas->pictures.count, (size_t)KEPT / 2); i++) {
        const CanvasPicture *wanted = canvas->pictures.items[i];
        if (!is_uncovered(canvas, wanted))
            continue;
        PlacedPicture place = place_of(terminal, wanted);
        const Picture *picture = find(place.key);
        if (!picture && !studio.is_busy && (studio.has_thread || start_thread()))
            begin(terminal, wanted, place);
        /* Once Pango is loaded the wait is so short that the cells would only flicker. */
        if (picture ? picture->bytes.size > 0 : studio.is_warm)
            canvas_fill(canvas, wanted->rect, STYLE_PLAIN);
        if (picture && picture->bytes.size) {
            place.bytes = picture->bytes.data;
            LIST_PUSH(&canvas->arena, &placed, place);
        }
    }
    return placed;
}

int pictures_descriptor(void) {
    return studio.has_thread ? studio.finished : -1;
}

const char *pictures_collect(void) {
    eventfd_t count;
    if (!studio.is_busy || eventfd_read(studio.finished, &count) != 0)
        return NULL;
    studio.is_busy = false;
    Picture *oldest = studio.kept;
    for (size_t i = 1; i < KEPT; i++)
        if (studio.kept[i].used_at < oldest->used_at)
            oldest = &studio.kept[i];
    buffer_free(&oldest->bytes);
    *oldest = studio.job.picture;
    oldest->used_at = ++studio.clock;
    studio.is_warm = oldest->bytes.size > 0;
    const char *lack = studio.job.lack;
    if (!lack || strings_contain(&studio.told, lack))
        return NULL;
    strings_add_unique(&studio.arena, &studio.told, lack);
    return lack;
}

void pictures_stop(void) {
    if (!studio.has_thread)
        return;
    pictures_collect();
    studio.job.proof.text = NULL;
    sem_post(&studio.begun);
    pthread_join(studio.thread, NULL);
    sem_destroy(&studio.begun);
    close(studio.finished);
    for (size_t i = 0; i < KEPT; i++)
        buffer_free(&studio.kept[i].bytes);
    arena_free(&studio.job.arena);
    arena_free(&studio.arena);
    studio = (__typeof__(studio)){0};
}
