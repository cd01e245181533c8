-- Plain SQL can neither mute a trigger without a lock, nor put rows into a materialized view.

CREATE FUNCTION @home@._snowid_muting(regclass) RETURNS text IMMUTABLE RETURN NULL::text;

CREATE FUNCTION @home@._snowid_refilling(regclass, text) RETURNS text IMMUTABLE RETURN NULL::text;
