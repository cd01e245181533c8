# The application does not notice a change of type: not its open connections, snapshots or writers.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $is_extension = $Snowid::Server::EDITION eq 'extension';
my $server = Snowid::Server->create('main', allows_streaming => 1);
my $owner = $server->session;

sub steps_of {
    my ($plan) = @_;
    return @{ $owner->handle->selectcol_arrayref("SELECT statement FROM $plan ORDER BY step") };
}

# pgbench keeps its connections and its prepared statements, and ends a client at its first error.
sub survives {
    my ($name, $traffic, $count, @steps) = @_;
    my $load = $server->start_load($traffic, qw(-M prepared -c 3 -T 300 -R 300));
    for my $step ('SELECT', @steps, 'SELECT') {
        $owner->run($step);
        next if $step ne 'SELECT';
        my $so_far = $owner->value("SELECT $count");
        $owner->wait_for("SELECT $count > $so_far + 30");
    }
    is(
        $owner->value(q{SELECT count(*) FROM pg_stat_activity WHERE application_name = 'pgbench'}),
        3, "$name: no transaction of the application has failed"
    );
    $load->kill_kill;
    $owner->wait_for(
        q{SELECT count(*) = 0 FROM pg_stat_activity WHERE application_name = 'pgbench'});
    return;
}

$owner->run(<<'SQL');
CREATE TABLE artists (id serial PRIMARY KEY, plays integer NOT NULL DEFAULT 0, touches integer NOT NULL DEFAULT 0);
CREATE TABLE plays (artist integer NOT NULL REFERENCES artists, day integer) PARTITION BY HASH (day);
CREATE TABLE plays_0 PARTITION OF plays FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE plays_1 PARTITION OF plays FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE INDEX ON plays (artist);
INSERT INTO artists (plays, touches) SELECT 1, 1 FROM generate_series(1, 5000);
INSERT INTO plays SELECT id, id FROM artists;
CREATE FUNCTION count_play() RETURNS trigger LANGUAGE plpgsql
  AS 'BEGIN UPDATE artists SET plays = plays + 1 WHERE id = NEW.artist; RETURN NEW; END';
CREATE TRIGGER count_play AFTER INSERT ON plays FOR EACH ROW EXECUTE FUNCTION count_play();
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql
  AS 'BEGIN IF NEW.id > 0 THEN NEW.touches := OLD.touches + 1; END IF; RETURN NEW; END';
CREATE TRIGGER touch BEFORE UPDATE ON artists FOR EACH ROW EXECUTE FUNCTION touch();
SQL
survives(
    'widening',
    "\\set artist random(1, 5000)\nINSERT INTO plays (artist, day) VALUES (:artist, :client_id);\n",
    '(SELECT count(*) FROM plays)',
    steps_of(q{snowid_widen_plan('artists', batch_size => 1000)})
);
is($owner->value(<<'SQL') . $server->complaints, '0 bigint', 'and no row is lost or touched');
SELECT count(*) FILTER (WHERE (plays, touches) IS DISTINCT FROM (n, n)), pg_typeof(min(artist))
  FROM artists FULL JOIN (SELECT artist, count(*) AS n FROM plays GROUP BY 1) AS counted ON artist = id
SQL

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
        <<'SQL', '(SELECT count(*) FROM posts)', steps_of(q{snowid_convert_plan('users', 'ulid')}));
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
    $owner->run(
        'CREATE TABLE users (id text PRIMARY KEY)',
        'INSERT INTO users VALUES (gen_random_uuid())'
    );
    like($owner->error(q{SELECT snowid_convert_plan('users', 'ulid')}),
        qr/^0A000/, 'a domain is refused, as it would rewrite the table');
    $owner->run(steps_of(q{snowid_convert_plan('users', 'uuid')}));
    is($owner->value('SELECT pg_typeof(id) FROM users'), 'uuid', 'a key becomes a uuid');
}

my $small = <<'SQL';
DROP TABLE IF EXISTS small CASCADE;
CREATE TABLE small (id serial, touches integer DEFAULT 0);
CREATE TRIGGER touch BEFORE UPDATE ON small FOR EACH ROW EXECUTE FUNCTION touch();
INSERT INTO small SELECT FROM generate_series(1, 10)
SQL
my $plan = q{snowid_widen_plan('small', 'id')};
my $snapshot = 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1';
my $is_waiting =
  q{SELECT count(*) = 1 FROM pg_stat_activity WHERE query ^@ 'CALL' AND wait_event = 'PgSleep'};

$owner->run('SET client_min_messages = warning', $small, 'RESET client_min_messages');
my ($prepare, $backfill, $swap) = steps_of($plan);
my $other = $server->session->run('BEGIN', 'LOCK small IN SHARE UPDATE EXCLUSIVE MODE');
$owner->run(q{SET statement_timeout = '4s'})->error($prepare);
like(
    $owner->notices,
    qr/still waiting for process ${\ $other->pid}, to run: LOCK TABLE public.small/,
    'a step names the process that it waits for'
);
$other->run('COMMIT');
$owner->run('RESET statement_timeout', $prepare);

my $reader = $server->session->run($snapshot);
$owner->run($backfill)->begin($swap);
$other->wait_for($is_waiting);
is($reader->value('SELECT count(id), sum(touches) FROM small'),
    '10 0', 'the swap waits for a snapshot from before the backfill');
$reader->run('COMMIT');
is($owner->finish, 'no error', 'and ends after it');

$server->backup('base');
my $standby = $server->copy_of_backup(
    'standby', 'base',
    has_streaming => 1,
    conf => "max_standby_streaming_delay = 0\nwal_receiver_status_interval = 1"
);
for my $feedback (qw(off on)) {
    $standby->reconfigure("hot_standby_feedback = $feedback");
    $owner->run($small);
    $server->wait_for_catchup($standby);
    my @steps = steps_of($plan);
    $swap = pop @steps;
    $owner->run(shift @steps);
    $server->wait_for_catchup($standby);
    $reader = $standby->session->run($snapshot);
    $other->wait_for('SELECT backend_xmin IS NOT NULL FROM pg_stat_replication')
      if $feedback eq 'on';
    $owner->run(@steps)->begin($swap);
    $feedback eq 'on' ? $other->wait_for($is_waiting) : $owner->finish;
    $server->wait_for_catchup($standby);
    is(
        eval { $reader->value('SELECT count(id) FROM small') } // 'cancelled',
        $feedback eq 'on' ? 10 : 'cancelled',
        "with feedback $feedback, an old snapshot on a standby reads no NULL key"
    );
}
$reader->run('COMMIT');
$owner->finish;
$standby->stop;

$owner->run(
    $small,
    q{CREATE MATERIALIZED VIEW seen AS SELECT id, repeat(md5(id::text), 9000) AS long, ARRAY[id] AS ids FROM small},
    'CREATE UNIQUE INDEX ON seen (id)',
    'INSERT INTO small DEFAULT VALUES'
);
if ($is_extension) {
    $owner->run(steps_of($plan));
    my $contents =
      'SELECT count(*), pg_typeof(min(ids)), bool_and(long = repeat(md5(id::text), 9000)) FROM seen';
    is($owner->value($contents), '10 bigint[] 1', 'a materialized view keeps its rows');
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
