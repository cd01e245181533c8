-- A rehearsal makes objects again on stand-ins, which are empty temporary tables of the same names,
-- and then undoes all of it. The server prints each definition for a search path that finds the
-- real tables. With the stand-ins in front of them, the same text then means the stand-ins.
--
-- Only an index evaluates anything when it is made, and it does so as its table's owner.

CREATE TYPE @home@._snowid_object AS (class oid, object oid);

CREATE TYPE @home@._snowid_type_change AS (columns @home@._snowid_column[], new_type regtype);

-- A view may rely on the primary key, to group by it.
CREATE FUNCTION @home@._snowid_stand_in(relation regclass, change @home@._snowid_type_change)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT format('CREATE TABLE pg_temp.%I (%s)',
                (SELECT relname FROM pg_class WHERE oid = relation),
                concat_ws(', ',
                  string_agg(format('%I %s', attname, CASE
                                      WHEN col.name IS NULL THEN format_type(atttypid, atttypmod)
                                      ELSE (change).new_type::text
                                    END), ', ' ORDER BY attnum),
                  (SELECT pg_get_constraintdef(oid)
                     FROM pg_constraint
                    WHERE conrelid = relation AND contype = 'p')))
    FROM pg_attribute
    LEFT JOIN unnest((change).columns) AS col ON (col.rel::oid, col.name) = (attrelid, attname)
   WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped;
END;

-- Statements that fail unless a table has a stand-in, so that those behind them never reach the
-- real one.
CREATE FUNCTION @home@._snowid_on_stand_in(relation regclass, statement text, as_owner boolean)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT format('ALTER TABLE pg_temp.%I OWNER TO %s; %s',
                relname, CASE WHEN as_owner THEN relowner::regrole::text ELSE 'CURRENT_USER' END,
                statement)
    FROM pg_class
   WHERE oid = relation AND pg_table_is_visible(oid) AND relpersistence <> 't';
END;

-- Whether a change of type can break an object, so that it is worth a rehearsal.
CREATE FUNCTION @home@._snowid_can_break(class oid, object oid) RETURNS boolean STABLE
RETURN CASE class
  WHEN 'pg_class'::regclass THEN coalesce(
    (SELECT num_nonnulls(indexprs, indpred) > 0
            OR @home@._snowid_access_method_of(object) <> ' USING btree'
            OR EXISTS (SELECT FROM pg_opclass WHERE oid = ANY (indclass) AND NOT opcdefault)
            OR EXISTS (SELECT FROM @home@._snowid_used_by(class, object, 'pg_collation'))
       FROM pg_index
      WHERE indexrelid = object),
    (SELECT relkind IN ('v', 'm') FROM pg_class WHERE oid = object))
  WHEN 'pg_constraint'::regclass THEN (
    SELECT contype IN ('c', 'x') FROM pg_constraint WHERE oid = object)
  WHEN 'pg_trigger'::regclass THEN (SELECT tgqual IS NOT NULL FROM pg_trigger WHERE oid = object)
  WHEN 'pg_statistic_ext'::regclass THEN (
    SELECT stxexprs IS NOT NULL FROM pg_statistic_ext WHERE oid = object)
  WHEN 'pg_proc'::regclass THEN (SELECT prosqlbody IS NOT NULL FROM pg_proc WHERE oid = object)
  ELSE class IN ('pg_rewrite'::regclass, 'pg_policy'::regclass)
END;

