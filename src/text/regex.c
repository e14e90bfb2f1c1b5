/* Runs ICU's regular expressions straight on UTF-8, under a watch. */
#include "assay/text/regex.h"

#include "icu.h"

#include <ctype.h>
#include <string.h>
#include <time.h>
#include <unicode/uregex.h>

enum { STACK_BYTE = 8 * 1024 * 1024, PLACES_PER_LOOK = 4096 };
static const double SECONDS_PER_BYTE = 1e-6;

/* The clock starts at the first look, so that a short text never pays for reading it. */
typedef struct {
    double allowed_seconds, first_look_seconds;
    size_t places;
} Watch;

struct Regex {
    URegularExpression *engine;
    UText *text;
    Watch watch;
};

static UBool has_time(const void *context, int32_t steps) {
    (void)steps;
    Watch *watch = (Watch *)context;
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    const double now = (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
    if (watch->first_look_seconds == 0)
        watch->first_look_seconds = now;
    return (UBool)(now - watch->first_look_seconds < watch->allowed_seconds);
}

/* ICU counts only steps that could backtrack, and a search can be slow without any. */
static UBool may_move_on(const void *context, int64_t offset_byte) {
    (void)offset_byte;
    return (UBool)(++((Watch *)context)->places % PLACES_PER_LOOK != 0 || has_time(context, 0));
}

static void release(void *object) {
    const Regex *regex = object;
    uregex_close(regex->engine);
    utext_close(regex->text);
}

Regex *regex_open(Arena *arena, const char *expression, bool ignores_case, Error *error) {
    Regex *regex = ARENA_NEW(arena, Regex, 1);
    arena_defer(arena, release, regex);
    Buffer units = {0};
    units_set(&units, expression, strlen(expression));
    UErrorCode status = U_ZERO_ERROR;
    UParseError place = {0};
    regex->engine = uregex_open(units_data(&units), units_count(&units),
                                ignores_case ? UREGEX_CASE_INSENSITIVE : 0, &place, &status);
    buffer_free(&units);
    if (U_FAILURE(status)) {
        error_format(error, ERROR_INPUT, "the regular expression \"%s\" is wrong near character %d (%s)",
                     expression, place.offset, u_errorName(status));
        return NULL;
    }
    uregex_setStackLimit(regex->engine, STACK_BYTE, &status);
    uregex_setMatchCallback(regex->engine, has_time, &regex->watch, &status);
    uregex_setFindProgressCallback(regex->engine, may_move_on, &regex->watch, &status);
    icu_require(status);
    return regex;
}

int32_t regex_group_count(const Regex *regex) {
    UErrorCode status = U_ZERO_ERROR;
    return uregex_groupCount(regex->engine, &status);
}

const char *regex_quote(Arena *arena, const char *text) {
    Buffer quoted = {0};
    for (; *text; text++) {
        if ((unsigned char)*text < 0x80 && ispunct((unsigned char)*text))
            buffer_add_byte(&quoted, '\\');
        buffer_add_byte(&quoted, *text);
    }
    return buffer_finish(&quoted, arena);
}

void regex_start(Regex *regex, const char *text, size_t size) {
    UErrorCode status = U_ZERO_ERROR;
    regex->text = utext_openUTF8(regex->text, text, (int64_t)size, &status);
    uregex_setUText(regex->engine, regex->text, &status);
    icu_require(status);
    regex->watch = (Watch){.allowed_seconds = 1 + (double)size * SECONDS_PER_BYTE};
}

bool regex_next(Regex *regex, bool *is_found, Error *error) {
    UErrorCode status = U_ZERO_ERROR;
    *is_found = uregex_findNext(regex->engine, &status) && U_SUCCESS(status);
    return U_SUCCESS(status) ||
           error_input(
               error,
               "the regular expression needs too much %s for this text; bound its repeats, as in .{1,40}",
               status == U_REGEX_STOPPED_BY_CALLER ? "time" : "memory");
}

RegexGroup regex_group(const Regex *regex, int32_t number) {
    UErrorCode status = U_ZERO_ERROR;
    const int64_t start = uregex_start64(regex->engine, number, &status),
                  end = uregex_end64(regex->engine, number, &status);
    return start < 0 || U_FAILURE(status) ? (RegexGroup){0} : (RegexGroup){(size_t)start, (size_t)end};
}
