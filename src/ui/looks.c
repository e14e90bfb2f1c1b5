/* Keeps a theme readable where it ends up in eight colours. */
#include "terminal.h"

enum { OWN = 0, RED = 1, GREEN, YELLOW, BLUE, MAGENTA, CYAN, FIRST_GREY = 232, FAINT = 256 };

typedef struct {
    uint8_t from;
    uint16_t to;
} Swap;
enum { MOST_SWAPS = 16 };

/* Green, yellow and cyan vanish on white, and blue on black. */
static const Swap basic_swaps[][MOST_SWAPS] = {
    [THEME_LIGHT] = {{GREEN, BLUE}, {YELLOW, MAGENTA}, {CYAN, BLUE}},
    [THEME_EITHER] = {{GREEN, OWN}, {YELLOW, MAGENTA}, {CYAN, OWN}},
};

/* A multiplexer claims 256 colours whatever it is shown on, and rounds them if that has eight: a middle grey
 * to white or black, and pink to red. These take the place of the colours that round badly. */
static const Swap rounded_swaps[][MOST_SWAPS] = {
    [THEME_DARK] = {{23, 24}, {58, 94}, {109, 116}, {110, 116}, {183, 176}, {240, FAINT}},
    [THEME_LIGHT] = {{28, 25}, {30, 24}, {152, 116}, {153, 159}, {189, 195}, {249, FAINT}},
    [THEME_EITHER] = {{30, OWN},
                      {32, OWN},
                      {64, OWN},
                      {134, 133},
                      {152, 24},
                      {153, 159},
                      {195, 60},
                      {224, 88},
                      {225, 53},
                      {229, 94},
                      {244, FAINT}},
};

static uint16_t swapped(const Swap *swaps, uint8_t colour) {
    for (size_t i = 0; i < MOST_SWAPS && swaps[i].from; i++)
        if (swaps[i].from == colour)
            return swaps[i].to;
    return colour;
}

Look terminal_look(const Terminal *terminal, Style style) {
    Look look = theme_look(terminal->theme, style);
    if (terminal->theme == THEME_MONO || (terminal->theme != THEME_BASIC && !terminal->may_round_colours))
        return look;
    const Swap *swaps = (terminal->theme == THEME_BASIC ? basic_swaps : rounded_swaps)[terminal->shade];
    const uint16_t ink = swapped(swaps, look.ink);
    look.ink = ink == FAINT ? OWN : (uint8_t)ink;
    if (ink == FAINT && !(look.attributes & (LOOK_BOLD | LOOK_REVERSE)))
        look.attributes |= LOOK_FAINT;
    /* Ink and paper of one hue would round to one colour. */
    if (look.paper && look.paper < FIRST_GREY) {
        look.paper = (uint8_t)swapped(swaps, look.paper);
        look.ink = terminal->shade == THEME_EITHER ? UINT8_MAX : OWN;
    }
    return look;
}
