/* The test card: measures the terminal, previews its settings and saves them. */
#include "assay/ui/doctor.h"

#include "app_state.h"
#include "assay/base/config.h"
#include "assay/base/strings.h"
#include "assay/text/display.h"
#include "ui/pictures/picture.h"

#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_COL = 12, SAMPLE_COL = 24, WIDTHS_COL = 17, SETTINGS_COL = 42, KEY_COL = 12 };
/* What is measured before the samples' clusters: a letter of one cell in any UTF-8 terminal, and two
 * characters of ambiguous width. */
enum { PROBE_UTF8, PROBE_BORDER, PROBE_ACCENT, PROBE_COUNT };
static const char *const probes[PROBE_COUNT] = {"ắ", "│", "é"};

typedef struct {
    Arena arena;
    const char *locale;
    const char *pango_lack; /* NULL if Pango is there */
    bool has_font[SCRIPT_COUNT];
    LayoutLine samples[SCRIPT_COUNT]; /* as they were measured */
    bool has_asked;
    int script;
    SettingName setting;
    bool is_changed[SETTING_COUNT];
} Doctor;

static const char *describe_locale(Arena *arena) {
    const locale_t own = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    const char *charset = own ? arena_string(arena, nl_langinfo_l(CODESET, own)) : "not installed";
    if (own)
        freelocale(own);
    if (string_equal(charset, "UTF-8"))
        return "UTF-8";
    return arena_printf(arena, "not UTF-8 (%s), so Assay uses C.UTF-8", charset);
}

static void examine(Doctor *doctor) {
    Error error;
    doctor->locale = describe_locale(&doctor->arena);
    doctor->pango_lack = pango_ready(&error) ? NULL : arena_string(&doctor->arena, error.message);
    for (size_t i = 0; i < SCRIPT_COUNT && !doctor->pango_lack; i++)
        doctor->has_font[i] = pango_has_font(scripts[i].font);
}

static const char *describe_font(Arena *arena, const Doctor *doctor, int index, bool in_full) {
    const Script *script = &scripts[index];
    if (doctor->pango_lack || doctor->has_font[index])
        return doctor->pango_lack ? "font not checked" : script->font;
    return in_full ? arena_printf(arena, "%s is missing; install %s", script->font, script->package)
                   : arena_printf(arena, "needs %s", script->package);
}

void doctor_report(Buffer *text) {
    Doctor doctor = {0};
    Arena *arena = &doctor.arena;
    examine(&doctor);
    buffer_add_string(text, "Test card\n");
    for (int i = 0; i < SCRIPT_COUNT; i++)
        buffer_printf(text, "  %-*s%s%*s%s\n", NAME_COL, scripts[i].name, scripts[i].sample,
                      SAMPLE_COL - text_width_col(scripts[i].sample), "",
                      describe_font(arena, &doctor, i, true));
    buffer_printf(
        text,
        "\nSystem\n  locale      %s\n  TERM        %s\n  tmux        %s\n  Pango       %s\n\nSettings\n",
        doctor.locale, string_or(getenv("TERM"), "not set"), getenv("TMUX") ? "yes" : "no",
        string_or(doctor.pango_lack, "installed"));
    TerminalSettings settings;
    Error error;
    const bool is_read = settings_load(&settings, &error);
    for (SettingName name = 0; name < SETTING_COUNT; name++) {
        const SettingType *type = &setting_types[name];
        buffer_printf(
            text, "  %-*s%s%s\n", KEY_COL, type->key, settings_value(&settings, name),
            string_empty(getenv(type->variable)) ? "" : arena_printf(arena, " (%s is set)", type->variable));
    }
    if (!is_read)
        buffer_printf(text, "  Ignored: %s\n", error.message);
    buffer_add_string(text,
                      "\nWidths and graphics were not measured: run `assay doctor` on a terminal for that.");
    arena_free(arena);
}

static bool measure(App *app, void *state) {
    Doctor *doctor = state;
    if (doctor->has_asked)
        return false;
    doctor->has_asked = true;
    StringList texts = {0};
    for (size_t i = 0; i < PROBE_COUNT; i++)
        LIST_PUSH(&doctor->arena, &texts, probes[i]);
    for (size_t i = 0; i < SCRIPT_COUNT; i++) {
        const LayoutLine line = text_layout(&doctor->arena, scripts[i].sample, scripts[i].lang, 1,
                                            (LayoutOptions){.single_line = true})
                                    .items[0];
        doctor->samples[i] = line;
        for (size_t j = 0; j < line.count; j++)
            LIST_PUSH(&doctor->arena, &texts, line.clusters[j].display);
    }
    terminal_measure(app->terminal, &texts);
    return false;
}

typedef struct {
    bool is_measured;
    int narrower, wider; /* clusters */
} Widths;

