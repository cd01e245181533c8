# The settled ID is right in the statement that asks for it, however that is run.
#
# In each race a writer holds row b, and row c is committed after it. The statement takes its snapshot
# and stops at a gate. The writer commits, and only then does the statement call the function.
use strict;
use warnings;

use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main', conf => "max_prepared_transactions = 1\njit = off");
my ($poller, $slow, $fast, $gate) = map { $server->session } 1 .. 4;
$poller->run(<<'SQL');
CREATE TABLE events (name text, id bigint PRIMARY KEY DEFAULT snowflake_nextval(),
                     ulid ulid DEFAULT ulid_generate(), uuid uuid DEFAULT uuidv7_generate());
CREATE FUNCTION gate() RETURNS boolean STABLE PARALLEL RESTRICTED LANGUAGE plpgsql
  AS 'BEGIN PERFORM pg_advisory_lock_shared(1), pg_advisory_unlock_shared(1); RETURN true; END';
CREATE FUNCTION stable_settled() RETURNS bigint STABLE LANGUAGE plpgsql
  AS 'BEGIN RETURN snowflake_settled(); END';
SQL

sub event { return "INSERT INTO events VALUES ('$_[0]')" }

# The planner calls stable functions for its estimates. It does not call them in a subquery.
sub poll {
    my ($condition, $table) = @_;
    return sprintf q{SELECT string_agg(name, '' ORDER BY id) FROM %s WHERE (SELECT gate()) AND %s},
      $table // 'events', $condition // 'id <= snowflake_settled()';
}

sub set_up_race {
    $fast->run('DELETE FROM events', event('a'));
    $slow->run('BEGIN', event('b'));
    return $fast->run(event('c'));
}

sub across_gate {
    my ($query, $meanwhile) = @_;
    $gate->run('SELECT pg_advisory_lock(1)');
    my $running = $poller->handle->prepare($query, { pg_async => DBD::Pg::PG_ASYNC() });
    $running->execute;
    $gate->wait_for('SELECT pg_blocking_pids(' . $poller->pid . ") <> '{}'");
    $meanwhile->();
    $gate->run('SELECT pg_advisory_unlock(1)');
    $running->pg_result;
    return $running->fetchall_arrayref->[0][0];
}

sub race {
    my ($query) = @_;
    set_up_race();
    return across_gate($query, sub { $slow->run('COMMIT') });
}

is(race(poll('true')), 'ac', 'the race makes a plain poller skip a row');
is(race(poll("$_->[0] <= $_->[1]_settled()")), 'a', "$_->[1]: a commit between snapshot and call")
  for [qw(id snowflake)], [qw(ulid ulid)], [qw(uuid uuidv7)];
is($poller->value(poll()), 'abc', 'the next statement has the rest');

for my $level ('READ COMMITTED', 'REPEATABLE READ', 'SERIALIZABLE') {
    $poller->run("BEGIN ISOLATION LEVEL $level");
    is(race(poll()), 'a', $level);
    is($poller->value(poll()), $level =~ /COMMITTED/ ? 'abc' : 'a', "$level: the next statement");
    $poller->run('COMMIT');
}

set_up_race();
my $snapshot =
  $gate->run('BEGIN ISOLATION LEVEL REPEATABLE READ')->value('SELECT pg_export_snapshot()');
$slow->run('COMMIT');
$poller->run('BEGIN ISOLATION LEVEL REPEATABLE READ', "SET TRANSACTION SNAPSHOT '$snapshot'");
is($poller->value(poll()), 'a', 'an imported snapshot');
$_->run('COMMIT') for $poller, $gate;

$poller->run('CREATE VIEW polled AS ' . poll());
is(race('TABLE polled'), 'a', 'a view');
is(race(poll('id <= stable_settled()')), 'a', 'a stable function around the call');
for my $volatility (qw(STABLE VOLATILE)) {
    my %bodies = (sql => poll(), plpgsql => 'BEGIN RETURN (' . poll() . '); END');
    for my $language (sort keys %bodies) {
        $poller->run("CREATE OR REPLACE FUNCTION poll() RETURNS text $volatility"
              . " LANGUAGE $language AS \$\$$bodies{$language}\$\$");
        is(race('SELECT poll()'), 'a', "a $volatility function in $language");
    }
}
$poller->run(<<'SQL');
CREATE FUNCTION twice() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  seen text := '';
  bound bigint;
BEGIN
  FOR i IN 1..2 LOOP
    bound := snowflake_settled();
    PERFORM gate();
    seen := seen || (SELECT string_agg(name, '' ORDER BY id) FROM events WHERE id <= bound) || ' ';
  END LOOP;
  RETURN seen;
