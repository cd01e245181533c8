-- Off the search path a ksuid compares as a name, which has the same order. With bytea or text,
-- 'k:' || id would change its meaning. NULLIF then gives a name, which must pass for a ksuid again.
CREATE CAST (ksuid AS name) WITH INOUT AS IMPLICIT;
CREATE CAST (name AS ksuid) WITH INOUT AS IMPLICIT;
