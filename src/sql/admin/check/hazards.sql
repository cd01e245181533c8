-- What is still too narrow for the keys that make Snowflakes.

CREATE FUNCTION @home@._snowid_check_hazards() RETURNS SETOF @home@._snowid_finding
BEGIN ATOMIC
  -- A body that cannot be proven has been read all the same, so it is no news to a monitor.
  SELECT *
    FROM @home@._snowid_as_findings(ARRAY(
           SELECT hazard
             FROM unnest(@home@._snowid_hazards_seen(ARRAY(
                    SELECT (rel, name)::@home@._snowid_column
                      FROM @home@._snowid_generated_columns()
                     WHERE format = 'snowflake' AND NOT inherited))) AS hazard
            WHERE severity <> 'info' OR object = 'database'));
END;
