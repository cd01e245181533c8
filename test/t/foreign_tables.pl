# Time filters over postgres_fdw, whose sessions have only pg_catalog on their path.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main');
my ($host, $port) = ($server->host, $server->port);
my $columns = 'id bigint, typed snowflake, ulid ulid, held uuid, ksuid ksuid';

# The remote side may not have been updated yet, and 0.1.0 cannot compare a uuid with a ulid there.
$server->session->run('CREATE DATABASE remote');
$server->session(database => 'remote')->run(<<"SQL");
CREATE EXTENSION snowid VERSION '0.1.0';
CREATE TABLE events ($columns);
INSERT INTO events SELECT snowflake_min(t), snowflake_min(t), ulid_min(t), ulid_min(t), ksuid_min(t)
  FROM generate_series(now() - interval '9 days', now(), '1 day') AS t
SQL
my $local = $server->superuser->run(<<"SQL");
CREATE EXTENSION postgres_fdw;
CREATE SERVER remote FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '$host', port '$port', dbname 'remote', extensions 'snowid');
CREATE USER MAPPING FOR postgres SERVER remote;
CREATE FOREIGN TABLE events ($columns) SERVER remote;
SET plan_cache_mode = force_generic_plan
SQL

for my $call (
    qw[snowflake_timestamp(id) snowflake_timestamp(typed) ulid_timestamp(ulid) ulid_timestamp(held) ksuid_timestamp(ksuid)]
  )
{
    $local->handle->do(
        "DEALLOCATE ALL; PREPARE since (timestamptz) AS SELECT count(*) FROM events WHERE $call > \$1"
    );
    my $execute = q{EXECUTE since (now() - interval '60 hours')};
    is($local->value($execute), 3, "$call gives its rows");
    like(
        $local->value("EXPLAIN (VERBOSE, FORMAT YAML) $execute"),
        qr/Remote SQL: .*>=.*_min\(/,
        'and sends its bound'
    );
}

done_testing;