END $$
SQL
is(race('SELECT twice()'), 'a a ', 'a volatile function has the answer of the query around it');
$poller->run('CREATE FUNCTION volatile_settled() RETURNS bigint LANGUAGE plpgsql'
      . q{ AS 'BEGIN RETURN snowflake_settled(); END'});
is(race(poll('id <= volatile_settled()')), 'a', 'so it can stand for the call');
$poller->run(<<'SQL');
CREATE PROCEDURE batches() LANGUAGE plpgsql AS $$
DECLARE
  seen text := '';
  bound bigint;
BEGIN
  FOR i IN 1..2 LOOP
    bound := snowflake_settled();
    PERFORM gate();
    seen := seen || (SELECT string_agg(name, '' ORDER BY id) FROM events WHERE id <= bound) || ' ';
  END LOOP;
  PERFORM set_config('batches.seen', seen, false);
END $$
SQL
is(race('CALL batches(); SHOW batches.seen'),
    'a abc ', 'each statement of a procedure has its own answer');

$poller->run('PREPARE prepared (bigint) AS ' . poll('id > $1 AND id <= snowflake_settled()'));
for my $plan (qw(custom generic)) {
    $poller->run("SET plan_cache_mode = force_${plan}_plan", 'EXECUTE prepared (0)');
    is(race('EXECUTE prepared (0)'), 'a', "a prepared statement with a $plan plan");
}
is(
    race(
        q{WITH gone AS (DELETE FROM events WHERE (SELECT gate()) AND id <= snowflake_settled() RETURNING name)
          SELECT string_agg(name, '') FROM gone}
    ),
    'a',
    'a statement that writes'
);

set_up_race();
$poller->run(
    'BEGIN',
    'DECLARE plain CURSOR FOR ' . poll(),
    'DECLARE held CURSOR WITH HOLD FOR ' . poll()
);
$slow->run('COMMIT');
is($poller->value(poll()), 'a', 'a later statement could be feeding an open cursor');
is($poller->value('FETCH plain'), 'a', 'which keeps to its own snapshot');
is($poller->run('COMMIT')->value('FETCH held'), 'a', 'also when it is held');
is($poller->value(poll()), 'abc', 'and then holds nothing back');

set_up_race();
$slow->run(q{PREPARE TRANSACTION 'b'});
is(across_gate(poll(), sub { $slow->run(q{COMMIT PREPARED 'b'}) }), 'a', 'a prepared commit');
set_up_race();
$slow->run(q{PREPARE TRANSACTION 'b'});
my @next_prepared = ('BEGIN', event('d'), q{PREPARE TRANSACTION 'd'}, q{COMMIT PREPARED 'd'});
is(across_gate(poll(), sub { $slow->run(q{COMMIT PREPARED 'b'}, @next_prepared) }),
    'a', 'whose place another has taken');

# A rollback frees the rows behind it, but not halfway through a statement.
set_up_race();
my $both_ends = 'SELECT (SELECT snowflake_settled()) - (SELECT %s WHERE (SELECT gate()))';
is(across_gate(sprintf($both_ends, 'snowflake_settled()'), sub { $slow->run('ROLLBACK') }),
    0, 'two calls in a statement agree');
set_up_race();
is(across_gate(sprintf($both_ends, 'stable_settled()'), sub { $slow->run('ROLLBACK') }),
    0, 'also through a stable function');
set_up_race();
$poller->run('BEGIN', 'DECLARE answers CURSOR FOR SELECT snowflake_settled() FROM events');
my $first = $poller->value('FETCH answers');
$slow->run('ROLLBACK');
is($poller->value('FETCH answers'), $first, 'a cursor has one answer');
cmp_ok($poller->run('CLOSE answers')->value('SELECT snowflake_settled()'),
    '>', $first, 'and the next statement moves on');
$poller->run('COMMIT');

