-- Version 3 keeps the metadata and the prompt that an item came with into each of its sets.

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
