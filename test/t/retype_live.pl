# The application does not notice a change of type: not its connections, its snapshots or its writers.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $is_extension = $Snowid::Server::EDITION eq 'extension';
my $server = Snowid::Server->create('main');
my $owner = $server->session;

sub clients {
    return q{(SELECT count(*) FROM pg_stat_activity WHERE application_name = 'pgbench')};
}

# pgbench keeps its connections and its prepared statements, and ends a client at its first error.
sub survives {
    my ($name, $traffic, $count, @steps) = @_;
    my $load = $server->start_load($traffic, qw(-M prepared -c 3 -T 300));
    for my $step ('SELECT', @steps, 'SELECT') {
        $owner->run($step);
        next if $step ne 'SELECT';
        my $so_far = $owner->value("SELECT $count");
        $owner->wait_for("SELECT $count > $so_far + 30");
    }
    is($owner->value('SELECT ' . clients()), 3, "$name: no transaction of the application fails");
    $load->kill_kill;
    return $owner->wait_for('SELECT 0 = ' . clients());
}

# Each client has an account of its own, which it writes without a pause. "ledger" is never widened,
# and the division fails in a snapshot where the tables disagree.
for my $level ('READ COMMITTED', 'REPEATABLE READ') {
    $owner->run(<<'SQL');
SET client_min_messages = warning;
DROP TABLE IF EXISTS accounts, entries, ledger CASCADE;
CREATE TABLE accounts (id serial PRIMARY KEY, n integer NOT NULL DEFAULT 0, touches integer NOT NULL DEFAULT 0);
CREATE TABLE entries (account integer NOT NULL REFERENCES accounts, n integer) PARTITION BY HASH (n);
CREATE TABLE entries_0 PARTITION OF entries FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE entries_1 PARTITION OF entries FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE INDEX ON entries (account);
INSERT INTO accounts SELECT FROM generate_series(1, 5000);
INSERT INTO entries SELECT id, 0 FROM accounts;
CREATE TABLE ledger AS SELECT id::bigint AS account, n FROM accounts WHERE id <= 3;
CREATE VIEW balances AS SELECT id, n FROM accounts;
CREATE OR REPLACE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  was accounts%ROWTYPE := OLD;
BEGIN
  IF NEW.id > 0 THEN NEW.touches := was.touches + 1; END IF;
  RETURN NEW;
END $$;
CREATE TRIGGER touch BEFORE UPDATE ON accounts FOR EACH ROW EXECUTE FUNCTION touch()
SQL
    survives(
        $level,
        <<"SQL", '(SELECT sum(n) FROM ledger)', $owner->steps_of(q{snowid_widen_plan('accounts', batch_size => 1000)}));
\\set own :client_id + 1
BEGIN ISOLATION LEVEL $level;
SELECT 1 / (count(*) = 3)::integer FROM ledger, balances, entries
 WHERE (ledger.account, ledger.n) = (id, balances.n) AND (entries.account, entries.n) = (id, ledger.n);
UPDATE accounts SET n = n + 1 WHERE id = :own;
UPDATE entries SET n = n + 1 WHERE account = :own;
UPDATE ledger SET n = n + 1 WHERE account = :own;
DELETE FROM accounts WHERE id = -:own::integer;
INSERT INTO accounts (id) SELECT -:own::integer FROM ledger WHERE account = :own AND n % 2 = 1;
COMMIT;
SQL
    is(
        $owner->value(
            <<'SQL') . $server->complaints, '5000 5000 0 bigint', 'and no row is lost or touched');
SELECT count(*), count(*) FILTER (WHERE accounts.n = touches AND entries.n = touches),
       (SELECT count(*) FROM accounts WHERE id < 0) - (SELECT sum(n % 2) FROM ledger), pg_typeof(min(account))
  FROM accounts FULL JOIN entries ON account = id WHERE (id < 0) IS NOT TRUE
SQL
}

# As with Laravel, the application makes ULIDs in lower case, and sends them as strings.
if ($is_extension) {
    $owner->run(<<'SQL');
CREATE TABLE users (id char(26) PRIMARY KEY, posts integer NOT NULL DEFAULT 0);
CREATE TABLE posts (author char(26) NOT NULL REFERENCES users);
CREATE FUNCTION count_post() RETURNS trigger LANGUAGE plpgsql
  AS 'BEGIN UPDATE users SET posts = posts + 1 WHERE id = NEW.author; RETURN NEW; END';
CREATE TRIGGER count_post AFTER INSERT ON posts FOR EACH ROW EXECUTE FUNCTION count_post();
INSERT INTO users SELECT lower(ulid_generate()::text) FROM generate_series(1, 5000);
INSERT INTO posts SELECT id FROM users;
SQL
    survives(
        'conversion',
        <<'SQL', '(SELECT count(*) FROM posts)', $owner->steps_of(q{snowid_convert_plan('users', 'ulid', respell => true)}));
SELECT lower(ulid_generate()::text) AS id \gset
BEGIN;
INSERT INTO users (id) VALUES (:id);
INSERT INTO posts (author) VALUES (:id);
SELECT 1 / count(*) FROM users WHERE id = :id AND posts = 1;
COMMIT;
SQL
    is(
        $owner->value(
            'SELECT count(*) FILTER (WHERE posts IS DISTINCT FROM 1), pg_typeof(min(author)) FROM users FULL JOIN posts ON author = id'
        ),
        '0 ulid',
        'and every row keeps its key'
    );
}
else {
    $owner->run('CREATE TABLE users (id text PRIMARY KEY)');
    like($owner->error(q{SELECT snowid_convert_plan('users', 'ulid')}),
        qr/^0A000/, 'a domain over text is refused');
}

