/* Markdown in a pane: what shows, and that highlights and the pointer stay on the source's letters. */
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/text/normalize.h"
#include "assay/ui/pane.h"
#include "support/documents.h"
#include "support/texts.h"

#include <string.h>

static void draw(Pane *pane, Canvas *canvas, int width_col) {
    const int rows = pane_measure(pane, canvas, width_col + 2);
    canvas_reset(canvas, rows, width_col + 2);
    pane_draw(pane, canvas, (Rect){0, 0, rows, width_col + 2});
}

/* Without the left gutter, if that is blank, and without the spaces that end a row. */
static const char *picture(Arena *arena, Canvas *canvas) {
    Buffer text = {0};
    for (int row = 0; row < canvas->rows; row++) {
        buffer_add_string(&text, row ? "\n" : "");
        for (int col = string_equal(canvas_cell(canvas, row, 0)->text, " "); col < canvas->cols; col++)
            buffer_add_string(&text, string_or(canvas_cell(canvas, row, col)->text, ""));
        while (text.size && text.data[text.size - 1] == ' ')
            buffer_set_size(&text, text.size - 1);
    }
    return buffer_finish(&text, arena);
}

static const char *shown(Arena *arena, const char *text, PaneForm form, int width_col, PaneHighlight layer) {
    Pane pane = {0};
    Canvas canvas = {0};
    pane_set_text(&pane, text, NULL);
    pane_read_as(&pane, form);
    pane_mark(&pane, layer.range, layer.mark, layer.style);
    draw(&pane, &canvas, width_col);
    const char *result = picture(arena, &canvas);
    pane_free(&pane);
    arena_free(&canvas.arena);
    return result;
}

#define assert_shown(text, width_col, expected)                                                              \
    assert_string_equal(shown(*state, text, PANE_ANSWER, width_col, (PaneHighlight){0}), expected)

static void markup_is_styled_and_nothing_else_vanishes(void **state) {
    assert_shown("**Yes**, *no*, ***both***, _so_ and `a*b`", 40, "Yes, no, both, so and a*b");
    assert_shown("**注意：**这是**「重点」**。", 40, "注意：这是「重点」。");
    assert_shown("## Title ##\ntext\n\n***", 12, "Title ──────\ntext\n\n────────────");
    assert_shown("**[a](http://x/y_z \"t\")** [1](u) ![i](v)", 40, "a (http://x/y_z \"t\") [1](u) ![i](v)");
    assert_shown("a\\_b \\* &amp; &#x4E2D; &nope; &#27;", 40, "a_b * & 中 &nope; &#27;");
    assert_shown("7. one two three four\n7. x\n   * five six seven eight", 18,
                 "7. one two three\n   four\n7. x\n   • five six\n     seven eight");
    assert_shown("> one two three four", 16, "│ one two three\n│ four");
    assert_shown("```c\n# *a* &lt;\n```", 12, "c ┄┄┄┄┄┄┄┄┄┄\n# *a* &lt;\n┄┄┄┄┄┄┄┄┄┄┄┄");
}

