# BRIN indexes from 0.2.0, on domains too, find their rows and follow changes, before and after the
# update.
use strict;
use warnings;

use Snowid::Release;
use Snowid::Server;
use Test::More;

Snowid::Release::skip_all_if_lacking();
my $server = Snowid::Server->create('main', conf => "enable_seqscan = off\njit = off");
my $old = Snowid::Release->install($server, 'extension', '0.2.0');
my $owner = $old->session;
$owner->run(<<'SQL');
CREATE DOMAIN ulid_ref AS ulid;
CREATE DOMAIN ksuid_ref AS ksuid;
CREATE DOMAIN nested_ref AS ulid_ref;
CREATE VIEW keys AS
SELECT n, ulid_min(t) AS ulid, ksuid_min(t) AS ksuid, ulid_min(t)::ulid_ref AS ulid_ref,
       ksuid_min(t)::ksuid_ref AS ksuid_ref, ulid_min(t)::nested_ref AS nested_ref
  FROM generate_series(1, 3000) AS n, to_timestamp(1.75e9 + n) AS t
SQL

my @columns = qw(ulid ksuid ulid_ref ksuid_ref nested_ref);
my @kinds = qw(minmax minmax_multi bloom);
for my $kind (@kinds) {
    my $indexed = join ', ', map { "$_ " . (/ksuid/ ? 'ksuid' : 'ulid') . "_${kind}_ops" } @columns;
    $owner->run("CREATE TABLE $kind AS SELECT * FROM keys WHERE n <= 1000",
        "CREATE INDEX ${kind}_index ON $kind USING brin ($indexed) WITH (pages_per_range = 2)");
}

# Some of the new rows widen a range that has a summary, and the others get new ones.
sub is_working {
    my ($stage, $last) = @_;
    my $session = $old->session;
    for my $kind (@kinds) {
        $session->run("INSERT INTO $kind SELECT * FROM keys WHERE n > $last - 1000 AND n <= $last",
            "SELECT brin_summarize_new_values('${kind}_index')");
        my $each_key = "FROM keys WHERE mod(n, 50) = 1 AND n <= $last";
        for my $column (@columns) {
            my $query =
              "SELECT count(*) $each_key AND n = (SELECT n FROM $kind WHERE $column = keys.$column)";
            my $plan = $session->value("EXPLAIN (FORMAT JSON) $query");
            is($plan =~ /"${kind}_index"/ && $session->value($query),
                $last / 50, "$stage: $kind finds each $column");
        }
    }
    return;
}

is_working('the new library alone', 2000);
$owner->run('ALTER EXTENSION snowid UPDATE');
is_working('updated', 3000);

done_testing;
