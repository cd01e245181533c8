# What PostgreSQL 19 added leads to no repeated ID and no missed row.
use strict;
use warnings;

use Snowid::Server;
use Test::More;

my $publisher = Snowid::Server->create(
    'publisher',
    allows_streaming => 'logical',
    clock => 1,
    conf => "max_replication_slots = 10\nmax_wal_senders = 10"
);
my $source = $publisher->superuser;
plan skip_all => 'published sequences and REPACK came with PostgreSQL 19'
  if $source->value('SHOW server_version_num') < 190_000;

my $subscriber =
  Snowid::Server->create('subscriber', clock => 1, conf => q{snowid.max_drift = '2h'});
$subscriber->set_clock(3600);
my $target =
  $subscriber->superuser->run('CREATE SEQUENCE numbers', 'INSERT INTO ids DEFAULT VALUES');
$source->run(
    'CREATE SEQUENCE numbers',
    q{SELECT setval('numbers', 7), snowflake_nextval()},
    'CREATE PUBLICATION everything FOR ALL SEQUENCES'
);
my $place = $publisher->connstr('app') . ' user=postgres';

for my $command (
    "CREATE SUBSCRIPTION everything CONNECTION \$\$$place\$\$ PUBLICATION everything",
    'ALTER SUBSCRIPTION everything REFRESH PUBLICATION',
    'ALTER SUBSCRIPTION everything REFRESH SEQUENCES'
  )
{
    $target->run($command)->wait_for(q{SELECT bool_and(srsubstate = 'r') FROM pg_subscription_rel});
}
is($target->value('SELECT last_value FROM numbers'), 7, q{the user's sequences arrive});
$subscriber->set_clock(0);
$subscriber->restart;
is($subscriber->session->value('SELECT snowflake_nextval() > max(id) FROM ids'),
    1, 'and the horizon stays');

for my $server ($publisher, $subscriber) { $server->add_database('plain', 'portable') }
$publisher->superuser(database => 'plain')->run('CREATE PUBLICATION everything FOR ALL SEQUENCES');
$place = $publisher->connstr('plain') . ' user=postgres';
$subscriber->superuser(database => 'plain')
  ->run("CREATE SUBSCRIPTION plain CONNECTION \$\$$place\$\$ PUBLICATION everything");
like(
    $subscriber->session(database => 'plain')->error('SELECT snowflake_nextval()'),
    qr/^55000 .*a subscription sets/,
    'the portable edition cannot prevent that, and makes no ID'
);

my $owner = $publisher->session->run(
    'CREATE TABLE outbox (id bigserial PRIMARY KEY)',
    'CREATE TABLE delivered (id bigint PRIMARY KEY)',
    q{CALL snowid_add_cursor('outbox', 'c')}
);
my $consume = q{INSERT INTO delivered SELECT id FROM snowid_poll(NULL::outbox, 'c', 10000);};
my $writers =
  $publisher->start_load("BEGIN;\nINSERT INTO outbox DEFAULT VALUES;\n\\sleep 3 ms\nCOMMIT;",
    qw(-c 4 -t 400));
my $consumer = $publisher->start_load($consume, qw(-c 1 -t 300 -R 300));
$source->run(('REPACK (CONCURRENTLY) outbox') x 10);
Snowid::Server::loads_succeed([ $writers, $consumer ], 'no client fails under REPACK');
is($owner->run($consume)->value('SELECT count(*) FROM delivered'),
    1600, 'and a cursor misses no row');

done_testing;
