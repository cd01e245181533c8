-- The statements that give a rebuilt object what its definition leaves out.

-- As DROP, ALTER and COMMENT ON name it.
CREATE FUNCTION @home@.snowid_object_name(class oid, object oid, column_number integer DEFAULT 0) RETURNS text STABLE
RETURN (SELECT upper(regexp_replace(type, '^.* (column|constraint)$|^(statistics) object$', '\1\2')) || ' ' || identity
          FROM pg_identify_object(class, object, column_number));
COMMENT ON FUNCTION @home@.snowid_object_name IS 'internal: an object''s kind and name';

CREATE FUNCTION @home@.snowid_comments(class oid, object oid, column_number integer DEFAULT 0) RETURNS text STABLE
BEGIN ATOMIC
  SELECT string_agg(format(form, @home@.snowid_object_name(class, object, column_number), words, provider), '; ')
    FROM (SELECT 'COMMENT ON %s IS %L', description, NULL FROM pg_description
           WHERE (classoid, objoid, objsubid) = (class, object, column_number)
          UNION ALL
          SELECT 'SECURITY LABEL FOR %3$I ON %1$s IS %2$L', label, provider FROM pg_seclabel
           WHERE (classoid, objoid, objsubid) = (class, object, column_number)) AS said (form, words, provider);
END;
COMMENT ON FUNCTION @home@.snowid_comments IS 'internal: restores comments and security labels';

CREATE FUNCTION @home@.snowid_role_name(role oid) RETURNS text STABLE
RETURN CASE role WHEN 0 THEN 'PUBLIC' ELSE role::regrole::text END;
COMMENT ON FUNCTION @home@.snowid_role_name IS 'internal: a role, as GRANT names it';

-- A grant that the owner did not make is made again by its grantor.
CREATE FUNCTION @home@.snowid_grants(acl aclitem[], owner oid, target text, column_name name DEFAULT NULL) RETURNS text STABLE
BEGIN ATOMIC
  SELECT string_agg(CASE grantor WHEN owner THEN given
                    ELSE format('SET LOCAL ROLE %s; %s; SET LOCAL role = %L', grantor::regrole, given, current_setting('role')) END,
                    '; ' ORDER BY place)
    FROM (SELECT grantor, min(place), format('GRANT %s ON %s TO %s%s',
                   string_agg(privilege || coalesce(' (' || quote_ident(column_name) || ')', ''), ', ' ORDER BY place),
                   target, @home@.snowid_role_name(grantee), CASE WHEN grantable THEN ' WITH GRANT OPTION' END)
            FROM aclexplode(acl) WITH ORDINALITY AS item (grantor, grantee, privilege, grantable, place)
           GROUP BY grantor, grantee, grantable) AS grants (grantor, place, given);
END;
COMMENT ON FUNCTION @home@.snowid_grants IS 'internal: the statements for an ACL';

-- For a new object: takes away what it got by default, and grants what the old one had. `kind` is
-- that of acldefault().
CREATE FUNCTION @home@.snowid_rights(acl aclitem[], owner oid, target text, kind "char") RETURNS text STABLE
BEGIN ATOMIC
  SELECT format('REVOKE ALL ON %s FROM %s', target,
                string_agg(DISTINCT @home@.snowid_role_name(role), ', ' ORDER BY @home@.snowid_role_name(role)))
         || coalesce('; ' || @home@.snowid_grants(coalesce(acl, acldefault(kind, owner)), owner, target), '')
    FROM (SELECT unnest(ARRAY[0, owner]), false
          UNION ALL
          SELECT (aclexplode(defaclacl)).grantee, true FROM pg_default_acl
           WHERE defaclobjtype::text = replace(kind::text, 's', 'S') AND pg_has_role(defaclrole, 'MEMBER')
         ) AS holders (role, by_default)
  HAVING acl IS NOT NULL OR bool_or(by_default);
END;
COMMENT ON FUNCTION @home@.snowid_rights IS 'internal: restores an object''s privileges';

-- Some minor releases keep a column's version among its options, and no statement can set it.
CREATE FUNCTION @home@.snowid_options(options text[]) RETURNS text IMMUTABLE
RETURN (SELECT string_agg(split_part(option, '=', 1) || '=' || quote_literal(substr(option, strpos(option, '=') + 1)), ', ')
          FROM unnest(options) AS option WHERE option !~ '^pg_attver=');
COMMENT ON FUNCTION @home@.snowid_options IS 'internal: options, as WITH takes them';

CREATE FUNCTION @home@.snowid_column_trimmings(relation oid, column_number smallint) RETURNS text STABLE
BEGIN ATOMIC
  SELECT nullif(concat_ws('; ',
           alter_column || ' SET DEFAULT ' || (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef
                                                WHERE (adrelid, adnum) = (relation, column_number)),
           alter_column || ' SET STATISTICS ' || nullif(a.attstattarget, -1)::text,
           alter_column || ' SET (' || @home@.snowid_options(a.attoptions) || ')',
           alter_column || ' SET STORAGE ' || CASE nullif(a.attstorage, (SELECT typstorage FROM pg_type WHERE oid = a.atttypid))
             WHEN 'p' THEN 'PLAIN' WHEN 'e' THEN 'EXTERNAL' WHEN 'm' THEN 'MAIN' WHEN 'x' THEN 'EXTENDED' END,
           alter_column || ' SET COMPRESSION ' || CASE a.attcompression WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END,
           @home@.snowid_comments(c.tableoid, relation, column_number),
           @home@.snowid_grants(a.attacl, c.relowner, relation::regclass::text, a.attname)), '')
    FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid,
         format('ALTER TABLE ONLY %s ALTER COLUMN %I', relation::regclass, a.attname) AS alter_column
   WHERE c.oid = relation AND a.attnum = column_number;