static Widths widths_of(const Doctor *doctor, const Terminal *terminal, int script) {
    size_t first = PROBE_COUNT;
    for (int i = 0; i < script; i++)
        first += doctor->samples[i].count;
    const LayoutLine *line = &doctor->samples[script];
    Widths widths = {.is_measured = doctor->has_asked && first + line->count <= terminal->measured_count};
    for (size_t i = 0; widths.is_measured && i < line->count; i++) {
        widths.narrower += terminal->measured_col[first + i] < line->clusters[i].width_col;
        widths.wider += terminal->measured_col[first + i] > line->clusters[i].width_col;
    }
    return widths;
}

static void draw_widths(Canvas *canvas, Rect place, Widths widths) {
    if (widths.wider)
        canvas_text(canvas, place, arena_printf(&canvas->arena, "! %d too wide", widths.wider),
                    STYLE_WARNING);
    else if (widths.narrower)
        canvas_text(canvas, place, arena_printf(&canvas->arena, "%d narrow, corrected", widths.narrower),
                    STYLE_PLAIN);
    else
        canvas_text(canvas, place, widths.is_measured ? "widths agree" : "not measured",
                    widths.is_measured ? STYLE_SUCCESS : STYLE_DIM);
}

/* The card shows what the terminal itself makes of each script. */
static void keep_in_cells(Canvas *canvas, Rect line) {
    for (int col = line.col; col < line.col + line.cols; col++) {
        CanvasCell *cell = canvas_cell(canvas, line.row, col);
        if (cell)
            cell->needs_shaping = false;
    }
}

static void draw_card(const Doctor *doctor, const Terminal *terminal, Canvas *canvas, Rect inside) {
    for (int i = 0; i < SCRIPT_COUNT; i++) {
        Rect line = rect_row(inside, i);
        const bool chosen = i == doctor->script;
        canvas_text(canvas, rect_cut_left(&line, 2), chosen ? "›" : "", STYLE_ACCENT);
        canvas_text(canvas, rect_cut_left(&line, NAME_COL - 1), scripts[i].name,
                    chosen ? STYLE_KEY : STYLE_PLAIN);
        const Rect sample = rect_cut_left(&line, SAMPLE_COL);
        canvas_text(canvas, sample, scripts[i].sample, STYLE_PLAIN);
        keep_in_cells(canvas, sample);
        draw_widths(canvas, rect_cut_left(&line, WIDTHS_COL + 1), widths_of(doctor, terminal, i));
        canvas_text(canvas, line, describe_font(&canvas->arena, doctor, i, false),
                    doctor->has_font[i] ? STYLE_DIM : STYLE_WARNING);
    }
}

static void draw_settings(const Doctor *doctor, const TerminalSettings *settings, Canvas *canvas,
                          Rect inside) {
    for (SettingName name = 0; name < SETTING_COUNT; name++) {
        const SettingType *type = &setting_types[name];
        const bool focused = name == doctor->setting;
        Rect line = rect_row(inside, (int)name);
        canvas_text(canvas, rect_cut_left(&line, 2), focused ? "›" : "", STYLE_ACCENT);
        canvas_text(canvas, rect_cut_left(&line, KEY_COL - 2), type->key, focused ? STYLE_KEY : STYLE_PLAIN);
        for (int i = 0; type->choices[i]; i++) {
            const bool chosen = i == settings->chosen[name];
            canvas_put(canvas, &line,
                       arena_printf(&canvas->arena, chosen ? "[%s]" : " %s ", type->choices[i]),
                       chosen ? STYLE_BOLD : STYLE_DIM);
        }
    }
}

static const char *describe_graphics(const Doctor *doctor, const Terminal *terminal) {
    if (doctor->pango_lack)
        return doctor->pango_lack;
    if (terminal->graphics)
        return terminal->graphics == GRAPHICS_SIXEL ? "sixel" : "kitty";
    if (settings_say(&terminal->settings, SETTING_GRAPHICS, "off"))
        return "off";
    if (terminal->in_multiplexer)
        return "off under tmux or screen";
    return terminal->cell_height_px || !(terminal->has_sixel || terminal->has_kitty) ? "none"
                                                                                     : "no cell size";
}

/* The gravest thing that was measured, with its remedy; NULL if all is well. */
static const char *diagnose(Arena *arena, const Doctor *doctor, const Terminal *terminal) {
    const int *measured_col = terminal->measured_col;
    if (terminal->measured_count < PROBE_COUNT)
        return "The terminal has not reported its cursor, so judge the card by eye.";
    if (measured_col[PROBE_UTF8] != 1)
        return "The terminal does not read UTF-8; set its encoding to UTF-8.";
    const bool is_wide = measured_col[PROBE_BORDER] > 1 || measured_col[PROBE_ACCENT] > 1;
    if (is_wide != settings_say(&terminal->settings, SETTING_AMBIGUOUS, "wide"))
        return is_wide ? "Ambiguous characters take two cells here: set ambiguous to wide."
                       : "Ambiguous characters take one cell here: set ambiguous to narrow.";
    if (!doctor->pango_lack && !doctor->has_font[doctor->script])
        return describe_font(arena, doctor, doctor->script, true);
    if (terminal->has_kitty && !terminal->reorders && string_equal(scripts[doctor->script].lang, "ur"))
        return "In kitty, Urdu in cells needs force_ltr yes in kitty.conf.";
    return NULL;
}

