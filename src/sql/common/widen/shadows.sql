-- Online widening keeps no state of its own: what is done shows in the catalog.
--
-- A narrow column gets a bigint shadow, a trigger that copies into it, and a check that they agree.
-- Invariant: once that check is validated, the shadow holds every value, and the swap may drop the column.

CREATE FUNCTION @home@.snowid_shadow_name(name name, distinction text DEFAULT '') RETURNS name STABLE
RETURN left(name, 11) || '_snowid_' || left(encode(sha256(convert_to(name || distinction, 'UTF8')), 'hex'), 8);
COMMENT ON FUNCTION @home@.snowid_shadow_name IS 'internal: the name of what stands in for an object';

CREATE FUNCTION @home@.snowid_shadows(relation regclass) RETURNS TABLE (name name, shadow name, is_filled boolean, removal text)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT a.attname, k.conname, k.convalidated,
         (SELECT format('DROP TRIGGER %I ON %s; DROP FUNCTION %s', tgname, relation, tgfoid::regprocedure)
            FROM pg_trigger WHERE tgrelid = relation AND tgname = '~' || k.conname)
    FROM pg_constraint k JOIN pg_attribute a ON a.attrelid = k.conrelid AND a.attnum = ANY (k.conkey)
   WHERE k.conrelid = relation AND k.contype = 'c' AND k.conname = @home@.snowid_shadow_name(a.attname);
END;
COMMENT ON FUNCTION @home@.snowid_shadows IS 'internal: the columns of a table that are being widened';

-- The swap adds checks and foreign keys as NOT VALID. This starts the comment of each until it is validated.
CREATE FUNCTION @home@.snowid_unvalidated_mark() RETURNS text IMMUTABLE RETURN '[snowid: to be validated]';
COMMENT ON FUNCTION @home@.snowid_unvalidated_mark IS 'internal: marks a constraint';

CREATE FUNCTION @home@.snowid_unvalidated() RETURNS TABLE (rel regclass, name name, other regclass, own_comment text) STABLE
BEGIN ATOMIC
  SELECT k.conrelid, k.conname, k.confrelid, nullif(substr(d.description, length(mark) + 1), '')
    FROM @home@.snowid_unvalidated_mark() AS mark, pg_constraint k
    JOIN pg_description d ON (d.classoid, d.objoid) = (k.tableoid, k.oid)
   WHERE d.description ^@ mark;
END;
COMMENT ON FUNCTION @home@.snowid_unvalidated IS 'internal: the constraints that a swap has left to validate';

CREATE TYPE @home@.snowid_widening AS (key @home@.snowid_column, columns @home@.snowid_column[], dependents @home@.snowid_dependent[]);
COMMENT ON TYPE @home@.snowid_widening IS 'internal: all that the widening of a key touches';

CREATE FUNCTION @home@.snowid_widening_of(relation regclass, column_name text) RETURNS @home@.snowid_widening
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  SELECT key, columns, ARRAY(SELECT d FROM @home@.snowid_dependents(columns) AS d
                              WHERE d.kind IS DISTINCT FROM 'check' OR NOT EXISTS (
                                SELECT FROM @home@.snowid_shadows(d.host) AS s, pg_constraint k WHERE (k.oid, k.conname) = (d.object, s.shadow)))
    FROM @home@.snowid_key_column(relation, column_name) AS key, @home@.snowid_key_info(key.rel, key.name) AS info,
         LATERAL (SELECT ARRAY(SELECT (r.rel, r.name)::@home@.snowid_column FROM @home@.snowid_reach(key.rel, key.name) AS r
                                WHERE r.type IN ('smallint'::regtype, 'integer'::regtype) ORDER BY r.rel, r.number) OFFSET 0) AS found (columns)
   WHERE CASE WHEN @home@.snowid_format_for(info.type) = 'snowflake' THEN true ELSE
           @home@.snowid_fail('42804', format('cannot widen column %I of %s, whose type is %s', key.name, relation, info.type)) END;
END;
COMMENT ON FUNCTION @home@.snowid_widening_of IS 'internal: finds what a widening touches';

-- Each index on the narrow columns has a twin on their shadows. Its name follows from its definition,
-- so one that was built for an index that has since changed is not taken.
CREATE FUNCTION @home@.snowid_shadow_indexes(job @home@.snowid_widening)
RETURNS TABLE (dependent @home@.snowid_dependent, index regclass, name name, twin text, is_valid boolean, making text) STABLE
BEGIN ATOMIC
  SELECT d, i.oid, i.relname, twin, (SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass(twin)),
         overlay(wide PLACING format('CONCURRENTLY IF NOT EXISTS %I', twin_name)
                 FROM strpos(wide, 'INDEX ') + length('INDEX ') FOR length(quote_ident(i.relname)))
    FROM unnest((job).dependents) AS d
    JOIN pg_class i ON i.oid = CASE d.kind WHEN 'index' THEN d.object ELSE (SELECT conindid FROM pg_constraint WHERE oid = d.object) END,
    LATERAL (SELECT @home@.snowid_widened_index((SELECT made.making FROM @home@.snowid_define_index(i.oid) AS made),
                                                array_agg(c.name), array_agg(@home@.snowid_shadow_name(c.name)))
               FROM unnest((job).columns) AS c WHERE c.rel = d.host) AS widened (wide),
    @home@.snowid_shadow_name(i.relname, wide) AS twin_name,
    format('%s.%I', i.relnamespace::regnamespace, twin_name) AS twin
   WHERE d.rank = 1 AND d.kind IN ('index', 'primary key', 'unique');
END;
COMMENT ON FUNCTION @home@.snowid_shadow_indexes IS 'internal: the indexes that the shadows need';

-- Autovacuum gives way only to a long wait. So we first wait, for as long as it takes, for a lock
-- that keeps it out and no query minds.
CREATE FUNCTION @home@.snowid_lock_gently(locks text[]) RETURNS void SET lock_timeout = 0
BEGIN ATOMIC
  SELECT @home@.snowid_run(regexp_replace(lock, 'ACCESS EXCLUSIVE MODE$', 'SHARE UPDATE EXCLUSIVE MODE'))
    FROM unnest(locks) AS lock WHERE lock ^@ 'LOCK';
  SELECT @home@.snowid_run_patiently(locks, '400 ms');
END;
COMMENT ON FUNCTION @home@.snowid_lock_gently IS 'internal: takes strong locks without holding up traffic for long';
