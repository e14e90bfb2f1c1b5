/* Runs `assay train STUDY verifier` behind the screens, and offers the weights when it ends. */
#include "assay/base/strings.h"
#include "assay/models/hub/hub.h"
#include "assay/study/runs/train.h"
#include "assay/tasks/tasks.h"
#include "assay/ui/popup.h"
#include "browse.h"

#include <string.h>

static void time_activity(Learning *learning) {
    const ProgressStatus status = background_status(learning->child);
    const double now = clock_seconds();
    if (!string_equal(status.activity, learning->activity) || status.done < learning->first_done) {
        learning->activity = arena_string(&learning->bench->arena, status.activity);
        learning->first_done = status.done;
        learning->first_seconds = now;
    }
    learning->seconds_left = status.done > learning->first_done
                                 ? (now - learning->first_seconds) * (double)(status.total - status.done) /
                                       (double)(status.done - learning->first_done)
                                 : 0;
}

static const char *last_paragraph(const char *text) {
    for (const char *gap; (gap = strstr(text, "\n\n"));)
        text = gap + 2;
    return text;
}

/* Beside the inspector's other scorers. One that has older weights makes way. */
static void try_live(App *app, void *state) {
    const Learning *learning = state;
    LiveScorers *scorers = &learning->bench->comparison.live_scorers;
    const char *missing = NULL;
    Error error;
    live_scorers_remove(scorers, "verifier" LIVE_TUNED_SUFFIX);
    if (!live_scorers_add(scorers,
                          &(ScorerSpec){.name = scorer_verifier.name, .weights_path = learning->weights_path},
                          &missing, &error)) {
        app_error(app, &error);
        return;
    }
    learning->bench->comparison.favourite = "verifier" LIVE_TUNED_SUFFIX;
    learning->browse->listed.rater = NULL;
    app_pop(app);
    if (learning->browse->listed.rows.count)
        browse_inspect(app, learning->browse);
    else
        app_notice(app, "No item is listed; the next that you open shows verifier" LIVE_TUNED_SUFFIX);
}

static void train(App *app, void *state);

static void finish(App *app, Learning *learning, const Error *failure) {
    Arena *arena = &learning->bench->arena;
    const LearningStage ended = learning->stage;
    if (ended == LEARNING_TRAINING && !failure)
        learning->outcome = arena_string(arena, last_paragraph(background_output(learning->child)));
    if (failure)
        learning->message =
            learning->is_stopping ? NULL : arena_string(arena, background_problem(learning->child));
    if (failure && ended == LEARNING_TRAINING)
        learning->missing = hub_missing_model(arena, failure);
    app_unwatch(app, background_descriptor(learning->child));
    background_close(learning->child);
    learning->child = NULL;
    learning->stage = learning->outcome       ? LEARNING_DONE
                      : learning->is_stopping ? LEARNING_STOPPED
                                              : LEARNING_FAILED;
    if (failure) {
        if (!learning->is_stopping && !learning->is_shown)
            app_warn(app, "%s failed; L in the list says why",
                     ended == LEARNING_SCORING ? "Scoring" : "Training");
    } else if (ended == LEARNING_DOWNLOADING) {
        learning->missing = NULL;
        train(app, learning);
    } else if (ended == LEARNING_SCORING) {
        app_notice(app, "The study is scored, as the rater " TUNED_RATER);
    } else if (!learning->is_shown) {
        app_notice(app, "Training has ended; L in the list shows how it did");
    }
}

static void read_child(App *app, void *context) {
    Learning *learning = context;
    Error error;
    const bool ok = background_read(learning->child, &error);
    const StringList warnings = background_warnings(learning->child);
    if (warnings.count)
        learning->message = arena_string(&learning->bench->arena, warnings.items[warnings.count - 1]);
    time_activity(learning);
    if (background_is_done(learning->child))
        finish(app, learning, ok ? NULL : &error);
}

static void start(App *app, Learning *learning, LearningStage stage, const char *const *words) {
    Error error;
    if (!(learning->child = background_start(words[0], words, &error))) {
        app_error(app, &error);
        return;
    }
    learning->stage = stage;
    learning->is_stopping = false;
    learning->message = learning->activity = NULL;
    learning->seconds_left = 0;
    app_watch(app, background_descriptor(learning->child), read_child, learning);
}

static void train(App *app, void *state) {
    Learning *learning = state;
    Arena *arena = app_scratch(app);
    learning->outcome = NULL;
    start(app, learning, LEARNING_TRAINING,
          (const char *const[]){"train", arena_printf(arena, "--ref=%s", learning->ref),
                                arena_printf(arena, "--output=%s", learning->weights_path), "--",
                                store_path(learning->bench->store), scorer_verifier.name, NULL});
}

