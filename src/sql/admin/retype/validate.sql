-- The last steps check the old rows against the constraints that the swap made again.

-- The swap adds foreign keys as NOT VALID. Before PostgreSQL 18 a partitioned table takes no such
-- key, so its partitions get it first.
CREATE FUNCTION @home@._snowid_goes_by_partitions(object oid) RETURNS boolean STABLE
RETURN (
  SELECT contype = 'f' AND @home@._snowid_is_partitioned(conrelid)
     AND current_setting('server_version_num')::integer < 180000
    FROM pg_constraint
   WHERE oid = object
);

-- This starts the comment of each, until it is validated.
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

-- Until then a new partition would get no foreign key, so this trigger checks its rows. Its
-- argument is the name of that key.
CREATE FUNCTION @home@._snowid_check_reference() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  query text;
  holds boolean;
BEGIN
  PERFORM FROM pg_constraint WHERE (conrelid, conname) = (TG_RELID, TG_ARGV[0]::name);
  IF FOUND THEN RETURN NULL; END IF;
  SELECT format('SELECT num_nulls(%1$s) > 0 OR EXISTS (SELECT FROM %2$s WHERE (%3$s) = (%1$s) '
                'FOR KEY SHARE)', string_agg(format('($1).%I', own.attname), ', '),
                confrelid::regclass, string_agg(quote_ident(other.attname), ', '))
    INTO query
    FROM pg_partition_tree(pg_partition_root(TG_RELID))
    JOIN pg_constraint AS con ON (conrelid, conname, contype) = (relid, TG_ARGV[0]::name, 'f'),
         unnest(conkey, confkey) AS pair (own_number, other_number), pg_attribute AS own,
         pg_attribute AS other
   WHERE (own.attrelid, own.attnum) = (conrelid, own_number)
     AND (other.attrelid, other.attnum) = (confrelid, other_number)
   GROUP BY con.oid, confrelid;
  EXECUTE coalesce(query, 'SELECT true') INTO holds USING NEW;
  IF holds THEN RETURN NULL; END IF;
  RAISE foreign_key_violation USING MESSAGE = format(
    'insert or update on table "%s" violates foreign key constraint "%s"', TG_TABLE_NAME,
    TG_ARGV[0]);
END
$$;

CREATE FUNCTION @home@._snowid_guard_name(foreign_key name) RETURNS name STABLE
RETURN 'snowid_' || encode(sha256(convert_to(foreign_key, 'UTF8')), 'hex');

-- Makes a check or a foreign key again, without reading the rows that it held for.
CREATE FUNCTION @home@._snowid_unvalidated_again(object oid) RETURNS text STABLE
BEGIN ATOMIC
  SELECT string_agg(
           format('ALTER TABLE %1$s ADD CONSTRAINT %2$I %3$s NOT VALID; '
                  'COMMENT ON CONSTRAINT %2$I ON %1$s IS %4$L',
                  rel, conname, pg_get_constraintdef(object),
                  concat(@home@._snowid_unvalidated_mark(for_root),
                         obj_description(object, 'pg_constraint'))), '; ')
         || concat(min(guarding) FILTER (WHERE for_root))
    FROM pg_constraint,
         @home@._snowid_goes_by_partitions(object) AS for_root,
         @home@._snowid_family(conrelid),
         format('; CREATE CONSTRAINT TRIGGER %I AFTER INSERT OR UPDATE ON %s %s %s FOR EACH ROW '
                'EXECUTE FUNCTION %s._snowid_check_reference(%L)',
                @home@._snowid_guard_name(conname), conrelid::regclass,
                CASE WHEN condeferrable THEN 'DEFERRABLE' END,
                CASE WHEN condeferred THEN 'INITIALLY DEFERRED' END, @home@._snowid_home(), conname
         ) AS guarding
   WHERE oid = object AND convalidated
     AND CASE WHEN for_root THEN NOT @home@._snowid_is_partitioned(rel) ELSE depth = 0 END;
END;

CREATE TYPE @home@._snowid_constraint AS (rel regclass, name name);

CREATE FUNCTION @home@._snowid_unvalidated_parts(wanted @home@._snowid_constraint)
RETURNS TABLE (host regclass, object oid, other regclass, own_comment text) STABLE
BEGIN ATOMIC
  SELECT host, object, other, own_comment
    FROM @home@._snowid_unvalidated()
   WHERE (rel::oid, name) = ((wanted).rel::oid, (wanted).name)
   ORDER BY host;
END;

CREATE FUNCTION @home@._snowid_validation_steps(wanted @home@._snowid_constraint)
RETURNS SETOF @home@._snowid_step
BEGIN ATOMIC
  SELECT @home@._snowid_refuse_for(format('cannot validate %I', (wanted).name), array_agg(risk))
    FROM (SELECT @home@._snowid_writing_risks(rel, '{}') FROM @home@._snowid_family((wanted).rel)
          UNION ALL
          SELECT @home@._snowid_foreign_key_risks(object, '{}')
            FROM @home@._snowid_unvalidated_parts(wanted)) AS found (risk);

  SELECT @home@._snowid_compute(
           format('ALTER TABLE %s VALIDATE CONSTRAINT %I', host, (wanted).name))
    FROM @home@._snowid_unvalidated_parts(wanted);
END;

CREATE FUNCTION @home@._snowid_attachment_locks(wanted @home@._snowid_constraint)
RETURNS @home@._snowid_lock[] STABLE
RETURN ARRAY(
  SELECT DISTINCT @home@._snowid_lock_on(rel, 'ACCESS EXCLUSIVE')
    FROM @home@._snowid_unvalidated_parts(wanted), unnest(ARRAY[(wanted).rel, other]) AS rel
   WHERE host <> (wanted).rel
);

-- A foreign key on a partitioned table takes over those of its partitions, and reads no rows.
CREATE FUNCTION @home@._snowid_attachment_steps(wanted @home@._snowid_constraint)
RETURNS SETOF @home@._snowid_step STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_change(@home@._snowid_script(
           string_agg(format('COMMENT ON CONSTRAINT %I ON %s IS NULL', (wanted).name, host), '; '),
           format('ALTER TABLE %s ADD CONSTRAINT %I ', (wanted).rel, (wanted).name)
             || min(pg_get_constraintdef(object)) FILTER (WHERE host <> (wanted).rel),
           format('COMMENT ON CONSTRAINT %I ON %s IS %L',
                  (wanted).name, (wanted).rel, min(own_comment)),
           CASE WHEN bool_or(host <> (wanted).rel) THEN
             format('DROP TRIGGER IF EXISTS %I ON %s',
                    @home@._snowid_guard_name((wanted).name), (wanted).rel)
           END))
    FROM @home@._snowid_unvalidated_parts(wanted)
  HAVING count(*) > 0;
END;

CREATE FUNCTION @home@._snowid_validate(wanted @home@._snowid_constraint) RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_require_owner((wanted).rel);
  SELECT @home@._snowid_keep_vacuum_out(
    ARRAY[@home@._snowid_lock_on((wanted).rel, 'SHARE UPDATE EXCLUSIVE')]);
  SELECT @home@._snowid_run('validation', wanted);
  SELECT @home@._snowid_lock_gently(@home@._snowid_attachment_locks(wanted));
  SELECT @home@._snowid_run('attachment', wanted);
END;
