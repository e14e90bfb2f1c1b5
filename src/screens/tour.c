/* The tour: a few lines under the real screens that say what to try, and move on once the user has tried it.
 */
#include "assay/base/strings.h"
#include "screens/browse/browse.h"

#include <string.h>

enum { TEXT_ROWS = 2 };
static const Key KEY_SKIP = WITH_CTRL | 't', KEY_END = WITH_CTRL | 'x';

/* In the texts, a key stands between backquotes. A line has room for 78 columns. */
typedef struct {
    const char *title;
    const char *in_list[TEXT_ROWS];
    const char *screen; /* the title of the one that the step leads to; NULL if it can be done on any */
    const char *on_screen[TEXT_ROWS];
    const char *done_by; /* the starts of the names of actions, with spaces between */
    int times;
    bool ends_on_leaving;
    const char *lesson; /* for when it is done, and the user is still on its screen */
} Step;

static const Step steps[] = {
    {"A hallucination beside its evidence",
     {"Press `Enter` to see an output beside its input."},
     "Inspecting",
     {"The output says 1923, and its source says 1932: `¹` marks the evidence.",
      "Press `]` for the next hallucination, or `→` for any word's evidence."},
     "word- next-span previous-span",
     2,
     true,
     "Red contradicts the source, and italics are not in it. `n` is the next output."},
    {"Is version B better than A?",
     {"These samples are model-written and model-labelled. Three models answered the",
      "same questions: press `=` to set two of them side by side."},
     "Comparing systems",
     {"Choose with `↓` and `Enter`: first the baseline, and then the model to compare.",
      "If you close the menu, `=` asks again."},
     "paired",
     1,
     .lesson = "Regressions come first, and `n` is the next pair."},
    {"Sorting the failures",
     {"Press `#` to tag the output at ▸. Type a word such as place, and press `Enter`."},
     NULL,
     {"Regressions come first, and `n` is the next. What kind of failure is this one?",
      "Press `#`, type a tag such as place, and press `Enter`."},
     "tagged",
     1,
     .lesson = "Tagged. `T` in the list counts the tags, and `v` saves a view by name."},
    {"For evaluators: testing a detector",
     {"The numbers count the hallucinations that each rater marks, and gold is right.",
      "Press `r`, and `Enter` on the spans report, to measure the others."},
     "Report",
     {"Each rater is measured against gold, with confidence intervals.",
      "`b` groups the results by a field. `q` goes back to the list."},
     "list-items",
     1,
     true,
     NULL},
    {"For evaluators: its mistakes",
     {"Press `f`, and `Enter` on a kind of failure, to list those outputs.",
      "`/` takes any query, and `Esc` brings back the whole list."},
     .done_by = "filtered",
     .times = 1},
    {"For benchmark builders",
     {"People judge in tasks, blind to gold and to each other.",
      "Press `t`, type rank and press `Enter`, to rank a question's answers."},
     "Ranking answers",
     {"Press the answers' numbers, the best first, and then `Enter`.",
      "The ranking is on disk at once, and `u` takes it back."},
     "ranked",
     1,
     .lesson = "Saved. With a team, `assay plan` shares the work and reports measure agreement."},
    {"For native speakers",
     {"Whose culture does a dish or a name belong to? There are nine languages here.",
      "Press `t`, type culture and press `Enter`."},
     "Culture",
     {"Label two of these with `1`, `2` or `3`, or press `↓` to find your own language.",
      "`0` shows or hides the Latin spelling, and `7` corrects the text."},
     "native western irrelevant grounded neutral",
     2,
     .lesson = NULL},
    {.title = "That is the tour",
     .in_list = {"`?` lists the keys on any screen, and `q` goes back and then quits.",
                 "For your own results, run `assay FILE`, or `assay OLD NEW` to compare two."}},
};
enum { LAST_STEP = COUNT_OF(steps) - 1 };

/* The steps come in order, so that the counter never runs backwards. */
typedef struct {
    size_t index;
    int counts[COUNT_OF(steps)];
    const char *screen; /* the title of the one that was last drawn */
    const char *lesson; /* of the step that was done on it, or NULL */
} Tour;

