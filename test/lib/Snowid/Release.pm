# A database that holds a past release of either edition, for the tests of updates.
package Snowid::Release;

use strict;
use warnings;

use PostgreSQL::Test::Utils;

my $databases = 0;

# Each frozen release, as an edition and a version.
sub all {
    return
      map { /(snowid|portable)--([\d.]+)\.sql$/ ? [ $1 eq 'snowid' ? 'extension' : $1, $2 ] : () }
      grep { !/--.*--/ } glob 'src/sql/released/*.sql';
}

# An empty one.
sub new {
    my ($class, $server, $edition) = @_;
    my $self = bless { server => $server, edition => $edition, database => 'old' . ++$databases },
      $class;
    $server->session->run("CREATE DATABASE $self->{database}");
    return $self;
}

sub install {
    my ($class, $server, $edition, $version) = @_;
    my $self = $class->new($server, $edition);
    if ($edition eq 'portable') {
        my $complaints = $self->run_file("src/sql/released/portable--$version.sql");
        die $complaints if $complaints;
    }
    else {
        $self->session->run("CREATE EXTENSION snowid VERSION '$version'");
    }
    return $self;
}

sub database {
    my ($self) = @_;
    return $self->{database};
}

sub session {
    my ($self, $user) = @_;
    return $self->{server}->session(database => $self->{database}, user => $user);
}

# Returns psql's complaints.
sub run_file {
    my ($self, $file) = @_;
    local $ENV{PGOPTIONS} = '-c client_min_messages=warning';
    my (undef, $complaints) = run_command(
        [
            qw(psql -Xq -U owner -v ON_ERROR_STOP=1 -f),
            $file, '-d', $self->{server}->connstr($self->{database})
        ]
    );
    return $complaints;
}

# Returns the error, or "no error".
sub update {
    my ($self) = @_;
    return $self->session->error('ALTER EXTENSION snowid UPDATE') if $self->{edition} ne 'portable';
    return $self->{server}->install_portable($self->{database}) || 'no error';
}

1;
