/* Byte-pair encoding: a word starts as its letters, and the best-ranked pair of neighbours is merged until
 * none is left. A heap of the pairs keeps a huge word at n log n. */
#include "letters.h"
#include "vocabulary.h"

typedef struct {
    int32_t id, previous, next; /* the neighbours are indexes, or -1 */
    uint32_t size;              /* in bytes; 0 once it is merged into the one before */
    bool is_stand_in;
} Symbol;

typedef struct {
    uint64_t order; /* the rank, then the index of the left symbol */
    int32_t id;
} Merge;

typedef struct {
    Merge *items;
    size_t count;
} Heap;

static void heap_push(Heap *heap, Merge merge) {
    size_t at = heap->count++;
    for (; at > 0 && heap->items[(at - 1) / 2].order > merge.order; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = merge;
}

static Merge heap_pop(Heap *heap) {
    const Merge top = heap->items[0], last = heap->items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->items[child + 1].order < heap->items[child].order;
        if (heap->items[child].order >= last.order)
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = last;
    return top;
}

static void add_symbol(Buffer *symbols, int32_t id, size_t size, bool is_stand_in) {
    const int32_t index = (int32_t)(symbols->size / sizeof(Symbol));
    const Symbol symbol = {id, index - 1, index + 1, (uint32_t)size, is_stand_in};
    if (size)
        buffer_add(symbols, &symbol, sizeof symbol);
}

/* As in the library, a waiting unknown comes out after any fallback bytes that follow it, and a letter that
 * nothing can stand for is dropped without its size, which moves the offsets of the rest of the word. */
static void add_letters(const Vocabulary *vocabulary, const char *word, size_t size, Buffer *key,
                        Buffer *symbols) {
    size_t unknown_size = 0;
    for (size_t at = 0, end = 0; at < size; at = end) {
        end = letter_end(word, size, at);
        buffer_set_size(key, 0);
        if (at > 0 && *vocabulary->prefix)
            buffer_add_string(key, vocabulary->prefix);
        buffer_add(key, word + at, end - at);
        if (end == size)
            buffer_add_string(key, vocabulary->suffix);
        const int32_t id = vocabulary_find(vocabulary, key->data, key->size);
        if (id >= 0) {
            add_symbol(symbols, vocabulary->unknown, unknown_size, true);
            unknown_size = 0;
            add_symbol(symbols, id, end - at, false);
        } else if (vocabulary_has_bytes(vocabulary, key->data, key->size)) {
            for (size_t i = 0; i < key->size; i++)
                add_symbol(symbols, vocabulary->bytes[(uint8_t)key->data[i]], 1, true);
        } else if (vocabulary->unknown >= 0 && vocabulary->fuses_unknowns) {
            unknown_size += end - at;
        } else if (vocabulary->unknown >= 0) {
            add_symbol(symbols, vocabulary->unknown, unknown_size, true);
            unknown_size = end - at;
        }
    }
    add_symbol(symbols, vocabulary->unknown, unknown_size, true);
}

/* The merge of a symbol with the next; its id is -1 if there is none. */
static Merge merge_at(const Vocabulary *vocabulary, const Symbol *symbols, int32_t index) {
    if (index < 0 || symbols[index].size == 0 || symbols[index].next < 0)
        return (Merge){.id = -1};
    const int32_t pair[] = {symbols[index].id, symbols[symbols[index].next].id};
    const int64_t *found = map_find(&vocabulary->merges, pair, sizeof pair);
    if (!found)
        return (Merge){.id = -1};
    return (Merge){(uint64_t)*found >> 32 << 32 | (uint32_t)index, (int32_t)(*found & INT32_MAX)};
}

static void offer(Heap *heap, Merge merge) {
    if (merge.id >= 0)
        heap_push(heap, merge);
}

static void merge_all(const Vocabulary *vocabulary, Symbol *symbols, size_t count, Buffer *room) {
    /* Each merge takes one pair out and puts at most two in. */
    Heap heap = {.items = (Merge *)(void *)buffer_reserve(room, 2 * count * sizeof(Merge))};
    for (size_t i = 0; i < count; i++)
        offer(&heap, merge_at(vocabulary, symbols, (int32_t)i));
    while (heap.count) {
        const Merge merge = heap_pop(&heap);
        const int32_t index = (int32_t)(merge.order & INT32_MAX);
        if (merge_at(vocabulary, symbols, index).id != merge.id)
            continue;
        Symbol *left = &symbols[index], *right = &symbols[left->next];
        *left = (Symbol){merge.id, left->previous, right->next, left->size + right->size, false};
        right->size = 0;
        if (left->next >= 0)
            symbols[left->next].previous = index;
        offer(&heap, merge_at(vocabulary, symbols, left->previous));
        offer(&heap, merge_at(vocabulary, symbols, index));
    }
}

bool bpe_spell(const Vocabulary *vocabulary, const char *word, size_t size, Speller *speller, Error *error) {
    (void)error;
    const int32_t whole = vocabulary->ignores_merges ? vocabulary_find(vocabulary, word, size) : -1;
    if (whole >= 0) {
        LIST_PUSH(speller->arena, &speller->subwords, (Subword){whole, 0, (uint32_t)size, false});
        return true;
    }
    buffer_set_size(&speller->work[0], 0);
    add_letters(vocabulary, word, size, &speller->key, &speller->work[0]);
    Symbol *symbols = (Symbol *)(void *)speller->work[0].data;
    const size_t count = speller->work[0].size / sizeof(Symbol);
    if (count == 0)
        return true;
    symbols[count - 1].next = -1;
    merge_all(vocabulary, symbols, count, &speller->work[1]);
    uint32_t at = 0;
    for (int32_t i = 0; i >= 0; at += symbols[i].size, i = symbols[i].next)
        LIST_PUSH(speller->arena, &speller->subwords,
                  (Subword){symbols[i].id, at, at + symbols[i].size, symbols[i].is_stand_in});
    return true;
}
