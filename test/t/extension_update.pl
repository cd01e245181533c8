# An updated database has the same catalog as a fresh one, in both editions.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Release;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main');

# A binary-upgrade dump spells out every member of an extension; its OIDs and xids differ, and its order may.
sub catalog_of {
    my ($database) = @_;
    my ($dump, $errors) = run_command(
        [ 'pg_dump', '--binary-upgrade', '--schema-only', '-d', $server->connstr($database) ]);
    die $errors if $errors;
    $dump =~ s/^(--|\\(un)?restrict|SELECT pg_catalog.(binary_upgrade_set_|setval)).*\n//mg;
    $dump =~ s/^SET relfrozenxid .*\nWHERE oid = .*//mg;
    $dump =~ s/'\{[\d,]+\}'/'{}'/g;
    $dump =~ s/(_snowid_picked_worker_id\(\) RETURNS[^']*)'\d+'/$1/;
    return [ sort grep { /\S/ } map { s/^\s+|\s+$//gr } split /\n\n/, $dump ];
}

my %fresh;
for my $edition (qw(extension portable)) {
    $server->add_database($edition, $edition);
    $fresh{$edition} = catalog_of($edition);
    like(
        "@{ $fresh{$edition} }",
        qr/CREATE FUNCTION public.ulid_generate/,
        "$edition: the dump shows our objects"
    );
}

# Each of these changes how SQL is read or printed.
my $odd_settings = join q{ }, map { "-c $_" } qw(
  quote_all_identifiers=on backslash_quote=off array_nulls=off
  transform_null_equals=on DateStyle=German IntervalStyle=sql_standard TimeZone=Asia/Kathmandu
  extra_float_digits=-15 bytea_output=escape check_function_bodies=off plpgsql.extra_errors=all
  default_transaction_isolation=serializable);
$odd_settings .= ' -c standard_conforming_strings=off' if $server->pg_version->major < 19;

sub with_odd_settings {
    my ($action) = @_;
    local $ENV{PGOPTIONS} = $odd_settings;
    return $action->();
}

for my $edition (qw(extension portable)) {
    my $odd = Snowid::Release->new($server, $edition);
    is(
        with_odd_settings(
            sub {
                $edition eq 'portable'
                  ? $odd->update
                  : $odd->session->error('CREATE EXTENSION snowid');
            }
        ),
        'no error',
        "$edition: installs under odd settings"
    );
    is_deeply(catalog_of($odd->database), $fresh{$edition}, "$edition: with the same result");
}

is($server->install_portable('portable'), q{}, 'the portable file runs a second time');
is_deeply(catalog_of('portable'), $fresh{portable}, 'and changes nothing');

SKIP: {
    skip Snowid::Release::lacking(), 1 if Snowid::Release::lacking();
    for my $release (Snowid::Release::all()) {
        my $old = Snowid::Release->install($server, @$release);
        is(with_odd_settings(sub { $old->update }), 'no error', "@$release: updates");
        is_deeply(
            catalog_of($old->database),
            $fresh{ $release->[0] },
            "@$release: the same catalog"
        );
    }
    for my $way (['0.2.0'], ['0.3.0'], [qw(0.2.0 0.3.0)]) {
        my $old = Snowid::Release->install($server, 'extension', '0.1.0');
        $old->update_to($_) for @$way;
        $old->update;
        is_deeply(catalog_of($old->database), $fresh{extension}, "from 0.1.0 by way of @$way too");
    }
}

$server->superuser(database => 'extension')->run('ALTER FUNCTION flake_decode STABLE');
isnt("@{ catalog_of('extension') }", "@{ $fresh{extension} }", 'a difference would be caught');

done_testing;
