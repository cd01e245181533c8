# Citus needs no set-up. Runs where Citus is installed.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my ($folder) = run_command([ 'pg_config', '--sharedir' ]);
plan skip_all => 'Citus is not installed' unless -e "$folder/extension/citus.control";

sub new_node {
    my ($name) = @_;
    my $node = Snowid::Server->create(
        $name,
        allows_streaming => 'logical',
        conf => join "\n",
        'shared_preload_libraries = citus', 'citus.enable_statistics_collection = off',
        'citus.shard_count = 12', 'max_connections = 100', 'max_prepared_transactions = 100'
    );
    $node->reconfigure(sprintf q{citus.local_hostname = '%s'}, $node->host);
    return $node;
}

sub address {
    my ($node) = @_;
    return sprintf q{'%s', %d}, $node->host, $node->port;
}

my ($coordinator, @workers) = map { new_node("node$_") } 0 .. 2;
my $late = new_node('late');

# This session makes an ID before its server has Citus, and goes on after the node is added.
my $early = $late->session->run('SELECT snowflake_generate()');
$_->superuser->run('CREATE EXTENSION citus') for $coordinator, @workers, $late;

my $admin = $coordinator->superuser;
$admin->run(
    'SELECT citus_set_coordinator_host(' . address($coordinator) . ')',
    map { 'SELECT citus_add_node(' . address($_) . ')' } @workers
);

my $owner = $coordinator->session->run(<<'SQL');
CREATE TABLE seeds (tenant integer);
CREATE TABLE made (tenant integer, id bigint DEFAULT snowflake_generate(), flake uuid DEFAULT flake_generate());
SELECT create_distributed_table('seeds', 'tenant'), create_distributed_table('made', 'tenant');
INSERT INTO seeds SELECT generate_series(1, 20000)
SQL
my $pushed_down = 'INSERT INTO made (tenant) SELECT tenant FROM seeds';

sub duplicates {
    my ($column) = @_;
    return $owner->value(
        "SELECT count(*) - count(DISTINCT $column) FROM (SELECT $column FROM made OFFSET 0) AS ids"
    );
}

sub worker_ids {
    my ($column) = @_;
    return $owner->value(
        "SELECT string_agg(DISTINCT (snowflake_decode($column)).worker_id::text, ' ') FROM (SELECT $column FROM made OFFSET 0) AS ids"
    );
}

$owner->run($pushed_down);
is(worker_ids('id'), '1 2',
    'INSERT ... SELECT runs the default on the workers, with their group ids');
is(
    $workers[1]->session->value('SELECT worker_id, worker_id_source FROM snowid_status'),
    '2 citus group id',
    'the status says so'
);

$admin->run('SELECT citus_add_node(' . address($late) . ')',
    q{SELECT rebalance_table_shards('made', shard_transfer_mode => 'block_writes')});
is($early->value('SELECT (snowflake_decode(snowflake_generate())).worker_id'),
    3, 'a session from before a node was added takes its group id');

my $script =
  "\\set tenant random(1, 20000)\nINSERT INTO made (tenant) VALUES (:tenant), (:tenant + 1)";
my @loads = map { $_->start_load($script, qw(-c 2 -t 500)) } $coordinator, @workers, $late;
$owner->run(($pushed_down) x 2);
Snowid::Server::loads_succeed(\@loads, 'clients write through every node');
$owner->run('COPY made (tenant) FROM STDIN');
$owner->handle->pg_putcopydata("$_\n") for 1 .. 2000;
$owner->handle->pg_putcopyend;
$owner->run('ALTER TABLE made ADD COLUMN added bigint DEFAULT snowflake_generate()');
is(worker_ids('id'), '0 1 2 3', 'every node has made IDs');
is(worker_ids('added'), '1 2 3', 'ADD COLUMN runs the default on the workers');
is(duplicates($_), 0, "no $_ twice") for qw(id flake added);
is($_->complaints, q{}, 'the check finds nothing on ' . $_->name) for $coordinator, $late;
is(
    $owner->value(
        q{SELECT count(*) FROM made WHERE snowflake_timestamp(id) > now() - interval '1 hour'}),
    70000,
    'time filters reach the shards'
);

like($owner->error('SELECT FROM made WHERE id <= snowflake_settled()'),
    qr/^22023.*distributed/s, 'the settled ID does not cover a distributed table');
like(
    $owner->error(q{CALL snowid_add_cursor('made', 'c', 'id')}),
    qr/^55000.*another server/s,
    'nor does a cursor'
);

$admin->run(q{SELECT setval('pg_catalog.pg_dist_groupid_seq', 15)});
my $wide = new_node('wide');
$wide->superuser->run('CREATE EXTENSION citus');
$admin->run('SELECT citus_add_node(' . address($wide) . ')');
like(
    $wide->session->error(q{SELECT snowflake_generate('js53')}),
    qr/^22023 .*16 does not fit.*citus group id/s,
    'a group id that does not fit is refused'
);

$_->reconfigure('snowid.worker_id = 9') for $coordinator, @workers, $late;
like(
    $coordinator->complaints,
    qr/Citus node has worker id 9 from a plain number/,
    'one number for all nodes is reported'
);
$owner->run('TRUNCATE made', ($pushed_down) x 3);
note 'duplicates in 60000 rows with that number: ', duplicates('id');

done_testing;
