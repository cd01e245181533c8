# One connection, which stays one backend.
package Snowid::Session;

use strict;
use warnings;

use Carp;
use DBD::Pg qw(:async);
use DBI;
use Time::HiRes qw(sleep time);

sub comes_true {
    my ($condition) = @_;
    my $deadline = time + 120;
    until ($condition->()) {
        return 0 if time > $deadline;
        sleep 0.02;
    }
    return 1;
}

sub wait_until {
    my ($condition) = @_;
    return comes_true($condition) || confess 'timed out';
}

# Options: host, port, database, user, options.
sub new {
    my ($class, %to) = @_;
    my $self = bless { notices => [] }, $class;
    my $source = sprintf q{dbi:Pg:host=%s;port=%s;dbname=%s;options='%s'}, $to{host}, $to{port},
      $to{database} // 'app', $to{options} // q{};
    $self->{handle} = DBI->connect($source, $to{user} // 'owner',
        q{},
        { RaiseError => 1, PrintError => 0, pg_server_prepare => 0, AutoInactiveDestroy => 1 });
    return $self;
}

sub handle {
    my ($self) = @_;
    return $self->{handle};
}

sub pid {
    my ($self) = @_;
    return $self->{handle}{pg_pid};
}

# Keeps the server's warnings, for notices().
sub run {
    my ($self, @statements) = @_;
    local $SIG{__WARN__} = sub { push @{ $self->{notices} }, @_ };
    $self->{handle}->do($_) for @statements;
    return $self;
}

sub notices {
    my ($self) = @_;
    return join q{}, splice @{ $self->{notices} };
}

# The first row, with spaces between its columns. Booleans are 1 and 0.
sub value {
    my ($self, $query) = @_;
    local $SIG{__WARN__} = sub { push @{ $self->{notices} }, @_ };
    return join q{ }, map { $_ // 'NULL' } $self->{handle}->selectrow_array($query);
}

# The statements of a plan, in order.
sub steps_of {
    my ($self, $plan) = @_;
    return @{ $self->{handle}->selectcol_arrayref("SELECT statement FROM $plan ORDER BY step") };
}

sub wait_for {
    my ($self, $query) = @_;
    my $got;
    return comes_true(sub { ($got = $self->value($query)) eq '1' })
      || croak "expected true in time, and got '$got', from: $query";
}

sub _outcome {
    my ($self, $action) = @_;
    return eval { $action->(); 'no error' } // join q{ }, $self->{handle}->state,
      $self->{handle}->errstr // $@;
}

# The SQLSTATE and the whole message, or "no error".
sub error {
    my ($self, $statement) = @_;
    return $self->_outcome(sub { $self->run($statement) });
}

# Sends a statement and returns. finish() waits for it, and answers as error() does.
sub begin {
    my ($self, $statement) = @_;
    $self->{handle}->do($statement, { pg_async => PG_ASYNC });
    return $self;
}

sub finish {
    my ($self) = @_;
    local $SIG{__WARN__} = sub { push @{ $self->{notices} }, @_ };
    return $self->_outcome(sub { $self->{handle}->pg_result });
}

1;
