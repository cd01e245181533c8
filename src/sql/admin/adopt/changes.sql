-- The changes that an adoption makes. Each has the statement that undoes it.

-- Sets a sequence past the key's last value from before Snowflakes.
CREATE FUNCTION @home@._snowid_catch_up(key @home@._snowid_key) RETURNS text STABLE
BEGIN ATOMIC
  SELECT format('SELECT pg_catalog.setval(%1$L, max(%2$I)) FROM %3$s '
                'WHERE %2$I BETWEEN (SELECT last_value FROM %1$s) AND %4$s',
                (key).sequence, (key).name, (key).rel, least(seqmax, (key).next_id / 2))
    FROM pg_sequence
   WHERE seqrelid = (key).sequence AND seqincrement > 0;
END;

CREATE FUNCTION @home@._snowid_counted(key @home@._snowid_key) RETURNS bigint
RETURN (@home@._snowid_ask('last_value', (key).sequence)).value::bigint;

CREATE FUNCTION @home@._snowid_drop_identity(key @home@._snowid_key)
RETURNS SETOF @home@._snowid_step ROWS 1
BEGIN ATOMIC
  SELECT @home@._snowid_change(
           format('ALTER TABLE %s ALTER COLUMN %I DROP IDENTITY', (key).rel, (key).name),
           'ACCESS EXCLUSIVE',
           -- The second part allows for rows that come between this plan and its run.
           undo => @home@._snowid_script(@home@._snowid_identity((key).rel, (key).name),
                                         @home@._snowid_catch_up(key)),
           note => format('Drops the sequence %s.', (key).sequence))
   WHERE (key).is_identity;
END;

CREATE FUNCTION @home@._snowid_make_lastval_sequence(key @home@._snowid_key)
RETURNS SETOF @home@._snowid_step STABLE ROWS 1
BEGIN ATOMIC
  SELECT @home@._snowid_change(
           @home@._snowid_script(
             format('CREATE SEQUENCE %s', name),
             format('ALTER SEQUENCE %s OWNER TO %s', name, @home@._snowid_owner_of((key).rel)),
             format('ALTER SEQUENCE %s OWNED BY %s.%I', name, (key).rel, (key).name),
             @home@._snowid_sequence_properties((key).sequence)),
           'ACCESS SHARE',
           undo => 'DROP SEQUENCE ' || name,
           note => 'lastval() and currval() give the IDs through this sequence.')
    FROM @home@._snowid_lastval_sequence(key) AS name
   WHERE (key).keeps_lastval AND ((key).is_identity OR (key).sequence IS NULL);
END;

-- Frameworks reset a key's sequence to max(id), so one that stays must hold a Snowflake.
CREATE FUNCTION @home@._snowid_widen_sequence(key @home@._snowid_key, is_shared boolean)
RETURNS SETOF @home@._snowid_step ROWS 1
BEGIN ATOMIC
  SELECT @home@._snowid_change(
           format('ALTER SEQUENCE %s AS bigint%s', (key).sequence,
                  CASE WHEN lifts_limit THEN ' MAXVALUE 9223372036854775807' END),
           'SHARE ROW EXCLUSIVE',
           undo => @home@._snowid_script(
             format('SELECT pg_catalog.setval(%L, %s) FROM %1$s WHERE last_value > %3$s',
                    (key).sequence, least(seqmax, coalesce(@home@._snowid_counted(key), seqstart)),
                    seqmax),
             format('ALTER SEQUENCE %s AS %s MINVALUE %s MAXVALUE %s',
                    (key).sequence, seqtypid::regtype, seqmin, seqmax),
             @home@._snowid_catch_up(key)),
           note => 'Tools that reset the sequence to the highest key need it this wide.')
    FROM pg_sequence,
         LATERAL (SELECT seqmax < @home@._snowid_highest_of(seqtypid) AND NOT is_shared)
           AS own (lifts_limit)
   WHERE seqrelid = (key).sequence AND NOT (key).is_identity
     AND @home@._snowid_caller_owns((key).sequence)
     AND (seqtypid <> 'bigint'::regtype OR lifts_limit);
