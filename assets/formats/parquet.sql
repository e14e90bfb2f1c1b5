/* For DuckDB: prints a line that names the binary columns of the Parquet file on standard input, and then its
   rows as JSON Lines. Nothing else may be read, written or downloaded. */
SET autoinstall_known_extensions = false;
SET autoload_known_extensions = false;
SET temp_directory = '';
SET allowed_paths = ['/dev/stdin'];
SET enable_external_access = false;

CREATE VIEW file AS FROM read_parquet('/dev/stdin');

/* Hugging Face stores a ClassLabel as a number, and the names in the file's metadata. */
SET VARIABLE features = (
    SELECT try(decode(value)::JSON -> '$.info.features')
    FROM parquet_kv_metadata('/dev/stdin') WHERE key = 'huggingface' LIMIT 1);
CREATE MACRO class_name(number, names) AS
    CASE WHEN number >= 0 THEN coalesce(names[number::BIGINT + 1], number::VARCHAR) END;

CREATE TABLE fields AS
SELECT row_number() OVER () AS place, column_name AS name, column_type AS type,
    regexp_matches(type, 'BLOB($|[,)[])') AS has_bytes,
    getvariable('features')::JSON -> ('/' || replace(replace(name, '~', '~0'), '/', '~1')) AS feature,
    try_cast(coalesce(feature -> '$.names', feature -> '$.feature.names') AS VARCHAR[]) AS names
FROM (DESCRIBE file);
SET VARIABLE keys = (SELECT list(name ORDER BY place) FROM fields);
SET VARIABLE names = (SELECT list(names ORDER BY place) FROM fields);

/* Bytes that are no text become null: nested ones by a cast that cannot succeed. A FLOAT keeps its short
   spelling. */
SET VARIABLE selection = (
    SELECT 'SELECT json_object(' || string_agg(format('getvariable(''keys'')[{}], ', place) || CASE
        WHEN type = 'BLOB' THEN format('try(decode(#{}))', place)
        WHEN has_bytes THEN
            format('try_cast(#{} AS {})', place, regexp_replace(type, 'BLOB($|[,)[])', 'BOOLEAN\1', 'g'))
        WHEN names IS NOT NULL AND regexp_full_match(type, '[A-Z]*INT(EGER)?') THEN
            format('class_name(#{0}::BIGINT, getvariable(''names'')[{0}])', place)
        WHEN names IS NOT NULL AND regexp_full_match(type, '[A-Z]*INT(EGER)?\[\]') THEN
            format('[class_name(number, getvariable(''names'')[{0}]) FOR number IN #{0}]', place)
        WHEN type = 'FLOAT' THEN format('#{}::VARCHAR::DOUBLE', place)
        ELSE '#' || place
    END, ', ' ORDER BY place) || ') FROM file' FROM fields);

SELECT coalesce(string_agg(to_json(name), ', ' ORDER BY place), '') FROM fields WHERE has_bytes;
FROM query(getvariable('selection'));
