/* Asks the terminal what it can do, and decides how to draw from its answers and the user's settings. */
#include "terminal.h"

#include "assay/base/files.h"
#include "assay/base/progress.h"
#include "assay/base/strings.h"
#include "assay/text/display.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ASK_BACKGROUND "\033]11;?\033\\"
#define ASK_KITTY "\033_Gi=1,s=1,v=1,a=q,t=d,f=24;AAAA\033\\"
#define ASK_CELL_SIZE "\033[16t"
#define ASK_POSITION "\033[6n"
/* Every terminal answers this, which shows when no answer to the earlier questions will come. */
#define ASK_FEATURES "\033[c"

/* A position on the first row would read as F3. */
enum { MEASURING_ROW = 2, SIXEL_FEATURE = 4, CELL_SIZE_ANSWER = 6, LEAST_CELL_PX = 4, MOST_CELL_PX = 200 };

static void ask(Terminal *terminal, Buffer *questions) {
    buffer_add_string(questions, ASK_FEATURES);
    file_write_all(STDOUT_FILENO, questions->data, questions->size);
    buffer_free(questions);
    terminal->answers_due++;
    terminal->asked_at = clock_seconds();
}

/* Some terminals print a question in kitty's protocol, so only those that may know it are asked. */
static bool may_be_kitty(const Terminal *terminal) {
    const char *name = string_or(getenv("TERM"), "");
    return !terminal->in_multiplexer &&
           (strstr(name, "kitty") || strstr(name, "ghostty") || getenv("KITTY_WINDOW_ID"));
}

void terminal_ask(Terminal *terminal) {
    Buffer questions = {0};
    terminal->asked_background = terminal->colour_count >= 256;
    buffer_printf(&questions, "%s%s" ASK_CELL_SIZE, terminal->asked_background ? ASK_BACKGROUND : "",
                  may_be_kitty(terminal) ? ASK_KITTY : "");
    ask(terminal, &questions);
}

void terminal_resized(Terminal *terminal) {
    /* A change of font comes as a change of size. */
    if (terminal->graphics && terminal->told_cell_height_px) {
        Buffer questions = {0};
        buffer_add_string(&questions, ASK_CELL_SIZE);
        ask(terminal, &questions);
    }
    terminal_decide(terminal);
}

void terminal_measure(Terminal *terminal, const StringList *texts) {
    Buffer questions = {0};
    terminal->measured_count = 0;
    for (size_t i = 0; i < MIN(texts->count, (size_t)MOST_MEASURED); i++)
        buffer_printf(&questions, "\033[%d;1H\033[2K%s" ASK_POSITION, MEASURING_ROW, texts->items[i]);
    ask(terminal, &questions);
    paint_forget();
}

static bool lists_sixel(const char *features) {
    for (const char *next = features; (next = strchr(next, ';'));)
        if (strtol(++next, NULL, 10) == SIXEL_FEATURE)
            return true;
    return false;
}

bool terminal_hear_sequence(Terminal *terminal, const char *body, const int numbers[3]) {
    if (*body == '?') {
        if (!string_ends(body, "c"))
            return true;
        terminal->answers_due = MAX(terminal->answers_due - 1, 0);
        terminal->has_sixel = lists_sixel(body);
        /* Pictures are blended with the background, however few colours the text has. */
        if (terminal->has_sixel && !terminal->asked_background && !terminal->in_multiplexer) {
            Buffer questions = {0};
            buffer_add_string(&questions, ASK_BACKGROUND);
            terminal->asked_background = true;
            ask(terminal, &questions);
        }
    } else if (string_ends(body, "t") && numbers[0] == CELL_SIZE_ANSWER) {
        terminal->told_cell_height_px = numbers[1];
        terminal->told_cell_width_px = numbers[2];
    } else if (string_ends(body, "R") && numbers[0] == MEASURING_ROW) {
        if (terminal->measured_count < MOST_MEASURED)
            terminal->measured_col[terminal->measured_count++] = numbers[1] - 1;
    } else {
        return false;
    }
    terminal_decide(terminal);
    return true;
}

void terminal_hear_string(Terminal *terminal, const char *answer) {
    if (string_starts(answer, "11;"))
        terminal->knows_background |= theme_parse_colour(answer + strlen("11;"), &terminal->background);
    terminal->has_kitty |= string_equal(answer, "Gi=1;OK");
    terminal_decide(terminal);
}

/* The window's size may include a margin, so the terminal's own word comes first. */
static bool find_cell_size(Terminal *terminal) {
    int width_px = terminal->told_cell_width_px, height_px = terminal->told_cell_height_px;
    struct winsize size;
    if (!height_px && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col) {
        width_px = size.ws_xpixel / size.ws_col;
        height_px = size.ws_ypixel / size.ws_row;
    }
    const bool known = MIN(width_px, height_px) >= LEAST_CELL_PX && MAX(width_px, height_px) <= MOST_CELL_PX;
    terminal->cell_width_px = known ? width_px : 0;
    terminal->cell_height_px = known ? height_px : 0;
    return known;
}

/* tmux may claim sixel whatever the terminal around it has, so there it takes the user's word. */
static Graphics choose_graphics(const Terminal *terminal) {
    const TerminalSettings *settings = &terminal->settings;
    const bool detects = settings_say(settings, SETTING_GRAPHICS, "auto") && !terminal->in_multiplexer;
    if (detects ? terminal->has_kitty
                : !terminal->in_multiplexer && settings_say(settings, SETTING_GRAPHICS, "kitty"))
        return GRAPHICS_KITTY;
    if (detects ? terminal->has_sixel : settings_say(settings, SETTING_GRAPHICS, "sixel"))
        return GRAPHICS_SIXEL;
    return GRAPHICS_NONE;
}

void terminal_decide(Terminal *terminal) {
    const TerminalSettings *settings = &terminal->settings;
    const char *wanted = settings_value(settings, SETTING_THEME);
    terminal->theme = theme_choose(terminal->colour_count, wanted, &terminal->follows_background);
    terminal->shade = terminal->theme == THEME_BASIC
                          ? theme_choose(256, wanted, &terminal->follows_background)
                          : terminal->theme;
    if (terminal->follows_background && terminal->knows_background)
        terminal->shade = theme_of_background(terminal->background);
    if (terminal->theme != THEME_BASIC)
        terminal->theme = terminal->shade;
    /* A terminal with more colours says so in COLORTERM, which the multiplexer passes on. */
    terminal->may_round_colours = terminal->in_multiplexer && string_empty(getenv("COLORTERM"));
    terminal->reorders = settings_say(settings, SETTING_BIDI, "auto")
                             ? getenv("KONSOLE_VERSION") || getenv("MLTERM")
                             : settings_say(settings, SETTING_BIDI, "terminal");
    terminal->graphics = find_cell_size(terminal) ? choose_graphics(terminal) : GRAPHICS_NONE;
    text_set_ambiguous_wide(settings_say(settings, SETTING_AMBIGUOUS, "wide"));
    terminal_allow_reordering(terminal->reorders);
    terminal->has_news = true;
}
