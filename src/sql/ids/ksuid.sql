\i for_type ids/templates/wide_type.sql.in ksuid 20
\i for_type ids/templates/comparisons.sql.in ksuid
\i for_type ids/templates/indexes.sql.in ksuid

\since 0.2.0
-- Off the search path a ksuid compares as a name, which has the same order. With bytea or text,
-- 'k:' || id would change its meaning. NULLIF then gives a name, which must pass for a ksuid again.
CREATE CAST (ksuid AS name) WITH INOUT AS IMPLICIT;
CREATE CAST (name AS ksuid) WITH INOUT AS IMPLICIT;
