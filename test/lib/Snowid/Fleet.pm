# Five writers, and the faults that can strike them.
#
# A writer is reached through a door, which is a symbolic link to its socket. So a link can be cut,
# or pointed at a promoted standby.
package Snowid::Fleet;

use strict;
use warnings;

use Snowid::Server;
use Time::HiRes qw(sleep);

our @WRITERS = (0 .. 4);

# Each writer runs the statements.
sub new {
    my ($class, @statements) = @_;
    my $self = bless {}, $class;
    for my $writer (@WRITERS) {
        my $server = $self->{writers}[$writer] = Snowid::Server->create(
            "writer$writer",
            allows_streaming => 'logical',
            clock => 1,
            disk => 1
        );
        $server->set_worker_id(++$self->{last_worker_id});
        $server->session->run(@statements);
        $self->open_door('clients', $writer);
    }
    return $self;
}

sub writer {
    my ($self, $writer) = @_;
    return $self->{writers}[$writer];
}

# All servers keep their sockets in one folder, so a door stays in place after a failover.
sub door {
    my ($self, $kind, $writer) = @_;
    return $self->writer($writer)->host . "/$kind$writer";
}

sub open_door {
    my ($self, $kind, $writer) = @_;
    my ($door, $server) = ($self->door($kind, $writer), $self->writer($writer));
    mkdir $door;
    symlink $server->host . '/.s.PGSQL.' . $server->port, "$door/.s.PGSQL.5432"
      or die "cannot link: $!";
    return;
}

sub close_door {
    my ($self, $kind, $writer) = @_;
    return unlink $self->door($kind, $writer) . '/.s.PGSQL.5432';
}

sub connect_client {
    my ($self, $writer) = @_;
    return Snowid::Session->new(host => $self->door('clients', $writer), port => 5432);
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
    my ($server, $death) = @_;
    $server->set_clock(4);
    sleep 0.1 + rand 0.3;
    return $server->$death;
}

sub kill_writer {
    my ($self, $writer, $death) = @_;
    my $server = $self->writer($writer);
    _crash($server, $death // 'crash');
    $server->set_clock(-4);
    return $server->start;
}

sub cut_power {
    my ($self, $writer) = @_;
    return $self->kill_writer($writer, 'lose_power');
}

# Leaves the clients' door closed. The standby is synchronous, so it has every acknowledged row.
sub replace_by_standby {
    my ($self, $writer) = @_;
    my $old = $self->writer($writer);
    my $name = 'standby' . ++$self->{standbys};
    $old->backup($name);
    my $new = $old->copy_of_backup($name, $name, has_streaming => 1, clock => -4);
    $old->reconfigure("synchronous_standby_names = $name");
    $old->superuser->wait_for(
        q{SELECT count(*) = 1 FROM pg_stat_replication WHERE sync_state = 'sync'});
    $old->session->run('INSERT INTO ids DEFAULT VALUES');   # returns once the standby has caught up
    _crash($old, 'crash');
    $old->clean_node;
    $self->close_door('clients', $writer);
    $new->promote;
    return $self->{writers}[$writer] = $new;
}

# The standby keeps the worker id, so only the horizon stands between it and a duplicate.
sub fail_over {
    my ($self, $writer) = @_;
    $self->replace_by_standby($writer);
    return $self->open_door('clients', $writer);
}

1;
