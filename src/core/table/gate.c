/* Reads the conditions of --fail-if, and finds the rows that meet them. */
#include "assay/core/table/gate.h"

#include "assay/base/strings.h"

#include <math.h>
#include <string.h>

#define JOINER " and "
#define SIGNS "<>=!"

/* 0.4 - 0.3 is not above 0.1. */
static const double ROUNDING = 1e-12;

static const struct {
    const char *sign;
    unsigned orders;
} operators[] = {
    {">=", GATE_ABOVE | GATE_EQUAL},
    {"<=", GATE_BELOW | GATE_EQUAL},
    {"!=", GATE_BELOW | GATE_ABOVE},
    {"==", GATE_EQUAL},
    {">", GATE_ABOVE},
    {"<", GATE_BELOW},
    {"=", GATE_EQUAL},
};

static bool parse_term(Arena *arena, const char *text, GateTerm *term, Error *error) {
    const char *sign = text + strcspn(text, SIGNS);
    term->key = string_trim(arena, arena_copy(arena, text, (size_t)(sign - text)));
    if (!*sign)
        return error_usage(
            error,
            "it compares nothing. Put it in quotes, as in '%s>0.1': without them the shell takes "
            "> for a redirection, and makes a file of the number",
            *term->key ? term->key : "faulty");
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (!string_starts(sign, operators[i].sign))
            continue;
        term->orders = operators[i].orders;
        term->value = string_trim(arena, sign + strlen(operators[i].sign));
        if (*term->key && *term->value && !strchr(SIGNS, *term->value))
            return true;
        break;
    }
    return error_usage(error, "write a key, one of > >= < <= = != and a number, as in 'faulty>0.1'");
}

/* The first that stands before a key and a sign, since a group may be called "food and drink". */
static const char *find_joiner(const char *text) {
    for (const char *at = strstr(text, JOINER); at; at = strstr(at + 1, JOINER)) {
        const char *after = at + strlen(JOINER);
        after += strspn(after, " ");
        after += strcspn(after, " " SIGNS);
        after += strspn(after, " ");
        if (*after && strchr(SIGNS, *after))
            return at;
    }
    return NULL;
}

bool gate_parse(Arena *arena, const char *text, Gate *gate, Error *error) {
    *gate = (Gate){.text = text};
    for (const char *at = text; at;) {
        const char *end = find_joiner(at);
        GateTerm term;
        if (!parse_term(arena, end ? arena_copy(arena, at, (size_t)(end - at)) : at, &term, error))
            return error_prefix(error, "--fail-if %s", text);
        LIST_PUSH(arena, &gate->terms, term);
        at = end ? end + strlen(JOINER) : NULL;
    }
    return true;
}

static const Column *find_column(const Table *table, const char *key) {
    for (size_t i = 0; i < table->columns.count; i++)
        if (string_equal(table->columns.items[i].key, key))
            return &table->columns.items[i];
    return NULL;
}

static bool is_text(const Table *table, const GateTerm *term) {
    return find_column(table, term->key)->kind == COLUMN_TEXT;
}

static bool check_term(Arena *arena, const GateTerm *term, const Table *table, Error *error) {
    StringList keys = {0};
    double number = 0;
    for (size_t i = 0; i < table->columns.count; i++)
        LIST_PUSH(arena, &keys, table->columns.items[i].key);
    if (!strings_contain(&keys, term->key))
        return strings_unknown(error, ERROR_USAGE, "key", term->key, &keys);
    if (is_text(table, term))
        return term->orders == GATE_EQUAL || term->orders == (GATE_BELOW | GATE_ABOVE) ||
               error_usage(error, "%s is text, which only = and != compare", term->key);
    return string_to_number(term->value, &number) ||
           error_usage(error, "\"%s\" is no number%s", term->value,
                       string_ends(term->value, "%") ? "; write a share as a fraction, such as 0.1" : "");
}

bool gate_check(Arena *arena, const Gate *gate, const Table *table, Error *error) {
    bool has_number = false;
    for (size_t i = 0; i < gate->terms.count; i++) {
        if (!check_term(arena, &gate->terms.items[i], table, error))
            return error_prefix(error, "--fail-if %s", gate->text);
        has_number |= !is_text(table, &gate->terms.items[i]);
    }
    return has_number ||
           error_usage(error, "--fail-if %s only chooses rows; add a metric, as in 'n<30 and %s'", gate->text,
                       gate->text);
}

static double limit_of(const GateTerm *term) {
    double limit = NAN;
    (void)string_to_number(term->value, &limit);
    return limit;
}

static const char *name_row(Arena *arena, const Table *table, const TableRow *row) {
    StringList words = {0};
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        if (column->kind == COLUMN_TEXT && column->heading && row->cells[i].text)
            LIST_PUSH(arena, &words, arena_printf(arena, "%s=%s", column->key, row->cells[i].text));
    }
    return strings_join(arena, &words, ", ");
}

