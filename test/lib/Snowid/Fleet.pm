# Five writers that publish their rows to one hub, and the faults that can strike them.
#
# Clients and the hub reach a writer through symbolic links to its socket, so that a link can be
# cut, or pointed at a promoted standby.
package Snowid::Fleet;

use strict;
use warnings;

use Snowid::Server;
use Time::HiRes qw(sleep);

our @WRITERS = (0 .. 4);
my $TABLE =
  'CREATE TABLE requests (id bigint PRIMARY KEY DEFAULT snowflake_nextval(), request text)';

sub new {
    my ($class) = @_;
    my $self = bless {
        hub => Snowid::Server->create(
            'hub',
            allows_streaming => 'logical',
            conf => "max_logical_replication_workers = 10\nmax_worker_processes = 16"
        )
    }, $class;
    $self->{hub}->session->run($TABLE);
    for my $writer (@WRITERS) {
        my $server = $self->{writers}[$writer] = Snowid::Server->create(
            "writer$writer",
            allows_streaming => 'logical',
            clock => 1
        );
        $server->set_worker_id(++$self->{last_worker_id});
        $server->session->run($TABLE, 'CREATE PUBLICATION requests FOR TABLE requests');
        $self->_open($writer);
    }
    return $self;
}

sub writer {
    my ($self, $writer) = @_;
    return $self->{writers}[$writer];
}

sub _door {
    my ($self, $kind, $writer) = @_;
    return $self->{hub}->host . "/$kind$writer";
}

sub _link {
    my ($self, $kind, $writer) = @_;
    my ($door, $server) = ($self->_door($kind, $writer), $self->writer($writer));
    mkdir $door;
    symlink $server->host . '/.s.PGSQL.' . $server->port, "$door/.s.PGSQL.5432"
      or die "cannot link: $!";
    return;
}

sub _unlink {
    my ($self, $kind, $writer) = @_;
    return unlink $self->_door($kind, $writer) . '/.s.PGSQL.5432';
}

sub _open {
    my ($self, $writer) = @_;
    $self->_link('hub', $writer);
    my $door = $self->_door('hub', $writer);
    $self->{hub}->superuser->run(
        "CREATE SUBSCRIPTION from$writer CONNECTION 'host=$door port=5432 dbname=app user=postgres'"
          . ' PUBLICATION requests WITH (copy_data = false)');
    return $self->_link('clients', $writer);
}

sub connect_client {
    my ($self, $writer) = @_;
    return Snowid::Session->new(host => $self->_door('clients', $writer), port => 5432);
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
    $self->_unlink('hub', $writer);
    $self->writer($writer)
      ->superuser->run('SELECT pg_terminate_backend(pid) FROM pg_stat_replication');
    sleep 0.3 + rand 1;
    return $self->_link('hub', $writer);
}

# The clocks stay within max_drift of each other, but for a brief hour's step.
sub step_clock {
    my ($self, $writer) = @_;
    for my $offset (rand() < 0.3 ? -3600 : (), -4 + rand 8) {
        $self->writer($writer)->set_clock($offset);
        sleep 0.2;
    }
    return;
}

# Runs ahead for a moment first, so that the clock is surely behind afterwards.
sub _crash {
    my ($server) = @_;
    $server->set_clock(4);
    sleep 0.1 + rand 0.3;
    return $server->crash;
}

sub kill_writer {
    my ($self, $writer) = @_;
    my $server = $self->writer($writer);
    _crash($server);
    $server->set_clock(-4);
    return $server->start;
}

# The standby is synchronous, so it has every acknowledged row. The hub may have others, which
# nobody acknowledged, so the standby takes a new worker id, as the runbook says.
sub fail_over {
    my ($self, $writer) = @_;
    my $old = $self->writer($writer);
    my $name = 'standby' . ++$self->{last_worker_id};
    $old->backup($name);
    my $new = $old->copy_of_backup(
        $name, $name,
        has_streaming => 1,
        clock => -4
    );
    $old->reconfigure("synchronous_standby_names = $name");
    $old->superuser->wait_for(
        q{SELECT count(*) = 1 FROM pg_stat_replication WHERE sync_state = 'sync'});
    $old->session->run('INSERT INTO ids DEFAULT VALUES');   # returns once the standby has caught up
    _crash($old);
    $self->_unlink($_, $writer) for qw(clients hub);
    $new->promote;
    $new->set_worker_id($self->{last_worker_id});
    $self->{writers}[$writer] = $new;

    # The replication slot died with the old primary, so the rows in flight are copied by hand.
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
    return $self->_open($writer);
}

1;