END;
COMMENT ON FUNCTION @home@.snowid_column_trimmings IS 'internal: restores a column''s default, settings and grants';

CREATE FUNCTION @home@.snowid_sequence_trimmings(sequence oid) RETURNS text STABLE
RETURN (SELECT nullif(concat_ws('; ', @home@.snowid_comments(tableoid, oid),
                                @home@.snowid_rights(relacl, relowner, 'SEQUENCE ' || oid::regclass::text, 's')), '')
          FROM pg_class WHERE oid = sequence);
COMMENT ON FUNCTION @home@.snowid_sequence_trimmings IS 'internal: restores a sequence''s comment and grants';

-- The statements that make an identity again, where its sequence now stands. With `wide`, a limit
-- that was the old type's becomes bigint's.
CREATE FUNCTION @home@.snowid_identity(relation regclass, column_number smallint, wide boolean) RETURNS text
BEGIN ATOMIC
  SELECT concat_ws('; ',
           format('ALTER TABLE %s ALTER COLUMN %I ADD GENERATED %s AS IDENTITY '
                  '(SEQUENCE NAME %s START %s INCREMENT %s %s %s CACHE %s %s)',
                  relation, a.attname, CASE a.attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END, sequence,
                  s.seqstart, s.seqincrement,
                  CASE WHEN NOT wide OR s.seqmin >= -limit_of_type THEN 'MINVALUE ' || s.seqmin::text END,
                  CASE WHEN NOT wide OR s.seqmax < limit_of_type THEN 'MAXVALUE ' || s.seqmax::text END,
                  s.seqcache, CASE WHEN s.seqcycle THEN 'CYCLE' ELSE 'NO CYCLE' END),
           format('SELECT pg_catalog.setval(%L, %s)', sequence,
                  coalesce(drawn.value, @home@.snowid_fail(drawn.state, drawn.error)::text)),
           @home@.snowid_sequence_trimmings(sequence))
    FROM pg_attribute a, @home@.snowid_sequence_of(relation, column_number) AS sequence, pg_sequence s,
         @home@.snowid_highest_of(s.seqtypid) AS limit_of_type,
         @home@.snowid_try(format('SELECT concat(last_value, '', '', is_called::text) FROM %s', sequence)) AS drawn
   WHERE (a.attrelid, a.attnum) = (relation, column_number) AND a.attidentity <> '' AND s.seqrelid = sequence;
END;
COMMENT ON FUNCTION @home@.snowid_identity IS 'internal: restores an identity';

CREATE FUNCTION @home@.snowid_index_trimmings(index oid) RETURNS text STABLE
BEGIN ATOMIC
  SELECT nullif(concat_ws('; ',
           @home@.snowid_comments(i.tableoid, index),
           CASE WHEN x.indisclustered THEN format('ALTER TABLE %s CLUSTER ON %I', x.indrelid::regclass, i.relname) END,
           CASE WHEN x.indisreplident THEN
             format('ALTER TABLE %s REPLICA IDENTITY USING INDEX %I', x.indrelid::regclass, i.relname) END,
           (SELECT string_agg(format('ALTER INDEX %s ALTER COLUMN %s SET STATISTICS %s', index::regclass, attnum, attstattarget), '; ')
              FROM pg_attribute WHERE attrelid = index AND attstattarget >= 0)), '')
    FROM pg_index x JOIN pg_class i ON i.oid = x.indexrelid WHERE x.indexrelid = index;
END;
COMMENT ON FUNCTION @home@.snowid_index_trimmings IS 'internal: restores what marks an index';

CREATE FUNCTION @home@.snowid_name_partition_index(top_index regclass, partition regclass, index_name name) RETURNS void
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT @home@.snowid_run(format('ALTER INDEX %s RENAME TO %I', relid, index_name))
    FROM pg_partition_tree(top_index) JOIN pg_index ON indexrelid = relid JOIN pg_class c ON c.oid = relid
   WHERE indrelid = partition AND relname <> index_name;
END;
COMMENT ON FUNCTION @home@.snowid_name_partition_index IS 'internal: gives a partition''s index its old name';

-- When a partitioned index is rebuilt, PostgreSQL makes those of the partitions anew.
CREATE FUNCTION @home@.snowid_partition_index_trimmings(top_index regclass) RETURNS text STABLE
BEGIN ATOMIC
  SELECT string_agg(concat_ws('; ',
           format('SELECT %s.snowid_name_partition_index(%L, %L, %L)', @home@.snowid_home(), top_index, indrelid::regclass, relname),
           'ALTER INDEX ' || relid::text || ' SET (' || @home@.snowid_options(reloptions) || ')',
           @home@.snowid_index_trimmings(relid)), '; ' ORDER BY level, relid)
    FROM pg_partition_tree(top_index) JOIN pg_index ON indexrelid = relid JOIN pg_class c ON c.oid = relid
   WHERE level > 0;
END;
COMMENT ON FUNCTION @home@.snowid_partition_index_trimmings IS 'internal: restores the indexes of partitions';
