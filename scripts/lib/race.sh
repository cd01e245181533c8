# shellcheck shell=bash
# For the demo: two pollers follow eight writers that take up to 10 ms to commit.

race_pollers() {
  local psql=("$BINDIR/psql" -Xq -v ON_ERROR_STOP=1 -P pager=off -P footer=off) writers
  "${psql[@]}" <<'SQL'
CREATE TABLE events (id bigint PRIMARY KEY DEFAULT snowflake_nextval());
CREATE TABLE plain_poller (id bigint PRIMARY KEY);
CREATE TABLE settled_poller (id bigint PRIMARY KEY);
CREATE PROCEDURE poll()
BEGIN ATOMIC
  INSERT INTO plain_poller
  SELECT id FROM events WHERE id > (SELECT coalesce(max(id), -1) FROM plain_poller);
  INSERT INTO settled_poller
  SELECT id FROM events WHERE id > (SELECT coalesce(max(id), -1) FROM settled_poller)
                          AND id <= snowflake_settled();
END;
SQL
  printf '%s\n' '\set delay random(0, 10)' 'BEGIN;' 'INSERT INTO events DEFAULT VALUES;' \
    '\sleep :delay ms' 'COMMIT;' >writer.sql
  echo 'CALL poll()' >poller.sql
  quietly "$BINDIR/pgbench" -n -f writer.sql -c 8 -T 3 &
  writers=$!
  quietly "$BINDIR/pgbench" -n -f poller.sql -R 100 -T 3
  wait $writers
  "${psql[@]}" <<'SQL'
CALL poll();
SELECT condition, written, got, written - got AS missed
  FROM (SELECT count(*) FROM events) AS writers (written),
       (VALUES ('id > last_seen', (SELECT count(*) FROM plain_poller)),
               ('id > last_seen AND id <= snowflake_settled()', (SELECT count(*) FROM settled_poller)))
         AS pollers (condition, got);
SQL
}
