# A widening ends as ALTER TABLE would, and until then the application sees no change. Each round
# makes a random schema in two databases, and gives both the same writes. One is widened online, with
# a cancel or a crash in each step, and the other is rewritten. SEED and SHOPS choose the rounds.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::RandomChoice qw(chance);
use Snowid::RandomShop;
use Snowid::Server;
use Test::More;

my $server =
  Snowid::Server->create('main', conf => "wal_level = logical\nclient_min_messages = warning");
$server->add_database('blank');

# With the rows of each table sorted.
sub dump_of {
    my ($database) = @_;
    my ($dump) = run_command([ 'pg_dump', $server->connstr($database) ]);
    $dump =~ s/^(\\(un)?restrict |SELECT .*snowid_).*$//mg;
    $dump =~ s/(FROM stdin;\n)(.*?)^\\\.$/$1 . join q{}, sort split m{^}, $2/msge;
    return [ split /\n/, $dump ];
}

sub connect_all {
    return map { $server->session(database => $_) } qw(online online twin);
}

# The number of rows that it changed, or its error without the details of one row.
sub outcome {
    my ($session, $write) = @_;
    my $outcome = eval { $session->handle->do($write) } // $session->handle->errstr =~ s/\n.*//sr;
    $session->run('ROLLBACK') if $write =~ /^BEGIN/;
    return $outcome;
}

my $first = $ENV{SEED} // 1;
for my $seed ($first .. $first + ($ENV{SHOPS} // 3) - 1) {
    srand $seed;
    my $shop = Snowid::RandomShop->new;
    for my $database (qw(online twin)) {
        $server->session->run(
            "DROP DATABASE IF EXISTS $database WITH (FORCE)",
            "CREATE DATABASE $database TEMPLATE blank"
        );
        $server->session(database => $database)->run($shop->statements);
    }

    # Such an owner's copies lie in the tables' own schema.
    $server->superuser->run('REVOKE CREATE ON DATABASE online FROM owner') if $seed % 3 == 0;
    my ($owner, $app, $twin) = connect_all();
    my (@seen, @wanted, @failures);
    my $write = sub {
        my $statement = $shop->any_write;
        push @seen, "$statement: " . outcome($app, $statement);
        push @wanted, "$statement: " . outcome($twin, $statement);
    };

    my (%is_struck, %is_done);
    my $plan = q{snowid_widen_plan('orders', batch_size => 150)};
    my @steps = $owner->steps_of($plan);
    while (my $step = shift @steps) {
        next if $is_done{$step};
        $write->() for 1 .. 10;
        $owner->begin($step);
        if ($is_struck{$step}++) {
            $write->() until $owner->handle->pg_ready;
            push @failures, grep { $_ ne 'no error' } $owner->finish;
            $is_done{$step} = 1;
            next;
        }

        $write->() for 0 .. rand 25;
        if (chance(0.85)) {
            $app->run('SELECT pg_cancel_backend(' . $owner->pid . ')');
            push @failures, grep { !/^no error|^57014/ } $owner->finish;
        }
        else {
            $server->crash;
            $server->start;
            ($owner, $app, $twin) = connect_all();
            $_->run(<<"SQL") for $app, $twin;
SELECT setval(oid, 1000 * ${\ (scalar @seen)} + 1) FROM pg_class WHERE relkind = 'S' AND relname !~ 'snowid'
SQL
        }
        @steps = $owner->steps_of($plan);
    }
    $write->() for 1 .. 10;
    $twin->run($shop->rewriting);

    is(join("\n", @failures), q{}, "seed $seed: each step ends, after a cancel or a crash");
    is_deeply(\@seen, \@wanted, "seed $seed: each write has the same outcome");
    is_deeply(dump_of('online'), dump_of('twin'), "seed $seed: the dumps are the same");
    is($owner->value(q{SELECT count(*) FROM pg_class WHERE relname ~ '^snowid_copy'}),
        0, "seed $seed: no copy is left");
}

done_testing;