static bool is_chosen(const Gate *gate, const Table *table, const TableRow *row) {
    for (size_t i = 0; i < gate->terms.count; i++) {
        const GateTerm *term = &gate->terms.items[i];
        if (is_text(table, term) &&
            string_equal(table_cell(table, row, term->key).text, term->value) != (term->orders == GATE_EQUAL))
            return false;
    }
    return true;
}

/* A limit on a metric says nothing of a difference in it, unless only a difference is likely to reach it. */
static bool is_passed_over(const Gate *gate, const Table *table, const TableRow *row) {
    for (size_t i = 0; i < gate->terms.count; i++) {
        const GateTerm *term = &gate->terms.items[i];
        if (is_text(table, term) ? term->orders == GATE_EQUAL && !string_equal(term->key, "group")
                                 : row->is_difference && (limit_of(term) < 0 || (limit_of(term) == 0 &&
                                                                                 term->orders == GATE_BELOW)))
            return false;
    }
    return row->is_difference;
}

static bool is_mostly_left_out(const Gate *gate, const Table *table, const TableRow *row) {
    for (size_t i = 0; i < gate->terms.count; i++)
        if (string_equal(gate->terms.items[i].key, GATE_LEFT_OUT) ||
            string_equal(gate->terms.items[i].key, "n"))
            return false;
    return table_cell(table, row, GATE_LEFT_OUT).number > table_cell(table, row, "n").number;
}

/* Returns the key of a metric that the row lacks, or NULL. */
static const char *test_row(Arena *arena, const Gate *gate, const Table *table, const TableRow *row,
                            GateResult *result) {
    StringList values = {0};
    const char *undefined = NULL;
    bool meets_all = true;
    for (size_t i = 0; i < gate->terms.count; i++) {
        const GateTerm *term = &gate->terms.items[i];
        if (is_text(table, term))
            continue;
        const double number = table_cell(table, row, term->key).number, excess = number - limit_of(term);
        const GateOrder order = excess > ROUNDING ? GATE_ABOVE : excess < -ROUNDING ? GATE_BELOW : GATE_EQUAL;
        /* A count of 0 among no items is no evidence, though n itself is. */
        if (!isfinite(number) || (table_cell(table, row, "n").number == 0 && !string_equal(term->key, "n")))
            undefined = term->key;
        meets_all &= (term->orders & order) != 0;
        LIST_PUSH(arena, &values, arena_printf(arena, "%s is %.6g", term->key, number));
    }
    result->tested_count += !undefined && (meets_all || !is_mostly_left_out(gate, table, row));
    if (meets_all && !undefined)
        LIST_PUSH(
            arena, &result->offences,
            arena_printf(arena, "%s: %s", name_row(arena, table, row), strings_join(arena, &values, ", ")));
    return undefined;
}

static void remark(Arena *arena, GateResult *result, const StringList *rows, const char *reason) {
    enum { MOST_NAMED = 3 };
    const StringList first = {.items = rows->items, .count = MIN(rows->count, MOST_NAMED)};
    if (rows->count)
        LIST_PUSH(arena, &result->remarks,
                  arena_printf(arena, "%s: %s%s", reason, strings_join(arena, &first, "; "),
                               rows->count > first.count
                                   ? arena_printf(arena, "; and %zu more", rows->count - first.count)
                                   : ""));
}

bool gate_apply(Arena *arena, const Gate *gate, const Table *table, GateResult *result, Error *error) {
    StringList all = {0}, lacking = {0}, passed_over = {0}, thin = {0};
    const char *undefined = NULL;
    *result = (GateResult){0};
    for (size_t i = 0; i < table->rows.count; i++) {
        const TableRow *row = &table->rows.items[i];
        const char *name = name_row(arena, table, row);
        LIST_PUSH(arena, &all, name);
        if (!is_chosen(gate, table, row))
            continue;
        if (is_passed_over(gate, table, row)) {
            LIST_PUSH(arena, &passed_over, name);
            continue;
        }
        const char *key = test_row(arena, gate, table, row, result);
        if (key)
            LIST_PUSH(arena, &lacking, name);
        else if (is_mostly_left_out(gate, table, row))
            LIST_PUSH(arena, &thin, name);
        undefined = string_or(key, undefined);
    }
    remark(arena, result, &lacking, arena_printf(arena, "%s is undefined", string_or(undefined, "")));
    remark(arena, result, &passed_over, "not tested unless the condition names them");
    remark(arena, result, &thin, "most inputs were left out");
    if (result->tested_count)
        return true;
    if (table->rows.count == 0)
        return error_set(error, "--fail-if %s tested nothing: the report has no rows", gate->text);
    if (thin.count)
        return error_set(
            error,
            "--fail-if %s cannot pass: most inputs were left out (%s), and the notes say why. To "
            "accept a sample, write '%s and " GATE_LEFT_OUT ">=0'",
            gate->text, thin.items[0], gate->text);
    if (undefined)
        return error_set(error,
                         "--fail-if %s tested nothing: %s is undefined in every row; the notes say why",
                         gate->text, undefined);
    return error_set(error, "--fail-if %s tested nothing: it chooses none of the rows (%s)", gate->text,
                     strings_join(arena, &all, "; "));
}
