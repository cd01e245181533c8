# A widening, as standbys and subscribers see it.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create(
    'main',
    allows_streaming => 'logical',
    conf => 'client_min_messages = warning'
);
my ($owner, $other) = map { $server->session } 1, 2;
my $small = <<'SQL';
DROP TABLE IF EXISTS small CASCADE;
CREATE TABLE small (id serial PRIMARY KEY, n integer DEFAULT 0);
INSERT INTO small SELECT FROM generate_series(1, 10)
SQL
my $plan = q{snowid_widen_plan('small')};
my $contents = 'SELECT count(*), sum(id), sum(n), pg_typeof(min(id)) FROM small';

$server->backup('base');
my $standby = $server->copy_of_backup(
    'standby', 'base',
    has_streaming => 1,
    conf => "max_standby_streaming_delay = 0\nwal_receiver_status_interval = 1"
);

# Returns a session whose snapshot on the standby sees a logged write, and the steps that are left.
sub start_with_old_snapshot {
    $server->wait_for_catchup($standby);
    my @steps = $owner->run($small)->steps_of($plan);
    $owner->run(splice(@steps, 0, 2), 'UPDATE small SET n = 1');
    $server->wait_for_catchup($standby);
    return $standby->session->run('BEGIN ISOLATION LEVEL REPEATABLE READ', 'SELECT 1'), @steps;
}

my ($reader, $catch_up, $vacuum, $swap) = start_with_old_snapshot();
like(
    $owner->run($catch_up)->error($swap),
    qr/^55000.*without hot_standby_feedback/s,
    'the swap needs the VACUUM'
);
$owner->run($vacuum, $swap);
$server->wait_for_catchup($standby);
like(
    $reader->error($contents),
    qr/conflict with recovery/,
    'which ends an old snapshot that a standby does not report'
);

$standby->reconfigure('hot_standby_feedback = on');
($reader, $catch_up, $vacuum, $swap) = start_with_old_snapshot();
$other->wait_for('SELECT backend_xmin IS NOT NULL FROM pg_stat_replication');
like($owner->run(q{SET statement_timeout = '2s'})->error($swap),
    qr/^57014/, 'one that it reports is waited for');
is($reader->value($contents), '10 55 10 integer', 'and goes on');

$reader->run('COMMIT');
$server->wait_for_catchup($standby);
$standby->promote;
my $heir = $standby->session;
is(scalar $heir->steps_of($plan), 2, 'after a failover the copy is still of use');
is(
    $heir->run('UPDATE small SET n = 2', $heir->steps_of($plan))->value($contents),
    '10 55 20 bigint',
    'and the plan ends'
);

# The promoted server now subscribes.
$owner->run('RESET statement_timeout', $small, 'CREATE PUBLICATION sent FOR TABLE small');
my $subscriber = $standby->superuser->run(
    $small,
    'TRUNCATE small',
    q{CREATE SUBSCRIPTION taken CONNECTION '} . $server->connstr('app') =~
      s/'//gr . q{ user=postgres' PUBLICATION sent}
);
$subscriber->wait_for('SELECT count(*) = 10 FROM small');
like(
    $subscriber->error("SELECT $plan"),
    qr/^55000.*filled by a subscription/s,
    'a subscriber is told to use ALTER TABLE'
);
like(
    $subscriber->error($_->[1]),
    qr/^$_->[0].*(subscription|another server)/s,
    "nor can it be polled: $_->[1]"
  )
  for [ 22023, 'SELECT FROM small WHERE id <= snowflake_settled()' ],
  [ 55000, q{CALL snowid_add_cursor('small', 'c')} ];
like(
    $owner->value("SELECT note FROM $plan WHERE statement ~ 'swap'"),
    qr/each logical subscriber/,
    'and the publisher to see to that'
);
$subscriber->run('ALTER TABLE small ALTER id TYPE bigint');
$owner->run($_, 'INSERT INTO small DEFAULT VALUES', 'UPDATE small SET n = n + 1')
  for $owner->steps_of($plan);
$owner->run('DELETE FROM small WHERE id = 1', 'INSERT INTO small VALUES (5000000000)');
$subscriber->wait_for('SELECT max(id) = 5000000000 FROM small');
is(
    $subscriber->value($contents),
    $owner->value($contents),
    'it then gets every change, and none of the copy'
);

$server->superuser->run('CREATE PUBLICATION everything FOR ALL TABLES');
like(
    $owner->run($small)->error("SELECT $plan"),
    qr/^55000.*FOR ALL TABLES/s,
    'a publication that would send the copy is refused'
);

done_testing;
