# Five writers and one table. SEED and SECONDS_EACH choose the run; "make soak" sets them.
use strict;
use warnings;

use Snowid::PublishingFleet;
use Snowid::Workload;
use Test::More;

my ($seed, $seconds) = ($ENV{SEED} // 1, $ENV{SECONDS_EACH} // 5);
my $fleet = Snowid::PublishingFleet->new;
srand $seed;

sub run_mode {
    my ($mode, @faults) = @_;
    my $run = Snowid::Workload::run($fleet, $mode, $seconds, @faults);
    my $summary = sprintf '%s, seed %d: %d of %d requests acknowledged; %s', $mode, $seed,
      @$run{qw(acknowledged requests)},
      join ', ', map { "$_ x$run->{struck}{$_}" } sort keys %{ $run->{struck} };
    $ENV{SECONDS_EACH} ? diag $summary : note $summary;

    is($run->{duplicates}, 0, "$mode: no ID twice");
    is($run->{out_of_order}, 0, "$mode: each writer's IDs are in order");
    my $missing = sub { Snowid::Workload::missing_at_hub($run, $fleet) };
    Snowid::Session::comes_true(sub { !$missing->() });
    is($missing->(), 0, "$mode: every acknowledged row arrives");
    return $run->{acknowledged} / $run->{requests};
}

is(run_mode('partitions', 'cut_link'), 1, 'partitions: every request succeeds');
cmp_ok(run_mode('chaos', qw(step_clock kill_writer cut_power fail_over cut_link)),
    '>', 0.5, 'chaos: most requests succeed');

# The checker can fail. Stopped clocks make the two writers' collision certain.
for my $server (map { $fleet->writer($_) } 0, 1) {
    $server->set_worker_id(0);
}
my $instant = time + 60;
$fleet->writer($_)->freeze_clock($instant) for 0, 1;
my $run = Snowid::Workload::run($fleet, 'twins', 1);
cmp_ok($run->{duplicates}, '>', 0, 'two writers with one worker id are caught');
cmp_ok(Snowid::Workload::missing_at_hub($run, $fleet),
    '>', 0, 'and so are the rows that cannot arrive');

done_testing;
