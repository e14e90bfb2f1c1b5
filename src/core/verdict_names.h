/* How a verdict's origin and status are spelt in JSON. The first of each is the default, and is left out. */
#pragma once

static const char *const origin_names[] = {"imported", "person", "machine"};
static const char *const status_names[] = {"answered", "skipped", "unjudged"};
