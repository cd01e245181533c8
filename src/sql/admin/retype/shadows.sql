-- An online change of type keeps no state of its own: what is done shows in the catalog.
--
-- A column gets a shadow of the new type, a trigger that copies into it, and a check that they
-- agree. Invariant: once that check is validated, the shadow holds every value, and the swap may
-- drop the column.

CREATE FUNCTION @home@._snowid_shadow_name(name name, distinction text DEFAULT '')
RETURNS name STABLE
RETURN left(name, 11) || '_snowid_'
    || left(encode(sha256(convert_to(name || distinction, 'UTF8')), 'hex'), 8);

CREATE FUNCTION @home@._snowid_is_shadow_name(name name) RETURNS boolean IMMUTABLE
RETURN name ~ '_snowid_[0-9a-f]{8}$';

-- The check has the shadow's name, and binds it to its column, even if that is renamed.
CREATE FUNCTION @home@._snowid_shadows(relation regclass)
RETURNS TABLE (name name, shadow name, new_type regtype, is_filled boolean, filled_by xid,
               dropping_trigger text)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT old.attname, new.attname, new.atttypid, convalidated, con.xmin,
         (SELECT format('DROP TRIGGER %I ON %s; DROP FUNCTION %s',
                        tgname, relation, tgfoid::regprocedure)
            FROM pg_trigger
           WHERE tgrelid = relation AND tgname = '~' || conname AND tgparentid = 0)
    FROM pg_constraint AS con
    JOIN pg_attribute AS new ON (new.attrelid, new.attname) = (conrelid, conname)
    JOIN pg_attribute AS old
      ON old.attrelid = conrelid AND old.attnum = ANY (conkey) AND old.attnum <> new.attnum
   WHERE conrelid = relation AND contype = 'c' AND @home@._snowid_is_shadow_name(conname);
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
-- validated. A partitioned table takes no such foreign key, so its partitions get it first.
CREATE FUNCTION @home@._snowid_unvalidated_mark(for_root boolean) RETURNS text IMMUTABLE
RETURN CASE
  WHEN for_root THEN '[snowid: to be validated and attached]'
  ELSE '[snowid: to be validated]'
END;

-- `rel` is the table that the constraint is meant for, and `host` the one that has it now.
CREATE FUNCTION @home@._snowid_unvalidated()
RETURNS TABLE (rel regclass, name name, host regclass, object oid, other regclass, own_comment text)
STABLE
BEGIN ATOMIC
  SELECT coalesce(CASE WHEN for_root THEN pg_partition_root(conrelid) END, conrelid), conname,
         conrelid, con.oid, confrelid, nullif(substr(description, length(mark) + 1), '')
    FROM unnest(ARRAY[false, true]) AS for_root,
         @home@._snowid_unvalidated_mark(for_root) AS mark,
         pg_constraint AS con
    JOIN pg_description ON (classoid, objoid) = (con.tableoid, con.oid)
   WHERE description ^@ mark;
END;