my $small = <<'SQL';
DROP TABLE IF EXISTS small CASCADE;
CREATE TABLE small (id serial PRIMARY KEY, n integer DEFAULT 0);
INSERT INTO small SELECT FROM generate_series(1, 10)
SQL
my $plan = q{snowid_widen_plan('small')};
my $snapshot = 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1';

# Or has ended, as it would if it did not wait.
my $is_waiting = <<"SQL";
SELECT state = 'idle' OR wait_event = 'PgSleep' AND now() - xact_start > '0.5 s'
  FROM pg_stat_activity WHERE pid = ${\ $owner->pid}
SQL

my ($prepare, $copy, $catch_up, $swap) = $owner->run($small)->steps_of($plan);
my $other = $server->session->run('BEGIN', 'UPDATE small SET n = 1 WHERE id = 1');
$owner->run('RESET client_min_messages', q{SET statement_timeout = '4s'})->begin($prepare);
$server->session->wait_for('SELECT count(*) > 0 FROM pg_locks WHERE NOT granted');
is($server->session->error('UPDATE small SET n = 1 WHERE id = 2'),
    'no error', 'a writer gets past a step that waits');
$owner->finish;
like(
    $owner->notices,
    qr/still waiting for process ${\ $other->pid}, to run: LOCK TABLE ONLY public.small/,
    'which names the process that it waits for'
);
$other->run('COMMIT');
$owner->run('RESET statement_timeout', $prepare, $copy, 'UPDATE small SET n = 2');

my $reader = $server->session->run($snapshot);
$owner->begin($swap);
$other->wait_for($is_waiting);
is($reader->value('SELECT sum(n) FROM small'),
    20, 'the swap waits for a snapshot from before a replay');
$reader->run('COMMIT');
is($owner->finish, 'no error', 'and ends after it');

# This snapshot comes after the triggers have begun to follow, but before the last replay.
($prepare, $copy, $catch_up, $swap) = $owner->run($small)->steps_of($plan);
$owner->run($prepare, $copy);
$other->run('BEGIN', 'UPDATE small SET n = 4');
$owner->run($catch_up);
$other->run('COMMIT');
$reader->run($snapshot);
$owner->begin($swap);
$other->wait_for($is_waiting);
is($reader->value('SELECT sum(n) FROM small'), 40, 'and for one from before the last');
$reader->run('COMMIT');
$owner->finish;

($prepare, $copy, $catch_up, $swap) = $owner->run($small)->steps_of($plan);
$owner->run($prepare, $copy, $catch_up, 'UPDATE small SET n = 3');
$reader->run($snapshot);
$owner->run('DELETE FROM small WHERE id > 5', $swap);
is($reader->value('SELECT sum(n), pg_typeof(min(id)) FROM small'),
    '30 bigint', 'a later snapshot holds up nothing, and reads its own rows from the copy');
$reader->run('COMMIT');

$owner->run($small)->run(($owner->steps_of($plan))[ 0 .. 2 ]);
my @inserters = map { $server->session->run('BEGIN ISOLATION LEVEL SERIALIZABLE') } 1, 2;
$_->run('INSERT INTO small DEFAULT VALUES') for @inserters, @inserters;
is(
    join(q{, }, map { $_->error('COMMIT') } @inserters),
    'no error, no error',
    'serializable inserts do not meet in the copy'
);

($prepare, $copy, $catch_up, $swap) = $owner->run($small)->steps_of($plan);
$reader->run($snapshot);
$owner->run($prepare, $copy)->begin($catch_up);
$other->wait_for($is_waiting);
$reader->run('DELETE FROM small WHERE id = 10', 'COMMIT');
$owner->finish;
is($owner->run($swap)->value('SELECT max(id) FROM small'),
    9, 'a delete in a snapshot from before the copy counts');

# A replay inserts a row while a writer deletes it.
($prepare, $copy, $catch_up, $swap) = $owner->run($small)->steps_of($plan);
$owner->run($prepare, $copy);
$other->run('BEGIN', 'INSERT INTO small VALUES (11)');
$owner->run($catch_up);
$other->run('COMMIT');
$owner->run('BEGIN ISOLATION LEVEL REPEATABLE READ',
    q{SELECT _snowid_replay(('small', '{id}', 'bigint', false), '')});
$other->run('DELETE FROM small WHERE id = 11');
is($owner->run('COMMIT', $swap)->value('SELECT max(id) FROM small'),
    10, 'a deleted row does not come back');

$owner->run(
    $small,
    q{CREATE MATERIALIZED VIEW seen AS SELECT id, repeat(md5(id::text), 9000) AS long, ARRAY[id] AS ids FROM small},
    'CREATE UNIQUE INDEX ON seen (id)',
    'INSERT INTO small DEFAULT VALUES'
);
if ($is_extension) {
    my @steps = $owner->steps_of($plan);
    $owner->run(splice @steps, 0, 3);
    $reader->run($snapshot);
    $owner->run(@steps);
    my $contents =
      'SELECT count(*), pg_typeof(min(ids)), bool_and(long = repeat(md5(id::text), 9000)) FROM seen';
    is(
        $reader->value($contents),
        '10 bigint[] 1',
        'a materialized view keeps its rows, for an older snapshot too'
    );
    $reader->run('COMMIT');
    is(
        $owner->run('REFRESH MATERIALIZED VIEW CONCURRENTLY seen')->value($contents),
        '11 bigint[] 1',
        'until it is refreshed'
    );

    my $visitor = $server->session(user => 'visitor');
    like($visitor->error(q{SELECT _snowid_refill_view('seen', 'small')}),
        qr/^42501/, 'only its owner may fill one');
}
else {
    like(
        $owner->error("SELECT $plan"),
        qr/^55000.*would be refreshed/s,
        'a materialized view is refused'
    );
}

done_testing;
