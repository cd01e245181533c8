-- A row of snowid_check().
CREATE TYPE @home@._snowid_finding AS (severity text, object text, problem text, hint text);

-- What the check cannot see, it says.
CREATE FUNCTION @home@._snowid_unseen(object text, what text, error text)
RETURNS @home@._snowid_finding STABLE
RETURN (
  'info', object, format('Its %s could not be read: %s', what, error),
  'Run the check as a role that reads all its rows, or later.'
)::@home@._snowid_finding;
