/* How an output is known that had an error put into it on purpose. */
#pragma once

/* The key of its metadata that says what made the error. */
#define META_SYNTHETIC "synthetic"
/* The rater, a machine, whose span is the error. */
#define RATER_SYNTHETIC "synthetic"
