-- The second step fills the copy of one table: its rows in batches of pages, one replay, and then
-- its indexes. A row that moves meanwhile is logged, so the replay mends a miss or a double.

-- A rewrite, as by VACUUM FULL, moves rows with no trigger, so the batches start again after one.
CREATE FUNCTION @home@._snowid_batch_of(
  part @home@._snowid_part, state @home@._snowid_copy, batch_size integer)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_script(
           CASE WHEN (state).file <> file THEN format('TRUNCATE %s', (state).copy) END,
           format('%s FROM ONLY %s AS source WHERE source.ctid >= ''(%s,0)''::pg_catalog.tid '
                  'AND source.ctid < ''(%s,0)''::pg_catalog.tid',
                  @home@._snowid_copying(part, (state).copy::text, 'source'), (part).rel,
                  first, least(first + length, pages)),
           @home@._snowid_marking(state, CASE
             WHEN first + length >= pages THEN 'copied'
             ELSE format('copying %s %s', file, first + length)
           END))
    FROM pg_class,
         pg_relation_filenode(oid) AS file,
         LATERAL (SELECT CASE WHEN (state).file = file THEN (state).page ELSE 0 END,
                         greatest(1, batch_size / CASE
                           WHEN reltuples > 0 AND relpages > 0 THEN ceil(reltuples / relpages)
                           ELSE 200
                         END)::bigint,
                         pg_relation_size(oid) / current_setting('block_size')::integer
         ) AS batch (first, length, pages)
   WHERE oid = (part).rel;
END;

CREATE FUNCTION @home@._snowid_enforced_by(index regclass) RETURNS oid STABLE
RETURN (
  SELECT con.oid
    FROM pg_index
    JOIN pg_constraint AS con ON (conrelid, conindid) = (indrelid, indexrelid)
   WHERE indexrelid = index AND contype IN ('p', 'u', 'x')
);

-- An index on another table, or with another name. The server prints a constraint without the
-- tablespace of its index, and only an exclusion with its options.
CREATE FUNCTION @home@._snowid_index_again(
  index regclass, part @home@._snowid_part, name name, host text, with_constraint boolean)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT CASE WHEN with_constraint AND con.oid IS NOT NULL THEN
           format('ALTER TABLE ONLY %s ADD CONSTRAINT %I %s', host, name, concat(
             left(printed, length(printed) - length(ending)),
             CASE WHEN contype <> 'x' THEN
               ' WITH (' || @home@._snowid_options(reloptions) || ')'
             END,
             ' USING INDEX' || @home@._snowid_tablespace_of(index), ending))
         ELSE
           @home@._snowid_with_wide_classes(
             @home@._snowid_index_definition(index, name, 'ONLY ' || host), index, (part).names)
         END
    FROM pg_class AS rel
    LEFT JOIN pg_constraint AS con ON con.oid = @home@._snowid_enforced_by(index),
         pg_get_constraintdef(con.oid) AS printed,
         concat((SELECT ' WHERE (' || pg_get_expr(indpred, indrelid) || ')'
                   FROM pg_index
                  WHERE indexrelid = index),
                CASE WHEN condeferrable THEN ' DEFERRABLE' END,
                CASE WHEN condeferred THEN ' INITIALLY DEFERRED' END) AS ending
   WHERE rel.oid = index;
END;

-- A twin is never deferrable, so that only our trigger meets its errors.
CREATE FUNCTION @home@._snowid_next_twin(part @home@._snowid_part, copy regclass)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_index_again(
           index, part, @home@._snowid_work_name(index), copy::text,
           (SELECT indisexclusion FROM pg_index WHERE indexrelid = index))
    FROM @home@._snowid_unbuilt_indexes((part).rel, copy) AS index
   LIMIT 1;
END;

CREATE TYPE @home@._snowid_filling AS (part @home@._snowid_part, batch_size integer);

CREATE FUNCTION @home@._snowid_fill_steps(filling @home@._snowid_filling)
RETURNS SETOF @home@._snowid_step STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_compute(CASE stage
           WHEN 'copying' THEN @home@._snowid_batch_of((filling).part, state, (filling).batch_size)
           WHEN 'replayed' THEN @home@._snowid_next_twin((filling).part, copy)
         END)
    FROM @home@._snowid_copy_of((filling).part) AS state;
END;

-- A replay comes before each index, since a duplicate that stopped its build may have been mended.
-- An index is built by one process, since the application needs the other processors.
CREATE FUNCTION @home@._snowid_fill_turn(
  part @home@._snowid_part, batch_size integer, turn integer, callers_path text)
RETURNS @home@._snowid_turn SET max_parallel_maintenance_workers = 0
BEGIN ATOMIC
  SELECT @home@._snowid_claim(ARRAY[part]);
  SELECT @home@._snowid_run(
    'fill', (part, batch_size)::@home@._snowid_filling, callers_path => callers_path)
   WHERE turn > 1;

  SELECT @home@._snowid_is_filled(part), CASE WHEN stage <> 'copying' THEN ARRAY[part::text] END,
         format('copy of %s: %s', (part).rel, CASE stage
           WHEN 'copying' THEN format('%s%% of its rows', 100 * page
             * current_setting('block_size')::integer / greatest(pg_relation_size((part).rel), 1))
           ELSE 'all its rows, and now its indexes'
         END)
    FROM @home@._snowid_copy_of(part);
END;
