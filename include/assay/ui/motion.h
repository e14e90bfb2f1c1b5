/* The movements that lists and text panes share, and their rows for a table of actions. The handler gets
 * the motion from app_argument. */
#pragma once

typedef enum {
    MOTION_UP,
    MOTION_DOWN,
    MOTION_PAGE_UP,
    MOTION_PAGE_DOWN,
    MOTION_FIRST,
    MOTION_LAST,
    MOTION_WORD_LEFT, /* left and right are as on the screen, also in right-to-left text */
    MOTION_WORD_RIGHT,
    MOTION_CLUSTER_LEFT,
    MOTION_CLUSTER_RIGHT
} Motion;

// clang-format off
/* `bar_label` goes beside the arrows in the key bar, and may be NULL. */
#define VERTICAL_ACTIONS(handler, bar_label)                                                                 \
    {"down", "Down j", (bar_label), "Move down", .run = (handler), .argument = MOTION_DOWN, .cap = "↑↓"},    \
    {"up", "Up k", NULL, "Move up", .run = (handler), .argument = MOTION_UP},                                \
    {"page-down", "PgDn Ctrl-F", NULL, "Move down a page", .run = (handler), .argument = MOTION_PAGE_DOWN},  \
    {"page-up", "PgUp Ctrl-B", NULL, "Move up a page", .run = (handler), .argument = MOTION_PAGE_UP},        \
    {"first", "Home g", NULL, "Go to the start", .run = (handler), .argument = MOTION_FIRST},                \
    {"last", "End G", NULL, "Go to the end", .run = (handler), .argument = MOTION_LAST}

#define TEXT_ACTIONS(handler, bar_label)                                                                     \
    {"word-right", "Right l", (bar_label), "Move a word to the right", .run = (handler),                     \
     .argument = MOTION_WORD_RIGHT, .cap = "←→"},                                                            \
    {"word-left", "Left h", NULL, "Move a word to the left", .run = (handler),                               \
     .argument = MOTION_WORD_LEFT},                                                                          \
    {"letter-right", "Shift-Right L .", NULL, "Move a letter to the right", .run = (handler),                \
     .argument = MOTION_CLUSTER_RIGHT},                                                                      \
    {"letter-left", "Shift-Left H ,", NULL, "Move a letter to the left", .run = (handler),                   \
     .argument = MOTION_CLUSTER_LEFT},                                                                       \
    VERTICAL_ACTIONS(handler, NULL)
// clang-format on
