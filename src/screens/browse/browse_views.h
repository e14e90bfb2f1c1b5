/* Saved views and the user's bookmark, for the list and the screens that stand on it. */
#pragma once

#include "assay/study/present/bookmark.h"
#include "screens/browse/browse.h"

/* --- browse_views.c --- */

/* What the list shows. It borrows from the list. */
SavedView browse_present_view(const Browse *browse);
/* Offers to save `present`, which is copied, and to open or delete the study's views. A screen that stands on
 * the list adds its own members to browse_present_view's, and is closed if a view is opened. */
void browse_ask_views_of(App *app, Browse *browse, const SavedView *present);
/* The same for the list itself, as an action's handler. */
void browse_ask_views(App *app, void *state);
/* A list of a report's row has rows that no filter describes. */
bool browse_has_views(const void *state);

/* --- browse_place.c. The list must be the top screen. --- */

/* On failure the list is as it was, unless only the view's comparison failed. */
bool browse_show_view(App *app, Browse *browse, const SavedView *view, Error *error);
/* Goes back to where the person left the study, as far as that still exists. */
void browse_restore_place(App *app, Browse *browse);
void browse_save_place(const Browse *browse);
