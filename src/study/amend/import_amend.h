/* The steps of an import into a study with removals or renames.
 *
 * An export is an old copy: it has written forms, and what it brings follows the amendments. Any other file
 * uses the names as they are now, so it brings a removed set or rater back. */
#pragma once

#include "study/exchange/import_parts.h"

/* Call it before the item is identified. */
bool import_row_is_written(const Import *import, const Item *item);
/* For an identified item that the study does not show, or a written one: adds it now if amendments bear on
 * it, and sets its row. *is_left_out tells that nothing more of the row is to be read. */
bool import_amend_item(Import *import, Item *item, bool is_written, bool *is_left_out, Error *error);
/* For a verdict that was added under the present names. */
void import_note_old_names(Import *import, const Verdict *verdict);
/* Says what came back and what did not. */
void import_warn_of_amendments(const Import *import);
