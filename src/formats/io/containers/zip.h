/* Zip files, through libarchive, which is loaded at first use. Messages from here name no file. */
#pragma once

#include "assay/base/buffer.h"
#include "assay/formats/io/source.h"

enum { ZIP_MEMBER_LIMIT = 250000 };

typedef struct {
    const char *name;  /* of the member, until the next step; NULL after the last */
    int64_t size_byte; /* of the member when unpacked, as the file claims */

    void *archive;
    SourceCursor cursor;
    int64_t count;
} Zip;

/* Borrows the source. Call zip_close even after a failure. */
bool zip_open(Zip *zip, const Source *source, Error *error);
/* Steps to the next member, in the order of the file. */
bool zip_next(Zip *zip, Error *error);
/* Appends the member. It fails if that is larger than was claimed, so check size_byte first. */
bool zip_unpack(Zip *zip, Buffer *data, Error *error);
void zip_close(Zip *zip);

typedef struct {
    const char *name;
    Buffer data;
} ZipMember;
/* Appends a zip file, whose bytes depend on the members alone. */
bool zip_write(const ZipMember *members, size_t count, Buffer *zip, Error *error);
