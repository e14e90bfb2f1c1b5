/* The layout of the Hugging Face cache, which Assay shares with the huggingface_hub library. */
#pragma once

#include "assay/models/hub/hub.h"

#define WEIGHTS_FILE "model.safetensors"
#define WEIGHTS_INDEX WEIGHTS_FILE ".index.json"

enum { SHA1_DIGITS = 40, SHA256_DIGITS = 64 };

/* A model's place in the cache. Every part has been checked, so no path made from it leads outside. */
typedef struct {
    const char *id;       /* OWNER/MODEL, or an old name without an owner */
    const char *revision; /* a branch, a tag or a commit */
    bool is_pinned;       /* the user gave the revision */
    const char *folder;   /* holds blobs, refs and snapshots */
    const char *locks;
} Repository;

/* What is taken from a repository besides config.json and the weights, ended by NULL. */
extern const char *const hub_small_files[];

bool repository_parse(Arena *arena, const char *name, Repository *repository, Error *error);
const char *repository_snapshot(Arena *arena, const Repository *repository, const char *commit);

/* A path from the environment with ~ expanded; NULL if it is not set. */
const char *hub_path_variable(Arena *arena, const char *name);
/* HF_HOME or its default; NULL when the user has no home. */
const char *hub_home(Arena *arena);
/* Whether the text is so many lower-case hex digits. Takes NULL. */
bool hub_is_hash(const char *text, size_t digits);
/* The files that the folder's WEIGHTS_INDEX names. Fails unless each is a safetensors file beside it. */
bool hub_read_shards(Arena *arena, const char *folder, StringList *shards, Error *error);
/* The bytes of the files that Assay reads in a model's folder. */
int64_t hub_measure(Arena *arena, const char *folder);
/* -1 unless the path leads to a regular file. */
int64_t hub_file_size(const char *path);

/* The files in the cache's shared store that these of the repository's blobs are links to. */
StringList hub_list_shared(Arena *arena, const Repository *repository, const StringList *blobs);
/* Removes such a file, unless a model still has a link to it. */
bool hub_free_shared(Arena *arena, const Repository *repository, const char *path, Error *error);
