# The IDs that clients have committed, in a file for each client, and the verdict of
# check_history.cpp on them.
package Snowid::History;

use strict;
use warnings;

use Exporter qw(import);
use PostgreSQL::Test::Utils;
use Time::HiRes qw(clock_gettime CLOCK_MONOTONIC);

our @EXPORT_OK = qw(check now_us record);

sub now_us { return int 1e6 * clock_gettime(CLOCK_MONOTONIC) }

# Adds a transaction. Its IDs are big-endian words.
sub record {
    my ($file, $writer, $began, $ended, $ids) = @_;
    return append_to_file($file, pack('Q>4', $writer, $began, $ended, length($ids) / 8) . $ids);
}

# The numbers of IDs, of duplicates, and of IDs that are out of order for their writer.
sub check {
    my (@files) = @_;
    return (run_command([ "$ENV{TESTDIR}/check_history", @files ]))[0];
}

1;
