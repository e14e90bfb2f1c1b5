/* A number of a workbook as its format shows it: a date, a time, a percentage, an amount or a code. */
#include "assay/base/strings.h"
#include "xlsx.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <time.h>

enum { DAY_SECONDS = 86400, CODE_LIMIT_BYTE = 255, DAY_LIMIT = 2958466 /* the year 10000 */ };

typedef struct {
    /* One of y m d h s, 0 # . , % as in a code; 'n' for minutes, 'a' for AM/PM, '"' for a literal, and '!'
     * for what is not followed here: exponents, conditions and the general format. */
    char kind;
    const char *text;
    int size_byte;
    bool is_elapsed; /* [h] goes on past a day */
} Token;
typedef LIST(Token) Tokens;

const char *xlsx_built_in_format(int64_t id) {
    static const char *const codes[] = {
        [1] = "0",         [2] = "0.00",        [3] = "#,##0",          [4] = "#,##0.00", [9] = "0%",
        [10] = "0.00%",    [18] = "h:mm AM/PM", [19] = "h:mm:ss AM/PM", [20] = "h:mm",    [21] = "h:mm:ss",
        [32] = "h:mm",     [33] = "h:mm:ss",    [37] = "#,##0",         [38] = "#,##0",   [39] = "#,##0.00",
        [40] = "#,##0.00", [45] = "mm:ss",      [46] = "[h]:mm:ss",     [47] = "mm:ss.0"};
    if (id >= 0 && id < (int64_t)COUNT_OF(codes) && codes[id])
        return codes[id];
    /* From 27 on they are those of Chinese, Japanese, Korean and Thai. */
    const bool is_date =
        (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) || (id >= 71 && id <= 81);
    return is_date ? "y-m-d" : NULL;
}

/* --- Codes --- */

/* A currency as in [$€-407], an elapsed time, a condition, or a colour, which says nothing. */
static Token read_brackets(const char *inside, size_t size) {
    const char letter = (char)tolower((unsigned char)*inside);
    if (*inside == '$')
        return (Token){'"', inside + 1, (int)strcspn(inside + 1, "-]"), false};
    if (size > 0 && strspn(inside, "hHmMsS") == size)
        return (Token){(char)(letter == 'm' ? 'n' : letter), inside, (int)size, true};
    return (Token){size > 0 && strchr("<>=", *inside) ? '!' : '"', "", 0, false};
}

static Token next_token(const char **code) {
    const char *at = (*code)++;
    const char letter = (char)tolower((unsigned char)*at);
    if (*at == '"' || *at == '[') {
        const size_t size = strcspn(at + 1, *at == '"' ? "\"" : "]");
        *code += size + (at[size + 1] != '\0');
        return *at == '"' ? (Token){'"', at + 1, (int)size, false} : read_brackets(at + 1, size);
    }
    /* The last two only make room. */
    if (strchr("\\_*", *at) && at[1]) {
        for (++*code; (**code & 0xC0) == 0x80;)
            ++*code;
        return (Token){'"', at + 1, *at == '\\' ? (int)(*code - at - 1) : 0, false};
    }
    if (strncasecmp(at, "AM/PM", strlen("AM/PM")) == 0) {
        *code = at + strlen("AM/PM");
        return (Token){'a', at, 0, false};
    }
    if (strncasecmp(at, "General", strlen("General")) == 0 || *at == '@' ||
        (letter == 'e' && (at[1] == '+' || at[1] == '-')))
        return (Token){'!', at, 0, false};
    while (strchr("ymdhs", letter) && tolower((unsigned char)**code) == letter)
        ++*code;
    return (Token){(char)(letter == '?'                  ? '#'
                          : strchr("ymdhs0#.,%", letter) ? letter
                                                         : '"'),
                   at, (int)(*code - at), false};
}

/* The section for positive numbers. An m after hours or before seconds is minutes. */
static Tokens read_code(Arena *arena, const char *code) {
    Tokens tokens = {0};
    while (*code && *code != ';')
        LIST_PUSH(arena, &tokens, next_token(&code));
    Token *last = NULL;
    for (size_t i = 0; i < tokens.count; i++) {
        Token *token = &tokens.items[i];
        if (last && last->kind == 'h' && token->kind == 'm')
            token->kind = 'n';
        if (last && last->kind == 'm' && token->kind == 's')
            last->kind = 'n';
        last = isalpha((unsigned char)token->kind) ? token : last;
    }
    return tokens;
}

static int count_kinds(const Tokens *tokens, size_t first, size_t end, const char *kinds) {
    int count = 0;
    for (size_t i = first; i < end; i++)
        count += strchr(kinds, tokens->items[i].kind) != NULL;
    return count;
}

static bool has(const Tokens *tokens, const char *kinds) {
    return count_kinds(tokens, 0, tokens->count, kinds) > 0;
}

static size_t find_point(const Tokens *tokens) {
    size_t point = 0;
    while (point < tokens->count && tokens->items[point].kind != '.')
        point++;
    return point;
}

/* --- Dates and times --- */

/* The order of day and month is the reader's own computer's, so no order that is shown is safe to keep. */
static const char *show_date(Arena *arena, double days, bool counts_from_1904) {
    /* Spreadsheets count a 29 February 1900. */
    const double days_to_1970 = counts_from_1904 ? 24107 : days < 60 ? 25568 : 25569;
    const time_t seconds = (time_t)llround((days - days_to_1970) * DAY_SECONDS);
    struct tm date;
    char text[32] = "";
    if (gmtime_r(&seconds, &date))
        (void)strftime(text, sizeof text,
                       days < 1 && !counts_from_1904 ? "%T"
                       : seconds % DAY_SECONDS       ? "%F %T"
                                                     : "%F",
                       &date);
    return arena_string(arena, text);
}

