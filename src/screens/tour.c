/* The tour: two lines under the real screens that say what to try, and move on once the user has tried it. */
#include "assay/base/strings.h"
#include "screens/browse/browse.h"

#include <string.h>

enum { TOUR_ROWS = 2, MARGIN_COL = 11 };
static const Key KEY_SKIP = WITH_CTRL | 't', KEY_END = WITH_CTRL | 'x';

/* In the texts, a key stands between backquotes. */
typedef struct {
    const char *in_list[TOUR_ROWS];
    const char *elsewhere[TOUR_ROWS]; /* on the screen that the step leads to; NULL if it stays in the list */
    const char *entered_by;           /* the action that leads there */
    const char *done_by;              /* the starts of the names of actions, with spaces between */
    int times;
} Step;

static const Step steps[] = {
    {{"These samples are model-written and model-labelled. Move with `↓` `↑`.",
      "The numbers count the hallucinations that each rater marks."},
     .done_by = "down up next previous page- last failures inspect",
     .times = 2},
    {{"Where does a detector go wrong? Press `f`, and `Enter` on a failure.",
      "`/` takes any query, and `c` counts by a field."},
     .done_by = "filtered",
     .times = 1},
    {{"Press `Enter` to see an output beside its input.", "`Esc` brings back the whole list."},
     {"Move over the words with `→` `←`, and watch the input:",
      "it marks the evidence for the word that you are on."},
     "inspect",
     "word- next-span previous-span",
     4},
    {{"How good are the raters? `Esc` drops the filter; then press `r`", "and choose the spans report."},
     {"Each rater is measured against gold. `b` groups the results by a field.",
      "Press `Enter` to list the items behind a row."},
     "reported",
     "list-items",
     1},
    {{"Now judge for yourself: press `t` and choose align.",
      "It asks how well a scorer's evidence fits a word."},
     {"Grade three words with `0` to `3`, by the rubric on the screen.",
      "Each grade is on disk at once, and `u` takes it back."},
     "task-opened",
     "grade-",
     3},
    {.in_list = {"That is the tour. `?` lists the keys on any screen.",
                 "For your own data, quit and run `assay FILE`."}},
};

static const char *const way_back[TOUR_ROWS] = {"Look around as long as you like.",
                                                "`q` goes back to the list, where the tour continues."};

typedef struct {
    int counts[COUNT_OF(steps)];
    const Step *entered; /* the step whose screen was opened last */
} Tour;

static size_t current_step(const Tour *tour) {
    size_t index = 0;
    while (index + 1 < COUNT_OF(steps) && tour->counts[index] >= steps[index].times)
        index++;
    return index;
}

static bool is_done_by(const Step *step, const char *name) {
    for (const char *start = string_or(step->done_by, ""); *start; start += strspn(start, " ")) {
        const size_t size = strcspn(start, " ");
        if (strncmp(name, start, size) == 0)
            return true;
        start += size;
    }
    return false;
}

/* Steps count in any order, so that nobody is asked for what they have found by themselves. */
static void observe(void *context, const char *name) {
    Tour *tour = context;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (string_equal(name, steps[i].entered_by))
            tour->entered = &steps[i];
        if (is_done_by(&steps[i], name) && (!steps[i].entered_by || tour->entered == &steps[i]))
            tour->counts[i]++;
    }
    if (tour->entered || tour->counts[1])
        tour->counts[0] = steps[0].times;
}

static void draw_line(Canvas *canvas, Rect line, const char *text) {
    for (bool is_key = false; *text; is_key = !is_key) {
        const size_t size = strcspn(text, "`");
        canvas_put(canvas, &line, arena_copy(&canvas->arena, text, size), is_key ? STYLE_KEY : STYLE_PLAIN);
        text += size + (text[size] != '\0');
    }
}

static void draw(void *context, const char *screen, Canvas *canvas, Rect *area) {
    const Tour *tour = context;
    const bool is_list = string_equal(screen, BROWSE_TITLE);
    size_t index = current_step(tour);
    /* Someone who has run ahead is told about the screen that they are on. */
    if (!is_list && tour->entered && tour->counts[tour->entered - steps] < tour->entered->times)
        index = (size_t)(tour->entered - steps);
    const Step *step = &steps[index];
    const bool is_last = index + 1 == COUNT_OF(steps);
    const char *const *lines = is_last || is_list      ? step->in_list
                               : tour->entered == step ? step->elsewhere
                                                       : way_back;
    Rect place = rect_inset(rect_cut_bottom(area, TOUR_ROWS), 0, 1);
    const Rect margin = rect_cut_left(&place, MARGIN_COL);
    canvas_text(canvas, margin,
                is_last ? "Tour ✓"
                        : arena_printf(&canvas->arena, "Tour %zu/%zu", index + 1, COUNT_OF(steps) - 1),
                STYLE_SUCCESS | STYLE_BOLD);
    canvas_text(canvas, rect_row(margin, 1), "^X ends", STYLE_DIM);
    if (!is_last)
        canvas_text_right(canvas, rect_row(place, 1), place.cols >= 66 ? "^T skips" : "", STYLE_DIM);
    for (int i = 0; i < TOUR_ROWS; i++)
        draw_line(canvas, rect_row(place, i), lines[i]);
}

static bool handle(App *app, void *context, const Event *event) {
    Tour *tour = context;
    const size_t index = current_step(tour);
    if (event->kind != EVENT_KEY || (event->key != KEY_SKIP && event->key != KEY_END))
        return false;
    tour->counts[index] = steps[index].times;
    if (event->key == KEY_END || index + 1 == COUNT_OF(steps))
        app_set_guide(app, (Guide){0});
    return true;
}

void tour_start(App *app) {
    app_set_guide(app, (Guide){draw, handle, observe, ARENA_NEW(&app_workbench(app)->arena, Tour, 1)});
}
