/* cmocka with the headers that it needs first, and the checks that many unit tests share. */
#pragma once

#include "assay/base/memory.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* Fails with the error's message unless the call succeeded. */
#define assert_ok(call, error)                                                                               \
    do {                                                                                                     \
        if (!(call)) {                                                                                       \
            fail_msg("%s", (error)->message);                                                                \
            __builtin_unreachable();                                                                         \
        }                                                                                                    \
    } while (0)

#define assert_contains(text, part)                                                                          \
    do {                                                                                                     \
        if (!strstr((text), (part)))                                                                         \
            fail_msg("\"%s\" lacks \"%s\"", (text), (part));                                                 \
    } while (0)

/* A test whose state is an Arena, freed afterwards: `Arena *arena = *state`. */
#define arena_test(function) cmocka_unit_test_setup_teardown(function, unit_make_arena, unit_free_arena)

int unit_make_arena(void **state);
int unit_free_arena(void **state);
/* A path in a new temporary folder, which goes when the arena does. */
const char *unit_path(Arena *arena, const char *name);
