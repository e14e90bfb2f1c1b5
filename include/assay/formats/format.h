/* The table of file formats, and telling a file's format from its content. */
#pragma once

#include "assay/formats/io/pages.h"
#include "assay/formats/io/writing.h"

/* The start of a file. */
typedef struct {
    const char *text; /* unpacked and decoded, with a zero byte after it; a binary file's bytes as they are */
    size_t size;
    const cJSON *row; /* one of its first JSON objects, or NULL */
    bool is_json;
    const Source *source; /* the whole file, for sheet_find */
    const Options *options, *map;
    bool is_bad_json;    /* it starts as JSON does, but no row could be read */
    bool is_asked_alone; /* the user has said which format it is */
} Sample;

/* Files are read in this order. */
typedef enum {
    FILE_UNCLAIMED,
    FILE_COMPANION, /* read only together with another file */
    FILE_ITEMS,
    FILE_VERDICTS /* joins items that must be there first */
} FileRole;

typedef struct {
    const char *name, *summary;
    const char *set;        /* the default set, where the format's file names say nothing; or NULL */
    const char *main_file;  /* what its companions belong to, for messages; or NULL */
    bool holds_predictions; /* the file's name is its rater's, and a later file replaces an earlier one */
    bool holds_scores;      /* the same, but only for the machine verdicts in it */
    bool has_set_per_file;  /* also in a folder */
    bool takes_map;         /* --map names the fields inside its rows */

    FileRole (*detect)(const Sample *sample);
    bool (*read)(Reading *reading, Error *error);

    /* Both append to `text`, and either is NULL if the format cannot hold that. The verdicts come with their
     * words and history, in an order that does not depend on when they were added. */
    void (*write_item)(Buffer *text, const Item *item, const VerdictList *verdicts);
    void (*write_record)(Buffer *text, const Record *record);
    void (*write_opening)(Buffer *text); /* what stands before the first item; or NULL */
    const char *closing;                 /* what stands after the last; or NULL */
    /* In place of those, for a layout that holds only some answers. It gets everyone's verdicts, and
     * writes no rater's name unless `names_raters`: then it gets those asked for, under any pseudonyms. */
    bool (*write_view)(Writing *writing, const Item *item, const VerdictList *verdicts, Error *error);
    void (*open_view)(Writing *writing); /* before the first item; or NULL */
    bool names_raters, needs_meta_keys;
    bool repeats_items;         /* `write_view` gets an item once for each of its memberships */
    const char *companion_file; /* in a folder, the file beside `main_file` that Writing.companion goes to */
    /* In place of all those, for a spreadsheet: appends a whole file. Only a workbook takes several pages. */
    bool (*write_pages)(Buffer *bytes, const Page *pages, size_t count, Error *error);
    bool is_workbook;
} Format;

static inline bool format_is_written(const Format *format) {
    return format->write_item || format->write_view || format->write_pages;
}

/* In the order that they are tried, ended by NULL. */
extern const Format *const format_table[];
extern const Format format_holisticbias, format_valeu;
extern const Format format_camellia, format_csv, format_html, format_xlsx;
extern const Format format_argilla, format_brat, format_doccano, format_flat, format_label_studio,
    format_prodigy;
extern const Format format_bbq, format_crows, format_stereoset;
extern const Format format_factscore, format_gradedveribench, format_ratings;
extern const Format format_evialign, format_faithbench, format_lettucedetect, format_mushroom, format_rows,
    format_labels, format_native, format_predictions, format_ragtruth, format_results;

/* NULL with a usage error if no format of that name can be read, or written. */
const Format *format_require(const char *name, bool for_writing, Error *error);

/* What the user said of an import's files. */
typedef struct {
    const Format *named; /* or NULL */
    const char *kind;    /* or NULL */
    const Options *options, *map;
} FormatRequest;

typedef struct {
    const Format *format; /* NULL if none claims the file, or two do */
    FileRole role;
    const Format *asked; /* the one that the flags name or imply, whether it claims the file or not */
    const char *why_not; /* without a format: what the file seems to be, and the flags that would say */
    bool is_doubtful;    /* two formats claim it */
    bool is_bad_json;
} Detection;

/* Usage error for --map with a format that takes none. */
bool format_check_request(const FormatRequest *request, Error *error);
/* Reads the start of the source. */
bool format_choose(Arena *arena, const Source *source, const FormatRequest *request, Detection *detection,
                   Error *error);
/* Whether the source starts as JSON does, for a reader that takes tables too. */
bool format_is_json(const Source *source, const Options *options, bool *is_json, Error *error);

/* The options of every command that reads a text file or a table. */
extern const OptionSpec format_file_options[];