static const char *show_time(Arena *arena, const Tokens *tokens, double days) {
    const int decimals = MIN(count_kinds(tokens, find_point(tokens), tokens->count, "0"), 3);
    const int64_t milliseconds =
        llround(days * DAY_SECONDS * pow(10, decimals)) * llround(pow(10, 3 - decimals));
    const int64_t seconds = milliseconds / 1000;
    Buffer text = {0};
    int64_t place = 100;
    for (size_t i = 0; i < tokens->count; i++) {
        const Token *token = &tokens->items[i];
        int64_t part = token->kind == 'h' ? seconds / 3600 : token->kind == 'n' ? seconds / 60 : seconds;
        if (!token->is_elapsed)
            part = token->kind != 'h' ? part % 60 : has(tokens, "a") ? (part + 11) % 12 + 1 : part % 24;
        if (strchr("hns", token->kind)) {
            buffer_printf(&text, "%0*" PRId64, MIN(token->size_byte, 2), part);
        } else if (token->kind == 'a') {
            buffer_add_string(&text, seconds / 3600 % 24 < 12 ? "AM" : "PM");
        } else if (token->kind == '0' && place > 0) {
            buffer_printf(&text, "%" PRId64, milliseconds / place % 10);
            place /= 10;
        } else {
            buffer_add(&text, token->text, (size_t)token->size_byte);
        }
    }
    return buffer_finish(&text, arena);
}

/* --- Amounts --- */

/* A fraction, or a comma after the digits, which divides by 1,000. */
static bool is_scaled(const Tokens *tokens) {
    for (size_t i = 1; i < tokens->count; i++) {
        const Token *token = &tokens->items[i];
        const bool has_digit_next = i + 1 < tokens->count && strchr("0#", token[1].kind);
        if ((token[-1].kind == '#' && *token->text == '/') || (token->kind == ',' && !has_digit_next))
            return true;
    }
    return false;
}

static bool has_unit(const Tokens *tokens) {
    for (size_t i = 0; i < tokens->count; i++)
        if (strchr("\"%", tokens->items[i].kind) && tokens->items[i].size_byte > 0 &&
            *tokens->items[i].text != ' ')
            return true;
    return false;
}

/* A bare number may be a score or a weight, so it keeps the digits that its format rounds away. */
static const char *round_digits(Arena *arena, const Tokens *tokens, double size) {
    const size_t point = find_point(tokens);
    const int least = count_kinds(tokens, point, tokens->count, "0"),
              most = count_kinds(tokens, point, tokens->count, "0#");
    /* Halves round up, also where binary has them a little below. */
    const double scale = pow(10, most), rounded = round(size * scale * (1 + 1e-15)) / scale;
    char *digits = arena_printf(arena, "%.15g", has_unit(tokens) ? rounded : size);
    const char *dot = strchr(digits, '.');
    if (!isdigit((unsigned char)*digits) || strchr(digits, 'e'))
        return NULL;
    const int padding = MAX(least - (dot ? (int)strlen(dot + 1) : 0), 0);
    return arena_printf(arena, "%s%s%.*d", digits, padding && !dot ? "." : "", padding, 0);
}

static const char *show_amount(Arena *arena, const Tokens *tokens, double number) {
    const size_t point = find_point(tokens);
    const char *digits = round_digits(arena, tokens, fabs(number) * (has(tokens, "%") ? 100 : 1));
    int places = count_kinds(tokens, 0, point, "0#");
    if (!digits || places == 0)
        return NULL;
    const int size = (int)strcspn(digits, ".");
    int left = MAX(size, count_kinds(tokens, 0, point, "0"));
    Buffer text = {0};
    buffer_add_string(&text, number < 0 ? "-" : "");
    for (size_t i = 0; i < tokens->count; i++) {
        const Token *token = &tokens->items[i];
        if (strchr("\"%", token->kind))
            buffer_add(&text, token->text, (size_t)token->size_byte);
        if (i >= point || !strchr("0#", token->kind))
            continue;
        /* The first place takes all the digits that the others have no room for. */
        for (places--; left > places; left--) {
            buffer_add(&text, left > size ? "0" : digits + size - left, 1);
            buffer_add_string(&text, left > 1 && left % 3 == 1 && has(tokens, ",") ? "," : "");
        }
        buffer_add_string(&text, places == 0 ? digits + size : "");
    }
    return string_trim(arena, buffer_finish(&text, arena));
}

const char *xlsx_show_number(Arena *arena, const char *code, double number, bool counts_from_1904) {
    if (!code || strnlen(code, CODE_LIMIT_BYTE + 1) > CODE_LIMIT_BYTE)
        return NULL;
    const Tokens tokens = read_code(arena, code);
    if (has(&tokens, "!"))
        return NULL;
    if (!has(&tokens, "ymdhns"))
        return is_scaled(&tokens) ? NULL : show_amount(arena, &tokens, number);
    if (number < 0 || number >= DAY_LIMIT)
        return NULL;
    return has(&tokens, "ymd") ? show_date(arena, number, counts_from_1904)
                               : show_time(arena, &tokens, number);
}
