-- Online widening keeps no state of its own: what is done shows in the catalog.
--
-- A narrow column gets a bigint shadow, a trigger that copies into it, and a check that they agree.
-- Invariant: once that check is validated, the shadow holds every value, and the swap may drop the
-- column.

-- Plans that users have kept print these names, so they never change.
CREATE FUNCTION @home@._snowid_shadow_name(name name, distinction text DEFAULT '')
RETURNS name STABLE
RETURN left(name, 11) || '_snowid_'
    || left(encode(sha256(convert_to(name || distinction, 'UTF8')), 'hex'), 8);

-- The columns of a table that are being widened.
CREATE FUNCTION @home@._snowid_shadows(relation regclass)
RETURNS TABLE (name name, shadow name, is_filled boolean, dropping_trigger text)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT attname, conname, convalidated,
         (SELECT format('DROP TRIGGER %I ON %s; DROP FUNCTION %s',
                        tgname, relation, tgfoid::regprocedure)
            FROM pg_trigger
           WHERE tgrelid = relation AND tgname = '~' || conname)
    FROM pg_constraint
    JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
   WHERE conrelid = relation AND contype = 'c' AND conname = @home@._snowid_shadow_name(attname);
END;

-- A condition for the rows of some pages in which a shadow lacks its value; NULL with no shadow.
CREATE FUNCTION @home@._snowid_unfilled_rows(relation regclass, first_page bigint, end_page bigint)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT format('ctid >= ''(%s,0)'' AND ctid < ''(%s,0)'' AND ', first_page, end_page)
         || '(' || string_agg(format('%I IS NULL AND %I IS NOT NULL', shadow, name), ' OR ') || ')'
    FROM @home@._snowid_shadows(relation);
END;

-- The swap adds checks and foreign keys as NOT VALID. This starts the comment of each, until it is
-- validated.
CREATE FUNCTION @home@._snowid_unvalidated_mark() RETURNS text IMMUTABLE
RETURN '[snowid: to be validated]';

CREATE FUNCTION @home@._snowid_unvalidated()
RETURNS TABLE (rel regclass, name name, other regclass, own_comment text) STABLE
BEGIN ATOMIC
  SELECT conrelid, conname, confrelid, nullif(substr(description, length(mark) + 1), '')
    FROM @home@._snowid_unvalidated_mark() AS mark,
         pg_constraint AS con
    JOIN pg_description ON (classoid, objoid) = (con.tableoid, con.oid)
   WHERE description ^@ mark;
END;
