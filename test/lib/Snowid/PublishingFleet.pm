# A fleet whose writers publish their rows to one hub.
package Snowid::PublishingFleet;

use strict;
use warnings;
use parent 'Snowid::Fleet';

use Time::HiRes qw(sleep);

my $TABLE =
  'CREATE TABLE requests (id bigint PRIMARY KEY DEFAULT snowflake_nextval(), request text)';

sub new {
    my ($class) = @_;
    my $self = $class->SUPER::new($TABLE, 'CREATE PUBLICATION requests FOR TABLE requests');
    $self->{hub} = Snowid::Server->create(
        'hub',
        allows_streaming => 'logical',
        conf => "max_logical_replication_workers = 10\nmax_worker_processes = 16"
    );
    $self->{hub}->session->run($TABLE);
    $self->_subscribe($_) for @Snowid::Fleet::WRITERS;
    return $self;
}

sub _subscribe {
    my ($self, $writer) = @_;
    $self->open_door('hub', $writer);
    my $door = $self->door('hub', $writer);
    return $self->{hub}->superuser->run(
        "CREATE SUBSCRIPTION from$writer CONNECTION 'host=$door port=5432 dbname=app user=postgres'"
          . ' PUBLICATION requests WITH (copy_data = false)');
}

sub _rows_of {
    my ($server) = @_;
    return { map { @$_ }
          @{ $server->session->handle->selectall_arrayref('SELECT request, id FROM requests') } };
}

# By request.
sub rows_at_hub {
    my ($self) = @_;
    return _rows_of($self->{hub});
}

sub cut_link {
    my ($self, $writer) = @_;
    $self->close_door('hub', $writer);
    $self->writer($writer)
      ->superuser->run('SELECT pg_terminate_backend(pid) FROM pg_stat_replication');
    sleep 0.3 + rand 1;
    return $self->open_door('hub', $writer);
}

# The hub may have rows that nobody acknowledged, so the standby takes a new worker id, as the
# runbook says.
sub fail_over {
    my ($self, $writer) = @_;
    my $new = $self->replace_by_standby($writer);
    $new->set_worker_id(++$self->{last_worker_id});

    # The replication slot died with the old primary, so the rows in flight are copied by hand.
    $self->close_door('hub', $writer);
    my $hub = $self->{hub}->superuser->run(
        map { sprintf $_, "SUBSCRIPTION from$writer" } 'ALTER %s DISABLE',
        'ALTER %s SET (slot_name = NONE)',
        'DROP %s'
    );
    my ($arrived, $written) = ($self->rows_at_hub, _rows_of($new));
    $hub->run(
        map { "INSERT INTO requests VALUES ($written->{$_}, '$_')" }
        grep { !$arrived->{$_} } keys %$written
    );
    $self->_subscribe($writer);
    return $self->open_door('clients', $writer);
}

1;
