\i load/update.sql