-- The statement that makes an object among the stand-ins.
CREATE FUNCTION @home@._snowid_rehearsal_of(class oid, object oid, columns @home@._snowid_column[])
RETURNS text STABLE
RETURN CASE class
  WHEN 'pg_class'::regclass THEN coalesce(
    (SELECT format(CASE relkind
                     WHEN 'v' THEN 'CREATE VIEW pg_temp.%1$I AS %2$s'
                     ELSE 'CREATE VIEW pg_temp.%3$I AS %2$s; '
                          'CREATE TABLE pg_temp.%1$I (LIKE pg_temp.%3$I)'
                   END,
                   relname, rtrim(pg_get_viewdef(oid), ';'), 'snowid_rehearsed_' || oid::text)
       FROM pg_class
      WHERE oid = object AND relkind IN ('v', 'm')),
    (SELECT @home@._snowid_on_stand_in(
              indrelid,
              @home@._snowid_with_wide_classes(pg_get_indexdef(object, 0, true), object, names),
              true)
       FROM pg_index,
            LATERAL (SELECT array_agg(name) FROM unnest(columns) WHERE rel = indrelid)
              AS widened (names)
      WHERE indexrelid = object))
  WHEN 'pg_constraint'::regclass THEN (
    SELECT @home@._snowid_on_stand_in(
             conrelid,
             format('ALTER TABLE %s ADD %s', conrelid::regclass, CASE contype
               WHEN 'c' THEN format('CHECK (%s) NOT VALID', pg_get_expr(conbin, conrelid))
               ELSE pg_get_constraintdef(object)
             END),
             contype = 'x')
      FROM pg_constraint
     WHERE oid = object AND contype IN ('c', 'x'))
  WHEN 'pg_trigger'::regclass THEN (
    SELECT @home@._snowid_on_stand_in(tgrelid, pg_get_triggerdef(object, true), false)
      FROM pg_trigger
     WHERE oid = object)
  WHEN 'pg_rewrite'::regclass THEN (
    SELECT @home@._snowid_on_stand_in(ev_class, pg_get_ruledef(object, true), false)
      FROM pg_rewrite
     WHERE oid = object)
  WHEN 'pg_policy'::regclass THEN (
    SELECT @home@._snowid_on_stand_in(host, making, false)
      FROM @home@._snowid_define_policy(object))
  WHEN 'pg_statistic_ext'::regclass THEN (
    SELECT @home@._snowid_on_stand_in(
             stxrelid,
             format('CREATE STATISTICS pg_temp.%I ON %s FROM %s',
                    stxname, pg_get_statisticsobjdef_columns(object), stxrelid::regclass),
             false)
      FROM pg_statistic_ext
     WHERE oid = object)
  WHEN 'pg_proc'::regclass THEN (
    SELECT concat('CREATE ', CASE prokind WHEN 'p' THEN 'PROCEDURE' ELSE 'FUNCTION' END,
                  format(' pg_temp.%I(%s)', proname, pg_get_function_arguments(object)),
                  ' RETURNS ' || pg_get_function_result(object),
                  ' ', pg_get_function_sqlbody(object))
      FROM pg_proc
     WHERE oid = object)
END;

-- Stand-ins for the tables as they will be, and then the objects in the order given. A table that
-- another of the same name hides on the path gets no stand-in.
CREATE FUNCTION @home@._snowid_rehearsal_script(
  tables regclass[], objects @home@._snowid_object[], change @home@._snowid_type_change, path text)
RETURNS TABLE (place bigint, statement text) SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT set_config('search_path', path, true);

  SELECT 0, @home@._snowid_stand_in(tab, change)
    FROM unnest(tables) AS tab
   WHERE pg_table_is_visible(tab)
  UNION ALL
  SELECT place, @home@._snowid_rehearsal_of(class, object, (change).columns)
    FROM unnest(objects) WITH ORDINALITY AS listed (class, object, place)
   WHERE @home@._snowid_code_in_types(class, object, false) IS NULL
   ORDER BY 1;
END;

-- Gives each object's error, or NULL.
CREATE FUNCTION @home@._snowid_rehearse(
  tables regclass[], objects @home@._snowid_object[], change @home@._snowid_type_change, path text)
RETURNS text[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = error AS $$
DECLARE
  home CONSTANT text := @home_name@;
  errors text[] := array_fill(NULL::text, ARRAY[cardinality(objects)]);
  place bigint;
  statement text;
BEGIN
  FOR place, statement IN
    EXECUTE format('SELECT * FROM %s._snowid_rehearsal_script($1, $2, $3, $4)', home)
    USING tables, objects, change, path
  LOOP
    CONTINUE WHEN statement IS NULL;
    BEGIN
      PERFORM set_config('search_path', path, true);
      EXECUTE statement;
      SET LOCAL search_path = pg_catalog, pg_temp;
    EXCEPTION WHEN OTHERS THEN
      IF place > 0 THEN errors[place] := SQLERRM; END IF;
    END;
  END LOOP;
  RAISE SQLSTATE 'SNOWD';
EXCEPTION WHEN SQLSTATE 'SNOWD' THEN
  RETURN errors;
END
$$;
