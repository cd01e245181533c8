-- The steps of an adoption. Each has the statement that undoes it.

CREATE TYPE @home@.snowid_step AS (statement text, lock text, rewrites_table boolean, undo text, note text);
COMMENT ON TYPE @home@.snowid_step IS 'internal: a step of a plan';

-- The columns, other than those of `keys`, whose defaults draw on a sequence.
CREATE FUNCTION @home@.snowid_other_users(sequence regclass, keys @home@.snowid_key[]) RETURNS text STABLE
BEGIN ATOMIC
  SELECT string_agg(format('%s.%I', a.attrelid::regclass, a.attname), ', ' ORDER BY a.attrelid, a.attnum)
    FROM (SELECT classid, objid FROM pg_depend WHERE (refclassid, refobjid) = ('pg_class'::regclass, sequence) OFFSET 0) AS used
    JOIN pg_attrdef d ON (d.tableoid, d.oid) = (used.classid, used.objid)
    JOIN pg_attribute a ON (a.attrelid, a.attnum) = (d.adrelid, d.adnum)
   WHERE a.attinhcount = 0 AND (@home@.snowid_key_info(a.attrelid, a.attname)).format IS NULL
     AND NOT EXISTS (SELECT FROM unnest(keys) AS k WHERE (k.rel::oid, k.number) = (a.attrelid, a.attnum));
END;
COMMENT ON FUNCTION @home@.snowid_other_users IS 'internal: what else uses a sequence';

-- The sequence through which keep_lastval reports a key's IDs.
CREATE FUNCTION @home@.snowid_lastval_sequence(key @home@.snowid_key) RETURNS text STABLE
RETURN coalesce((key).sequence::text, (
  SELECT format('%s.%I', relnamespace::regnamespace, format('%s_%s_seq', relname, (key).name)::name) FROM pg_class WHERE oid = (key).rel));
COMMENT ON FUNCTION @home@.snowid_lastval_sequence IS 'internal: the name of a key''s sequence';

-- Sets a sequence past the key's last value from before Snowflakes.
CREATE FUNCTION @home@.snowid_catch_up(key @home@.snowid_key, least_value text) RETURNS text STABLE
RETURN (SELECT format('SELECT pg_catalog.setval(%L, max(%I)) FROM %s WHERE %2$I BETWEEN %4$s AND %5$s', (key).sequence,
                      (key).name, (key).rel, least_value, least(seqmax, (key).next_id / 2))
          FROM pg_sequence WHERE seqrelid = (key).sequence AND seqincrement > 0);
COMMENT ON FUNCTION @home@.snowid_catch_up IS 'internal: a part of an undo';

CREATE FUNCTION @home@.snowid_identity_step(key @home@.snowid_key) RETURNS SETOF @home@.snowid_step
BEGIN ATOMIC
  SELECT format('ALTER TABLE %s ALTER COLUMN %I DROP IDENTITY', (key).rel, (key).name), 'ACCESS EXCLUSIVE', false,
         -- The second part allows for rows that come between this plan and its run.
         concat_ws('; ', @home@.snowid_identity((key).rel, (key).number, false),
                   @home@.snowid_catch_up(key, format('(SELECT last_value FROM %s)', (key).sequence))),
         concat_ws(' ', format('Drops the sequence %s.', (key).sequence), CASE attidentity WHEN 'a' THEN
           'GENERATED ALWAYS is lost: an INSERT or UPDATE that gives its own value is no longer refused.' END)
    FROM pg_attribute WHERE (attrelid, attnum) = ((key).rel, (key).number) AND (key).is_identity;
END;
COMMENT ON FUNCTION @home@.snowid_identity_step IS 'internal: drops an identity';

-- Frameworks reset a key's sequence to max(id), so one that stays must hold a Snowflake.
CREATE FUNCTION @home@.snowid_sequence_step(key @home@.snowid_key, is_shared boolean) RETURNS SETOF @home@.snowid_step
BEGIN ATOMIC
  SELECT concat_ws('; ', format('CREATE SEQUENCE %s', name), format('ALTER SEQUENCE %s OWNER TO %s', name, relowner::regrole),
                   format('ALTER SEQUENCE %s OWNED BY %s.%I', name, (key).rel, (key).name),
                   @home@.snowid_sequence_trimmings((key).sequence)),
         'ACCESS SHARE', false, 'DROP SEQUENCE ' || name, 'lastval() and currval() give the IDs through this sequence.'
    FROM pg_class, @home@.snowid_lastval_sequence(key) AS name
   WHERE oid = (key).rel AND (key).keeps_lastval AND ((key).is_identity OR (key).sequence IS NULL)
  UNION ALL
  SELECT format('ALTER SEQUENCE %s AS bigint%s', (key).sequence,
                CASE WHEN has_own_limit AND NOT is_shared THEN ' MAXVALUE 9223372036854775807' END),
         'SHARE ROW EXCLUSIVE', false,
         concat_ws('; ',
           format('SELECT pg_catalog.setval(%L, %s) FROM %1$s WHERE last_value > %3$s', (key).sequence,
                  least(seqmax, coalesce((@home@.snowid_try(format('SELECT last_value FROM %s', (key).sequence))).value::bigint, seqstart)),
                  seqmax),
           format('ALTER SEQUENCE %s AS %s MINVALUE %s MAXVALUE %s', (key).sequence, seqtypid::regtype, seqmin, seqmax),
           @home@.snowid_catch_up(key, format('(SELECT last_value FROM %s)', (key).sequence))),
         'Tools that reset the sequence to the highest key need it this wide.'
    FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid, CAST(seqmax < @home@.snowid_highest_of(seqtypid) AS boolean) AS has_own_limit
   WHERE seqrelid = (key).sequence AND NOT (key).is_identity AND pg_has_role(relowner, 'USAGE')
     AND (seqtypid <> 'bigint'::regtype OR has_own_limit AND NOT is_shared);
