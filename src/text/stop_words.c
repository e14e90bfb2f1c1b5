/* The stop lists in assets/stop-words, and the words that they leave. */
#include "assay/base/assets.h"
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/text/normalize.h"
#include "icu.h"

#include <pthread.h>
#include <string.h>

#define STOP_FOLDER "assets/stop-words/"

typedef struct {
    Language language;
    Map words;
} StopList;

/* Filled once, and kept for the life of the process. */
static struct {
    Arena arena;
    LIST(StopList) lists;
} loaded;

static void load_lists(void) {
    for (const Asset *asset = asset_table; asset->path; asset++) {
        if (!string_starts(asset->path, STOP_FOLDER))
            continue;
        StopList list = {.language = language_of(asset->path + strlen(STOP_FOLDER))};
        for (const char *word = text_fold(&loaded.arena, asset->data, asset->size); *word;) {
            const size_t size = strcspn(word, " \n");
            if (size)
                map_put(&loaded.arena, &list.words, word, size);
            word += MAX(size, (size_t)1);
        }
        LIST_PUSH(&loaded.arena, &loaded.lists, list);
    }
}

static const Map *find_list(const char *lang) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_lists);
    const Language language = language_of(lang);
    const char *code = language.code[0] ? language.code : "en";
    for (size_t i = 0; i < loaded.lists.count; i++)
        if (strcmp(loaded.lists.items[i].language.code, code) == 0)
            return &loaded.lists.items[i].words;
    return NULL;
}

bool text_is_stop_word(const char *folded, const char *lang) {
    const Map *list = find_list(lang);
    return list && map_find_string(list, folded);
}

SegmentList text_content_words(Arena *arena, const char *text, const char *lang) {
    SegmentList words = text_words(arena, text, lang);
    const Map *list = find_list(lang);
    if (!list)
        return words;
    Arena scratch = {0};
    size_t kept = 0;
    for (size_t i = 0; i < words.count; i++) {
        const Segment word = words.items[i];
        const size_t size = (size_t)(word.end_byte - word.start_byte);
        if (!map_find_string(list, text_fold(&scratch, text + word.start_byte, size)))
            words.items[kept++] = word;
    }
    arena_free(&scratch);
    words.count = kept;
    return words;
}
