-- Version 2 adds the corpus: the passages that scorers search for evidence.

-- Numbered from 1 without gaps. A passage is visible once a published segment covers it.
CREATE TABLE passage (
    id INTEGER PRIMARY KEY,
    uid BLOB NOT NULL UNIQUE,
    origin TEXT NOT NULL,
    url TEXT NOT NULL,
    title TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;

-- The inverted index, which can be rebuilt from `passage`. FTS5 took seconds to rank a question's words over
-- a million passages, since it looks up the length of each one that matches.

-- The passages after the segment before, up to `last_passage`. `digest` hashes all passages up to there, and
-- `lengths` holds the number of terms in each of its own, in two bytes, the low one first.
CREATE TABLE segment (
    last_passage INTEGER PRIMARY KEY,
    batch INTEGER NOT NULL,
    digest BLOB NOT NULL,
    lengths BLOB NOT NULL
) STRICT;

-- The `count` passages of one segment that have a term. `list` is varints of seven bits, the low ones first:
-- for each passage twice its distance from the one before (at first from `after_passage`), plus one if it
-- has the term more than once, in which case that number follows.
CREATE TABLE posting (
    id INTEGER PRIMARY KEY,
    after_passage INTEGER NOT NULL,
    term TEXT NOT NULL,
    count INTEGER NOT NULL,
    list BLOB NOT NULL
) STRICT;
CREATE INDEX posting_by_term ON posting (term, after_passage, count);
