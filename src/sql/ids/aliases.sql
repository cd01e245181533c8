-- A dump of the portable edition, or from before 0.4.0, names our operators with our schema. So
-- each has an alias there, which the planner turns into the operator itself.

\i each_comparison ids/templates/alias.sql.in ulid
\i each_comparison ids/templates/alias.sql.in ulid ulid uuid
\i each_comparison ids/templates/alias.sql.in ulid uuid ulid
\i each_comparison ids/templates/alias.sql.in ksuid
DO $$
DECLARE
  command text;
BEGIN
  IF @home_name@ IN ('pg_catalog', '"pg_catalog"') THEN
    RETURN;
  END IF;
  FOR command IN
    SELECT format($sql$
             CREATE OPERATOR %1$s (
               FUNCTION = %2$I, LEFTARG = %3$s, RIGHTARG = %4$s, RESTRICT = %5$s, JOIN = %6$s,
               COMMUTATOR = OPERATOR("@home@".%7$s));
             COMMENT ON OPERATOR "@home@".%1$s (%3$s, %4$s) IS 'as in pg_catalog'
           $sql$, o.oprname,
           CASE WHEN proname ~ '_text_' THEN proname ELSE '_snowid_alias_' || right(proname, 2) END,
           o.oprleft::regtype, o.oprright::regtype, o.oprrest, o.oprjoin, commutator.oprname)
      FROM pg_operator AS o
      JOIN pg_operator AS commutator ON commutator.oid = o.oprcom
      JOIN pg_proc AS p ON p.oid = o.oprcode
     WHERE (o.oprnamespace, pronamespace) = ('pg_catalog'::regnamespace, '@home@'::regnamespace)
    UNION ALL
    -- A comparison of rows wants its operators in a class, and an exclusion constraint in its own.
    SELECT format($sql$
             CREATE OPERATOR CLASS %1$s_alias_ops FOR TYPE %1$s USING btree AS
               OPERATOR 1 "@home@".<, OPERATOR 2 "@home@".<=, OPERATOR 3 "@home@".=,
               OPERATOR 4 "@home@".>=, OPERATOR 5 "@home@".>,
               FUNCTION 1 _snowid_%1$s_cmp(%1$s, %1$s);
             COMMENT ON OPERATOR CLASS %1$s_alias_ops USING btree IS 'internal: not for indexes';
             ALTER OPERATOR FAMILY %1$s_ops USING gist ADD
               OPERATOR 1 "@home@".= (%1$s, %1$s), OPERATOR 2 "@home@".<> (%1$s, %1$s)
           $sql$, type)
      FROM unnest('{ulid, ksuid}'::text[]) AS type
  LOOP
    EXECUTE command;
  END LOOP;
END
$$;
