# A copy that keeps its worker id is noticed, and nothing else is.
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

# Any role may have taken the record's name, in a database that is not yet updated from 0.1.0.
$other->superuser->run('ALTER SEQUENCE snowid_writer OWNER TO owner');
my ($forget, $record) =
  (q{SELECT setval('snowid_writer', 0)}, 'SELECT last_value FROM snowid_writer');
isnt($other->session->run($forget, $insert)->value($record), 0, 'the record may change hands');
$other->superuser->run('ALTER EXTENSION snowid DROP SEQUENCE snowid_writer');
is($other->session->run($forget, $insert)->value($record),
    0, q{a user's own sequence of that name is left alone});

done_testing;
