# Time filters over postgres_fdw, whose sessions have only pg_catalog on their path, and who reads
# through it.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main');
my ($host, $port) = ($server->host, $server->port);
my $columns = 'id bigint, typed snowflake, ulid ulid, held uuid, ksuid ksuid';

$server->add_database('remote')->run(<<"SQL");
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

$local->run(<<'SQL');
CREATE TABLE sharded (id bigserial) PARTITION BY RANGE (id);
CREATE FOREIGN TABLE shard PARTITION OF sharded DEFAULT SERVER remote OPTIONS (table_name 'events');
GRANT SELECT ON sharded, shard TO visitor
SQL
my $highest = q{SELECT state, error FROM _snowid_ask('highest', 'sharded', '{id}')};
is($local->value($highest), 'NULL NULL', 'a command reads a foreign table through its own mapping');
like(
    $server->session(user => 'visitor')->value($highest),
    qr/^42704 user mapping not found/,
    q{and never through the owner's}
);
like(
    $local->run('ALTER TABLE shard OWNER TO owner')->value($highest),
    qr/^42501 only owner may look/,
    q{nor another role's foreign table at all}
);

done_testing;
