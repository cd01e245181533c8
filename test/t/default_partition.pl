# Queries find the rows of a default partition, on minor releases with the pruning fault too.
use strict;
use warnings;

use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main');
my $session = $server->session->run(<<'SQL');
SET timezone = 'UTC';
CREATE TABLE events (id bigint PRIMARY KEY) PARTITION BY RANGE (id);
CREATE TABLE late PARTITION OF events FOR VALUES FROM (snowflake_min('2026-01-01')) TO (MAXVALUE);
CREATE TABLE rest PARTITION OF events DEFAULT;
INSERT INTO events SELECT snowflake_make('2025-06-01', 0, n) FROM generate_series(0, 4000) AS n;
CREATE TABLE kinds (kind integer, id bigint) PARTITION BY LIST (kind);
CREATE TABLE kind_1 PARTITION OF kinds FOR VALUES IN (1) PARTITION BY RANGE (id);
CREATE TABLE late_1 PARTITION OF kind_1 FOR VALUES FROM (snowflake_min('2026-01-01')) TO (MAXVALUE);
CREATE TABLE rest_1 PARTITION OF kind_1 DEFAULT;
INSERT INTO kinds SELECT 1, id FROM events;
CREATE VIEW united AS SELECT id FROM events UNION ALL SELECT id FROM ids;
ANALYZE
SQL
my $highest = $session->value('SELECT max(id) FROM events');
my $short = $session->value("SELECT shortid_encode($highest)");

for my $table (qw(events kinds united)) {
    is($session->value("SELECT max(id) FROM $table WHERE $_"), $highest, "$table: $_")
      for q{snowflake_timestamp(id)::date IN ('2025-06-01', '2025-06-08')},
      q{snowflake_timestamp(id) < '2025-07-01' AND (id > 9e18::bigint OR id IS NOT NULL)},
      "shortid_encode(id) = '$short' AND (id > 9e18::bigint OR id IS NOT NULL)";
}

my $tricky = "WHERE id <= $highest AND (id > 9e18::bigint OR id IS NOT NULL)";
my $is_right = $session->value(
    "SELECT EXISTS (SELECT FROM events $tricky) AND EXISTS (SELECT FROM kinds $tricky)");
my $plan = $session->value(
    q{EXPLAIN (FORMAT YAML) SELECT FROM events WHERE snowflake_timestamp(id) > '2026-02-01'});
is($plan =~ /rest/ ? 0 : 1,
    $is_right, 'the partition is pruned exactly where the server can be trusted to');

done_testing;
