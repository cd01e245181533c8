-- A plan is a function that gives steps, in the order in which they run.

CREATE TYPE @home@._snowid_step_kind AS ENUM (
  'lock',     -- a statement that only takes a lock, on the relation in the note
  'change',   -- a statement that runs with only pg_catalog on its path, as it was printed
  'compute',  -- one that computes rows: the functions in indexes and checks get the caller's path
  'notice'    -- a message, with its detail in the note
);

CREATE TYPE @home@._snowid_step AS (
  kind @home@._snowid_step_kind,
  statement text,  -- a step with none is skipped
  lock text,       -- this and the rest are for the reader of a plan
  undo text,
  note text
);

CREATE FUNCTION @home@._snowid_change(
  statement text, lock text DEFAULT NULL, undo text DEFAULT NULL, note text DEFAULT NULL)
RETURNS @home@._snowid_step IMMUTABLE
RETURN ('change', statement, lock, undo, note)::@home@._snowid_step;

CREATE FUNCTION @home@._snowid_compute(
  statement text, lock text DEFAULT NULL, undo text DEFAULT NULL, note text DEFAULT NULL)
RETURNS @home@._snowid_step IMMUTABLE
RETURN ('compute', statement, lock, undo, note)::@home@._snowid_step;

CREATE FUNCTION @home@._snowid_notice(message text, detail text DEFAULT NULL)
RETURNS @home@._snowid_step IMMUTABLE
RETURN ('notice', message, NULL, NULL, detail)::@home@._snowid_step;