END;
COMMENT ON FUNCTION @home@.snowid_sequence_step IS 'internal: makes or widens a key''s sequence';

CREATE FUNCTION @home@.snowid_default_step(key @home@.snowid_key, other_users text) RETURNS SETOF @home@.snowid_step
BEGIN ATOMIC
  -- The statement reaches every partition and child, and some may have had a default of their own.
  WITH RECURSIVE family (rel, depth) AS (
    SELECT (key).rel::oid, 0
    UNION ALL
    SELECT child.inhrelid, depth + 1 FROM family, LATERAL (SELECT inhrelid FROM pg_inherits WHERE inhparent = rel OFFSET 0) AS child
  ), defaults AS (
    SELECT rel::regclass, depth, (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
                                   WHERE (attrelid, attname) = (rel, (key).name)) AS old_default
      FROM family
  )
  SELECT format('ALTER TABLE %s ALTER COLUMN %I SET DEFAULT %s.%s_generate(%s)', (key).rel, (key).name, @home@.snowid_home(), (key).format,
                CASE WHEN (key).keeps_lastval THEN format('%L, %L', (key).layout, @home@.snowid_lastval_sequence(key))
                     ELSE quote_literal(nullif((key).layout::text, 'default')) END),
         'ACCESS EXCLUSIVE', false,
         (SELECT string_agg(format('ALTER TABLE %s%s ALTER COLUMN %I %s', CASE WHEN depth > 0 THEN 'ONLY ' END, rel, (key).name,
                                   coalesce('SET DEFAULT ' || old_default, 'DROP DEFAULT')), '; ' ORDER BY depth, rel)
            FROM defaults WHERE depth = 0 OR old_default IS DISTINCT FROM (SELECT old_default FROM defaults WHERE depth = 0)),
         concat_ws(' ',
           CASE WHEN (key).format <> 'snowflake' THEN 'Existing values stay as they are: random ones remain unordered, and have no time.'
                WHEN NOT (key).keeps_lastval THEN
                  'lastval() and currval() no longer give this table''s IDs: use RETURNING, or pass keep_lastval => true.' END,
           CASE WHEN @home@.snowflake_max('infinity', (key).layout) >= 2 ^ 53 + 2 THEN
             'New IDs exceed JavaScript''s 53 bits: send them as strings, or pass layout => ''js53''.' END,
           (SELECT format('Sequence %s has INCREMENT %s, so an application may take IDs from it in blocks, as Hibernate''s '
                          'pooled allocation does. It must use the column''s default instead.', (key).sequence, seqincrement)
              FROM pg_sequence WHERE seqrelid = (key).sequence AND seqincrement > 1),
           format('Sequence %s stays, and is still used by ', (key).sequence) || other_users || '.')
   WHERE NOT (key).is_ours OR (key).keeps_lastval;
END;
COMMENT ON FUNCTION @home@.snowid_default_step IS 'internal: sets a key''s default';

-- One statement for each table, so that it is rewritten once.
CREATE FUNCTION @home@.snowid_rewrite_step(relation regclass, names name[], mending text) RETURNS SETOF @home@.snowid_step
BEGIN ATOMIC
  SELECT concat_ws('; ', format('ALTER TABLE %s %s', relation, string_agg(change || 'bigint', ', ' ORDER BY attnum)), mending),
         'ACCESS EXCLUSIVE', true,
         concat_ws('; ', format('ALTER TABLE %s %s', relation, string_agg(change || atttypid::regtype::text, ', ' ORDER BY attnum)), mending),
         'Rewrites the table and its indexes, and checks its foreign keys again. Applications must '
         'read these columns as 64 bits. The undo fails once they hold a Snowflake.'
    FROM pg_attribute, format('ALTER COLUMN %I TYPE ', attname) AS change
   WHERE attrelid = relation AND attname = ANY (names) AND attinhcount = 0
  HAVING count(*) > 0;
END;
COMMENT ON FUNCTION @home@.snowid_rewrite_step IS 'internal: widens the columns of a table';

-- What PostgreSQL loses of an object that it rebuilds by itself.
CREATE FUNCTION @home@.snowid_mending(dependent @home@.snowid_dependent) RETURNS text STABLE
BEGIN ATOMIC
  SELECT nullif(concat_ws('; ', @home@.snowid_partition_index_trimmings(index), CASE
           WHEN (dependent).kind = 'statistics' OR (dependent).kind = 'index' AND (dependent).rehearsal IS NOT NULL
           THEN (dependent).trimmings END), '')
    FROM coalesce(CASE (dependent).kind WHEN 'index' THEN (dependent).object END,
                  (SELECT conindid FROM pg_constraint
                    WHERE (dependent).kind IN ('primary key', 'unique', 'exclusion') AND oid = (dependent).object)) AS index;
END;
COMMENT ON FUNCTION @home@.snowid_mending IS 'internal: restores what ALTER COLUMN TYPE loses';
