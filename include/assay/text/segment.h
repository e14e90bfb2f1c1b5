/* Cutting a text into clusters, words and sentences. `lang` is a BCP 47 tag, or NULL if unknown. */
#pragma once

#include "assay/text/offsets.h"

typedef struct {
    Range range;
    int32_t start_byte, end_byte;
} Segment;
typedef LIST(Segment) SegmentList;

/* What a reader takes for one letter. Together they cover the text. */
SegmentList text_clusters(Arena *arena, const char *text);
/* ICU's words and numbers, without the spaces, punctuation and symbols between them. */
SegmentList text_words(Arena *arena, const char *text, const char *lang);
/* The words outside the language's stop list; all of them where there is no list. NULL means English. */
SegmentList text_content_words(Arena *arena, const char *text, const char *lang);
/* Whether a word, as text_fold gives it, is on the language's stop list. NULL means English. */
bool text_is_stop_word(const char *folded, const char *lang);
/* Sentences without the space around them. A line break ends one; "Dr." and a list's "1." do not, and
 * "U.S." or an initial does only before a stop word such as "The". */
SegmentList text_sentences(Arena *arena, const char *text, const char *lang);

/* The index of the segment that holds the offset, else of the next one, else the count. */
size_t segments_find(const SegmentList *segments, int32_t offset_char);
