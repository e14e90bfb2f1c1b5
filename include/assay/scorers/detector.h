/* The recommended span scorers, as other scorers' defaults use them. */
#pragma once

/* The base of the shipped adapter. Other scorers default to it too, so that one download serves them all. */
#define VERIFIER_MODEL "cross-encoder/nli-deberta-v3-base"
