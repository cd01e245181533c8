\i for_type ids/templates/wide_type.sql.in ksuid 20
\i for_type ids/templates/comparisons.sql.in ksuid
\i for_type ids/templates/indexes.sql.in ksuid
