# Durable through pg_upgrade: from the installation in OLD_POSTGRES if that is set, or to the same.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $old = Snowid::Server->create('old', install_path => $ENV{OLD_POSTGRES});
$old->session->run(<<'SQL');
INSERT INTO ids SELECT FROM generate_series(1, 1000);
CREATE TABLE typed (s snowflake PRIMARY KEY, u ulid UNIQUE, k ksuid UNIQUE, l snowflake_layout);
INSERT INTO typed SELECT id, ulid_generate(), ksuid_generate(), 'sonyflake' FROM ids;
ANALYZE
SQL
my $contents = q{SELECT md5(string_agg(typed::text, '' ORDER BY k)) FROM typed};
my $before = $old->session->value($contents);
my $old_bin = $ENV{OLD_POSTGRES} ? "$ENV{OLD_POSTGRES}/bin" : $old->config_data('--bindir');
$old->stop;

my $new = Snowid::Server->create('new', empty => 1, conf => q{snowid.max_drift = '1h'});
$new->stop;
chdir $new->basedir or die "cannot enter the server's folder: $!";
command_ok(
    [
        'pg_upgrade', '-b', $old_bin, '-d', $old->data_dir, '-D', $new->data_dir, '-s',
        $new->host, '-p', $old->port, '-P', $new->port
    ],
    'pg_upgrade from ' . $old->pg_version . ' to ' . $new->pg_version
);
chdir '/' or die "cannot leave the server's folder: $!";

$new->set_clock(-600);
$new->start;
$new->is_durable('pg_upgrade');
my $session = $new->session->run('SET enable_seqscan = off');
is($session->value($contents), $before, 'the stored values are the same');
is(
    $session->value(
        q{SELECT bool_and(amvalidate(oid)) FROM pg_opclass WHERE opcname ~ 'ulid|ksuid|snowflake'}),
    1,
    'the operator classes are whole'
);
like($session->value('EXPLAIN (FORMAT YAML) SELECT max(s) FROM typed'),
    qr/typed_pkey/, 'max() reads the index');
like(
    $session->value('EXPLAIN (FORMAT YAML) SELECT FROM typed WHERE u = (SELECT gen_random_uuid())'),
    qr/Index Cond/,
    'a uuid finds a ulid'
);
is(
    $session->run(q{SET search_path = ''})->value(
        'SELECT count(*) FROM public.typed WHERE u = lower(u::text) AND k OPERATOR(public.=) k'),
    1000,
    'the operators are in pg_catalog, and their aliases in our schema'
);

done_testing;
