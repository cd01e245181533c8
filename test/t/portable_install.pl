# The portable file goes in with any tool, and comes out again. test/clients has Rails and PGlite.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Release;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main');
my $file = slurp_file('snowid-portable.sql');
my $settings =
  q{SELECT string_agg(name || '=' || setting, ' ') FROM pg_settings WHERE name !~ '^plpgsql'};

sub objects_in {
    my ($session, $schema) = @_;
    return $session->value(
        "SELECT count(*) FROM pg_depend WHERE (refclassid, refobjid) = ('pg_namespace'::regclass, '$schema'::regnamespace)"
    );
}

unlike($file, qr/[^\n -~]|^\\|\$\{/m, q{the file is ASCII, with no tool's commands or variables});

my $owner = Snowid::Release->new($server, 'portable')->session->run(
    'CREATE SCHEMA "My IDs"',
    'SET search_path = "My IDs", public',
    $server->pg_version->major < 19 ? 'SET standard_conforming_strings = off' : (),
    'SET quote_all_identifiers = on',
    'SET client_min_messages = notice',
    'BEGIN ISOLATION LEVEL REPEATABLE READ',
    q{SET LOCAL lock_timeout = '1min'}
);
my $before = $owner->value($settings);
is($owner->error($file) . $owner->notices, 'no error',
    q{as one query, in the caller's transaction});
is($owner->value($settings), $before, 'the settings are as they were');
is($owner->value(q{SELECT snowflake_generate('js53') > 0, length(ulid_generate())}),
    '1 26', 'the same transaction can make IDs');
is(objects_in($owner->run('ROLLBACK'), '"My IDs"'), 0, 'and its rollback takes snowid away');

# This name is among the last that the file needs.
$owner->run('CREATE FUNCTION snowid_check() RETURNS integer RETURN 1');
$before = $owner->value($settings);
my $error = $owner->error($file);
like($error, qr/^42\w+ .*snowid_check/s, 'outside a transaction, an install fails late');
cmp_ok(length $error, '<', 5000, 'with an error that does not repeat the file');
is(objects_in($owner, '"My IDs"') . $owner->value($settings), "1$before", 'and leaves nothing');
$owner->run('DROP FUNCTION snowid_check');
is($owner->error($file =~ s/\n/\r\n/gr), 'no error', 'the next succeeds, with CRLF line ends');
is($owner->value($settings), $before, 'and leaves the settings too');

# Each of these alone keeps snowid in place.
$owner->run('RESET ALL', 'SET search_path = public, "My IDs"');
my $installed = objects_in($owner, '"My IDs"');
for my $user (
    'TABLE kept (id ulid)',
    'TABLE kept (ids snowflake[])',
    'TABLE kept (id bigint DEFAULT snowflake_generate())',
    q{TABLE kept (id text CHECK (typeid_prefix(id) = 'a'))},
    'VIEW kept AS TABLE snowid_status',
    'DOMAIN kept AS ksuid'
  )
{
    like(
        $owner->run('BEGIN', "CREATE $user")->error('CALL snowid_uninstall()'),
        qr/^2BP01 .*cannot uninstall snowid, because .*kept/,
        "no uninstall with $user"
    );
    $owner->run('ROLLBACK');
}
is(objects_in($owner, '"My IDs"'), $installed, 'and nothing is gone');
$owner->run(
    'CREATE TABLE "My IDs".snowid_notes AS SELECT snowflake_generate() AS id',
    'CREATE FUNCTION "My IDs".snowflake_min(text) RETURNS text RETURN $1'
);
is($owner->error('CALL snowid_uninstall()'), 'no error', 'a bigint column does not need snowid');
is(objects_in($owner, '"My IDs"'), 2, q{only the user's table and function are left});

SKIP: {
    skip Snowid::Release::lacking(), 1 if Snowid::Release::lacking();
    my $old = Snowid::Release->install($server, 'portable', '0.2.0');
    $owner = $old->session->run($file, 'CALL snowid_uninstall()');
    is(objects_in($owner, 'public'), 0, 'nothing is left of an updated 0.2.0 either');
}

done_testing;
