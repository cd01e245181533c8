-- All that a dump says of a schema's objects, a line each, for the tests of changes to a schema.
CREATE FUNCTION facts_of(schema regnamespace) RETURNS SETOF text LANGUAGE sql SET search_path = pg_catalog AS $$
  WITH relations AS (SELECT tableoid, * FROM pg_class WHERE relnamespace = schema AND relkind <> 't'),
  objects (classoid, objoid, objsubid, fact) AS (
    SELECT tableoid, oid, 0, concat_ws(' ', relowner::regrole, reloptions, relreplident, relispopulated, relforcerowsecurity,
             (SELECT array_agg(item::text ORDER BY item::text)
                FROM unnest(coalesce(relacl, acldefault(CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", relowner))) AS item
               WHERE relkind NOT IN ('i', 'I')),
             CASE WHEN relkind IN ('v', 'm') THEN regexp_replace(pg_get_viewdef(oid), '\s+', ' ', 'g') END,
             (SELECT concat_ws(' ', pg_get_indexdef(c.oid), indisvalid, indisclustered, indisreplident) FROM pg_index WHERE indexrelid = c.oid),
             (SELECT concat_ws(' ', seqtypid::regtype, seqstart, seqincrement, seqmin, seqmax, seqcache) FROM pg_sequence WHERE seqrelid = c.oid))
      FROM relations c
    UNION ALL
    SELECT c.tableoid, c.oid, attnum, concat_ws(' ', atttypid::regtype, CASE WHEN attnotnull THEN 'not null' END, nullif(attidentity, ''), attacl,
             pg_get_expr(adbin, adrelid), nullif(attstattarget, -1), pg_get_serial_sequence(c.oid::regclass::text, attname),
             (SELECT array_agg(option) FROM unnest(attoptions) AS option WHERE option !~ '^pg_'))
      FROM relations c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND relkind NOT IN ('i', 'I', 'S')
      LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    UNION ALL
    SELECT tableoid, oid, 0, pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = schema AND conparentid = 0
    UNION ALL
    SELECT tableoid, oid, 0, concat_ws(' ', tgenabled, pg_get_triggerdef(oid)) FROM pg_trigger
     WHERE tgrelid IN (SELECT oid FROM relations) AND tgname !~ 'ConstraintTrigger'
    UNION ALL
    SELECT tableoid, oid, 0, concat_ws(' ', ev_enabled, regexp_replace(pg_get_ruledef(oid), '\s+', ' ', 'g')) FROM pg_rewrite
     WHERE ev_class IN (SELECT oid FROM relations) AND rulename <> '_RETURN'
    UNION ALL
    SELECT tableoid, oid, 0, concat_ws(' ', polcmd, polpermissive, polroles::regrole[], pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid))
      FROM pg_policy WHERE polrelid IN (SELECT oid FROM relations)
    UNION ALL
    SELECT tableoid, oid, 0, concat_ws(' ', proowner::regrole, (SELECT array_agg(item::text ORDER BY item::text)
             FROM unnest(coalesce(proacl, acldefault('f', proowner))) AS item), md5(pg_get_functiondef(oid)))
      FROM pg_proc WHERE pronamespace = schema
    UNION ALL
    SELECT tableoid, oid, 0, concat_ws(' ', stxowner::regrole, nullif(stxstattarget, -1),
             (SELECT array_agg(attname ORDER BY attname) FROM pg_attribute WHERE attrelid = stxrelid AND attnum = ANY (stxkeys)))
      FROM pg_statistic_ext WHERE stxnamespace = schema
  )
  SELECT concat_ws(' ', (pg_identify_object(classoid, objoid, objsubid)).identity || ':', fact, '-- ' || description)
    FROM objects LEFT JOIN pg_description USING (classoid, objoid, objsubid)
$$;

-- A table with one of each thing that can depend on its key, in the schema "site".
CREATE PROCEDURE make_site() LANGUAGE plpgsql SET search_path = site, public AS $body$
BEGIN
  CREATE SCHEMA site;
  CREATE ROLE regress_snowid_author;
  CREATE ROLE regress_snowid_reader;
  GRANT ALL ON SCHEMA site TO regress_snowid_author, regress_snowid_reader;
  CREATE TABLE users (id serial PRIMARY KEY CHECK (id > 0), boss integer REFERENCES users ON DELETE SET NULL, name text);
  CREATE TABLE posts (id integer GENERATED ALWAYS AS IDENTITY (START 10) PRIMARY KEY,
                      "Author" integer NOT NULL DEFAULT 1 REFERENCES users DEFERRABLE, title text, UNIQUE ("Author", title));
  INSERT INTO users (name) VALUES ('a'), ('b');
  INSERT INTO posts ("Author", title) VALUES (2, 'id');
  CREATE INDEX by_author ON posts ("Author" DESC, lower(title)) INCLUDE (id) WITH (fillfactor = 70) WHERE "Author" > 0 AND title <> '"Author"';
  CREATE INDEX ranges ON users USING brin (id int4_minmax_multi_ops);
  ALTER TABLE posts CLUSTER ON posts_pkey, REPLICA IDENTITY USING INDEX posts_pkey, ALTER "Author" SET STATISTICS 50,
                    ALTER "Author" SET (n_distinct = 5);
  CREATE STATISTICS together ON "Author", title FROM posts;
  ALTER STATISTICS together SET STATISTICS 20;
  GRANT SELECT (id, name), UPDATE (boss) ON users TO regress_snowid_reader;
  GRANT USAGE ON SEQUENCE posts_id_seq TO regress_snowid_reader;

  CREATE VIEW counts WITH (security_barrier) AS
  SELECT users.id, name, count(posts.id) FROM users LEFT JOIN posts ON "Author" = users.id GROUP BY users.id;
  CREATE VIEW "Top ""users""" (who, name) AS SELECT id, name FROM users WHERE boss IS NULL WITH LOCAL CHECK OPTION;
  ALTER VIEW "Top ""users""" ALTER name SET DEFAULT 'nobody';
  CREATE VIEW above AS SELECT name FROM counts;
  ALTER VIEW above OWNER TO regress_snowid_author;
  GRANT SELECT ON counts TO regress_snowid_author WITH GRANT OPTION;
  GRANT SELECT (name) ON above TO PUBLIC;
  SET LOCAL ROLE regress_snowid_author;
  GRANT SELECT ON counts TO regress_snowid_reader;
  RESET ROLE;
  CREATE MATERIALIZED VIEW unfilled WITH (fillfactor = 50) AS TABLE counts WITH NO DATA;
  CREATE UNIQUE INDEX ON unfilled (id);
  CREATE FUNCTION ignore() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
  CREATE FUNCTION all_counts() RETURNS SETOF counts LANGUAGE sql AS 'TABLE counts';
  REVOKE ALL ON FUNCTION all_counts FROM PUBLIC;
  CREATE TRIGGER instead INSTEAD OF INSERT ON counts FOR EACH ROW EXECUTE FUNCTION ignore();
  CREATE TRIGGER moved BEFORE UPDATE OF id ON users FOR EACH ROW WHEN (OLD.id <> NEW.id) EXECUTE FUNCTION ignore();
  ALTER TABLE users ENABLE REPLICA TRIGGER moved;
  CREATE RULE keep_first AS ON DELETE TO users WHERE OLD.id = 1 DO INSTEAD NOTHING;
  ALTER TABLE users DISABLE RULE keep_first;
  CREATE POLICY own ON posts AS RESTRICTIVE FOR UPDATE TO regress_snowid_reader USING ("Author" > 0) WITH CHECK ("Author" < id);

  COMMENT ON VIEW counts IS 'a view''s';
  COMMENT ON COLUMN counts.id IS 'a view column''s';
  COMMENT ON COLUMN users.id IS 'a key''s';
  COMMENT ON INDEX by_author IS 'an index''s';
  COMMENT ON INDEX ranges IS 'another''s';
  COMMENT ON CONSTRAINT users_pkey ON users IS 'a constraint''s';
  COMMENT ON CONSTRAINT users_boss_fkey ON users IS 'a foreign key''s';
  COMMENT ON TRIGGER moved ON users IS 'a trigger''s';
  COMMENT ON RULE keep_first ON users IS 'a rule''s';
  COMMENT ON POLICY own ON posts IS 'a policy''s';
  COMMENT ON SEQUENCE posts_id_seq IS 'a sequence''s';
  -- What is made from now on must not get this.
  ALTER DEFAULT PRIVILEGES IN SCHEMA site GRANT ALL ON TABLES TO regress_snowid_reader;
END
$body$;
COMMENT ON PROCEDURE make_site IS 'Its columns look like variables: snowid-ignore';
