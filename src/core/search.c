/* The terms of a search, and what each weighs. */
#include "assay/core/search.h"

#include "assay/text/normalize.h"

#include <math.h>
#include <string.h>

Uid search_passage_uid(const char *title, const char *text) {
    return uid_add_string(uid_add_string((Uid){0}, title), text);
}

StringList search_terms(Arena *arena, const char *text) {
    Buffer tokens = {0};
    StringList terms = {0};
    text_index_tokens(&tokens, text);
    for (char *term = buffer_finish(&tokens, arena), *end = NULL; (end = strchr(term, ' ')); term = end + 1) {
        *end = '\0';
        LIST_PUSH(arena, &terms, term);
    }
    return terms;
}

double search_weight(int64_t frequency, int64_t passage_count) {
    return log(1 + ((double)MAX(passage_count - frequency, 0) + 0.5) / ((double)frequency + 0.5));
}
