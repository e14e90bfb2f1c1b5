/* Says what an export could not hold. */
#include "assay/formats/io/writing.h"

void writing_leave_out(const Writing *writing, const Item *item, const char *why) {
    progress_warn(writing->progress, "left out %s/%s: %s", item->set, item->id, why);
}

void writing_note(Writing *writing, const Item *item, const char *message) {
    notes_add(&writing->notes, message, arena_printf(writing->arena, "%s/%s", item->set, item->id));
}

bool writing_finish(const Writing *writing, size_t selected, Error *error) {
    notes_warn(&writing->notes, writing->progress);
    if (writing->written == 0 && selected > 0)
        return error_set(error,
                         "nothing was exported: no item has an answer by \"%s\" that this format can hold; "
                         "--ref names another rater",
                         writing->ref);
    if ((size_t)writing->written < selected)
        progress_warn(writing->progress, "wrote %zu of %zu items", (size_t)writing->written, selected);
    return true;
}
