# Widening under traffic, and through a crash or a failover at each step.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main', allows_streaming => 1);

# "ledger" gets the same writes as "orders" in the same transactions, and is never widened.
my $schema = <<'SQL';
DROP SCHEMA IF EXISTS shop CASCADE;
CREATE SCHEMA shop;
CREATE TABLE shop.orders (id serial PRIMARY KEY, n integer NOT NULL DEFAULT 0, touches integer NOT NULL DEFAULT 0);
CREATE TABLE shop.lines (id bigserial PRIMARY KEY, order_id integer NOT NULL REFERENCES shop.orders ON DELETE CASCADE ON UPDATE CASCADE);
CREATE INDEX ON shop.lines (order_id);
CREATE VIEW shop.totals AS SELECT o.id, count(l.id) FROM shop.orders o LEFT JOIN shop.lines l ON order_id = o.id GROUP BY o.id;
CREATE FUNCTION shop.touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.touches := OLD.touches + 1; RETURN NEW; END';
CREATE TRIGGER touch BEFORE UPDATE ON shop.orders FOR EACH ROW EXECUTE FUNCTION shop.touch();
INSERT INTO shop.orders SELECT FROM generate_series(1, 10000);
INSERT INTO shop.lines (order_id) SELECT id FROM shop.orders;
CREATE TABLE shop.ledger AS SELECT id::bigint, n, 1::bigint AS lines FROM shop.orders;
ALTER TABLE shop.ledger ADD PRIMARY KEY (id)
SQL
my $traffic = <<'SQL';
\set old random(1, 10000)
BEGIN;
SELECT count FROM shop.totals WHERE id = :old;
WITH changed AS (UPDATE shop.orders SET n = n + 1 WHERE id = :old RETURNING id),
     added AS (INSERT INTO shop.lines (order_id) TABLE changed)
UPDATE shop.ledger SET n = n + 1, lines = lines + 1 WHERE id IN (TABLE changed);
COMMIT;
WITH made AS (INSERT INTO shop.orders DEFAULT VALUES RETURNING id) INSERT INTO shop.ledger SELECT id, 0, 0 FROM made;
WITH gone AS (DELETE FROM shop.orders WHERE id = :old AND id % 10 = 0 RETURNING id) DELETE FROM shop.ledger WHERE id IN (TABLE gone);
SQL

sub steps_left {
    return @{
        $server->session->handle->selectcol_arrayref(
            q{SELECT statement FROM snowid_widen_plan('shop.orders', batch_size => 1000) ORDER BY step}
        )
    };
}

sub is_widened {
    my ($name) = @_;
    return is(
        $server->session->value(
            <<'SQL') . $server->complaints, '0 bigint bigint 1', "$name: widened, and no row is lost or touched");
SELECT count(*) FILTER (WHERE (o.n, o.touches, t.count) IS DISTINCT FROM (l.n, l.n, l.lines)), pg_typeof(min(o.id)),
       (SELECT pg_typeof(min(order_id)) FROM shop.lines),
       (SELECT bool_and(convalidated) FROM pg_constraint WHERE connamespace = 'shop'::regnamespace)
  FROM shop.orders o JOIN shop.totals t USING (id) FULL JOIN shop.ledger l USING (id)
SQL
}

sub start_traffic {
    my $load = $server->start_load($traffic, qw(-c 3 -T 120 -R 500));
    $server->session->wait_for('SELECT sum(n) > 20 FROM shop.ledger');
    return $load;
}

my $owner = $server->session->run($schema);
my @steps = steps_left();
my $load = start_traffic();

# A long transaction holds up the first strong lock, and nobody queues behind that for long.
my $blocker = $server->session->run('BEGIN', 'SELECT FROM shop.lines LIMIT 1');
$owner->begin($steps[0]);
$server->session->wait_for(
    q{SELECT count(*) > 0 FROM pg_locks WHERE NOT granted AND mode = 'AccessExclusiveLock'});
is($server->session->run(q{SET lock_timeout = '20s'})->error('SELECT FROM shop.lines LIMIT 1'),
    'no error', 'a reader gets past a step that waits');
$blocker->run('COMMIT');
is($owner->finish, 'no error', 'which ends once it can');

$owner->run(steps_left(), q{CALL snowid_adopt('shop.orders')});
like($owner->notices, qr/backfill of shop.orders: .*100 %/, 'the backfill reports its progress');
$owner->wait_for('SELECT count(*) > 20 FROM shop.orders WHERE id > 2 ^ 53');
is($owner->value(q{SELECT count(*) FROM pg_stat_activity WHERE application_name = 'pgbench'}),
    3, 'no transaction of the application has failed');
$load->kill_kill;
is_widened('under traffic');

# Each step is started and then killed, one schema for each. An old snapshot holds up an index's build.
for my $fatal (0 .. $#steps) {
    $owner = $server->session->run($schema);
    $load = start_traffic();
    $owner->run(@steps[ 0 .. $fatal - 1 ]);
    my $builds = $steps[$fatal] =~ /^CREATE/;
    $blocker = $server->session->run('BEGIN ISOLATION LEVEL REPEATABLE READ', 'SELECT 1');
    $owner->begin($steps[$fatal] =~ s/pause => '[^']*'/pause => '50 ms'/r);
    $server->session->wait_for(
        q{SELECT count(*) = 1 FROM pg_stat_progress_create_index WHERE phase = 'waiting for old snapshots'}
    ) if $builds;
    $server->session->run('SELECT pg_sleep(0.12)') if $steps[$fatal] =~ /backfill/;
    $server->crash;
    $load->kill_kill;
    $server->start;

    my @left = steps_left();
    like($left[0], qr/^DROP INDEX/, 'an invalid index is dropped first') if $builds;
    is_deeply(
        [
            grep {
                my $done = $_;
                grep { $_ eq $done } @left
            } @steps[ 0 .. $fatal - 1 ]
        ],
        [],
        "killed at step $fatal: no finished step is left"
    );
    $server->session->run(@left);
    is_widened("killed at step $fatal");
}

$owner = $server->session->run($schema, @steps[ 0 .. 2 ]);
$owner->run('SET statement_timeout = 150');
like($owner->error($steps[3] =~ s/pause => '[^']*'/pause => '1 s'/r),
    qr/^57014/, 'a backfill is cancelled');
is($server->session->value(q{SELECT tgenabled FROM pg_trigger WHERE tgname = 'touch'}),
    'O', 'and leaves the triggers on');
$server->backup('half');
$server = $server->copy_of_backup('standby', 'half', has_streaming => 1);
$server->promote;
$server->set_worker_id(1);
$server->session->run(steps_left());
is_widened('after a failover');

done_testing;
