/* Unicode's normal forms, worked out letter by letter so that each keeps a place in the original. */
#include "letters.h"

#include "assay/text/characters.h"

/* The library normalises by Unicode 9, and leaves younger letters alone. */
enum { FORMS_AGE = 9 };

typedef struct {
    LetterEdit edit;
    uint32_t order;
    uint8_t combining_class;
} Part;
typedef LIST(Part) PartList;

static bool takes_part(uint32_t code) {
    return code >= 0x80 && character_age(code) <= FORMS_AGE;
}

static int compare_marks(const void *a, const void *b) {
    const Part *first = a, *second = b;
    if (first->combining_class != second->combining_class)
        return first->combining_class - second->combining_class;
    return first->order < second->order ? -1 : 1;
}

static PartList decompose(Arena *arena, Letters letters, bool is_compatible) {
    PartList parts = {.items = ARENA_NEW(arena, Part, letters.count), .capacity = letters.count};
    for (size_t i = 0; i < letters.count; i++) {
        uint32_t codes[CHARACTER_EXPANSION_LIMIT];
        codes[0] = letters.items[i].code;
        const bool is_known = takes_part(codes[0]);
        const size_t count = is_known ? character_decompose(codes[0], is_compatible, codes) : 1;
        for (size_t j = 0; j < count; j++)
            LIST_PUSH(arena, &parts,
                      (Part){{codes[j], j > 0},
                             (uint32_t)parts.count,
                             is_known ? character_combining_class(codes[j]) : 0});
    }
    for (size_t start = 0, end = 0; start < parts.count; start = ++end) {
        while (end < parts.count && parts.items[end].combining_class)
            end++;
        list_sort(parts.items + start, end - start, sizeof(Part), compare_marks);
    }
    return parts;
}

static void compose(PartList *parts) {
    Part *starter = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < parts->count; i++) {
        const Part part = parts->items[i];
        const bool reaches = starter && (starter == &parts->items[kept - 1] ||
                                         parts->items[kept - 1].combining_class < part.combining_class);
        const uint32_t composed =
            reaches && part.edit.code >= 0x80 ? character_compose(starter->edit.code, part.edit.code) : 0;
        if (takes_part(composed)) {
            starter->edit = (LetterEdit){composed, starter->edit.change + part.edit.change - 1};
            continue;
        }
        if (part.combining_class == 0)
            starter = &parts->items[kept];
        parts->items[kept++] = part;
    }
    parts->count = kept;
}

Letters letters_normalize(Arena *arena, Letters letters, int form) {
    size_t plain = 0;
    while (plain < letters.count && letters.items[plain].code < 0x80)
        plain++;
    if (plain == letters.count)
        return letters;
    PartList parts = decompose(arena, letters, form & FORM_COMPATIBLE);
    if (form & FORM_COMPOSED)
        compose(&parts);
    const LetterEdits edits = {.items = ARENA_NEW(arena, LetterEdit, parts.count), .count = parts.count};
    for (size_t i = 0; i < parts.count; i++)
        edits.items[i] = parts.items[i].edit;
    return letters_edit(arena, letters, edits);
}
