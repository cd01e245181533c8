# An updated extension has the same catalog as a fresh one. See test/releases/install.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main');

# A binary-upgrade dump spells out every member of an extension; its OIDs differ, and its order may.
sub catalog_of {
    my ($database) = @_;
    my ($dump, $errors) = run_command(
        [ 'pg_dump', '--binary-upgrade', '--schema-only', '-d', $server->connstr($database) ]);
    die $errors if $errors;
    $dump =~ s/^(--|\\(un)?restrict|SELECT pg_catalog.(binary_upgrade_set_|setval)).*\n//mg;
    $dump =~ s/'\{[\d,]+\}'/'{}'/g;
    return [ sort grep { /\S/ } map { s/^\s+|\s+$//gr } split /\n\n/, $dump ];
}

$server->add_database('fresh');
my $fresh = catalog_of('fresh');
ok((grep { /CREATE FUNCTION public.flake_generate/ } @$fresh), 'the dump shows the members');

my $versions = $server->session->handle->selectcol_arrayref(
    q{SELECT version FROM pg_available_extension_versions WHERE name = 'snowid' AND NOT installed AND trusted});
ok((grep { $_ eq '0.1.0' } @$versions), 'there are older versions');
for my $version (@$versions) {
    my $database = 'from_' . $version =~ s/\W/_/gr;
    $server->session->run("CREATE DATABASE $database");
    my $owner = $server->session(database => $database)
      ->run("CREATE EXTENSION snowid VERSION '$version'", 'SELECT snowflake_nextval()');
    my $horizon = $owner->value('SELECT last_value FROM snowid_horizon');
    $owner->run('ALTER EXTENSION snowid UPDATE');
    is($owner->value('SELECT last_value FROM snowid_horizon'),
        $horizon, "from $version: the horizon stays");
    if ($version eq 'flawed') {
        isnt("@{ catalog_of($database) }", "@$fresh", 'a flawed update is caught');
    }
    else {
        is_deeply(catalog_of($database), $fresh, "from $version: the same catalog");
    }
}

done_testing;