END;

-- In the portable edition, the role that installed snowid sets the sequence for those who insert.
CREATE FUNCTION @home@._snowid_entrust_sequence(key @home@._snowid_key)
RETURNS SETOF @home@._snowid_step STABLE ROWS 1
BEGIN ATOMIC
  SELECT @home@._snowid_change(
           format('GRANT UPDATE ON SEQUENCE %s TO %s', name, installer), 'ACCESS SHARE',
           undo => format('REVOKE UPDATE ON SEQUENCE %s FROM %s', name, installer),
           note => 'That role sets it for those who insert.')
    FROM @home@._snowid_lastval_sequence(key) AS name,
         CAST(@home@._snowid_installer() AS regrole) AS installer
   WHERE (key).keeps_lastval
     AND NOT pg_has_role(installer::oid, @home@._snowid_owner_of((key).rel)::oid, 'USAGE');
END;

-- For a moment in each insert the sequence stands a step below its ID, where a dump may find it.
CREATE FUNCTION @home@._snowid_close_sequence(key @home@._snowid_key)
RETURNS SETOF @home@._snowid_step ROWS 1
BEGIN ATOMIC
  SELECT @home@._snowid_change(
           format('ALTER SEQUENCE %1$s INCREMENT 9223372036854775807 MINVALUE -9223372036854775807 '
                  'CACHE 1 NO CYCLE%2$s; '
                  'SELECT pg_catalog.setval(%1$L, greatest(last_value, 1)) FROM %1$s',
                  name, ' START ' || CASE WHEN NOT (key).is_ours OR (key).keeps_lastval THEN
                    greatest(counted, 1)::text
                  END),
           'SHARE ROW EXCLUSIVE',
           undo => CASE WHEN stays THEN @home@._snowid_script(
             format('SELECT pg_catalog.setval(%L, %s, %s)', name, counted,
                    (@home@._snowid_ask('is_called', seqrelid)).value),
             format('ALTER SEQUENCE %s INCREMENT %s MINVALUE %s CACHE %s %s START %s', name,
                    seqincrement, seqmin, seqcache,
                    CASE WHEN seqcycle THEN 'CYCLE' ELSE 'NO CYCLE' END, seqstart),
             @home@._snowid_catch_up(key))
           END,
           note => 'From here on nextval() fails on it, so that nothing makes keys beside snowid.')
    FROM @home@._snowid_lastval_sequence(key) AS name,
         @home@._snowid_counted(key) AS counted,
         LATERAL (SELECT NOT (key).is_identity AND (key).sequence IS NOT NULL) AS old (stays)
    LEFT JOIN pg_sequence ON seqrelid = (key).sequence
   WHERE CASE
           WHEN stays THEN
             @home@._snowid_caller_owns(seqrelid) AND NOT @home@._snowid_is_closed(seqrelid)
           ELSE (key).keeps_lastval
         END;
END;

-- A new default reaches every partition and child, and some may have had one of their own.
CREATE FUNCTION @home@._snowid_old_defaults(key @home@._snowid_key) RETURNS text STABLE
BEGIN ATOMIC
  SELECT string_agg(
           format('ALTER TABLE %s%s ALTER COLUMN %I %s', CASE WHEN depth > 0 THEN 'ONLY ' END, rel,
                  (key).name, coalesce('SET DEFAULT ' || old_default, 'DROP DEFAULT')),
           '; ' ORDER BY depth, rel)
    FROM @home@._snowid_default_of((key).rel, (key).name) AS top_default,
         @home@._snowid_family((key).rel),
         @home@._snowid_default_of(rel, (key).name) AS old_default
   WHERE depth = 0 OR old_default IS DISTINCT FROM top_default;
END;

