/* The file that a page sends back: every step that its person took there, in order.
 *
 *   {"assay_answers":1,"crc32":"1c291ca3","body":{
 *       "page": "...", "person": "a1", "plans": {TASK: as in RECORD_PACK},
 *       "lent": {ITEM: {ALIAS: VERDICT}},          uids: which verdict the page showed under each alias
 *       "steps": [{"item": ITEM, "at": 1700000000000, "verdict": {...}}]}}
 *
 * A step on what the person added in the page has a made-up ITEM, and beside it "added": {"kind", "text",
 * "lang", "culture", "type", "beside": an ITEM of that language and culture}.
 *
 * The checksum is of the body's bytes. It finds accidents, and is no signature. */
#pragma once

#include "assay/store/store.h"

/* Whether the file starts as JSON or a web page does, and so is meant for answer_file_open. */
bool answer_file_is_meant(const char *path);
/* A scratch study that is the ordinary pack of those steps, with its items from the study. It is as untrusted
 * as any. *strays counts the items that the study lacks. NULL on failure; the error names the file. */
Store *answer_file_open(Store *study, const char *path, int64_t *strays, Error *error);
