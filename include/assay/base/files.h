/* Paths, folders and whole files. */
#pragma once

#include "assay/base/buffer.h"

bool file_exists(const char *path);
bool file_is_folder(const char *path);
/* Whether both paths lead to one existing file. */
bool file_is_same(const char *a, const char *b);
/* Appends the file to `contents`. For files that are known to be small. */
bool file_read(const char *path, Buffer *contents, Error *error);
/* Writes all of the data to a descriptor, across interruptions. Sets errno on failure. */
bool file_write_all(int descriptor, const void *data, size_t size);
/* Appends every file under the folder in byte order of the paths, without hidden files and folders. */
bool folder_list(Arena *arena, const char *folder, StringList *paths, Error *error);
/* Creates the folder and its parents. */
bool folder_create(const char *folder, Error *error);

/* The last part of a path, without trailing slashes. */
const char *path_name(Arena *arena, const char *path);
/* The name without ".gz" and without its extension. */
const char *path_stem(Arena *arena, const char *path);
const char *path_folder(Arena *arena, const char *path);

typedef enum { USER_CONFIG, USER_DATA, USER_CACHE } UserFolder;
/* Assay's own folder inside that XDG folder, not created. NULL when the user has no home. */
const char *path_user_folder(Arena *arena, UserFolder which);