set_up_race();
$fast->run(event('d'));
my $d = $fast->value('SELECT snowflake_currval()');
$poller->run(<<"SQL");
CREATE TABLE parts (name text, id bigint PRIMARY KEY) PARTITION BY RANGE (id);
CREATE TABLE early PARTITION OF parts FOR VALUES FROM (MINVALUE) TO ($d);
CREATE TABLE late PARTITION OF parts FOR VALUES FROM ($d) TO (9e18);
CREATE TABLE future PARTITION OF parts FOR VALUES FROM (9e18) TO (MAXVALUE);
INSERT INTO parts SELECT name, id FROM events;
SET enable_partition_pruning = off
SQL
is(
    across_gate(
        q{SELECT string_agg(name, '' ORDER BY id) FROM parts
           WHERE CASE WHEN name <> 'd' OR pg_advisory_xact_lock_shared(1) IS NOT NULL THEN id <= snowflake_settled() END},
        sub { $slow->run('ROLLBACK') }
    ),
    'a',
    'partitions agree'
);
$poller->run(
    'RESET enable_partition_pruning',
    'SET enable_seqscan = off',
    'SET enable_bitmapscan = off'
);
my $plan = $poller->value(
    'EXPLAIN (FORMAT YAML) SELECT * FROM parts WHERE id > 0 AND id <= snowflake_settled() ORDER BY id LIMIT 10'
);
like($plan, qr/Subplans Removed: 1/, 'the call prunes partitions');
like(
    $plan,
    qr/Index Cond: .*id <= CASE WHEN [^ ]+ [^ ]+ THEN snowflake_settled/,
    'and bounds an index scan'
);

# A second lock on a table does not look for changes to it, and attaching does not wait for the first.
$poller->run(
    'RESET ALL',
    'CREATE TABLE grown (name text, id bigint DEFAULT snowflake_nextval()) PARTITION BY LIST (name)',
    q{CREATE TABLE first_part PARTITION OF grown FOR VALUES IN ('a', 'c')},
    'CREATE TABLE next_part (LIKE grown)',
    q{INSERT INTO grown VALUES ('a')},
    'PREPARE all_parts AS ' . poll('id <= (SELECT snowflake_settled())', 'grown'),
    'BEGIN',
    'EXECUTE all_parts'
);
$fast->run(q{ALTER TABLE grown ATTACH PARTITION next_part FOR VALUES IN ('b')},
    q{INSERT INTO grown VALUES ('b'), ('c')});
like($poller->value('EXECUTE all_parts'),
    qr/^(NULL|abc)$/, 'a plan that lacks a partition skips no row');
is($poller->value('EXECUTE all_parts'), 'abc', 'and is made again');
$poller->run('COMMIT');

$poller->run(<<'SQL');
ALTER TABLE events SET (parallel_workers = 2);
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET enable_indexscan = off;
SET enable_bitmapscan = off;
SET parallel_leader_participation = off;
CREATE FUNCTION mislabelled() RETURNS bigint STABLE PARALLEL SAFE LANGUAGE plpgsql
  AS 'BEGIN RETURN snowflake_settled(); END'
SQL
my $in_parallel = poll('id <= (SELECT snowflake_settled())');
like(
    $poller->value("EXPLAIN (ANALYZE, FORMAT YAML) $in_parallel"),
    qr/Workers Launched: 2/,
    'in a subquery it leaves a scan parallel'
);
is(race($in_parallel), 'a', 'a parallel plan');
is(race(poll()), 'a', 'and one that the bare call restricts');
like(
    $poller->error('SELECT count(*) FROM events WHERE id <= mislabelled()'),
    qr/^55000 .*in a parallel worker/,
    'a worker refuses to answer'
);

# The ring remembers 32768 commits, and each of these transactions adds one for each of 4 guards.
my $lap_the_ring = <<'SQL';
DO $$ BEGIN FOR i IN 1..8300 LOOP
  PERFORM snowflake_nextval(), flake_generate(), ulid_generate(), uuidv7_generate(), pg_current_xact_id();
  COMMIT;
END LOOP; END $$
SQL
my ($early, $late) = map { $server->session->run('BEGIN ISOLATION LEVEL REPEATABLE READ') } 1, 2;
my $unrelated = $server->session->run('BEGIN', 'SELECT pg_current_xact_id()');
set_up_race();
$early->run('SELECT snowflake_settled()');
$late->run('SELECT');
$slow->run('COMMIT', $lap_the_ring);
like($late->error(poll()), qr/^55000 .*Too many transactions/s, 'a snapshot that is too old fails');
is($early->value(poll()), 'a', 'unless it has asked in time');
is($poller->value(poll()), 'abc',
    'an old transaction of another session makes no snapshot too old');

# A prepared transaction enters the ring by another way.
$_->run('ROLLBACK') for $early, $late;
my $prepared =
  q{BEGIN; SELECT snowflake_nextval(), flake_generate(), ulid_generate(), uuidv7_generate();
                 PREPARE TRANSACTION 'p'};
$slow->run($prepared, q{COMMIT PREPARED 'p'}) for 1 .. 8300;
is($poller->value(poll()), 'abc', 'nor does a ring full of prepared transactions');

done_testing;
