-- What we can ask about a user's rows. A question holds names and values, and never SQL, since any
-- role can ask one.

CREATE TYPE @home@._snowid_topic AS ENUM (
  'last value',         -- of a sequence
  'is called',          -- of a sequence
  'highest',            -- of `columns[1]`
  'highest by index',   -- the same up to `high`; no query unless an index can answer it
  'breaks check',       -- whether a row breaks the constraint `object`
  'default has range',  -- whether the default partition has a row from `low` up to `high`
  'pages are unfilled', -- whether a shadow lacks a value in the pages from `low` up to `high`
  'no ids',             -- examples of values in `columns[1]` that are not of the type `object`
  'equal ids',          -- examples of two that are the same in that type
  'body errors',        -- which statements of the routine `object` do not resolve
  'trial'               -- whether `object` takes a `sample` that has `id` in its `columns`
);

-- ask_as_owner.cpp reads `relation`.
CREATE TYPE @home@._snowid_question AS (
  topic @home@._snowid_topic,
  relation regclass,
  columns name[],
  object oid,
  low text,
  high text,
  id bigint,
  sample @home@._snowid_sample
);

-- For a partition, the index of its parent answers.
CREATE FUNCTION @home@._snowid_index_end_query(relation regclass, column_name name, high text)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT format('SELECT %1$I FROM %2$s%3$s WHERE %1$I %4$s ORDER BY 1 %5$s LIMIT 1',
                attname, CASE index.relkind WHEN 'i' THEN 'ONLY ' END, relation,
                coalesce('<= ' || quote_literal(high), 'IS NOT NULL'),
                CASE WHEN indoption[0] IN (0, 3) THEN 'DESC' ELSE 'DESC NULLS LAST' END)
    FROM pg_index
    JOIN pg_class AS index ON index.oid = indexrelid AND NOT index.relispartition
    JOIN pg_attribute ON (attrelid, attnum, attcollation) = (indrelid, indkey[0], indcollation[0])
    JOIN pg_opclass AS opclass ON opclass.oid = indclass[0] AND opcdefault
    JOIN pg_am AS method ON method.oid = opcmethod AND amname = 'btree'
   WHERE indrelid = relation AND attname = column_name AND indisvalid AND indpred IS NULL
   LIMIT 1;
END;

-- The query may run as the table's owner, so these checks stand in for the server's.
CREATE FUNCTION @home@._snowid_require_right_to(question @home@._snowid_question) RETURNS void
BEGIN ATOMIC
  SELECT CASE
           WHEN (question).topic IN ('trial', 'breaks check', 'body errors')
            AND NOT (pg_has_role(relowner, 'USAGE') OR @home@._snowid_is_trusted(relowner)) THEN
             @home@._snowid_fail('42501', format('must be a member of %s', relowner::regrole))
           WHEN (question).sample <> 'stored' AND (question).topic = 'trial' THEN NULL
           WHEN (question).topic = 'body errors' THEN NULL
           WHEN NOT has_schema_privilege(relnamespace, 'USAGE') THEN @home@._snowid_fail(
             '42501', format('permission denied for schema %s', relnamespace::regnamespace))
           WHEN NOT CASE
                  WHEN (question).topic IN ('highest', 'highest by index') THEN
                    has_column_privilege(oid, (question).columns[1], 'SELECT')
                  ELSE has_table_privilege(oid, 'SELECT')
                END THEN
             @home@._snowid_fail('42501', format('permission denied for %s %s',
               CASE relkind WHEN 'S' THEN 'sequence' ELSE 'table' END, relname))
           WHEN row_security_active(oid) THEN @home@._snowid_fail('42501',
             format('query would be affected by row-level security policy for table "%s"', relname))
         END
    FROM pg_class
   WHERE oid = (question).relation;
END;

-- NULL if there is nothing to ask.
CREATE FUNCTION @home@._snowid_query_for(question @home@._snowid_question) RETURNS text
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT @home@._snowid_require_right_to(question);

  SELECT CASE
           WHEN relkind = 'S' THEN CASE asked.topic
             WHEN 'last value' THEN format('SELECT last_value FROM %s', asked.relation)
             WHEN 'is called' THEN format('SELECT is_called::text FROM %s', asked.relation)
           END
           WHEN relkind IN ('r', 'p', 'f') THEN CASE asked.topic
             WHEN 'highest' THEN
               format('SELECT max(%I) FROM %s', asked.columns[1], asked.relation)
             WHEN 'highest by index' THEN
               @home@._snowid_index_end_query(asked.relation, asked.columns[1], asked.high)
             WHEN 'breaks check' THEN (
               SELECT format('SELECT true FROM %s WHERE NOT (%s) LIMIT 1',
                             asked.relation, pg_get_expr(conbin, conrelid))
                 FROM pg_constraint
                WHERE (oid, conrelid, contype) = (asked.object, asked.relation, 'c'))
             WHEN 'default has range' THEN
               'SELECT true FROM ' || @home@._snowid_default_partition_of(asked.relation)::text
               || ' WHERE '
               || @home@._snowid_range_condition(asked.relation, asked.low, asked.high)
               || ' LIMIT 1'
             WHEN 'pages are unfilled' THEN
               'SELECT true FROM ONLY ' || asked.relation::text || ' WHERE '
               || @home@._snowid_unfilled_rows(
                    asked.relation, asked.low::bigint, asked.high::bigint)
               || ' LIMIT 1'
             WHEN 'no ids' THEN
               @home@._snowid_no_ids_query(asked.relation, asked.columns[1], asked.object)
             WHEN 'equal ids' THEN
               @home@._snowid_equal_ids_query(asked.relation, asked.columns[1], asked.object)
             WHEN 'body errors' THEN @home@._snowid_body_query(asked.object, asked.relation)
             WHEN 'trial' THEN @home@._snowid_trial_query(
               asked.relation, asked.columns, asked.object, asked.id, asked.sample)
           END
         END
    FROM unnest(ARRAY[question]) AS asked
    JOIN pg_class AS rel ON rel.oid = asked.relation;
END;
