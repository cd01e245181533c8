# A database that holds a past release of either edition, for the tests of updates.
package Snowid::Release;

use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Test::More;

my $databases = 0;

sub shared_file {
    my ($name) = @_;
    my ($folder) = run_command([ 'pg_config', '--sharedir' ]);
    return "$folder/extension/$name";
}

# Why the past releases cannot be tested, if so. See scripts/lib/releases.sh.
sub lacking {
    return if -e shared_file('snowid-portable-0.3.0.sql');
    return
      'the past releases are not installed: "make test" builds them in a git clone, before PostgreSQL 19';
}

sub skip_all_if_lacking {
    plan skip_all => lacking() if lacking();
    return;
}

# Each past release, as an edition and a version.
sub all {
    return (
        (map { [ extension => $_ ] } qw(0.1.0 0.2.0 0.3.0)),
        map { [ portable => $_ ] } qw(0.2.0 0.3.0)
    );
}

# An empty one.
sub new {
    my ($class, $server, $edition) = @_;
    my $self = bless { server => $server, edition => $edition, database => 'old' . ++$databases },
      $class;
    $server->session->run("CREATE DATABASE $self->{database}");
    return $self;
}

# With the library of that release. No session can load it beside today's.
sub install_with_own_library {
    my ($class, $server, $edition, $version) = @_;
    my $self = $class->new($server, $edition);
    if ($edition eq 'portable') {
        my $complaints = $self->run_file(shared_file("snowid-portable-$version.sql"));
        die $complaints if $complaints;
    }
    else {
        $self->session->run("CREATE EXTENSION snowid VERSION '$version'");
    }
    return $self;
}

# As when today's files are installed.
sub replace_library {
    my ($self) = @_;
    $self->session('postgres')
      ->run(q{UPDATE pg_proc SET probin = '$libdir/snowid' WHERE probin ~ 'snowid'});
    return $self;
}

sub install {
    my ($class, @release) = @_;
    return $class->install_with_own_library(@release)->replace_library;
}

# Goes on to another past release, with the library of that.
sub update_to {
    my ($self, $version) = @_;
    $self->session('postgres')
      ->run("UPDATE pg_proc SET probin = '\$libdir/snowid-$version' WHERE probin ~ 'snowid'");
    $self->session->run("ALTER EXTENSION snowid UPDATE TO '$version'");
    return $self->replace_library;
}

sub database {
    my ($self) = @_;
    return $self->{database};
}

sub session {
    my ($self, $user) = @_;
    return $self->{server}
      ->session(database => $self->{database}, user => $user, options => $ENV{PGOPTIONS});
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
