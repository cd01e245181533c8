-- A trial evaluates one of a table's expressions on a sample row that holds a new ID.

-- The sample is 'emptiest', with NULL wherever an insert could give it; 'ones', with 1, true or
-- now() in every column; or 'stored', a real row.
CREATE FUNCTION @home@._snowid_sample_row(relation regclass, holders name[], id bigint, sample text)
RETURNS text STABLE
BEGIN ATOMIC
  WITH columns AS (
    SELECT attname, attnum, attlen, info.type,
           sample = 'ones' OR attnotnull OR atthasdef AS is_filled,
           (SELECT typcategory FROM pg_type WHERE oid = info.type) AS category
      FROM pg_attribute, @home@.snowid_key_info(attrelid, attname) AS info
     WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped
  )
  SELECT concat('SELECT ',
           string_agg(CASE
             WHEN attname = ANY (holders) THEN
               format('%s::bigint::%s', id, CASE attlen WHEN 8 THEN type ELSE 'bigint' END)
             WHEN sample = 'stored' THEN quote_ident(attname)
             WHEN is_filled AND category IN ('S', 'N', 'B') THEN '''1''::' || format_type(type, -1)
             WHEN is_filled AND category = 'D' THEN 'now()::' || format_type(type, -1)
             ELSE 'NULL::' || format_type(type, -1)
           END || ' AS ' || quote_ident(attname), ', ' ORDER BY attnum),
           CASE sample WHEN 'stored' THEN format(' FROM %s LIMIT 1', relation) END)
    FROM columns;
END;

-- The domains, checks, generated columns and indexes that read the holders of a key.
CREATE FUNCTION @home@._snowid_expression_trials(relation regclass, holders name[])
RETURNS TABLE (object oid, label text, condition text, reads_others boolean) STABLE ROWS 3
BEGIN ATOMIC
  WITH held AS (
    SELECT attname, attnum, atttypid, attlen, attinhcount
      FROM pg_attribute
     WHERE attrelid = relation AND attname = ANY (holders)
  ), readers AS (
    SELECT dep.classid, dep.objid, dep.objsubid
      FROM held,
           LATERAL (SELECT classid, objid, objsubid
                      FROM pg_depend
                     WHERE (refclassid, refobjid) = ('pg_class'::regclass, relation)
                       AND refobjsubid = held.attnum
                    OFFSET 0) AS dep
  )
  SELECT atttypid, format('type %s', atttypid::regtype),
         format('%I::%s IS NOT NULL', attname, atttypid::regtype), false
    FROM held
   WHERE attlen = 8 AND attinhcount = 0
     AND EXISTS (SELECT FROM pg_type WHERE oid = atttypid AND typtype = 'd')
  UNION ALL
  SELECT oid, format('constraint %I', conname), pg_get_expr(conbin, conrelid),
         cardinality(conkey) > 1
    FROM pg_constraint
   WHERE conrelid = relation AND contype = 'c' AND conislocal
     AND conkey && ARRAY(SELECT attnum FROM held)
  UNION ALL
  -- A cast would cut a long text short, where storing it fails. Reading it from JSON fails too.
  SELECT def.oid, format('column %I', attname),
         format('(SELECT num_nulls(v) >= 0 FROM jsonb_to_record('
                'jsonb_build_object(''v'', (%s)::%s)) AS stored (v %s))',
                pg_get_expr(adbin, adrelid),
                format_type((@home@.snowid_key_info(relation, attname)).type, -1),
                format_type(atttypid, atttypmod)),
         true
    FROM pg_attrdef AS def
    JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
   WHERE adrelid = relation AND attgenerated <> '' AND attinhcount = 0
     -- PostgreSQL 14 records the column as the reader, and later versions its default.
     AND EXISTS (SELECT FROM readers
                  WHERE (classid, objid) = (def.tableoid, def.oid)
                     OR (objid, objsubid) = (adrelid, adnum))
  UNION ALL
  SELECT indexrelid, format('index %s', indexrelid::regclass),
         format('CASE WHEN %s THEN num_nulls(%s) >= 0 END',
                coalesce(pg_get_expr(indpred, indrelid), 'true'),
                coalesce(pg_get_expr(indexprs, indrelid), '1')),
         true
    FROM pg_index
   WHERE indrelid = relation AND num_nonnulls(indexprs, indpred) > 0
     AND indexrelid IN (SELECT objid FROM readers WHERE classid = 'pg_class'::regclass);
END;

-- Whether each partition's bounds take the ID, where the first part of the key reads a holder.
CREATE FUNCTION @home@._snowid_partition_trials(relation regclass, holders name[])
RETURNS TABLE (object oid, condition text, reads_others boolean) STABLE ROWS 10
BEGIN ATOMIC
  SELECT part.partition::oid,
         CASE
           WHEN part.is_range THEN concat_ws(' AND ', 'true',
             expression || ' >= ' || part.low,
             expression || CASE partnatts WHEN 1 THEN ' < ' ELSE ' <= ' END || part.high)
           WHEN part.bounds ^@ 'FOR VALUES IN' THEN
             format('%s %s IS TRUE', expression, substr(part.bounds, length('FOR VALUES ') + 1))
           ELSE format('num_nulls(%s) >= 0', expression)
         END,
         first.attname IS NULL AND NOT read.names <@ holders
    FROM pg_partitioned_table
    LEFT JOIN pg_attribute AS first ON (first.attrelid, first.attnum) = (relation, partattrs[0]),
         format('(%s)', coalesce(quote_ident(first.attname), pg_get_expr(partexprs, relation)))
           AS expression,
         LATERAL (SELECT array_agg(attname)
                    FROM pg_depend
                    JOIN pg_attribute ON (attrelid, attnum) = (objid, objsubid)
                   WHERE (classid, objid, deptype) = ('pg_class'::regclass, relation, 'i')
         ) AS read (names),
         @home@._snowid_partitions_of(relation) AS part
   WHERE partrelid = relation
     AND coalesce(first.attname = ANY (holders), partnatts = 1 AND read.names && holders);
END;

-- Whether `object` takes a `sample` that has `id` in its `columns`.
CREATE FUNCTION @home@._snowid_trial_query(asked @home@._snowid_question) RETURNS text
BEGIN ATOMIC
  SELECT @home@._snowid_require_no_code(relation, CASE
           WHEN EXISTS (SELECT FROM pg_constraint WHERE oid = object) THEN
             @home@._snowid_code_in_check(object)
           WHEN EXISTS (SELECT FROM pg_class WHERE oid = object) THEN
             @home@._snowid_code_in_types('pg_class'::regclass, object, false)
           ELSE 'its domains and generated columns'
         END)
    FROM unnest(ARRAY[asked]);

  SELECT format('SELECT ((%s) IS NOT FALSE)::text FROM (%s) AS sample',
                condition, @home@._snowid_sample_row(relation, columns, id, sample))
    FROM unnest(ARRAY[asked]) AS question,
         LATERAL (SELECT object, condition FROM @home@._snowid_expression_trials(relation, columns)
                  UNION ALL
                  SELECT object, condition FROM @home@._snowid_partition_trials(relation, columns)
         ) AS trials
   WHERE trials.object = question.object
   LIMIT 1;
END;

-- Whether an expression fails, or is false in every sample, because of the ID. If it reads other
-- columns too, only samples count in which it holds for the ID 1.
CREATE FUNCTION @home@._snowid_try_id(
  relation regclass, holders name[], object oid, reads_others boolean, id bigint,
  OUT rejects boolean, OUT why_untried text)
BEGIN ATOMIC
  SELECT (bool_or(left(big.state, 2) IN ('22', '23', 'P0')) FILTER (WHERE counts)
          OR bool_and(big.value = 'false') FILTER (WHERE counts)) IS TRUE,
         min(big.error) FILTER (WHERE big.state = '42501' AND sample = 'emptiest')
    FROM unnest('{emptiest, ones, stored}'::text[]) AS sample,
         @home@._snowid_ask(
           'trial', CASE WHEN reads_others OR sample = 'emptiest' THEN relation END,
           holders, object, id => id, sample => sample) AS big,
         @home@._snowid_ask(
           'trial', CASE WHEN reads_others THEN relation END,
           holders, object, id => 1, sample => sample) AS small,
         LATERAL (SELECT small.value = 'true' OR NOT reads_others) AS fair (counts);
END;
