-- Version 1 of the study file. A released version never changes: the next file migrates from it.
-- An id that is absent is the empty blob.

-- Long work that is not published yet: one row at most. Rows of other tables that carry its number
-- are hidden, deleting it publishes them, and a row written outside any batch carries 0.
CREATE TABLE batch (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    first_item INTEGER NOT NULL,
    first_text INTEGER NOT NULL,
    first_verdict INTEGER NOT NULL
) STRICT;

-- What is kept.

-- Sources and prompts, stored once each. Here and in `item` a number is never used twice, because the
-- search tables keep the tokens of an abandoned batch.
CREATE TABLE shared_text (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash BLOB NOT NULL UNIQUE,
    content TEXT NOT NULL
) STRICT;

CREATE TABLE item (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    batch INTEGER NOT NULL,
    uid BLOB NOT NULL,
    kind INTEGER NOT NULL,
    set_name TEXT NOT NULL,
    name TEXT NOT NULL,
    occurrence INTEGER NOT NULL,
    lang TEXT,
    source INTEGER,
    prompt INTEGER,
    source_key INTEGER NOT NULL,
    question_key INTEGER NOT NULL
) STRICT;
-- A uid covers the name, so this finds an item by either.
CREATE INDEX item_by_name ON item (name);

-- Apart from `item`, so that filters scan small rows.
CREATE TABLE item_text (
    item INTEGER PRIMARY KEY,
    question TEXT,
    output TEXT,
    text TEXT,
    english TEXT,
    lists TEXT,
    meta TEXT
) STRICT;

CREATE TABLE other_set (
    item INTEGER NOT NULL,
    set_name TEXT NOT NULL,
    batch INTEGER NOT NULL,
    PRIMARY KEY (item, set_name)
) STRICT, WITHOUT ROWID;

-- `body` is the verdict as JSON, without its words; the columns between `uid` and it index that.
CREATE TABLE verdict (
    id INTEGER PRIMARY KEY,
    batch INTEGER NOT NULL,
    item INTEGER NOT NULL,
    uid BLOB NOT NULL,
    task TEXT NOT NULL,
    rater TEXT NOT NULL,
    of_uid BLOB NOT NULL,
    part TEXT,
    repeat INTEGER NOT NULL,
    origin INTEGER NOT NULL,
    run BLOB NOT NULL,
    undoes BLOB NOT NULL,
    status INTEGER NOT NULL,
    flagged INTEGER NOT NULL,
    span_count INTEGER,
    value TEXT,
    score REAL,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX verdict_by_item ON verdict (item, uid);
CREATE INDEX verdict_by_rater ON verdict (rater, item);
CREATE INDEX verdict_by_person ON verdict (rater, task) WHERE origin = 1;
CREATE INDEX verdict_set_aside ON verdict (item) WHERE flagged OR status = 1;

CREATE TABLE verdict_words (
    verdict INTEGER PRIMARY KEY,
    packed BLOB NOT NULL
) STRICT;

CREATE TABLE record (
    id INTEGER PRIMARY KEY,
    batch INTEGER NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    uid BLOB NOT NULL,
    run BLOB NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (kind, name, version, uid)
) STRICT;

-- Indexes, which can all be rebuilt from the tables above.

CREATE TABLE replacement (
    item INTEGER NOT NULL,
    replaced BLOB NOT NULL,
    batch INTEGER NOT NULL,
    PRIMARY KEY (item, replaced, batch)
) STRICT, WITHOUT ROWID;

CREATE TABLE span (
    verdict INTEGER NOT NULL,
    number INTEGER NOT NULL,
    start_char INTEGER NOT NULL,
    end_char INTEGER NOT NULL,
    label TEXT,
    fine_label TEXT,
    PRIMARY KEY (verdict, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE rater (
    name TEXT NOT NULL,
    task TEXT NOT NULL,
    run BLOB NOT NULL,
    origin INTEGER NOT NULL,
    has_words INTEGER NOT NULL,
    batch INTEGER NOT NULL,
    type TEXT NOT NULL,
    PRIMARY KEY (name, task, run, origin, has_words, batch)
) STRICT, WITHOUT ROWID;

-- A field ("set", "kind", "lang" or "meta.KEY") with one of its values.
CREATE TABLE facet (
    id INTEGER PRIMARY KEY,
    batch INTEGER NOT NULL,
    field TEXT NOT NULL,
    value TEXT NOT NULL,
    number REAL
) STRICT;
CREATE INDEX facet_by_value ON facet (field, value COLLATE NOCASE);

CREATE TABLE item_facet (
    facet INTEGER NOT NULL,
    item INTEGER NOT NULL,
    PRIMARY KEY (facet, item)
) STRICT, WITHOUT ROWID;

-- The text is cut into tokens before it gets here, so the tokenizer only splits at spaces.
CREATE VIRTUAL TABLE item_search USING fts5 (tokens, content = '', columnsize = 0, tokenize = 'ascii');
CREATE VIRTUAL TABLE source_search USING fts5 (tokens, content = '', columnsize = 0, tokenize = 'ascii');
