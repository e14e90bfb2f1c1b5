/* Has pictures made by a thread of their own, a frame's worth at a time, and keeps the latest. Loading Pango
 * and a font takes longer than a key may wait. */
#include "picture.h"

#include "assay/base/strings.h"

#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* A frame waits this long for its pictures, since one without them flickers. */
enum { PATIENCE_MS = 30 };

static struct {
    pthread_t thread;
    sem_t begun;
    int finished;
    bool has_thread, is_busy, is_warm;
    /* The thread's from `begun` until `finished`. Without orders, it ends. */
    Arena batch;
    LIST(Order) orders;
    const char *lack;

    Picture kept[PICTURES_KEPT];
    uint64_t clock;
    Arena arena;
    StringList lacks;
    size_t told_count;
} studio;

static void make_picture(Order *order) {
    Error error;
    if (!pango_ready(&error)) {
        studio.lack = arena_printf(&studio.batch, "No typeset text: %s", error.message);
        return;
    }
    const TypesetRequest *proof = &order->proof;
    const Script *script = script_of(proof->lang);
    if (script && !pango_has_font(script->font))
        studio.lack =
            arena_printf(&studio.batch, "The font %s is missing; install %s", script->font, script->package);
    uint8_t *pixels = memory_new((size_t)proof->width_px, (size_t)MAX(proof->height_px, 1));
    Picture *picture = &order->picture;
    if (proof->letters)
        picture->cell_at = memory_new((size_t)(proof->width_px / proof->cell_width_px), sizeof(int16_t));
    if (proof->height_px &&
        (proof->letters ? pango_typeset_run(proof, pixels, picture->cell_at) : pango_typeset(proof, pixels)))
        picture_encode(&picture->bytes, order->graphics, pixels, proof->width_px, proof->height_px,
                       &order->palette);
    free(pixels);
}

static void *work(void *unused) {
    while (sem_wait(&studio.begun) == 0 && studio.orders.count) {
        for (size_t i = 0; i < studio.orders.count; i++)
            make_picture(&studio.orders.items[i]);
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

const Picture *studio_find(uint64_t key) {
    for (size_t i = 0; i < PICTURES_KEPT && studio.kept[i].used_at; i++) {
        if (studio.kept[i].key == key) {
            studio.kept[i].used_at = ++studio.clock;
            return &studio.kept[i];
        }
    }
    return NULL;
}

Order *studio_order(uint64_t key) {
    if (studio_find(key) || studio.is_busy || !(studio.has_thread || start_thread()))
        return NULL;
    for (size_t i = 0; i < studio.orders.count; i++)
        if (studio.orders.items[i].picture.key == key)
            return NULL;
    LIST_PUSH(&studio.batch, &studio.orders, (Order){.picture.key = key});
    return &studio.orders.items[studio.orders.count - 1];
}

Arena *studio_arena(void) {
    return &studio.batch;
}

bool studio_is_warm(void) {
    return studio.is_warm;
}

static void free_picture(Picture *picture) {
    buffer_free(&picture->bytes);
    free(picture->cell_at);
}

static void keep(Picture picture) {
    Picture *oldest = studio.kept;
    for (size_t i = 1; i < PICTURES_KEPT; i++)
        if (studio.kept[i].used_at < oldest->used_at)
            oldest = &studio.kept[i];
    free_picture(oldest);
    *oldest = picture;
    oldest->used_at = ++studio.clock;
}

void pictures_collect(void) {
    eventfd_t count;
    if (!studio.is_busy || eventfd_read(studio.finished, &count) != 0)
        return;
    studio.is_busy = studio.is_warm = false;
    for (size_t i = 0; i < studio.orders.count; i++) {
        keep(studio.orders.items[i].picture);
        studio.is_warm |= studio.orders.items[i].picture.bytes.size > 0;
    }
    if (studio.lack)
        strings_add_unique(&studio.arena, &studio.lacks, studio.lack);
    studio.lack = NULL;
    studio.orders = (__typeof__(studio.orders)){0};
    arena_free(&studio.batch);
}

void studio_begin(void) {
    if (studio.is_busy || !studio.orders.count)
        return;
    studio.is_busy = true;
    sem_post(&studio.begun);
    if (studio.is_warm && poll(&(struct pollfd){.fd = studio.finished, .events = POLLIN}, 1, PATIENCE_MS) > 0)
        pictures_collect();
}

int pictures_descriptor(void) {
    return studio.has_thread ? studio.finished : -1;
}

const char *pictures_lack(void) {
    return studio.told_count < studio.lacks.count ? studio.lacks.items[studio.told_count++] : NULL;
}

void pictures_stop(void) {
    if (!studio.has_thread)
        return;
    pictures_collect();
    sem_post(&studio.begun);
    pthread_join(studio.thread, NULL);
    sem_destroy(&studio.begun);
    close(studio.finished);
    for (size_t i = 0; i < PICTURES_KEPT; i++)
        free_picture(&studio.kept[i]);
    arena_free(&studio.arena);
    studio = (__typeof__(studio)){0};
}
