/* A table as aligned text. One too wide for the terminal goes on in further blocks, so no figure is lost. */
#include "assay/base/strings.h"
#include "assay/core/table/confusion.h"
#include "assay/text/display.h"
#include "table_writers.h"

enum { LEAST_LABEL_COL = 8, PAGE_COL = 80 };

static void end_line(Buffer *text) {
    size_t size = text->size;
    while (size > 0 && text->data[size - 1] == ' ')
        size--;
    buffer_set_size(text, size);
    buffer_add_byte(text, '\n');
}

static void write_cell(Arena *arena, Buffer *text, const ShownColumn *column, const char *cell) {
    if (column->is_text)
        cell = text_fit(arena, cell, column->width_col);
    const int spare_col = column->width_col - text_width_col(cell);
    const int left_col = column->is_text ? 0 : spare_col;
    buffer_printf(text, "%*s%s%*s", left_col, "", cell, spare_col - left_col + TABLE_GAP_COL, "");
}

static void write_block(Arena *arena, Buffer *text, const ShownColumns *block, size_t row_count) {
    for (size_t i = 0; i < block->count; i++)
        write_cell(arena, text, &block->items[i], block->items[i].heading);
    end_line(text);
    for (size_t i = 0; i < block->count; i++) {
        for (int32_t col = 0; col < block->items[i].width_col; col++)
            buffer_add_string(text, "─");
        buffer_printf(text, "%*s", TABLE_GAP_COL, "");
    }
    end_line(text);
    for (size_t row = 0; row < row_count; row++) {
        for (size_t i = 0; i < block->count; i++)
            write_cell(arena, text, &block->items[i], block->items[i].cells[row]);
        end_line(text);
    }
}

/* The leading text columns, which every block repeats, narrowed until any one figure fits beside them. */
static ShownColumns fit_labels(const ShownColumns *columns, int32_t width_col) {
    ShownColumns labels = {.items = columns->items};
    while (labels.count < columns->count && columns->items[labels.count].is_text)
        labels.count++;
    int32_t figure_col = 0;
    for (size_t i = labels.count; i < columns->count; i++)
        figure_col = MAX(figure_col, columns->items[i].width_col + TABLE_GAP_COL);
    while (labels.count > 0 && shown_width_col(&labels) + figure_col > width_col) {
        ShownColumn *widest = labels.items;
        for (size_t i = 1; i < labels.count; i++)
            widest = labels.items[i].width_col > widest->width_col ? &labels.items[i] : widest;
        if (widest->width_col <= LEAST_LABEL_COL)
            break;
        widest->width_col--;
    }
    return labels;
}

typedef LIST(ShownColumns) ShownBlocks;

/* The table's columns in blocks that fit the width, each led by the text columns that name a row. */
static ShownBlocks show_blocks(Arena *arena, const Table *table, int32_t width_col) {
    const ShownColumns columns = table->spare_keys.count ? table_show_within(arena, table, width_col)
                                                         : table_show(arena, table, INTERVALS_ALL);
    const ShownColumns labels = fit_labels(&columns, width_col);
    ShownBlocks blocks = {0};
    size_t next = labels.count;
    do {
        ShownColumns block = {0};
        for (size_t i = 0; i < labels.count; i++)
            LIST_PUSH(arena, &block, labels.items[i]);
        for (; next < columns.count; next++) {
            const int32_t needed_col =
                shown_width_col(&block) + TABLE_GAP_COL + columns.items[next].width_col;
            if (block.count > labels.count && needed_col > width_col)
                break;
            LIST_PUSH(arena, &block, columns.items[next]);
        }
        LIST_PUSH(arena, &blocks, block);
    } while (next < columns.count);
    return blocks;
}

static void write_paragraph(Arena *arena, Buffer *text, const char *bullet, const char *paragraph,
                            int32_t width_col) {
    const StringList words = strings_split(arena, text_sanitize_line(arena, paragraph), ' ');
    const int32_t indent_col = text_width_col(bullet);
    int32_t used_col = indent_col;
    buffer_add_string(text, bullet);
    for (size_t i = 0; i < words.count; i++) {
        const int32_t word_col = text_width_col(words.items[i]);
        if (i > 0 && used_col + word_col > width_col) {
            end_line(text);
            buffer_printf(text, "%*s", indent_col, "");
            used_col = indent_col;
        }
        buffer_printf(text, "%s ", words.items[i]);
        used_col += word_col + 1;
    }
    end_line(text);
}

static void write_blocks(Arena *arena, Buffer *text, const Table *table, int32_t width_col) {
    const ShownBlocks blocks = show_blocks(arena, table, width_col);
    for (size_t i = 0; i < blocks.count; i++) {
        if (i > 0)
            end_line(text);
        write_block(arena, text, &blocks.items[i], table->rows.count);
    }
}

void table_write_plain(Buffer *text, const Table *table, int32_t width_col) {
    Arena arena = {0};
    /* A matrix is for reading, in a log as well. */
    width_col = width_col > 0                                       ? width_col
                : confusion_count(table) || table->spare_keys.count ? PAGE_COL
                                                                    : INT32_MAX;
    if (table->caption) {
        write_paragraph(&arena, text, "", table->caption, width_col);
        end_line(text);
    }
    for (size_t i = 0; i < table->rows.count; i++) {
        const Confusion *confusion = table->rows.items[i].confusion;
        if (confusion && confusion->is_of_all)
            write_paragraph(&arena, text, "", confusion->summary, width_col);
    }
    if (confusion_count(table))
        end_line(text);
    write_blocks(&arena, text, table, width_col);
    const Tables details = confusion_tables(&arena, table);
    for (size_t i = 0; i < details.count; i++) {
        end_line(text);
        write_paragraph(&arena, text, "", details.items[i].caption, width_col);
        write_blocks(&arena, text, &details.items[i], width_col);
    }
    if (table->notes.count)
        end_line(text);
    for (size_t i = 0; i < table->notes.count; i++)
        write_paragraph(&arena, text, "· ", table->notes.items[i], width_col);
    arena_free(&arena);
}
