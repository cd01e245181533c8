# Choices for the generators of schemas and queries. They follow srand().
package Snowid::RandomChoice;

use strict;
use warnings;

use Exporter 'import';

our @EXPORT_OK = qw(one_of chance);

sub one_of {
    my @choices = @_;
    return $choices[ rand @choices ];
}

sub chance {
    my ($share) = @_;
    return rand() < $share;
}

1;
