# An updated database has the same catalog as a fresh one, in both editions. See test/releases/install.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Release;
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

my %fresh;
for my $edition (qw(extension portable)) {
    $server->add_database($edition, $edition);
    $fresh{$edition} = catalog_of($edition);
    ok((grep { /CREATE FUNCTION public.ulid_generate/ } @{ $fresh{$edition} }),
        "$edition: the dump shows our objects");
}

my @releases = Snowid::Release::all();
cmp_ok(scalar @releases, '>=', 3, 'there are past releases');
for my $release (@releases) {
    my $old = Snowid::Release->install($server, @$release);
    is($old->update, 'no error', "@$release: updates");
    is_deeply(catalog_of($old->database), $fresh{ $release->[0] }, "@$release: the same catalog");
}

my $stepwise = Snowid::Release->install($server, 'extension', '0.1.0');
$stepwise->session->run(q{ALTER EXTENSION snowid UPDATE TO '0.2.0'});
$stepwise->update;
is_deeply(catalog_of($stepwise->database), $fresh{extension}, 'from 0.1.0 by way of 0.2.0 too');

is($server->install_portable('portable'), q{}, 'the portable file runs a second time');
is_deeply(catalog_of('portable'), $fresh{portable}, 'and changes nothing');

# The made-up next release. A user's view and a revocation hang on the function that gains an argument.
my $next_file =
  $server->superuser->value(q{SELECT setting FROM pg_config WHERE name = 'SHAREDIR'})
  . '/extension/snowid-portable-next.sql';
for my $edition (qw(extension portable)) {
    my $fresh = Snowid::Release->new($server, $edition);
    my $old = Snowid::Release->new($server, $edition);
    my $typeid = q{'a_' || repeat('0', 26)};
    if ($edition eq 'portable') {
        $fresh->run_file($next_file);
        $old->run_file('snowid-portable.sql');
    }
    else {
        $fresh->session->run(q{CREATE EXTENSION snowid VERSION 'next'});
        $old->session->run('CREATE EXTENSION snowid');
    }
    $_->session('postgres')->run(
        'REVOKE ALL ON FUNCTION typeid_prefix FROM PUBLIC',
        'GRANT ALL ON FUNCTION typeid_prefix TO owner'
    ) for $old, $fresh;
    my $owner = $old->session->run(
        "CREATE VIEW mine AS SELECT typeid_prefix($typeid)",
        'CREATE TABLE kept AS SELECT ARRAY[ksuid_generate()]'
    );
    is(
          $edition eq 'portable'
        ? $old->run_file($next_file) || 'no error'
        : $owner->error(q{ALTER EXTENSION snowid UPDATE TO 'next'}),
        'no error',
        "$edition: updates to the next release"
    );
    is(
        $owner->value(
            "SELECT (TABLE mine), typeid_prefix($typeid, false), snowid_added(), min(added) FROM snowflake_layouts"
        ),
        'a a 7 7',
        "$edition: which has its changes, and keeps the view"
    );
    like($owner->error(q{SELECT repeat('0', 27)::ksuid}), qr/^23514/, 'a domain has its new check')
      if $edition eq 'portable';
    $old->session('postgres')->run('DROP FUNCTION typeid_prefix_1_args CASCADE', 'DROP TABLE kept');
    is_deeply(
        catalog_of($old->database),
        catalog_of($fresh->database),
        "$edition: the same catalog and grants as a fresh one"
    );
}

my $flawed = Snowid::Release->install($server, 'extension', 'flawed');
$flawed->update;
isnt("@{ catalog_of($flawed->database) }", "@{ $fresh{extension} }", 'a flawed update is caught');

done_testing;
