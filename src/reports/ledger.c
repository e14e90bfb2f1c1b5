/* Collects a report's tallies, notes and counts of what was left out. */
#include "ledger.h"

#include "assay/base/strings.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

size_t report_facet_count(const Report *report) {
    return MAX(report->facet_count, 1);
}

ReportSubject *ledger_subject(ReportRun *run, const char *name) {
    Ledger *ledger = run->ledger;
    const size_t number = map_number(run->arena, &ledger->subject_numbers, name, strlen(name));
    if (number == ledger->subjects.count)
        LIST_PUSH(run->arena, &ledger->subjects,
                  (ReportSubject){.name = arena_string(run->arena, name),
                                  .series = ARENA_NEW(run->arena, Series, report_facet_count(run->report))});
    return &ledger->subjects.items[number];
}

void report_name_subject(ReportRun *run, const char *name) {
    ledger_subject(run, name);
    run->ledger->named_count = run->ledger->subjects.count;
}

void ledger_drop_subject(ReportRun *run, const char *name) {
    Ledger *ledger = run->ledger;
    size_t kept = 0;
    for (size_t i = 0; i < ledger->subjects.count; i++)
        if (!string_equal(ledger->subjects.items[i].name, name))
            ledger->subjects.items[kept++] = ledger->subjects.items[i];
    ledger->named_count -= ledger->subjects.count - kept;
    ledger->subjects.count = kept;
    kept = 0;
    for (size_t i = 0; i < ledger->omissions.count; i++)
        if (!string_equal(ledger->omissions.items[i].who, name))
            ledger->omissions.items[kept++] = ledger->omissions.items[i];
    ledger->omissions.count = kept;
}

void report_tally_terms(ReportRun *run, Tally tally, const SumTerm *terms, size_t term_count) {
    Ledger *ledger = run->ledger;
    SumTerm *kept = ARENA_NEW(run->arena, SumTerm, term_count + 1);
    kept[0] = (SumTerm){0, (double)MAX(tally.units, 1)};
    for (size_t i = 0; i < term_count; i++) {
        kept[i + 1] = (SumTerm){terms[i].index + 1, terms[i].value};
        ledger->stat_count = MAX(ledger->stat_count, terms[i].index + 1);
    }
    const Observation observation = {ledger->scopes.count - 1, kept, term_count + 1};
    const char *verifier = tally.subject;
    if (tally.of)
        tally.subject = arena_printf(run->scratch, "%s\t%s", verifier, tally.of);
    ReportSubject *subject = ledger_subject(run, tally.subject);
    if (tally.of && !subject->of) {
        subject->verifier = arena_string(run->arena, verifier);
        subject->of = arena_string(run->arena, tally.of);
        ledger->has_of = true;
    }
    Series *series = &subject->series[tally.facet];
    LIST_PUSH(run->arena, &series->tallies, observation);
    for (size_t side = 0; side < 2; side++)
        if (string_equal(tally.subject, ledger->sides[side])) {
            tally.part = arena_string(run->scratch, tally.part);
            LIST_PUSH(run->scratch, &ledger->halves[side], (PendingTally){tally, observation});
        }
}

void report_tally(ReportRun *run, Tally tally, const double *stats) {
    SumTerm *terms = ARENA_NEW(run->scratch, SumTerm, run->report->stat_count);
    size_t count = 0;
    for (size_t i = 0; i < run->report->stat_count; i++)
        if (stats[i] != 0)
            terms[count++] = (SumTerm){i, stats[i]};
    report_tally_terms(run, tally, terms, count);
}

static Observation interleave(Arena *arena, Observation minuend, Observation subtrahend) {
    const Observation sides[2] = {minuend, subtrahend};
    SumTerm *terms = ARENA_NEW(arena, SumTerm, minuend.term_count + subtrahend.term_count);
    size_t count = 0;
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < sides[side].term_count; i++)
            terms[count++] = (SumTerm){2 * sides[side].terms[i].index + side, sides[side].terms[i].value};
    return (Observation){minuend.cluster, terms, count};
}

void ledger_end_item(ReportRun *run) {
    Ledger *ledger = run->ledger;
    PendingTallies *waiting = &ledger->halves[1];
    for (size_t i = 0; i < ledger->halves[0].count; i++) {
        const PendingTally *half = &ledger->halves[0].items[i];
        for (size_t j = 0; j < waiting->count; j++) {
            PendingTally *other = &waiting->items[j];
            if (other->tally.facet != half->tally.facet || !string_equal(other->tally.part, half->tally.part))
                continue;
            LIST_PUSH(run->arena, &ledger->difference.series[half->tally.facet].tallies,
                      interleave(run->arena, half->observation, other->observation));
            *other = waiting->items[--waiting->count];
            break;
        }
    }
    ledger->halves[0] = ledger->halves[1] = (PendingTallies){0};
}

ClusterKeys report_cluster_keys(const ReportRun *run) {
    return run->ledger->keys[run->ledger->place];
}

void report_leave_out(ReportRun *run, const char *who, const char *noun, const char *reason) {
    Ledger *ledger = run->ledger;
    /* What is left out of one group alone would be counted twice. */
    if (ledger->scopes.count && !ledger->scopes.items[ledger->scopes.count - 1].counts_in_all)
        return;
    const uint64_t key = hash_string(who, hash_string(noun, hash_string(reason, 0)));
    const size_t number = map_number(run->arena, &ledger->omission_numbers, &key, sizeof key);
    if (number == ledger->omissions.count)
        LIST_PUSH(run->arena, &ledger->omissions, (Omission){arena_string(run->arena, who), noun, reason, 0});
    ledger->omissions.items[number].count++;
}

static int compare_omissions(const void *a, const void *b) {
    const Omission *first = a, *second = b;
    const int order = strcmp(first->who, second->who);
    return order ? order : strcmp(first->reason, second->reason);
}

void ledger_note_omissions(ReportRun *run) {
    LIST_SORT(&run->ledger->omissions, compare_omissions);
    for (size_t i = 0; i < run->ledger->omissions.count; i++) {
        const Omission *omission = &run->ledger->omissions.items[i];
        report_note(run, "%s: left out %s %s.", omission->who,
                    string_counted(run->arena, omission->count, omission->noun), omission->reason);
    }
}

void report_note(ReportRun *run, const char *format, ...) {
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    const int length = vsnprintf(NULL, 0, format, arguments);
    const size_t size = (size_t)MAX(length, 0) + 1;
    char *note = arena_alloc(run->scratch, size, 1);
    (void)vsnprintf(note, size, format, again);
    va_end(again);
    va_end(arguments);
    if ((*map_put_string(run->arena, &run->ledger->noted, note))++ == 0)
        LIST_PUSH(run->arena, &run->ledger->notes, arena_string(run->arena, note));
}
