/* Reads each part as a condition of --fail-if, and applies it to a small table. */
#include "assay/core/table/gate.h"
#include "fuzz/fuzz.h"

static Table make_table(Arena *arena) {
    Table table = {0};
    table_add_column(arena, &table, (Column){.key = "group", .heading = "Group"});
    table_add_column(arena, &table, (Column){.key = "n", .heading = "n", .kind = COLUMN_COUNT});
    table_add_column(arena, &table, (Column){.key = "faulty", .heading = "Faulty", .kind = COLUMN_SHARE});
    table_add_interval(arena, &table);
    for (int i = 0; i < 3; i++) {
        TableRow *row = table_add_row(arena, &table);
        row->cells[0].text = i ? "food and drink" : "all";
        row->cells[1].number = i;
        row->cells[2].number = 0.25;
        row->is_difference = i == 2;
    }
    return table;
}

bool fuzz_target(Arena *arena, const FuzzInput *input, Error *error) {
    const Table table = make_table(arena);
    for (size_t i = 0; i < input->parts.count; i++) {
        const Part *part = &input->parts.items[i];
        Gate gate;
        GateResult result;
        if (!gate_parse(arena, fuzz_text(arena, part->data, part->size), &gate, error) ||
            !gate_check(arena, &gate, &table, error) || !gate_apply(arena, &gate, &table, &result, error))
            return false;
        assert_true(result.tested_count > 0 && result.offences.count <= result.tested_count);
    }
    return true;
}
