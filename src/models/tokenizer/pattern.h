/* Ways of finding things in letters, and of cutting the letters at what is found. */
#pragma once

#include "letters.h"

#include "assay/base/json.h"
#include "assay/text/regex.h"

/* One of these is set. */
typedef struct {
    bool (*test)(uint32_t code);                /* each such letter is a match */
    size_t (*scan)(Letters letters, size_t at); /* where the match at `at` ends; `at` if there is none */
    Letters literal;
    Regex *regex;
} Pattern;

/* Indexes of letters. */
typedef struct {
    uint32_t start, end;
    bool is_match;
} Cut;
typedef LIST(Cut) CutList;

/* Reads {"String": ...} or {"Regex": ...}. */
bool pattern_read(Arena *arena, const cJSON *json, Pattern *pattern, Error *error);
/* Sets `cuts` to the matches and what lies between them. Only a regular expression can fail. */
bool pattern_find(const Pattern *pattern, Arena *arena, Letters letters, CutList *cuts, Error *error);

/* The common expressions, written out: they are quicker so, and no run is too long for them. */
size_t scan_gpt2(Letters letters, size_t at);
size_t scan_llama3(Letters letters, size_t at);
size_t scan_qwen2(Letters letters, size_t at);
/* \w+|[^\w\s]+ */
size_t scan_words(Letters letters, size_t at);
/* Two spaces or more. */
size_t scan_spaces(Letters letters, size_t at);
