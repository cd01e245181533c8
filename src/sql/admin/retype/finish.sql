-- The steps that end a change of type: after its swap, or in the place of it.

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
  SELECT @home@._snowid_require_safe_writing((wanted).rel);
  SELECT @home@._snowid_refuse_for(format('cannot validate %I', (wanted).name), array_agg(risk))
    FROM @home@._snowid_unvalidated_parts(wanted),
         @home@._snowid_foreign_key_risks(object, '{}') AS risk;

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
                  (wanted).name, (wanted).rel, min(own_comment))))
    FROM @home@._snowid_unvalidated_parts(wanted)
  HAVING count(*) > 0;
END;

CREATE FUNCTION @home@._snowid_shadowed_holders(request @home@._snowid_retype)
RETURNS TABLE (rel regclass, shadow name, dropping_trigger text) STABLE
BEGIN ATOMIC
  SELECT (col).rel, shadow, dropping_trigger
    FROM @home@._snowid_all_holders(request), @home@._snowid_shadows((col).rel)
   WHERE name = (col).name AND NOT @home@._snowid_is_partition((col).rel);
END;

-- A shadow takes its check and its twins with it.
CREATE FUNCTION @home@._snowid_abandon_steps(request @home@._snowid_retype)
RETURNS SETOF @home@._snowid_step STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_change(@home@._snowid_script(
           dropping_trigger, format('ALTER TABLE %s DROP COLUMN %I', rel, shadow)))
    FROM @home@._snowid_shadowed_holders(request);
END;
