# A copy takes a worker id of its own. One that keeps an id that was set is noticed.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $source =
  Snowid::Server->create('source', allows_streaming => 1, conf => 'snowid.worker_id = 5');
my $insert = 'INSERT INTO ids DEFAULT VALUES';

# How many warnings two sessions get, as each moves the horizon.
sub warnings_of {
    my ($server, %options) = @_;
    my $notices = join q{},
      map { $server->session(%options)->run($insert, 'SELECT pg_sleep(0.3)', $insert)->notices } 1,
      2;
    return
      scalar(() = $notices =~ /WARNING:.*?same snowid.worker_id, 5.*?snowid_confirm_worker_id/gs);
}

is(warnings_of($source), 0, 'no warning at first');
$source->restart;
is(warnings_of($source), 0, 'nor after a restart');
$source->crash;
$source->start;
is(warnings_of($source), 0, 'nor after a crash');
$source->session(database => 'postgres')->run('CREATE DATABASE twin TEMPLATE app');
is(warnings_of($source, database => 'twin'),
    0, 'nor in a copy on the same server, which shares its guards');
is($source->complaints, q{}, 'and the check finds nothing');
$source->backup('base');

my $standby = $source->copy_of_backup('standby', 'base', has_streaming => 1);
is($standby->complaints, q{}, 'a standby is no writer');
$standby->promote;
like($standby->complaints, qr/unconfirmed copy/, 'once promoted it is reported, before it writes');
is(warnings_of($standby), 1, 'it warns once, and goes on');
$standby->restart;
is(warnings_of($standby), 0, 'not again after a restart');
like($standby->complaints, qr/unconfirmed copy/, 'while the check still reports it');
like($standby->session(user => 'visitor')->error('SELECT snowid_confirm_worker_id()'),
    qr/^42501/, 'only the owner confirms');
$standby->session->run('SELECT snowid_confirm_worker_id()');
is($standby->complaints . warnings_of($standby), 0, 'which ends it');

$standby->stop;
$standby->append_conf('postgresql.conf', q{primary_conninfo = ''});
$standby->set_standby_mode;
$standby->start;
$standby->promote;
is(warnings_of($standby), 1, 'a new timeline on the same server warns');

my $clone = $source->copy_of_backup('clone', 'base');
is(warnings_of($clone), 1, 'so does a backup that is started on the same timeline');
$clone->reconfigure('snowid.worker_id = 6');
is($clone->complaints, q{}, 'its own worker id ends it too');

my $renamed = $source->copy_of_backup('renamed', 'base', conf => 'snowid.worker_id = 7');
is($renamed->session->run($insert)->notices . $renamed->complaints,
    q{}, 'a copy with its own id has no warning');

my $other = Snowid::Server->create('other', conf => 'snowid.worker_id = 5');
$other->session->run('CREATE DATABASE restored');
$other->restore($source->dump_database('app', 'owner'), 'restored', 'owner');
is(warnings_of($other, database => 'restored'), 1, 'a dump that is restored elsewhere warns');

# With stock settings. The copy is taken before the first ID.
my $stock = Snowid::Server->create(
    'stock',
    allows_streaming => 1,
    clock => 1,
    conf => q{snowid.max_drift = '1h'}
);
$stock->backup('base');
my $status = 'SELECT worker_id, worker_id_source FROM snowid_status';
my $make = <<'SQL';
SELECT array_agg(snowflake_generate()) || array_agg(snowflake_generate('js53')) FROM generate_series(1, 100)
SQL
my $own = $stock->copy_of_backup('own', 'base', clock => 0);
my $instant = time + 60;
$_->freeze_clock($instant) for $stock, $own;
my $maker = $own->session;
my %made = map { $_ => 1 } map { @{ $_->handle->selectrow_array($make) } } $stock->session, $maker;
$_->set_clock(61) for $stock, $own;
is(scalar keys %made,
    400, 'a clone repeats none of the IDs that its source makes at the same instant');
is($maker->notices . $own->complaints, q{}, 'and needs no step');
is($stock->session->value($status), '0 default', 'the source keeps its id');
my ($taken, $how) = split q{ }, $own->session->value($status);
is(($taken >> 9) . " $how", '1 automatic', 'the clone shows its own, from 512 to 1023');
$own->crash;
$own->start;
is($own->session->run($insert)->value($status), "$taken automatic", 'and keeps it through a crash');
is($own->superuser->run('SET snowid.worker_id = 3', $insert)->value($status),
    '3 session', 'an id that is set wins');
like($own->session->run($insert)->value($status),
    qr/automatic/, 'and the clone never goes back to 0');

# In js53 the id is a lower one, which the settled ID must bear.
$own->session->run(q{CREATE TABLE feed (id bigint DEFAULT snowflake_generate('js53'))});
$own->restart;
$own->freeze_clock($instant + 600);
my $open = $own->session->run('INSERT INTO feed DEFAULT VALUES', 'BEGIN');
my $in_flight = $open->value('INSERT INTO feed DEFAULT VALUES RETURNING id');
cmp_ok($own->session->value(q{SELECT snowflake_settled('js53')}),
    '<', $in_flight, 'no open ID of a narrow layout is settled');

my $follower = $stock->copy_of_backup('follower', 'base', has_streaming => 1, clock => 61);
$follower->promote;
my $promoted = $follower->session->run($insert);
like(
    $promoted->notices . $follower->complaints . $promoted->value($status),
    qr/^\d+ automatic$/,
    'a failover needs no step'
);

# Any role may have taken the record's name, in a database that is not yet updated from 0.1.0.
$other->superuser->run('ALTER SEQUENCE snowid_writer OWNER TO owner');
my ($forget, $record) =
  (q{SELECT setval('snowid_writer', 0)}, 'SELECT last_value FROM snowid_writer');
isnt($other->session->run($forget, $insert)->value($record), 0, 'the record may change hands');
$other->superuser->run('ALTER EXTENSION snowid DROP SEQUENCE snowid_writer');
is($other->session->run($forget, $insert)->value($record),
    0, q{a user's own sequence of that name is left alone});

done_testing;
