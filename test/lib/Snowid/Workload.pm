# Clients that ask a fleet for IDs, in the manner of Maelstrom's unique-ids workload.
package Snowid::Workload;

use strict;
use warnings;

use List::Util qw(max);
use POSIX ();
use PostgreSQL::Test::Utils;
use Snowid::Fleet;
use Snowid::History qw(check now_us record);
use Time::HiRes qw(sleep);

my $CLIENTS = 10;
my $RATE = 1000;    # requests a second, from all clients together

sub _now { return now_us() / 1e6 }

# Returns a line for each acknowledged request, with its name and its ID.
sub _run_client {
    my ($fleet, $name, $writer, $history, @times) = @_;
    my ($session, $lines) = (undef, q{});
    for my $count (0 .. $#times) {
        sleep max(0, $times[$count] - _now());
        my $began = now_us();
        my $id = eval {
            $session //= $fleet->connect_client($writer);
            $session->value("INSERT INTO requests (request) VALUES ('$name-$count') RETURNING id");
        };
        if (!$id) {
            undef $session;
            next;
        }
        record($history, $writer, $began, now_us(), pack 'Q>', $id);
        $lines .= "$name-$count $id\n";
    }
    return $lines;
}

# Strikes with each of `faults` in turn, on a random writer, until the clients are done.
sub run {
    my ($fleet, $name, $seconds, @faults) = @_;
    my ($folder, $start) = (PostgreSQL::Test::Utils::tempdir(), _now());
    my @times = map { $start + $_ * $CLIENTS / $RATE } 1 .. $seconds * $RATE / $CLIENTS;
    my @histories = map { "$folder/$_" } 1 .. $CLIENTS;
    my @clients;
    for my $client (0 .. $#histories) {
        push @clients, fork // die "cannot fork: $!";
        next if $clients[-1];
        my ($history, $writer) = ($histories[$client], $client % @Snowid::Fleet::WRITERS);
        my $done = eval {
            append_to_file("$history.acknowledged",
                _run_client($fleet, "$name$client", $writer, $history, @times));
            1;
        };
        POSIX::_exit(!$done);    # END blocks would stop the parent's servers
    }

    my %struck;
    for (my $turn = 0 ; @faults && ($turn < @faults || _now() < $start + $seconds) ; $turn++) {
        my $fault = $faults[ $turn % @faults ];
        $fleet->$fault(int rand @Snowid::Fleet::WRITERS);
        $struck{$fault}++;
    }
    waitpid $_, 0 for @clients;

    my %run = (requests => $CLIENTS * @times, struck => \%struck);
    $run{ids} = { map { split q{ }, slurp_file("$_.acknowledged") } @histories };
    @run{qw(acknowledged duplicates out_of_order)} = split q{ }, check(grep { -e } @histories);
    return \%run;
}

sub missing_at_hub {
    my ($run, $fleet) = @_;
    my $arrived = $fleet->rows_at_hub;
    return scalar grep { ($arrived->{$_} // q{}) ne $run->{ids}{$_} } keys %{ $run->{ids} };
}

1;
