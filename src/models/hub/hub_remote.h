/* What is asked of Hugging Face, or of the mirror that HF_ENDPOINT names. */
#pragma once

#include "assay/net/http.h"
#include "hub_cache.h"

/* As the server describes it: nothing here has been checked. */
typedef struct {
    const char *name;
    const char *sum; /* SHA-256 for a large file, else git's SHA-1; it is also the blob's name */
    int64_t size;
} RemoteFile;

typedef struct {
    Arena *arena;
    const Progress *progress;
    Repository repository;
    /* Set by remote_open. */
    Http *http;
    const char *endpoint;
    Options credentials;
    const char *commit;
    LIST(RemoteFile) files; /* at the top of the repository */
} Remote;

bool remote_is_forbidden(void);
/* Learns the revision's commit and files. */
bool remote_open(Remote *remote, Error *error);
/* Appends the rest of the file to the descriptor, which holds its start, across cuts. */
bool remote_download(Remote *remote, const RemoteFile *file, int descriptor, Error *error);
