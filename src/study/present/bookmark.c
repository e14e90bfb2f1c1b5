/* Keeps a small file for each study and person. */
#include "assay/study/present/bookmark.h"

#include "assay/base/draft.h"
#include "assay/base/files.h"
#include "assay/base/strings.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* NULL if the user has no home, or the study is gone. */
static const char *bookmark_path(Store *store, Arena *arena, const char *person) {
    const char *folder = path_user_folder(arena, USER_DATA);
    char *study = realpath(store_path(store), NULL);
    const Uid name = uid_add_string(uid_add_string((Uid){0}, study), person);
    const bool has_place = folder && study;
    free(study);
    return has_place ? arena_printf(arena, "%s/bookmarks/%s.json", folder, uid_text(name).text) : NULL;
}

/* "" if there is no such row. */
static const char *item_identity(Store *store, Arena *arena, int64_t row) {
    Item item;
    return row > 0 && store_get_item(store, arena, row, ITEM_BRIEF, &item, &(Error){0})
               ? arena_printf(arena, "%s %s", uid_text(item.uid).text, item.id)
               : "";
}

/* A study that was made anew is another file, and one that was copied over this one has other items. */
static UidText study_identity(Store *store, Arena *arena) {
    struct statx status = {0};
    (void)statx(AT_FDCWD, store_path(store), 0, STATX_INO | STATX_BTIME, &status);
    Uid uid = uid_add_integer((Uid){0}, (int64_t)status.stx_ino);
    uid = uid_add_integer(uid_add_integer(uid, status.stx_btime.tv_sec), status.stx_btime.tv_nsec);
    return uid_text(uid_add_string(uid, item_identity(store, arena, 1)));
}

Bookmark bookmark_load(Store *store, Arena *arena, const char *person) {
    const char *path = bookmark_path(store, arena, person);
    const cJSON *saved = path ? json_read_object(arena, path, &(Error){0}) : NULL;
    if (!saved || !string_equal(json_get_string(saved, "study"), study_identity(store, arena).text))
        return (Bookmark){0};
    Bookmark bookmark = {.view = view_read(arena, saved)};
    int32_t row = 0;
    if (json_integer(json_get(saved, "row"), 1, INT32_MAX, &row) &&
        string_equal(json_get_string(saved, "item"), item_identity(store, arena, row))) {
        bookmark.row = row;
        bookmark.is_inspecting = cJSON_IsTrue(json_get(saved, "inspecting"));
    }
    return bookmark;
}

void bookmark_save(Store *store, const char *person, const Bookmark *bookmark) {
    Arena arena = {0};
    const char *path = bookmark_path(store, &arena, person);
    cJSON *saved = view_write(&arena, &bookmark->view);
    if (path && !bookmark->row && !json_first(saved)) {
        (void)unlink(path);
    } else if (path && folder_create(path_folder(&arena, path), &(Error){0})) {
        json_set_string(saved, "study", study_identity(store, &arena).text);
        json_set_string(saved, "item", item_identity(store, &arena, bookmark->row));
        cJSON_AddNumberToObject(saved, "row", (double)bookmark->row);
        cJSON_AddBoolToObject(saved, "inspecting", bookmark->is_inspecting);
        (void)draft_write(path, DRAFT_CACHED, S_IRUSR | S_IWUSR, json_text(&arena, saved));
    }
    arena_free(&arena);
}