static void what_is_not_markdown_looks_as_in_a_plain_pane(void **state) {
    static const char *const texts[] = {
        "2*3*4 and (a+b)*c*(d), 2**3 + 4**5, 长*宽*高",
        "snake_case_name, __init__ and ____",
        "COUNT(*) and COUNT(*), src/*/x/*, *.c and *.h, f***ing s***t",
        "[MASK] costs $5 and $6, ~5 to ~10, ~~old~~",
        "one\ntwo  \nthree\\\n\n\n    indented prose that is long enough to wrap at the edge",
        "{\"a\": \"**b** \\\"c\\\" `d` &amp;\"}\n  \"key\": \"_x_\",",
        "<tag a=\"b\">x</tag> <http://x.org> <!-- c --> a<br>b",
        "See [1].\n\n[1]: http://x.org \"title\"",
        "\\(x\\) \\[y\\] C:\\*.txt \\\\host \\d+\\.\\d+ calls[i](x)",
        "``Yes,'' he said. ``No,'' said `she' to `him'.",
        "> 5 mg\n>50%\n#1 and #tag\n    # comment\na | b\n-5",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_shown(texts[i], 38, shown(*state, texts[i], PANE_PLAIN, 38, (PaneHighlight){0}));
}

static void a_table_is_aligned_then_wrapped_then_listed(void **state) {
    const char *table =
        "Plans:\n|Plan|Price|Notes|\n|-|-:|-|\n|专业版|**$49**|billed each month|\n|Free|$0|a\\|b|";
    assert_shown(table, 38,
                 "Plans:\n"
                 "Plan   │ Price │ Notes\n"
                 "───────┼───────┼──────────────────\n"
                 "专业版 │   $49 │ billed each month\n"
                 "Free   │    $0 │ a|b");
    assert_shown(table, 29,
                 "Plans:\n"
                 "Plan   │ Price │ Notes\n"
                 "───────┼───────┼─────────────\n"
                 "专业版 │   $49 │ billed each\n"
                 "       │       │ month\n"
                 "┄┄┄┄┄┄┄┼┄┄┄┄┄┄┄┼┄┄┄┄┄┄┄┄┄┄┄┄┄\n"
                 "Free   │    $0 │ a|b");
    assert_shown(table, 20,
                 "Plans:\nPlan│Price│Notes\n────────────────────\n"
                 "Plan   专业版\nPrice  $49\nNotes  billed each\n       month\n┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄\n"
                 "Plan   Free\nPrice  $0\nNotes  a|b");
    assert_shown("a|b\n-|-\n1|2|extra", 20, "a │ b │\n──┼───┼──────\n1 │ 2 │ extra");
    assert_shown("א|ב\n-|-\nגד|1", 8, "  ב │  א\n  ──┼───\n  1 │ דג");
}

static void thinking_is_folded_to_a_line(void **state) {
    assert_shown("<think>a b</think>\nYes", 22, "▸ Thinking, 2 words\nYes");
    assert_shown("a b</thinking>Yes", 22, "▸ Thinking, 2 words\nYes");
    assert_shown("<think>a b", 30, "▸ Thinking, 2 words, cut off");
    assert_shown("Yes\n<think>a</think>\nNo", 22, "Yes\n▸ Thinking, 1 word\nNo");
    assert_shown("End with `</think>`.", 22, "End with </think>.");
    const PaneHighlight span = {{7, 8}, .style = STYLE_CONFLICT};
    assert_string_equal(shown(*state, "<think>a</think>b", PANE_ANSWER, 30, span),
                        "▸ Thinking, 1 word, 1 span\nb");
}

static void marks_and_spans_on_markup_take_a_cell_of_their_own(void **state) {
    static const struct {
        const char *text;
        PaneHighlight layer;
        const char *expected;
    } cases[] = {{"in 1932 it", {{3, 7}, .mark = "¹"}, "in ¹1932 it"},
                 {"is $49", {{4, 6}, .mark = "¹"}, "is ¹$49"},
                 {"桥于一九三二年", {{2, 6}, .mark = "¹"}, "桥于¹一九三二年"},
                 {"אב גד", {{3, 5}, .mark = "¹"}, "        דג¹ בא"},
                 {"aa (bbbb) cccc d", {{4, 8}, .mark = "¹"}, "aa (¹bbbb) cccc\nd"},
                 {"a|b\n-|-\nc|d", {{10, 11}, .mark = "¹"}, "a │ b\n──┼──\nc │¹d"},
                 {"a **b** c", {{2, 4}, .style = STYLE_OTHER}, "a *b c"},
                 {"a **b**", {{5, 7}, .style = STYLE_OTHER}, "a b*"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(shown(*state, cases[i].text, PANE_ANSWER, 14, cases[i].layer), cases[i].expected);
}

/* No letter is written twice, so a cell's letter says where in the source it comes from. */
typedef struct {
    const char *text;
    int32_t offset_char;
    bool is_in_header; /* a narrow table repeats it as a label */
    int drawn;
} UniqueLetter;

static const struct {
    uint32_t first, count;
} scripts[] = {{'a', 26},   {0x3B1, 17}, {0x430, 32},   {0x5D0, 27},    {0x62A, 17},
               {0x915, 20}, {0xE01, 40}, {0xAC00, 400}, {0x4E00, 20000}};

typedef struct {
    Arena *arena;
    Random random;
    Buffer text;
    const char *line_break;
    bool is_in_header;
    uint32_t used[COUNT_OF(scripts)];
    LIST(UniqueLetter) letters;
} Author;

static void write_word(Author *author) {
    size_t script = random_below(&author->random, COUNT_OF(scripts));
    for (size_t left = 1 + random_below(&author->random, 6); left > 0; left--) {
        script = author->used[script] < scripts[script].count ? script : COUNT_OF(scripts) - 1;
        const size_t start_byte = author->text.size;
        const int32_t offset_char = text_length_char(buffer_string(&author->text));
        utf8_add(&author->text, scripts[script].first + author->used[script]++);
        const char *letter =
            text_fold(author->arena, author->text.data + start_byte, author->text.size - start_byte);
        LIST_PUSH(author->arena, &author->letters,
                  (UniqueLetter){letter, offset_char, author->is_in_header, 0});
    }
}

/* W is a word, P a phrase, N a line break, and H starts or ends a table's header. */
static void write_pattern(Author *author, const char *pattern) { // NOLINT(misc-no-recursion)
    static const char *const spans[] = {"W",       "W W",       "**W**",   "*W W*",   "***W***",
                                        "__W W__", "**W *W***", "`W`",     "[W](W)",  "**[W](W)**",
                                        "\\*W",    "W&#38;W",   "**`W`**", "`` W ``", "W, 12"};
    for (; *pattern; pattern++) {
        for (size_t left = *pattern == 'P' ? 1 + random_below(&author->random, 4) : 0; left > 0; left--) {
            write_pattern(author, spans[random_below(&author->random, COUNT_OF(spans))]);
            buffer_add_string(&author->text, left > 1 ? " " : "");
        }
        author->is_in_header ^= *pattern == 'H';
        if (*pattern == 'W')
            write_word(author);
        else if (*pattern == 'N')
            buffer_add_string(&author->text, author->line_break);
        else if (!strchr("PH", *pattern))
            buffer_add_byte(&author->text, *pattern);
    }
}

static UniqueLetter *letter_in(Author *author, const CanvasCell *cell) {
    const char *folded = cell->text ? text_fold(author->arena, cell->text, strlen(cell->text)) : "";
    for (size_t i = 0; i < author->letters.count; i++)
        if (string_equal(author->letters.items[i].text, folded))
            return &author->letters.items[i];
    return NULL;
}

static void check_cells(Author *author, const Pane *pane, Canvas *canvas, Range range) {
    const bool is_all_markup = document_hidden_sign(&pane->document, range);
    int lit = 0;
    for (int at = 0; at < canvas->rows * canvas->cols; at++) {
        const CanvasCell *cell = &canvas->cells[at];
        const bool is_lit = cell->style & STYLE_CONFLICT;
        lit += is_lit;
        if (cell->text && string_equal(cell->text, " "))
            continue;
        if (cell->text && !is_lit && !canvas->reading.lacks_colour && strchr("`#\\[", *cell->text))
            assert_true(cell->style & STYLE_DIM);
        UniqueLetter *letter = letter_in(author, cell);
        Range hit;
        if (!letter)
            continue;
        assert_true(pane_hit(pane, at / canvas->cols, at % canvas->cols, &hit));
        if (letter->is_in_header && cell->style == STYLE_DIM && !range_holds(hit, letter->offset_char))
            continue;
        letter->drawn++;
        assert_true(range_equal(hit, (Range){letter->offset_char, letter->offset_char + 1}));
        assert_int_equal(is_lit, range_holds(range, letter->offset_char));
        assert_true(!is_lit || cell->style == STYLE_CONFLICT);
    }
    assert_true(lit || !is_all_markup);
    for (size_t i = 0; i < author->letters.count; i++)
        assert_int_equal(author->letters.items[i].drawn, 1);
}

static void highlights_and_the_pointer_stay_on_their_letters(void **state) {
    static const char *const blocks[] = {"PNPN",
                                         "## PN",
                                         "NWN===N",
                                         "- PN  * PN    PN",
                                         "N3. PN10) PN",
                                         "> PN> > PN",
                                         "N---N",
                                         "```WNW W W WN  WN```N",
                                         "H| W | P |HN|:-|-:|N| P | P |N|W||NN",
                                         "NHW | W | W | WHN-|:-:|-|-NW | P | W | PNN"};
    static const char *const languages[] = {NULL, "en", "ur", "ja"};
    for (uint64_t seed = 0; seed < 300; seed++) {
        Author author = {*state, {seed}, .line_break = seed % 3 ? "\n" : "\r\n"};
        Random *random = &author.random;
        for (size_t left = 1 + random_below(random, 4); left > 0; left--)
            write_pattern(&author, blocks[random_below(random, COUNT_OF(blocks))]);
        const char *text = buffer_finish(&author.text, *state);
        const size_t length_char = (size_t)text_length_char(text);
        Pane pane = {0};
        Canvas canvas = {.bidi = seed % 7 ? BIDI_BY_APP : BIDI_BY_TERMINAL,
                         .reading.lacks_colour = seed % 5 == 0};
        pane_set_text(&pane, text, languages[random_below(random, COUNT_OF(languages))]);
        pane_read_as(&pane, PANE_ANSWER);
        const int32_t start_char = (int32_t)random_below(random, length_char);
        const Range range = {start_char, start_char + 1 + (int32_t)random_below(random, seed % 2 ? 40 : 2)};
        pane_highlight(&pane, range, STYLE_CONFLICT);
        for (int i = 0; i < 3; i++)
            pane_mark(&pane, (Range){(int32_t)random_below(random, length_char), INT32_MAX}, "›", STYLE_BOLD);
        draw(&pane, &canvas, 4 + (int)random_below(random, 70));
        check_cells(&author, &pane, &canvas, range);
        pane_free(&pane);
        arena_free(&canvas.arena);
        arena_clear(*state);
    }
}

static void any_heap_of_markup_loses_no_letter(void **state) {
    static const char *const pieces[] = {
        "*",    "**",      "_",       "`",        "```",  "\n",  "\r\n", "\r",     " ",  "\t", "|",
        "-|-",  "\n-|-\n", "- ",      "> ",       "# ",   "1. ", "[",    "](",     ")",  "\\", "&lt;",
        "<br>", "---",     "<think>", "</think>", "word", "中",  "א",    "\u0301", "\"", "~~~"};
    Random random = {1};
    for (int i = 0; i < 3000; i++) {
        documents_check(*state, texts_random(*state, &random, pieces, COUNT_OF(pieces), 40),
                        i % 3 ? NULL : "he", 1 + (int32_t)random_below(&random, 40),
                        (DocumentOptions){.keeps_signs = i % 4 == 0, .folds = i % 2});
        arena_clear(*state);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arena_test(markup_is_styled_and_nothing_else_vanishes),
        arena_test(what_is_not_markdown_looks_as_in_a_plain_pane),
        arena_test(a_table_is_aligned_then_wrapped_then_listed),
        arena_test(thinking_is_folded_to_a_line),
        arena_test(marks_and_spans_on_markup_take_a_cell_of_their_own),
        arena_test(highlights_and_the_pointer_stay_on_their_letters),
        arena_test(any_heap_of_markup_loses_no_letter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
