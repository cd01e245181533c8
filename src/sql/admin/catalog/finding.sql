-- A row of snowid_check().
CREATE TYPE @home@._snowid_finding AS (severity text, object text, problem text, hint text);
