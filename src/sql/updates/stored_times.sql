-- Before 0.4.0, snowflake_timestamp gave a time for a counted ID, and a call with no layout read
-- any ID in the default one. This finds what tables have stored from such calls.
DO $$
DECLARE
  misreaders text;
  holders text;
BEGIN
  WITH stored AS MATERIALIZED (
    SELECT d.classid, d.objid, d.objsubid, pronargs, proname, object.type,
           pg_describe_object(d.classid, d.objid, d.objsubid) AS label
      FROM pg_proc AS p
      JOIN pg_depend AS d ON (d.refclassid, d.refobjid) = (p.tableoid, p.oid),
           pg_identify_object(d.classid, d.objid, d.objsubid) AS object
     WHERE pronamespace = '@home@'::regnamespace
       AND proname IN ('snowflake_timestamp', 'snowflake_decode')
       AND (object.type IN ('index', 'table', 'table column', 'table constraint')
            OR (d.classid, d.objid) IN (
                 SELECT r.tableoid, r.oid
                   FROM pg_rewrite AS r JOIN pg_class AS c ON c.oid = ev_class AND relkind = 'm'
                 UNION ALL
                 SELECT a.tableoid, a.oid
                   FROM pg_attrdef AS a
                   JOIN pg_attribute ON (attrelid, attnum, attgenerated) = (adrelid, adnum, 's')))
  ), narrow AS (
    SELECT holder.rel, holder.number
      FROM @home@._snowid_generated_columns() AS key,
           @home@._snowid_holders(key.rel, key.name) AS holder
     WHERE @home@.snowflake_min(now(), key.layout) BETWEEN 2 ^ 40 AND 2 ^ 53
  )
  SELECT string_agg(DISTINCT label, E'\n')
           FILTER (WHERE pronargs = 1 AND type <> 'rule' AND EXISTS (
             SELECT FROM pg_depend AS d
               JOIN narrow ON (refobjid, refobjsubid) = (rel, number)
              WHERE (d.classid, d.objid, d.objsubid) = (s.classid, s.objid, s.objsubid)
                AND refclassid = 'pg_class'::regclass)),
         string_agg(DISTINCT label, E'\n')
           FILTER (WHERE proname = 'snowflake_timestamp' OR pronargs = 1)
    INTO misreaders, holders
    FROM stored AS s;

  IF misreaders IS NOT NULL THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = 'a table reads 53-bit IDs in the default layout, and its inserts would now fail',
      DETAIL = misreaders,
      HINT = 'Make these again with the layout named, as in snowflake_timestamp(id, ''js53'').';
  ELSIF holders IS NOT NULL THEN
    RAISE WARNING USING
      MESSAGE = 'Snowflakes below 2^53 now read otherwise, and these may hold the old answer',
      DETAIL = holders,
      HINT = 'Below 2^40 the time is NULL: REINDEX the index, REFRESH the view, SET the generated '
             'column to DEFAULT, or move the rows to a default partition. If a table has IDs of 1 '
             'to 25 January 2025, make the object again with the layout ''default'' named.';
  END IF;
END
$$;
