# Unique, Ordered and Truthful under many clients.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main');
my $session = $server->session;

# Tickets from a plain sequence bracket each call, which tells which calls did not overlap.
$session->run(<<'SQL');
CREATE SEQUENCE moments;
CREATE TABLE calls (backend integer, began bigint, snowflake bigint, js53 bigint, flake uuid, ulid ulid,
                    v7 uuid, v6 uuid, typeid text COLLATE "C", ended bigint, at timestamptz)
SQL
my $script = <<'SQL';
INSERT INTO calls
SELECT pg_backend_pid(), nextval('moments'), snowflake_nextval(), snowflake_nextval('js53'), flake_generate(),
       ulid_generate(), uuidv7_generate(), uuidv6_generate(), typeid_generate('a'), nextval('moments'), clock_timestamp()
  FROM generate_series(1, 100);
SQL

sub disorder {
    my ($column, $scope) = @_;
    return $session->value(<<"SQL");
SELECT count(*) FILTER (WHERE ended < lower_began) FROM
  (SELECT ended, max(began) OVER ($scope ORDER BY $column) AS lower_began FROM calls) AS ranked
SQL
}

Snowid::Server::loads_succeed([ $server->start_load($script, qw(-c 24 -j 2 -t 40)) ],
    '24 clients make IDs');
for my $column (qw(snowflake js53 flake ulid v7 v6 typeid)) {
    is($session->value("SELECT count(DISTINCT $column) FROM calls"), 96_000, "unique: $column");
    is(disorder($column, q{}), 0, "ordered across backends: $column");
}
is($session->value('SELECT count(*) FROM calls WHERE snowflake_timestamp(snowflake) > at'),
    0, 'truthful: no ID is ahead of the clock');

$server->superuser->run('TRUNCATE calls', 'ALTER DATABASE app SET snowid.cache = 64');
Snowid::Server::loads_succeed([ $server->start_load($script, qw(-c 24 -j 2 -t 40)) ],
    '24 clients make IDs from runs');
for my $column (qw(snowflake js53 flake)) {
    is($session->value("SELECT count(DISTINCT $column) FROM calls"),
        96_000, "unique with a cache: $column");
    is(disorder($column, 'PARTITION BY backend'),
        0, "ordered in each backend with a cache: $column");
}
is(disorder('ulid', q{}), 0, 'the cache leaves ULIDs in order across backends');

my $cached = $server->session;
$cached->run('SELECT snowflake_nextval(), pg_sleep(0.01)');
is(
    $cached->value(
        q{SELECT snowflake_timestamp(snowflake_nextval()) >= date_trunc('milliseconds', now())}),
    1,
    'a run ends with its tick'
);

# Asked for as fast as the server can go, in a layout of 4096 and one of 4 to the millisecond.
for ([ q{'default'}, 1_000_000 ], [ q{'epoch=0 tick=1ms time=48 worker=0 sequence=2'}, 1000 ]) {
    my ($layout, $count) = @$_;
    is($session->value(<<"SQL"), "$count 1", "a used-up millisecond is waited out: $layout");
SELECT count(DISTINCT id), snowflake_timestamp(max(id), $layout) <= clock_timestamp()
  FROM (SELECT snowflake_nextval($layout), generate_series(1, $count)) AS made (id)
SQL
}
is(
    $session->value('SELECT overflow_waits > 0, clock_waits, refusals, drift FROM snowid_status'),
    '1 0 0 00:00:00',
    'the status shows those waits, and no drift'
);

done_testing;