static bool is_done_by(const Step *step, const char *name) {
    for (const char *start = step->done_by; *start; start += strspn(start, " ")) {
        const size_t size = strcspn(start, " ");
        if (strncmp(name, start, size) == 0)
            return true;
        start += size;
    }
    return false;
}

static void advance(Tour *tour) {
    while (tour->index < LAST_STEP && tour->counts[tour->index] >= steps[tour->index].times)
        tour->index++;
}

/* Later steps count too, so that nobody is asked for what they have found by themselves. */
static void observe(void *context, const char *name) {
    Tour *tour = context;
    const size_t before = tour->index;
    for (size_t i = tour->index; i < LAST_STEP; i++) {
        const Step *step = &steps[i];
        if (step->screen && !string_equal(step->screen, tour->screen))
            continue;
        if (step->ends_on_leaving && string_equal(name, "back"))
            tour->counts[i] = step->times;
        tour->counts[i] += is_done_by(step, name);
    }
    advance(tour);
    if (tour->index != before)
        tour->lesson = steps[before].lesson;
}

static void draw_line(Canvas *canvas, Rect line, const char *text) {
    for (bool is_key = false; text && *text; is_key = !is_key) {
        const size_t size = strcspn(text, "`");
        canvas_put(canvas, &line, arena_copy(&canvas->arena, text, size), is_key ? STYLE_KEY : STYLE_PLAIN);
        text += size + (text[size] != '\0');
    }
}

static void draw_title(Canvas *canvas, Rect line, size_t index, const char *title) {
    const char *counter =
        index == LAST_STEP ? "Tour ✓" : arena_printf(&canvas->arena, "Tour %zu/%d", index + 1, LAST_STEP);
    canvas_put(canvas, &line, counter, STYLE_SUCCESS | STYLE_BOLD);
    rect_cut_left(&line, 2);
    canvas_put(canvas, &line, title, STYLE_BOLD);
    rect_cut_left(&line, 2);
    canvas_text_right(canvas, line, index == LAST_STEP ? "Ctrl-X hides this" : "Ctrl-T skips  Ctrl-X ends",
                      STYLE_DIM);
}

static void draw(void *context, const char *screen, Canvas *canvas, Rect *area) {
    Tour *tour = context;
    if (!string_equal(screen, tour->screen))
        tour->lesson = NULL;
    tour->screen = screen;
    const Step *step = &steps[tour->index];
    const char *const way_back[TEXT_ROWS] = {string_or(tour->lesson, "Look around as long as you like."),
                                             "Press `q` to go back to the list, where the tour continues."};
    /* A step without a screen of its own follows on from the one before. */
    const char *its_screen = step->screen || !step->on_screen[0] ? step->screen : step[-1].screen;
    const char *const *lines = tour->index == LAST_STEP || string_equal(screen, BROWSE_TITLE) ? step->in_list
                               : string_equal(screen, its_screen) ? step->on_screen
                                                                  : way_back;
    Rect place = rect_inset(rect_cut_bottom(area, 1 + TEXT_ROWS), 0, 1);
    draw_title(canvas, rect_cut_top(&place, 1), tour->index,
               lines == way_back ? arena_printf(&canvas->arena, "Next: %s", step->title) : step->title);
    for (int i = 0; i < TEXT_ROWS; i++)
        draw_line(canvas, rect_row(place, i), lines[i]);
}

static bool handle(App *app, void *context, const Event *event) {
    Tour *tour = context;
    if (event->kind != EVENT_KEY || (event->key != KEY_SKIP && event->key != KEY_END))
        return false;
    if (event->key == KEY_END || tour->index == LAST_STEP)
        app_set_guide(app, (Guide){0});
    tour->counts[tour->index] = steps[tour->index].times;
    tour->lesson = NULL;
    advance(tour);
    return true;
}

void tour_start(App *app) {
    app_set_guide(app, (Guide){draw, handle, observe, ARENA_NEW(&app_workbench(app)->arena, Tour, 1)});
}
