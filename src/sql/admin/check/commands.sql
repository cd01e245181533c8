CREATE FUNCTION @home@.snowid_check()
RETURNS TABLE (severity text, object text, problem text, hint text)
SET search_path = pg_catalog, pg_temp SET lock_timeout = '100ms' SET jit = off
BEGIN ATOMIC
  WITH findings AS (
    SELECT * FROM @home@._snowid_check_writers()
    UNION ALL
    SELECT * FROM @home@._snowid_check_layouts()
    UNION ALL
    SELECT * FROM @home@._snowid_check_collations()
    UNION ALL
    SELECT * FROM @home@._snowid_check_horizon()
    UNION ALL
    SELECT * FROM @home@._snowid_check_sequence_rights()
    UNION ALL
    SELECT * FROM @home@._snowid_check_hazards()
    UNION ALL
    SELECT * FROM @home@._snowid_check_counters()
    UNION ALL
    SELECT * FROM @home@._snowid_check_counting_again()
    UNION ALL
    SELECT * FROM @home@._snowid_check_open_sequences()
    UNION ALL
    SELECT * FROM @home@._snowid_check_widenings()
    UNION ALL
    SELECT * FROM @home@._snowid_check_partitions()
    UNION ALL
    SELECT * FROM @home@._snowid_check_cursors()
    UNION ALL
    SELECT * FROM @home@._snowid_check_position_rights()
    UNION ALL
    SELECT * FROM @home@._snowid_check_secrets()
    UNION ALL
    SELECT * FROM @home@._snowid_check_unsettled()
  )
  SELECT *
    FROM findings
   ORDER BY array_position(ARRAY['error', 'warning', 'info'], severity),
            object COLLATE "C", problem COLLATE "C";
END;
COMMENT ON FUNCTION @home@.snowid_check IS
  'what threatens the IDs of this database; changes nothing';
