# Like prove, and leaves the counts of passed and failed tests in tap.counts.
use strict;
use warnings;

use TAP::Harness;

my $results = TAP::Harness->new({ jobs => 2, timer => 1 })->runtests(@ARGV);
open my $counts, '>', 'tap.counts' or die "cannot write tap.counts: $!";
printf {$counts} "%d %d\n", scalar $results->passed, scalar $results->failed;
close $counts;
exit !$results->all_passed;
