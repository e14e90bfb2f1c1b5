-- Version 3 keeps the metadata and the prompt that an item came with into each of its sets, and indexes
-- labels and scores.

-- Every membership of an item but its first, which is number 0 and stands in `item` and `item_text`.
-- `meta` is NULL where only the set's name is known; the item's own metadata then stands in.
-- `facets` and `covers` are indexes, both JSON arrays: the facets of its set and metadata, and the numbers of
-- the earlier memberships that say nothing beyond it, and so no longer count.
CREATE TABLE membership (
    item INTEGER NOT NULL,
    number INTEGER NOT NULL,
    batch INTEGER NOT NULL,
    set_name TEXT NOT NULL,
    prompt INTEGER,
    facets TEXT,
    covers TEXT,
    meta TEXT,
    PRIMARY KEY (item, number)
) STRICT, WITHOUT ROWID;

INSERT INTO membership (item, number, batch, set_name)
SELECT item, row_number() OVER (PARTITION BY item ORDER BY batch, set_name), batch, set_name FROM other_set;
DROP TABLE other_set;

-- Indexes that find a rater's labels and scores within a window of items.

ALTER TABLE span RENAME TO span_before;
CREATE TABLE span (
    verdict INTEGER NOT NULL,
    number INTEGER NOT NULL,
    start_char INTEGER NOT NULL,
    end_char INTEGER NOT NULL,
    label TEXT,
    fine_label TEXT,
    rater TEXT NOT NULL,
    item INTEGER NOT NULL,
    PRIMARY KEY (verdict, number)
) STRICT, WITHOUT ROWID;
INSERT INTO span SELECT s.*, rater, item FROM span_before s JOIN verdict ON id = s.verdict;
DROP TABLE span_before;

CREATE INDEX span_by_label ON span (rater, label COLLATE NOCASE, item) WHERE label IS NOT NULL;
CREATE INDEX span_by_fine_label ON span (rater, fine_label COLLATE NOCASE, item) WHERE fine_label IS NOT NULL;
CREATE INDEX verdict_by_value ON verdict (rater, value COLLATE NOCASE, item) WHERE value IS NOT NULL;
-- A range of scores is not in the order of the items, so it is sought in each block of 1,024 of them.
CREATE INDEX verdict_by_score ON verdict (rater, item >> 10, score, item) WHERE score IS NOT NULL;

-- Tags are verdicts that judge nothing. In `verdict` and `rater` their task is '', and their status is
-- "unjudged". Those with one `step` are undone together.
ALTER TABLE verdict ADD COLUMN step TEXT;
CREATE INDEX verdict_by_step ON verdict (rater, step) WHERE step IS NOT NULL;

-- An index of the tags of the verdict `uid`, by the names that they were written under.
CREATE TABLE tag (
    item INTEGER NOT NULL,
    uid BLOB NOT NULL,
    name TEXT NOT NULL,
    generation INTEGER NOT NULL,
    batch INTEGER NOT NULL,
    PRIMARY KEY (item, uid, name, generation, batch)
) STRICT, WITHOUT ROWID;
CREATE INDEX tag_by_name ON tag (name, generation, item);

-- An index of the search tokens in a verdict's notes, which the program fills when it migrates a study.
CREATE TABLE note (
    item INTEGER NOT NULL,
    verdict INTEGER NOT NULL,
    batch INTEGER NOT NULL,
    tokens TEXT NOT NULL,
    PRIMARY KEY (item, verdict)
) STRICT, WITHOUT ROWID;

-- Removals and renames are records. They are applied to the tables above, so that a reader needs to know nothing
-- of them, and what was written is set aside here for as long as it differs.

-- All the memberships of an item as they were written. `item`, `item_text` and `membership` have the present ones.
CREATE TABLE written_membership (
    item INTEGER NOT NULL,
    number INTEGER NOT NULL,
    set_name TEXT NOT NULL,
    prompt INTEGER,
    meta TEXT,
    PRIMARY KEY (item, number)
) STRICT, WITHOUT ROWID;

-- `record` has its present form under the same uid, or nothing.
CREATE TABLE written_record (
    uid BLOB PRIMARY KEY,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    body TEXT NOT NULL
) STRICT;

-- The rest are indexes. A removed verdict keeps its row and `body`, with its `item` negated and no rater, and a
-- facet that only removed memberships have keeps its row, with a minus before its field.

CREATE TABLE removed_item (item INTEGER PRIMARY KEY) STRICT;

-- A verdict's JSON under the present names, where those differ.
CREATE TABLE renamed_verdict (
    verdict INTEGER PRIMARY KEY,
    body TEXT NOT NULL
) STRICT;

-- The keys of the memberships and verdicts that the record `removal` lists.
CREATE TABLE removed_key (
    key BLOB NOT NULL,
    removal TEXT NOT NULL,
    batch INTEGER NOT NULL,
    PRIMARY KEY (key, removal)
) STRICT, WITHOUT ROWID;
