# Partition upkeep beside traffic and a subscriber, from pg_cron, and by pg_partman.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my ($folder) = run_command([ 'pg_config', '--sharedir' ]);
my $has_cron = -e "$folder/extension/pg_cron.control";
my $server = Snowid::Server->create(
    'main',
    allows_streaming => 'logical',
    conf => $has_cron
    ? "shared_preload_libraries = pg_cron\ncron.database_name = app\ncron.use_background_workers = on"
    : q{}
);
my $table = 'CREATE TABLE logs (id bigint PRIMARY KEY DEFAULT snowflake_generate(), line text)';
my $owner = $server->session->run("$table PARTITION BY RANGE (id)",
    q{CALL snowid_create_partitions('logs', now() - interval '3 days', now() + '1 day', '1 day')});

my $application =
  $server->session->run('BEGIN', 'INSERT INTO logs DEFAULT VALUES', 'SELECT FROM logs');
is(
    $owner->error(
        q{SET lock_timeout = '20s'; CALL snowid_create_partitions('logs', now(), now() + '3 days', '1 day')}
    ),
    'no error',
    'new partitions wait for no reader or writer'
);

$owner->begin(q{CALL snowid_drop_partitions('logs', now() - interval '1 day')});
$server->session->wait_for(q{SELECT count(*) > 0 FROM pg_locks WHERE NOT granted});
is($server->session->run(q{SET lock_timeout = '10s'})->error('INSERT INTO logs DEFAULT VALUES'),
    'no error', 'nobody queues for long behind a drop that waits');
$application->run('COMMIT');
is($owner->finish, 'no error', 'which ends once it can');

$owner->run(
    q{CREATE TABLE saved PARTITION OF logs FOR VALUES FROM (0) TO (snowflake_min('2025-02-01'))},
    'BEGIN ISOLATION LEVEL REPEATABLE READ',
    'SELECT 1'
);
$application->run('ALTER TABLE logs DETACH PARTITION saved');
$owner->run(q{CALL snowid_drop_partitions('logs', '2025-03-01')}, 'COMMIT');
is($owner->value(q{SELECT to_regclass('saved')}),
    'saved', 'a drop with an old snapshot spares a table that was detached since');

$owner->run(
    q{CREATE TABLE earliest PARTITION OF logs FOR VALUES FROM (0) TO (snowflake_min('2025-02-01'))}
);
$application->run('BEGIN', 'INSERT INTO logs VALUES (7)');
$owner->begin(q{CALL snowid_drop_partitions('logs', '2025-03-01')});
$server->session->wait_for(q{SELECT count(*) > 0 FROM pg_locks WHERE NOT granted});
$application->run('COMMIT');
like(
    $owner->finish,
    qr/^55000 .*now holds the ID 7/,
    'a counted ID that comes meanwhile stops a drop'
);
$owner->run('DROP TABLE earliest');

my $subscriber = Snowid::Server->create('subscriber');
$subscriber->session->run($table, 'ALTER TABLE logs REPLICA IDENTITY FULL');
$owner->run('ALTER TABLE logs REPLICA IDENTITY FULL',
    'CREATE PUBLICATION logs FOR TABLE logs WITH (publish_via_partition_root)');
my $source = $server->connstr('app');
$subscriber->superuser->run(
    "CREATE SUBSCRIPTION logs CONNECTION \$\$$source user=postgres\$\$ PUBLICATION logs");
$subscriber->session->wait_for('SELECT count(*) = 2 FROM logs');
$owner->run(
    q{CALL snowid_create_partitions('logs', now(), now() + '11 days', '1 day')},
    q{INSERT INTO logs VALUES (snowflake_min(now() + '10 days'), 'sent')},
    q{DELETE FROM logs WHERE line = 'sent'},
    q{INSERT INTO logs (line) VALUES ('last')}
);
$subscriber->session->wait_for(q{SELECT count(*) = 1 FROM logs WHERE line = 'last'});
is($subscriber->session->value(q{SELECT count(*) FROM logs WHERE line = 'sent'}),
    0, 'a subscriber gets a delete from a new partition');
$subscriber->stop;

# The recipes are those of the manual.
my %recipes =
  slurp_file('docs/partitions.md') =~ /^```pgsql\n(-- (?:pg_cron|pg_partman))\b(.*?)^```/msg;

SKIP: {
    skip 'pg_cron is not installed', 1 unless $has_cron;
    my $admin = $server->superuser->run(
        'CREATE EXTENSION pg_cron',
        "-- $recipes{'-- pg_cron'}",
        q{SELECT cron.alter_job(jobid, schedule => '@reboot') FROM cron.job}
    );
    $server->restart;
    $admin = $server->superuser;
    $admin->wait_for(
        q{SELECT count(*) = 2 FROM cron.job_run_details WHERE status IN ('succeeded', 'failed')});
    is(
        $admin->value(
            q{SELECT bool_and(status = 'succeeded'), to_regclass('logs_' || to_char(now() + '13 days', 'YYYYMMDD')) IS NOT NULL FROM cron.job_run_details}
        ),
        '1 1',
        'pg_cron makes the partitions'
    );
}

SKIP: {
    my $version = $server->session->value(
        q{SELECT default_version FROM pg_available_extensions WHERE name = 'pg_partman'});
    skip 'pg_partman is not installed', 2 unless $version;
    $recipes{'-- pg_partman'} =~ s/p_type => 'native',// if $version !~ /^4/;
    my $admin = $server->superuser->run(
        'CREATE SCHEMA partman',
        'CREATE EXTENSION pg_partman SCHEMA partman',
        "-- $recipes{'-- pg_partman'}"
    );
    my $insert =
      q{INSERT INTO readings VALUES (snowflake_min(now() + '%d days')) RETURNING tableoid::regclass::text !~ 'default'};
    is($admin->value(sprintf $insert, 3), 1, 'pg_partman makes partitions ahead');
    $admin->run('SELECT partman.run_maintenance()');
    is($admin->value(sprintf $insert, 6), 1, 'and keeps ahead of the highest ID');
}

done_testing;
