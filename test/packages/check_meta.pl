# check_meta.pl VERSION: checks META.json for what PGXN's specification 1.0.0 requires.
use strict;
use warnings;

use JSON::PP;

my ($version) = @ARGV;
open my $file, '<', 'META.json' or die "cannot open META.json: $!";
my $meta = decode_json(do { local $/ = undef; <$file> });
close $file;

$meta->{$_}
  or die "META.json lacks $_"
  for qw(name version abstract maintainer license provides meta-spec);
$meta->{'meta-spec'}{version} eq '1.0.0' or die 'META.json names another specification';
$version =~ /^\d+\.\d+\.\d+$/ or die "$version is no semantic version";
for my $extension (values %{ $meta->{provides} }) {
    -f $extension->{$_} or die "META.json names a missing $_" for qw(file docfile);
    $_ eq $version or die "META.json has version $_" for $meta->{version}, $extension->{version};
}
