# The portable edition as an extension. pg_tle is in no package, so a stand-in records what the file
# registers, and PostgreSQL runs the same script from a file: see scripts/lib/suites.sh.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Release;
use Snowid::Server;
use Test::More;

Snowid::Release::skip_all_if_lacking();
my $server = Snowid::Server->create('main', clock => 1, conf => q{snowid.max_drift = '1h'});
my $file = slurp_file('snowid-tle.sql');
my $version =
  $server->session->value(q{SELECT extversion FROM pg_extension WHERE extname = 'snowid'});

my $admin = Snowid::Release->new($server, 'portable')->session('postgres');
like($admin->error($file), qr/^55000 .*lacks the extension pg_tle/, 'the file needs pg_tle');
$admin->run(<<'SQL');
CREATE SCHEMA pgtle;
CREATE TABLE calls (n serial, what text, version text, script text);
CREATE FUNCTION pgtle.available_extension_versions() RETURNS TABLE (name name, version text)
  LANGUAGE sql AS $$SELECT name 'snowid', version FROM calls WHERE what IN ('new', 'version')$$;
CREATE FUNCTION pgtle.install_extension(text, text, text, text) RETURNS void
  LANGUAGE sql AS $$INSERT INTO calls VALUES (DEFAULT, 'new', $2, $4)$$;
CREATE FUNCTION pgtle.install_extension_version_sql(text, text, text) RETURNS void
  LANGUAGE sql AS $$INSERT INTO calls VALUES (DEFAULT, 'version', $2, $3)$$;
CREATE FUNCTION pgtle.install_update_path(text, text, text, text) RETURNS void
  LANGUAGE sql AS $$INSERT INTO calls VALUES (DEFAULT, $2 || ' to', $3, $4)$$;
CREATE FUNCTION pgtle.set_default_version(text, text) RETURNS void
  LANGUAGE sql AS $$INSERT INTO calls VALUES (DEFAULT, 'default', $2)$$
SQL
my $later = $file =~ s/'\Q$version\E'/'0.100.0'/gr;
$admin->run($file, $file, $later, $file);
is(
    $admin->value(q{SELECT string_agg(what || ' ' || version, ', ' ORDER BY n) FROM calls}),
    "new $version, version 0.100.0, $version to 0.100.0, default 0.100.0",
    'it registers a version once, and a later one as an update'
);
is_deeply(
    [ split /^/, $admin->value('SELECT DISTINCT script FROM calls WHERE script IS NOT NULL') ],
    [ split /^/, "\n" . slurp_file(Snowid::Release::shared_file('snowid--tle.sql')) . "\n" ],
    'each time with the script that is tested here'
);

sub with_extension {
    my ($release) = @_;
    my $database = Snowid::Release->new($server, 'portable');
    $database->session->run("CREATE EXTENSION snowid VERSION '$release'");
    return $database;
}

my $source = with_extension('tle_0.3.0');
my $owner = $source->session->run(
    'SELECT snowid_set_worker_id(5)',
    'BEGIN; SELECT snowid_set_worker_id(6); ROLLBACK',
    'CREATE TABLE things (id snowflake DEFAULT snowflake_generate(), ulid ulid DEFAULT ulid_generate())',
    'INSERT INTO things DEFAULT VALUES',
    q{CREATE VIEW mine AS SELECT typeid_prefix('a_' || repeat('0', 26))}
);
my $new_id = <<'SQL';
SELECT (snowflake_decode(new)).worker_id, new > id, now() < snowflake_timestamp(id), (TABLE mine)
  FROM things, snowflake_generate() AS new
SQL
$server->set_clock(-60);
is(
    $source->session('visitor')->value('SELECT (snowflake_decode(snowflake_generate())).worker_id'),
    5, 'any role makes IDs'
);
like($source->update, qr/has the extension snowid/, 'the plain file refuses this database');
my $plain = $server->add_database('plain', 'portable');
like(
    $plain->error(q{CREATE EXTENSION snowid VERSION 'tle'}),
    qr/^42710 .*snowid-portable.sql has been run/,
    'and the other way round'
);

my @copies = ($source);
for my $turn ('a dump', 'a dump of that copy', 'a dump of the new version') {
    my $dump = $server->dump_database($copies[-1]->database, 'owner');
    my $copy = with_extension($turn eq 'a dump' ? 'tle_0.3.0' : 'tle');
    push @copies, $copy;
    is($server->restore($dump, $copy->database, 'owner'), q{}, "$turn restores");
    is($copy->session->value($new_id), '5 1 1 a', "$turn has the worker id and the horizon");
}

for my $database (@copies[ 0, 1 ]) {
    $owner = $database->session;
    is($owner->error(q{ALTER EXTENSION snowid UPDATE TO 'tle'}), 'no error', 'it updates');
    is($owner->value($new_id), '5 1 1 a', 'and keeps the worker id, the horizon and a view');
}
$owner->run('DROP EXTENSION snowid CASCADE');
is($owner->value(q{SELECT count(*) FROM pg_proc WHERE pronamespace = 'public'::regnamespace}),
    0, 'DROP EXTENSION leaves no routine');

done_testing;
