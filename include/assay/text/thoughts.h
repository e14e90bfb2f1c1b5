/* A reasoning model's thoughts, as they stand in its output between tags such as <think> and </think>. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t end_byte; /* where the answer starts; 0 if no thoughts come before it */
    bool is_cut;     /* no tag closes them, so there is no answer */
} Thoughts;

/* The thoughts that open the text. A chat template may have taken the opening tag away. */
Thoughts thoughts_leading(const char *text);
/* Whether the text starts with an opening tag. */
bool thoughts_open(const char *text);