static void download(App *app, void *state) {
    Learning *learning = state;
    start(app, learning, LEARNING_DOWNLOADING,
          (const char *const[]){"model", "get", "--", learning->missing, NULL});
}

static void score(App *app, void *state) {
    Learning *learning = state;
    start(app, learning, LEARNING_SCORING,
          (const char *const[]){
              "score", arena_printf(app_scratch(app), "--weights=%s", learning->weights_path), "--as",
              TUNED_RATER, "--", store_path(learning->bench->store), scorer_verifier.name, NULL});
}

static void stop(App *app, void *state) {
    (void)app;
    Learning *learning = state;
    learning->is_stopping = true;
    background_interrupt(learning->child);
}

static void show(App *app, Learning *learning, Browse *browse) {
    learning->browse = browse;
    learning->is_shown = true;
    app_push(app, &learning_view, learning);
}

static void choose_labels(App *app, void *context, size_t index, const char *label) {
    (void)index;
    Browse *browse = context;
    Workbench *bench = browse->bench;
    const bool is_new = !bench->learning;
    if (is_new)
        bench->learning = ARENA_NEW(&bench->arena, Learning, 1);
    *bench->learning =
        (Learning){bench,
                   browse,
                   arena_string(&bench->arena, label),
                   train_usual_path(&bench->arena, store_path(bench->store), scorer_verifier.name),
                   .stage = LEARNING_FAILED,
                   .is_shown = true};
    if (is_new)
        show(app, bench->learning, browse);
    train(app, bench->learning);
}

static void ask_labels(App *app, Browse *browse) {
    const Workbench *bench = browse->bench;
    Arena *arena = app_scratch(app);
    RaterList raters;
    Error error;
    if (!store_list_raters(bench->store, arena, &raters, &error)) {
        app_error(app, &error);
        return;
    }
    LIST(MenuItem) items = {0};
    size_t selected = 0;
    for (const Rater *rater = raters.items; rater < raters.items + raters.count; rater++) {
        if (!string_equal(rater->task, task_spans.name) ||
            !(rater_is_personal(rater) || string_equal(rater->name, RATER_GOLD) ||
              string_equal(rater->name, RATER_ADJUDICATED)))
            continue;
        selected = string_equal(rater->name, bench->ref) ? items.count : selected;
        LIST_PUSH(arena, &items, (MenuItem){.label = rater->name});
    }
    if (items.count)
        popup_menu(app, &(Menu){"Train verifier on the labels of", items.items, items.count, selected,
                                choose_labels, browse});
    else
        app_warn(app, "There are no labels to learn from; t starts the task spans");
}

static void train_again(App *app, void *state) {
    ask_labels(app, ((Learning *)state)->browse);
}

void browse_learn(App *app, void *state) {
    Workbench *bench = ((Browse *)state)->bench;
    if (bench->is_read_only)
        app_warn(app, "You may not write to this study; train on a copy of it");
    else if (bench->learning)
        show(app, bench->learning, state);
    else
        ask_labels(app, state);
}

static void hide(App *app, void *state) {
    (void)app;
    ((Learning *)state)->is_shown = false;
}

void learning_close(Learning *learning) {
    if (learning)
        background_close(learning->child);
}

static bool is_running(const void *state) {
    return ((const Learning *)state)->child != NULL;
}

static bool is_idle(const void *state) {
    return !is_running(state);
}

static bool is_done(const void *state) {
    return ((const Learning *)state)->stage == LEARNING_DONE;
}

static bool lacks_model(const void *state) {
    return is_idle(state) && ((const Learning *)state)->missing;
}

static bool is_halted(const void *state) {
    return is_idle(state) && !is_done(state) && !lacks_model(state);
}

static const Action learning_actions[] = {
    {"stop", "x Delete", "stop", "Stop, and keep what has been learnt so far", .run = stop,
     .available = is_running},
    {"download", "Enter", "download", "Download the missing model, and then train", .run = download,
     .available = lacks_model},
    {"resume", "Enter", "resume", "Go on from where it stopped", .run = train, .available = is_halted},
    {"try", "Enter", "try them", "Run the weights in the inspector, beside the other scorers",
     .run = try_live, .available = is_done},
    {"score", "S F8", "score the study", "Score every item with the weights, as the rater " TUNED_RATER,
     .run = score, .available = is_done},
    {"again", "L +", "train again", "Train on the labels as they are now, or on another's",
     .run = train_again, .available = is_idle},
    {0},
};

const ViewType learning_view = {
    .title = "Training", .actions = learning_actions, .draw = learning_draw, .close = hide};