static void draw_findings(const Doctor *doctor, const Terminal *terminal, Canvas *canvas, Rect inside) {
    Arena *arena = &canvas->arena;
    const SettingType *type = &setting_types[doctor->setting];
    const struct {
        const char *text;
        Style style;
    } notes[] = {
        {diagnose(arena, doctor, terminal), STYLE_WARNING},
        {arena_printf(arena, "Graphics: %s · locale: %s", describe_graphics(doctor, terminal),
                      doctor->locale),
         STYLE_PLAIN},
        {type->help, STYLE_DIM},
        {string_empty(getenv(type->variable))
             ? NULL
             : arena_printf(arena, "%s is set, and overrides what is saved.", type->variable),
         STYLE_WARNING},
    };
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        if (notes[i].text)
            rect_cut_top(&inside, canvas_paragraph(canvas, inside, notes[i].text, "en", notes[i].style));
}

static void draw(App *app, void *state, Canvas *canvas, Rect area) {
    const Doctor *doctor = state;
    const Terminal *terminal = app->terminal;
    const Script *script = &scripts[doctor->script];
    const bool unsaved = memchr(doctor->is_changed, true, sizeof doctor->is_changed);
    app_header(app, "Doctor",
               arena_printf(&canvas->arena, "%s%s", getenv("TERM"), terminal->in_tmux ? " in tmux" : ""),
               unsaved ? "not saved" : NULL);
    const Rect card = canvas_frame(canvas, rect_share_top(&area, SCRIPT_COUNT + 2), "Test card", false);
    Rect middle = rect_share_top(&area, SETTING_COUNT + 2);
    const Rect settings = canvas_frame(canvas, rect_share_left(&middle, SETTINGS_COL), "Settings", true);
    const Rect preview = canvas_frame(canvas, middle, script->name, false);
    const Rect findings = canvas_frame(canvas, area, "This terminal", false);
    draw_card(doctor, terminal, canvas, card);
    draw_settings(doctor, &terminal->settings, canvas, settings);
    typeset_draw(canvas, rect_inset(preview, 0, 1),
                 &(Typeset){.text = script->sample, .lang = script->lang, .centred = true});
    draw_findings(doctor, terminal, canvas, rect_inset(findings, 0, 1));
}

static void move_setting(App *app, void *state) {
    Doctor *doctor = state;
    doctor->setting =
        (SettingName)(((int)doctor->setting + SETTING_COUNT + app_argument(app)) % SETTING_COUNT);
}

static void move_script(App *app, void *state) {
    Doctor *doctor = state;
    doctor->script = (doctor->script + SCRIPT_COUNT + app_argument(app)) % SCRIPT_COUNT;
}

static void change(App *app, void *state) {
    Doctor *doctor = state;
    int *chosen = &app->terminal->settings.chosen[doctor->setting];
    const int next = *chosen + app_argument(app);
    if (next < 0 || !setting_types[doctor->setting].choices[next])
        return;
    *chosen = next;
    doctor->is_changed[doctor->setting] = true;
    terminal_decide(app->terminal);
    paint_forget();
    doctor->has_asked &= doctor->setting != SETTING_AMBIGUOUS;
}

/* Only what was changed here, so that a variable's value does not become permanent. */
static void save(App *app, void *state) {
    Doctor *doctor = state;
    const char *path = NULL;
    for (SettingName name = 0; name < SETTING_COUNT; name++) {
        const Setting setting = {"terminal", setting_types[name].key,
                                 settings_value(&app->terminal->settings, name), 0};
        Error error;
        if (doctor->is_changed[name] && !config_save(app_scratch(app), setting, &path, &error)) {
            app_error(app, &error);
            return;
        }
        doctor->is_changed[name] = false;
    }
    if (path)
        app_notice(app, "Saved in %s", path);
    else
        app_notice(app, "No setting has changed");
}

static const Action actions[] = {
    {"doctor-down", "Down j", "setting", "Go to the next setting", .run = move_setting, .argument = 1,
     .cap = "↑↓"},
    {"doctor-up", "Up k", NULL, "Go to the previous setting", .run = move_setting, .argument = -1},
    {"doctor-right", "Right l", "try", "Try the next value", .run = change, .argument = 1, .cap = "←→"},
    {"doctor-left", "Left h", NULL, "Try the previous value", .run = change, .argument = -1},
    {"doctor-next", "Tab", "language", "Preview the next language", .run = move_script, .argument = 1},
    {"doctor-previous", "Shift-Tab", NULL, "Preview the previous language", .run = move_script,
     .argument = -1},
    {"doctor-save", "s F2", "save", "Save the changed settings in the config", .run = save},
    {0},
};

bool doctor_run(Error *error) {
    static const ViewType view = {.title = "Doctor", .actions = actions, .draw = draw, .idle = measure};
    Doctor doctor = {0};
    examine(&doctor);
    App *app = app_new(NULL);
    app_push(app, &view, &doctor);
    const bool ok = app_run(app, error);
    app_free(app);
    arena_free(&doctor.arena);
    return ok;
}
