# COPY, in binary and from CSV files as people save them.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main');
my $session =
  $server->superuser->run('CREATE TABLE typed (u ulid, k ksuid, s snowflake, l snowflake_layout)');
my $file = $server->basedir . '/data';
my @clean = qw(01K00000000123456789ABCDEF 00000000000000000000000000z 258 js53);

sub load {
    my ($bytes, $options) = @_;
    unlink $file;
    append_to_file($file, $bytes);
    my $error = $session->error("TRUNCATE typed; COPY typed FROM '$file' ($options)");
    return $error eq 'no error' ? $session->value('TABLE typed') : $error;
}

my %saved = (
    clean => join(',', @clean) . "\n",
    'lower case and CRLF' => join(',', lc $clean[0], @clean[ 1, 2 ], uc $clean[3]) . "\r\n",
    'spaces around' => join(',', map { "  $_\t" } @clean) . "\n",
    'quotes and no-break spaces' => join(',', map { qq{"$_\xC2\xA0"} } @clean),
    'a byte-order mark' => "\xEF\xBB\xBF" . join(',', @clean) . "\r\n"
);
is(load($saved{$_}, 'FORMAT csv'), "@clean", "CSV: $_") for sort keys %saved;
like(
    load("$clean[0],$clean[1],2.58E+2,js53\n", 'FORMAT csv'),
    qr/^22P02 .*Character 2, "\.".*line 1, column s/s,
    'CSV: a number that a spreadsheet has rounded is refused'
);

sub binary_file {
    my (@fields) = @_;
    return "PGCOPY\n\377\r\n\0" . pack('N N n (N/a*)4 n', 0, 0, 4, @fields, 0xFFFF);
}

my @wire =
  (pack('H*', '01980000000000443214c74254b635cf'), "\0" x 19 . chr 61, pack('Q>', 258), 'js53');
is(load(binary_file(@wire), 'FORMAT binary'), "@clean", 'binary: the wire bytes load');
$session->run("COPY typed TO '$file' (FORMAT binary)");
is(
    unpack('H*', slurp_file($file)),
    unpack('H*', binary_file(@wire)),
    'binary: and are written back'
);
for my $column (0 .. 2) {
    for my $wrong (substr($wire[$column], 1), "$wire[$column]\0") {
        my @fields = @wire;
        $fields[$column] = $wrong;
        my $length = length $wrong;
        like(
            load(binary_file(@fields), 'FORMAT binary'),
            qr/^22P03 .*The length is $length bytes/s,
            "binary: $length bytes are refused"
        );
    }
}
like(load(binary_file(@wire[ 0 .. 2 ], "\xFF\0"), 'FORMAT binary'),
    qr/^22021/, 'binary: a layout must be text');

done_testing;
