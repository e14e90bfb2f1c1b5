/* The palettes, and the choice between them. */
#include "assay/ui/theme.h"

#include "assay/base/strings.h"

#include <stdlib.h>
#include <string.h>

enum { B = LOOK_BOLD, I = LOOK_ITALIC, U = LOOK_UNDERLINE, R = LOOK_REVERSE, F = LOOK_FAINT };
enum { WASHES = STYLE_OTHER_WASH | STYLE_BASELESS_WASH | STYLE_CONFLICT_WASH };
enum { RED = 1, GREEN, YELLOW, BLUE, MAGENTA, CYAN };

/* On an unknown background an ink is of middle brightness, and a paper never comes without an ink. */
static const struct {
    Style style;
    Look looks[THEME_COUNT];
} palette[] = {
    // clang-format off
    /*                    dark               light              either             basic              mono */
    {STYLE_HEADER,       {{253, 236, 0},     {235, 254, 0},     {255, 238, 0},     {0, 0, R},         {0, 0, R}}},
    {STYLE_KEY_BAR,      {{248, 0, 0},       {240, 0, 0},       {0, 0, 0},         {0, 0, 0},         {0, 0, 0}}},
    {STYLE_BOLD,         {{0, 0, B},         {0, 0, B},         {0, 0, B},         {0, 0, B},         {0, 0, B}}},
    {STYLE_ITALIC,       {{0, 0, I},         {0, 0, I},         {0, 0, I},         {0, 0, I},         {0, 0, I}}},
    {STYLE_UNDERLINE,    {{0, 0, U},         {0, 0, U},         {0, 0, U},         {0, 0, U},         {0, 0, U}}},
    {STYLE_CODE,         {{252, 236, 0},     {236, 254, 0},     {252, 238, 0},     {GREEN, 0, 0},     {0, 0, 0}}},
    {STYLE_BORDER,       {{240, 0, 0},       {249, 0, 0},       {244, 0, 0},       {0, 0, F},         {0, 0, F}}},
    {STYLE_DIM,          {{246, 0, 0},       {242, 0, 0},       {244, 0, 0},       {0, 0, F},         {0, 0, F}}},
    {STYLE_ACCENT,       {{110, 0, 0},       {25, 0, 0},        {32, 0, 0},        {CYAN, 0, 0},      {0, 0, 0}}},
    {STYLE_KEY,          {{110, 0, B},       {25, 0, B},        {32, 0, B},        {CYAN, 0, B},      {0, 0, B}}},
    {STYLE_SUCCESS,      {{114, 0, 0},       {28, 0, 0},        {64, 0, 0},        {GREEN, 0, 0},     {0, 0, 0}}},
    {STYLE_WARNING,      {{179, 0, 0},       {130, 0, 0},       {166, 0, 0},       {YELLOW, 0, 0},    {0, 0, B}}},
    {STYLE_ERROR,        {{210, 0, B},       {124, 0, B},       {167, 0, B},       {RED, 0, B},       {0, 0, B}}},
    {STYLE_CONFLICT_INK, {{210, 0, 0},       {160, 0, 0},       {167, 0, 0},       {RED, 0, 0},       {0, 0, 0}}},
    {STYLE_BASELESS_INK, {{179, 0, 0},       {130, 0, 0},       {136, 0, 0},       {YELLOW, 0, 0},    {0, 0, 0}}},
    {STYLE_OTHER_INK,    {{183, 0, 0},       {91, 0, 0},        {134, 0, 0},       {MAGENTA, 0, 0},   {0, 0, 0}}},
    {STYLE_EVIDENCE_INK, {{116, 0, 0},       {30, 0, 0},        {30, 0, 0},        {CYAN, 0, 0},      {0, 0, 0}}},
    {STYLE_ROW,          {{0, 237, B},       {0, 254, B},       {255, 240, B},     {0, 0, B | R},     {0, 0, B | R}}},
    {STYLE_EVIDENCE_3,   {{109, 0, U},       {30, 0, U},        {30, 0, U},        {CYAN, 0, U},      {0, 0, U}}},
    {STYLE_EVIDENCE_2,   {{116, 237, U},     {23, 195, U},      {23, 195, U},      {CYAN, 0, U},      {0, 0, U}}},
    {STYLE_EVIDENCE_1,   {{195, 23, B | U},  {23, 152, B | U},  {23, 152, B | U},  {CYAN, 0, B | U},  {0, 0, B | U}}},
    {STYLE_OTHER_WASH,   {{0, 53, B},        {0, 225, B},       {53, 225, B},      {MAGENTA, 0, B},   {0, 0, B}}},
    {STYLE_BASELESS_WASH, {{0, 58, B | I},   {0, 229, B | I},   {94, 229, B | I},  {YELLOW, 0, B | I}, {0, 0, B | I}}},
    {STYLE_CONFLICT_WASH, {{0, 52, B},       {0, 224, B},       {124, 224, B},     {RED, 0, B},       {0, 0, B}}},
    {STYLE_OTHER,        {{183, 0, U},       {91, 225, U},      {134, 0, U},       {MAGENTA, 0, U},   {0, 0, U}}},
    {STYLE_BASELESS,     {{179, 0, I | U},   {94, 230, I | U},  {136, 0, I | U},   {YELLOW, 0, I | U}, {0, 0, I | U}}},
    {STYLE_CONFLICT,     {{210, 0, B | U},   {124, 224, B | U}, {167, 0, B | U},   {RED, 0, B | U},   {0, 0, B | U}}},
    {STYLE_CITATION,     {{110, 0, B | I | U}, {25, 189, B | I | U}, {32, 0, B | I | U}, {CYAN, 0, B | I | U}, {0, 0, B | I | U}}},
    {STYLE_CURSOR_IDLE,  {{0, 238, B},       {0, 252, B},       {255, 240, B},     {0, 0, B},         {0, 0, B}}},
    {STYLE_SELECTION,    {{110, 234, R},     {153, 234, R},     {153, 234, R},     {CYAN, 0, R},      {0, 0, R}}},
    {STYLE_CURSOR,       {{0, 0, R},         {0, 0, R},         {0, 0, R},         {0, 0, R},         {0, 0, R}}},
    // clang-format on
};

