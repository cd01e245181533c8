# The settled IDs through restarts, crashes, wrong clocks, a failover and an upgrade.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Release;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create(
    'main',
    clock => 1,
    allows_streaming => 1,
    conf =>
      "snowid.max_drift = '1h'\nsnowid.worker_id = 1\nmax_prepared_transactions = 3\nwal_writer_delay = 10s"
);
$server->session->run(<<'SQL');
CREATE TABLE events (name text, id bigint DEFAULT snowflake_nextval(), ulid ulid DEFAULT ulid_generate())
SQL

sub event { return "INSERT INTO events VALUES ('$_[0]')" }
my $names = q{SELECT string_agg(name, '' ORDER BY id) FROM events};
my $poll = "$names WHERE id <= snowflake_settled()";
my $poll_both = "SELECT ($poll), ($names WHERE ulid <= ulid_settled())";

sub ask { return $server->session->value(@_) }

sub crash_and_step_clock {
    my ($seconds) = @_;
    $server->crash;
    $server->step_clock($seconds);
    return $server->start;
}

$server->session->run(event('a'));
my $answer = ask('SELECT snowflake_settled()');
$server->step_clock(-60);
cmp_ok(ask('SELECT snowflake_nextval()'),
    '>', $answer, 'no ID is below an answer after a clock step');
crash_and_step_clock(-7200);
is(ask($poll), 'a',
    'after a crash the old rows are settled, with no new ID and whatever the clock');
$server->step_clock(7200);
$answer = ask('SELECT snowflake_settled()');
cmp_ok(ask('SELECT snowflake_nextval()'), '>', $answer, 'and new IDs are above');

# Neither moves this database's horizon on disk.
$server->add_database('other');
$server->set_clock(100);
$server->session(database => 'other')->run('SELECT snowflake_nextval()');
$server->set_clock(200);
$server->session->run('BEGIN', event('x'), 'ROLLBACK');
$answer = ask('SELECT snowflake_settled()');
crash_and_step_clock(-200);
cmp_ok(ask('SELECT snowflake_nextval()'),
    '>', $answer, 'an answer outlasts a crash that loses a horizon, with the clock behind');

# The commit writes no WAL of its own, and the horizon is another transaction's, which stays open.
$server->session->run('CREATE UNLOGGED TABLE scratch (id bigint DEFAULT snowflake_nextval())');
my $unlogged = $server->session->run('INSERT INTO scratch DEFAULT VALUES');
$server->freeze_clock(time + 250);
my $mover = $server->session->run('BEGIN');
my $moved = $mover->run('SELECT snowflake_nextval()')->value('SELECT pg_current_wal_insert_lsn()');
$unlogged->run('INSERT INTO scratch DEFAULT VALUES');
is(ask("SELECT pg_current_wal_flush_lsn() >= '$moved'"),
    1, 'a commit to an unlogged table flushes the horizon');
$mover->run('ROLLBACK');

$server->set_clock(300);
$server->session->run('BEGIN', q{PREPARE TRANSACTION 'unrelated'});
$server->step_clock(1);
$server->session->run('BEGIN', event('b'), q{PREPARE TRANSACTION 'b'}, event('c'));
crash_and_step_clock(1);
is(ask($poll_both), 'a a', 'a prepared transaction holds back after a crash');
$server->restart;
is(ask($poll_both), 'a a', 'and after a restart');
is(ask(q{SELECT string_agg(gid, ' '), count(since) FROM snowid_unsettled}),
    'b 1', 'where it is listed');
my $poller = $server->session->run('BEGIN ISOLATION LEVEL REPEATABLE READ', 'SELECT');
$server->session->run(q{COMMIT PREPARED 'b'});
is($poller->value($poll_both), 'a a', 'its commit is not settled for an older snapshot');
is(ask($poll_both), 'abc abc', 'and is for a new one, beside one that made no ID');

$server->session->run(q{ROLLBACK PREPARED 'unrelated'});
$server->session->run('BEGIN', event('d'), q{PREPARE TRANSACTION 'd'}, event('e'));
$server->restart;
$poller = $server->session->run('BEGIN ISOLATION LEVEL REPEATABLE READ', 'SELECT');
$server->session->run(q{COMMIT PREPARED 'd'});
like(
    $poller->error($poll),
    qr/^55000 .*prepared before the server started/s,
    'if it commits before snowid is first used, an older snapshot fails'
);
is(ask($poll), 'abcde', 'and a new one does not');

# A failover to a higher worker id, with the prepared ID in the middle of its tick.
$server->backup('backup');
my $standby = $server->copy_of_backup(
    'standby', 'backup',
    has_streaming => 1,
    clock => 0,
    conf => 'snowid.worker_id = 2'
);
$server->step_clock(1);
$server->freeze_clock;
$server->session->run(
    'SELECT snowflake_nextval()',
    'BEGIN', event('f'), q{PREPARE TRANSACTION 'f'},
    event('g')
);
$answer = ask('SELECT snowflake_settled()');
$server->wait_for_catchup($standby, 'replay', $server->lsn('flush'));
my $reader = $standby->session;
like($reader->error("SELECT ${_}_settled()"), qr/^55000 .*on a standby/, "$_: a standby refuses")
  for qw(snowflake ulid uuidv7);
is($reader->value('SELECT count(*) FROM snowid_unsettled'), 0, 'and lists nobody');
$reader->run('BEGIN ISOLATION LEVEL REPEATABLE READ', 'SELECT ulid_generate()');
$server->crash;
$standby->promote;
$server = $standby;
like($reader->error($poll), qr/^55000 .*on a standby/, 'so does its snapshot, after a promotion');
$reader->run('ROLLBACK', 'SET client_min_messages = error', event('h'));
cmp_ok($reader->value('SELECT snowflake_currval()'),
    '>', $answer, 'new IDs are above the old answer');
$answer = ask('SELECT snowflake_settled()');
$reader->run(q{COMMIT PREPARED 'f'});
is(ask("$names WHERE id > $answer"), 'fgh', 'a prepared transaction holds back after a failover');
is(ask($poll), 'abcdefgh', 'until it commits');
my $ulid = $reader->run('BEGIN')->value('SELECT ulid_generate()');
is(ask("SELECT ulid_settled() < '$ulid'"), 1, 'a session from the standby holds its ULIDs too');

$server->restart;
ask('SELECT snowflake_settled()');
$server->superuser->run('SET client_min_messages = error', 'SELECT snowid_reset()');
$answer = ask('SELECT snowflake_settled()');
cmp_ok(ask('SELECT snowflake_nextval()'), '>', $answer, 'answers start over after snowid_reset()');

SKIP: {
    skip Snowid::Release::lacking(), 2 if Snowid::Release::lacking();
    $server->superuser->run(<<'SQL');
CREATE FUNCTION older_nextval() RETURNS bigint LANGUAGE c AS '$libdir/snowid-0.2.0', 'snowid_snowflake_nextval'
SQL
    $server->restart;
    $server->session->run('SELECT older_nextval()');
    like(
        $server->session->error($poll),
        qr/^55000 .*before snowid 0.3.0.*Restart/s,
        'no answer once a library with no ledger has made an ID'
    );
    $server->restart;
    is($server->session->error($poll), 'no error', 'until the server restarts');
}

done_testing;
