# Each usual way of adding a writer: unsafe it is reported, and safe it makes no duplicate under load.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $first = Snowid::Server->create('first', allows_streaming => 'logical');
my $second = Snowid::Server->create('second', allows_streaming => 'logical');
my $table = '(id bigint NOT NULL DEFAULT snowflake_generate(), origin text)';

# One configuration for all of them.
sub list_workers {
    my (@servers) = @_;
    my $list = join ' , ', map { uc($servers[$_]->list_name) . ' = ' . ($_ + 1) } 0 .. $#servers;
    $_->reconfigure("snowid.worker_id = '$list'") for @servers;
    return;
}

# Each writer is a server and the table that it fills. Returns whether all succeeded.
sub load {
    my (@writers) = @_;
    my @loads = map {
        $_->[0]->start_load(
            "INSERT INTO $_->[1] (origin) SELECT '"
              . $_->[0]->name
              . q{' FROM generate_series(1, 50)},
            qw(-c 2 -t 200)
        )
    } @writers;
    return \@loads;
}

sub ids_in {
    my ($server, $relation) = @_;
    return @{ $server->session->handle->selectcol_arrayref("SELECT id FROM $relation") };
}

sub is_unique {
    my ($name, $count, @ids) = @_;
    my %distinct = map { $_ => 1 } @ids;
    return is(scalar(@ids) . q{ } . keys %distinct, "$count $count", "$name: no ID twice");
}

# Shards: one partition here and one on the second server, each written where it lives.
my ($host, $port) = ($second->host, $second->port);
$second->session->run("CREATE TABLE shard $table");
$first->superuser->run(<<"SQL");
CREATE EXTENSION postgres_fdw;
CREATE SERVER second FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '$host', port '$port', dbname 'app');
CREATE USER MAPPING FOR PUBLIC SERVER second OPTIONS (user 'owner', password_required 'false');
GRANT USAGE ON FOREIGN SERVER second TO owner
SQL
is($first->complaints, q{}, 'a lone server may have the stock worker id');
$first->session->run(<<"SQL");
CREATE TABLE sharded $table PARTITION BY LIST (origin);
CREATE TABLE near PARTITION OF sharded FOR VALUES IN ('first');
CREATE FOREIGN TABLE shard PARTITION OF sharded FOR VALUES IN ('second') SERVER second
SQL
like(
    $first->complaints,
    qr/public.sharded.id.*shards the table and has the stock worker id/,
    'shards: reported'
);

# Two-way replication. Before 16 a subscription would send rows back, so each side has a partition.
for my $server ($first, $second) {
    $server->session->run(
        "CREATE TABLE both_ways $table PARTITION BY LIST (origin)",
        (
            map {
                "CREATE TABLE from_$_ PARTITION OF both_ways (PRIMARY KEY (id)) FOR VALUES IN ('$_')"
            } qw(first second)
        ),
        'CREATE PUBLICATION own FOR TABLE from_' . $server->name
    );
}
for ([ $first, $second ], [ $second, $first ]) {
    my ($server, $source) = ($_->[0], $_->[1]->connstr('app'));
    $server->superuser->run(
        "CREATE SUBSCRIPTION other CONNECTION \$\$$source user=postgres\$\$ PUBLICATION own");
    like(
        $server->complaints,
        qr/public.both_ways.id.*subscribes to the table and has the stock worker id/,
        'replication: reported'
    );
}

list_workers($first, $second);
like(
    $second->session->value('SELECT worker_id, worker_id_source FROM snowid_status'),
    qr/^2 configuration file, list entry for .*:$port$/,
    'the status shows the entry'
);
Snowid::Server::loads_succeed(load([ $first, 'sharded' ], [ $second, 'shard' ]),
    'shards: every insert succeeds');
is_unique('shards', 40000, ids_in($first, 'sharded'));

Snowid::Server::loads_succeed(load([ $first, 'both_ways' ], [ $second, 'both_ways' ]),
    'replication: every insert succeeds');
for my $server ($first, $second) {
    $server->session->wait_for('SELECT count(*) = 40000 FROM both_ways');
    is_unique('replication', 40000, ids_in($server, 'both_ways'));
    is($server->complaints, q{}, 'and nothing is reported');
}

# A base backup, promoted beside its source. It has the list, and is not in it.
$first->superuser->run('DROP SUBSCRIPTION other');
$first->session->run("CREATE TABLE forked $table");
$first->backup('base');
my $clone = $first->copy_of_backup('clone', 'base', has_streaming => 1);
$clone->promote;
my $name = $clone->list_name;
like(
    $clone->session->error('INSERT INTO forked DEFAULT VALUES'),
    qr/^55000 .*\Q$name\E, is not listed.*HINT: +Add "\Q$name\E=3"/s,
    'a clone refuses, and names its entry'
);
like($clone->complaints, qr/^\(error.*is not listed/, 'clone: reported');
list_workers($first, $second, $clone);
is($clone->session->run('SELECT snowflake_generate()')->notices,
    q{}, 'once listed it has no warning');
Snowid::Server::loads_succeed(load([ $first, 'forked' ], [ $clone, 'forked' ]),
    'clone: every insert succeeds');
is_unique('clone', 40000, map { ids_in($_, 'forked') } $first, $clone);

for ([ 'a=1, b=1', 'worker id twice' ], [ 'a=1, A:5432=2', 'server twice' ]) {
    my ($list, $words) = @$_;
    like(
        $first->superuser->run('SELECT ulid_generate()')
          ->error("ALTER SYSTEM SET snowid.worker_id = '$list'"),
        qr/^22023 .*$words/s,
        "ALTER SYSTEM refuses $list"
    );
    $first->reconfigure("snowid.worker_id = '$list, " . $first->list_name . q{=9'});
    like(
        $first->session->error('SELECT snowflake_generate()'),
        qr/^22023 .*$words/s,
        'and so does the generator'
    );
}

done_testing;