Look theme_look(Theme theme, Style style) {
    /* Where a bar is reversed, or of a colour unrelated to the background, no other ink is safe on it. */
    if (theme >= THEME_EITHER && style & (STYLE_HEADER | STYLE_ROW) && style < STYLE_EVIDENCE_3)
        style &= STYLE_HEADER | STYLE_ROW | STYLE_BOLD | STYLE_ITALIC | STYLE_UNDERLINE;
    Look look = {0};
    for (size_t i = 0; i < COUNT_OF(palette); i++) {
        if (!(style & palette[i].style))
            continue;
        const Look layer = palette[i].looks[theme];
        /* With few colours a wash has an ink, to tell it from Markdown's bold; another rater's goes first. */
        const bool yields = theme == THEME_BASIC && look.ink && palette[i].style & WASHES;
        look.ink = layer.ink && !yields ? layer.ink : look.ink;
        look.paper = layer.paper ? layer.paper : look.paper;
        look.attributes |= layer.attributes;
    }
    if (look.attributes & (LOOK_BOLD | LOOK_REVERSE))
        look.attributes &= (uint8_t)~LOOK_FAINT;
    return look;
}

Theme theme_choose(int colour_count, const char *wanted, bool *ask) {
    *ask = false;
    if (colour_count < 8 || !string_empty(getenv("NO_COLOR")))
        return THEME_MONO;
    if (colour_count < 256)
        return THEME_BASIC;
    if (string_equal(wanted, "dark"))
        return THEME_DARK;
    if (string_equal(wanted, "light"))
        return THEME_LIGHT;
    *ask = true;
    const char *last = strrchr(string_or(getenv("COLORFGBG"), ""), ';');
    int64_t background;
    if (!last || !string_to_integer(last + 1, &background))
        return THEME_EITHER;
    return background == 7 || background > 8 ? THEME_LIGHT : THEME_DARK;
}

bool theme_parse_colour(const char *text, uint32_t *colour) {
    const char *separator = string_starts(text, "rgb") ? strchr(text, ':') : NULL;
    uint32_t channels = 0;
    for (int i = 0; i < 3; i++) {
        const size_t digits = separator ? strspn(separator + 1, "0123456789abcdefABCDEF") : 0;
        if (digits < 1 || digits > 4)
            return false;
        channels =
            channels << 8 | (uint32_t)(strtol(separator + 1, NULL, 16) * 255 / ((1 << 4 * digits) - 1));
        separator = strchr(separator + 1, '/');
    }
    *colour = channels;
    return true;
}

Theme theme_of_background(uint32_t colour) {
    const double brightness = 0.299 * (colour >> 16) + 0.587 * (colour >> 8 & 0xFF) + 0.114 * (colour & 0xFF);
    return brightness > 255 / 2.0 ? THEME_LIGHT : THEME_DARK;
}

Style style_of_span(const char *label) {
    if (string_equal(label, "citation"))
        return STYLE_CITATION;
    if (string_equal(label, "conflict"))
        return STYLE_CONFLICT;
    return string_equal(label, "baseless") ? STYLE_BASELESS : STYLE_OTHER;
}

Style style_of_span_ink(const char *label) {
    if (string_equal(label, "citation"))
        return STYLE_ACCENT;
    if (string_equal(label, "conflict"))
        return STYLE_CONFLICT_INK;
    return string_equal(label, "baseless") ? STYLE_BASELESS_INK : STYLE_OTHER_INK;
}

Style style_of_span_wash(const char *label) {
    if (string_equal(label, "citation"))
        return STYLE_ACCENT | STYLE_BOLD | STYLE_ITALIC;
    if (string_equal(label, "conflict"))
        return STYLE_CONFLICT_WASH;
    return string_equal(label, "baseless") ? STYLE_BASELESS_WASH : STYLE_OTHER_WASH;
}

Style style_of_evidence(int rank) {
    if (rank <= 1)
        return STYLE_EVIDENCE_1;
    return rank == 2 ? STYLE_EVIDENCE_2 : STYLE_EVIDENCE_3;
}
