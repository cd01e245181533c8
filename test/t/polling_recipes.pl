# The recipes of docs/polling.md, under writers that commit late.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main', allows_streaming => 1);
$server->backup('base');
my $standby = $server->copy_of_backup('standby', 'base', has_streaming => 1);
my ($cursors) = slurp_file('docs/polling.md') =~ /(.*)^## The settled ID/ms;
my $page = join q{}, $cursors =~ /^```sql\n(.*?)^```/msg;

# Returns how many products the feed has wrong, and how many messages the standby's reader missed.
sub errors_of {
    my ($recipes, $database) = @_;
    my $session = $server->add_database($database);
    $server->safe_psql($database, "SET ROLE owner; $recipes");
    $session->run('INSERT INTO products SELECT generate_series(1, 500), 0');
    $server->wait_for_catchup($standby);
    my $reader = $standby->session(database => $database)->run($recipes =~ /^(PREPARE [^;]*)/m);
    my ($position, $count) = (0, 0);
    my $read = sub {
        my $ids = $reader->handle->selectcol_arrayref("EXECUTE read_outbox ($position)");
        $count += @$ids;
        $position = $ids->[-1] // $position;
    };

    my $consume = q{CALL update_search_index(); CALL publish_bound('0');};
    my $writers = $server->start_load(<<'SQL', qw(-c 8 -t 100), { database => $database });
\set delay random(0, 10)
\set id random(1, 1000)
BEGIN;
INSERT INTO outbox (topic) VALUES ('changed');
INSERT INTO products VALUES (:id, :delay)
    ON CONFLICT (id) DO UPDATE SET price = products.price + 1, is_deleted = :delay % 3 = 0;
\sleep :delay ms
COMMIT;
SQL
    my $consumers =
      $server->start_load($consume, qw(-c 2 -t 200 -R 400), { database => $database });
    $read->() while $session->value('SELECT count(*) <= 800 FROM outbox') && $position <= 800;
    Snowid::Server::loads_succeed([ $writers, $consumers ], "$database: no client fails");
    $session->run(($consume) x 3);
    $server->wait_for_catchup($standby);
    $read->();
    is($reader->error('TABLE snowid_cursors; SELECT snowid_check()'),
        'no error', "$database: the standby shows the cursors");
    return split q{ }, $session->value(<<"SQL");
SELECT count(*), (SELECT count(*) - $count FROM outbox)
  FROM (SELECT * FROM products WHERE NOT is_deleted) AS kept FULL JOIN search_index USING (id)
 WHERE kept.price IS DISTINCT FROM search_index.price
SQL
}

my ($stale, $missed) = errors_of($page, 'cursors');
is($stale, 0, 'the feed ends with the last state of each product');
is($missed, 0, q{the standby's reader gets each message once});

my $plain_poll = <<'SQL';
CREATE TABLE seen AS SELECT 0::bigint AS version;
CREATE FUNCTION plain_poll() RETURNS SETOF products BEGIN ATOMIC
  WITH batch AS (SELECT * FROM products WHERE version > (TABLE seen)),
       moved AS (UPDATE seen SET version = greatest(version, (SELECT max(version) FROM batch)))
  TABLE batch;
END;
SQL
($stale, $missed) = errors_of(
    $page =~ s/ AND id <= \(SELECT id FROM outbox_bound\)//r =~
      s/snowid_poll\(NULL::products, 'search'\)/plain_poll()/r =~
      s/(?=CREATE TABLE search_index)/$plain_poll/r =~
      s/(?=  FOR product IN)/PERFORM FROM seen FOR UPDATE;/r,
    'plain'
);
cmp_ok($stale, '>', 0, 'a plain poller loses changes');
cmp_ok($missed, '>', 0, 'and a plain reader loses messages');

done_testing;