CREATE FUNCTION @home@._snowid_default_note(key @home@._snowid_key, other_users text)
RETURNS text STABLE
RETURN concat_ws(' ',
  CASE WHEN @home@._snowid_default_kind((key).rel, (key).name) = 'unknown' THEN
    'Replaces a default of your own, and whatever that put into an ID is lost. For a shard''s '
    'number, use snowid.worker_id.'
  END,
  CASE
    WHEN (key).format <> 'snowflake' THEN
      'Existing values stay as they are: random ones remain unordered, and have no time.'
    WHEN NOT (key).keeps_lastval THEN
      'lastval() and currval() no longer give this table''s IDs: use RETURNING.'
  END,
  CASE WHEN @home@.snowflake_max('infinity', (key).layout) >= 2 ^ 53 + 2 THEN
    'New IDs exceed JavaScript''s 53 bits: send them as strings.'
  END,
  format('Sequence %s stays, and is still used by ', (key).sequence) || other_users || '.');

CREATE FUNCTION @home@._snowid_set_default(key @home@._snowid_key, other_users text)
RETURNS SETOF @home@._snowid_step STABLE ROWS 1
BEGIN ATOMIC
  SELECT @home@._snowid_change(
           format('ALTER TABLE %s ALTER COLUMN %I SET DEFAULT %s.%s_generate(%s)',
                  (key).rel, (key).name, @home@._snowid_home(), (key).format,
                  CASE
                    WHEN (key).keeps_lastval THEN
                      format('%s, %L::regclass', layout, @home@._snowid_lastval_sequence(key))
                    WHEN (key).layout::text <> 'default' THEN layout
                  END),
           'ACCESS EXCLUSIVE',
           undo => @home@._snowid_old_defaults(key),
           note => @home@._snowid_default_note(key, other_users))
    FROM format('%L::%s.snowflake_layout', (key).layout, @home@._snowid_home()) AS layout
   WHERE NOT (key).is_ours OR (key).keeps_lastval;
END;

-- When a partitioned index is rebuilt, PostgreSQL makes those of the partitions anew.
CREATE FUNCTION @home@._snowid_partition_index_properties(top_index regclass) RETURNS text STABLE
BEGIN ATOMIC
  SELECT string_agg(
           @home@._snowid_script(
             format('SELECT %s.snowid_name_partition_index(%L::regclass, %L::regclass, %L::name)',
                    @home@._snowid_home(), top_index, indrelid::regclass, relname),
             'ALTER INDEX ' || relid::text || ' SET (' || @home@._snowid_options(reloptions) || ')',
             @home@._snowid_index_properties(relid)),
           '; ' ORDER BY level, relid)
    FROM pg_partition_tree(top_index)
    JOIN pg_index ON indexrelid = relid
    JOIN pg_class AS rel ON rel.oid = relid
   WHERE level > 0;
END;

-- What PostgreSQL loses of an object that it rebuilds by itself.
CREATE FUNCTION @home@._snowid_lost_properties(dependent @home@._snowid_dependent)
RETURNS text STABLE
RETURN @home@._snowid_script(
  @home@._snowid_partition_index_properties(@home@._snowid_index_of(dependent)),
  CASE
    WHEN (dependent).kind = 'statistics' THEN (dependent).properties
    WHEN (dependent).kind = 'index'
     AND @home@._snowid_can_break((dependent).class, (dependent).object) THEN (dependent).properties
  END);

-- One statement for each table, so that it is rewritten once.
CREATE FUNCTION @home@._snowid_rewrite(relation regclass, names name[], lost_properties text)
RETURNS SETOF @home@._snowid_step STABLE ROWS 1
BEGIN ATOMIC
  SELECT @home@._snowid_compute(
           @home@._snowid_script(
             alter_table || string_agg(change || 'bigint', ', ' ORDER BY attnum), lost_properties),
           'ACCESS EXCLUSIVE',
           undo => @home@._snowid_script(
             alter_table || string_agg(change || atttypid::regtype::text, ', ' ORDER BY attnum),
             lost_properties),
           note => 'Rewrites the table and its indexes, and checks its foreign keys again. '
                   'Applications must read these columns as 64 bits. The undo fails once they '
                   'hold a Snowflake.')
    FROM format('ALTER TABLE %s ', relation) AS alter_table,
         pg_attribute,
         format('ALTER COLUMN %I TYPE ', attname) AS change
   WHERE attrelid = relation AND attname = ANY (names) AND attinhcount = 0
   GROUP BY alter_table;
END;
