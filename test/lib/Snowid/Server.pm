# A real server for the TAP tests, with a clock that they can move.
#
# Its database "app" belongs to "owner", who is no superuser, and holds snowid and a table "ids"
# with a Snowflake, a Snowflake of coarse ticks and swapped fields, and a Flake.
# With EDITION=portable in the environment it has that edition, which has no Flakes.
package Snowid::Server;

use strict;
use warnings;
use parent 'PostgreSQL::Test::Cluster';

use Fcntl qw(LOCK_EX);
use IPC::Run;
use List::Util qw(pairs);
use POSIX ();
use PostgreSQL::Test::Utils;
use Snowid::Session;
use Sys::Hostname ();
use Test::More;

our $EDITION = $ENV{EDITION} // 'extension';
our $COARSE = q{'epoch=2025-01-01 tick=1s time=31 sequence=20 worker=10'};
my $reloads = 0;    # of all servers, as a copy inherits its source's settings
my $created = 0;
my %log_of;         # each load

# Saves most runs of initdb: the nth servers of all tests are copies of one cluster. Those of one
# test still differ in their system identifiers.
sub init {
    my ($self, %options) = @_;
    my $template = sprintf '%s/tmp_check/cluster-%s-%d', $ENV{TESTDIR}, $self->pg_version,
      ++$created;
    my $run = \&PostgreSQL::Test::Utils::system_or_bail;
    no warnings 'redefine';    ## no critic (ProhibitNoWarnings)
    local *PostgreSQL::Test::Utils::system_or_bail = sub {
        my (@command) = @_;
        return $run->(@command) if $command[0] ne 'initdb';
        open my $turn, '>', "$template.lock" or die "cannot open $template.lock: $!";
        flock $turn, LOCK_EX;
        $run->(map { $_ eq $self->data_dir ? $template : $_ } @command) unless -d $template;
        close $turn;
        return $run->('cp', '-Rp', $template, $self->data_dir);
    };

    # Checksums are the default only from 18 on, and pg_upgrade needs both sides alike.
    return $self->SUPER::init(%options,
        extra => [qw(--username=postgres --encoding=UTF8 --locale=C --data-checksums)]);
}

# Options: conf (lines), clock (movable), disk (can lose power), and whatever init() takes.
sub create {
    my ($class, $name, %options) = @_;
    my $self = bless $class->new($name, install_path => $options{install_path}), $class;
    $self->init(%options);
    $self->append_conf(
        'postgresql.conf',
        join "\n",
        'log_statement = none',
        'max_connections = 50',
        'shared_buffers = 32MB',
        'dynamic_shared_memory_type = mmap',
        q{timezone = 'UTC'},
        'wal_retrieve_retry_interval = 100ms',
        $options{conf} // q{}
    );
    $self->set_clock(0) if $options{clock};
    $self->_add_disk if $options{disk};
    $self->start;
    return $self if $options{empty};

    $self->session(database => 'postgres', user => 'postgres')
      ->run('CREATE ROLE owner LOGIN CREATEDB', 'CREATE ROLE visitor LOGIN');
    my $flake = $EDITION eq 'portable' ? 'NULL' : 'flake_generate()';
    $self->add_database('app')->run(<<"SQL");
CREATE TABLE ids (id bigint PRIMARY KEY DEFAULT snowflake_nextval(),
                  coarse bigint UNIQUE DEFAULT snowflake_nextval($COARSE),
                  flake uuid UNIQUE DEFAULT $flake)
SQL
    return $self;
}

# A server from a backup of this one. Options: clock (its offset), conf, and those of init_from_backup().
sub copy_of_backup {
    my ($self, $name, $backup, %options) = @_;
    my $copy = bless Snowid::Server->new($name), 'Snowid::Server';
    $copy->init_from_backup($self, $backup, %options);
    $copy->append_conf('postgresql.conf', $options{conf} // q{});
    $copy->set_clock($options{clock}) if defined $options{clock};
    $copy->_add_disk if $self->{disk};
    $copy->start;
    return $copy;
}

# Returns psql's complaints.
sub install_portable {
    my ($self, $database, $role) = @_;
    my (undef, $complaints) = run_command(
        [
            qw(psql -Xq -U), $role // 'owner',
            '-f', "$ENV{TESTDIR}/snowid-portable.sql",
            '-d', $self->connstr($database)
        ]
    );
    return $complaints;
}

sub add_database {
    my ($self, $database, $edition) = @_;
    $self->session(database => 'postgres')->run("CREATE DATABASE $database");
    my $owner = $self->session(database => $database);
    return $owner->run('CREATE EXTENSION snowid') if ($edition // $EDITION) ne 'portable';
    my $complaints = $self->install_portable($database);
    die $complaints if $complaints;
    return $owner;
}

# PostgreSQL's own helpers connect as the user in PGUSER.
$ENV{PGUSER} = 'postgres';    ## no critic (RequireLocalizedPunctuationVars)

sub session {
    my ($self, %options) = @_;
    return Snowid::Session->new(host => $self->host, port => $self->port, %options);
}

sub superuser {
    my ($self, %options) = @_;
    return $self->session(user => 'postgres', %options);
}

# In the form that movable_clock.c reads.
sub _write_clock {
    my ($self, $runs, $added_seconds) = @_;
    my $file = $self->{clock_file} //= $self->basedir . '/clock';
    my $idle = $self->{clock_settings}++ % 2;
    my %bytes_at = (16 * $idle => pack('q2', $runs, $added_seconds * 1e9), 32 => chr $idle);
    sysopen my $handle, $file, POSIX::O_WRONLY | POSIX::O_CREAT or die "cannot open $file: $!";
    for my $offset (sort { $a <=> $b } keys %bytes_at) {
        sysseek $handle, $offset, 0;
        syswrite $handle, $bytes_at{$offset} or die "cannot move the clock: $!";
    }
    return close $handle;
}

# Seconds from the true time.
sub set_clock {
    my ($self, $offset) = @_;
    $self->{clock_offset} = $offset;
    return $self->_write_clock(1, $offset);
}

sub step_clock {
    my ($self, $seconds) = @_;
    return $self->set_clock($self->{clock_offset} + $seconds);
}

# Stops the clock at a Unix time, by default a little ahead of it. set_clock() starts it again.
sub freeze_clock {
    my ($self, $instant) = @_;
    $instant //= int(time + $self->{clock_offset} + 2);
    $self->{clock_offset} = $instant - time;
    return $self->_write_clock(0, $instant);
}

sub _add_disk {
    my ($self) = @_;
    mkdir($self->{disk} = $self->basedir . '/disk');
    return $self->append_conf('postgresql.conf', 'fsync = on');
}

sub start {
    my ($self, @options) = @_;
    my @libraries =
      (('movable_clock') x !!$self->{clock_file}, ('forgetful_disk') x !!$self->{disk});
    local $ENV{LD_PRELOAD} = join q{ }, map { "$ENV{TESTDIR}/$_.so" } @libraries;
    local @ENV{qw(SNOWID_CLOCK_FILE SNOWID_DISK)} = map { $_ // q{} } @$self{qw(clock_file disk)};
    return $self->SUPER::start(@options);
}

sub restart {
    my ($self) = @_;
    $self->stop;
    return $self->start;
}

# kill -9 of the postmaster. Returns once its children have noticed and gone, or been killed too.
sub crash {
    my ($self, %options) = @_;
    my ($postmaster) = slurp_file($self->data_dir . '/postmaster.pid') =~ /(\d+)/;
    kill 'STOP', $postmaster;    # so that it starts no child that we do not see
    my $children_of = sub {
        map { /^(\d+) \(.*\) [^Z] $postmaster / } map {
            eval { slurp_file($_) }
              // ()
        } glob '/proc/[0-9]*/stat';
    };
    my @family = ($postmaster, $children_of->());
    kill 'KILL', @family[ 1 .. $#family ] if $options{at_once};
    $self->kill9;
    for my $pid (@family) {
        Snowid::Session::wait_until(
            sub {
                (eval { slurp_file("/proc/$pid/stat") } // ') Z ') =~ /\) Z /;
            }
        );
    }
    unlink $self->data_dir . '/postmaster.pid', $self->host . '/.s.PGSQL.' . $self->port . '.lock';
    return;
}

# A crash, after which each file has only what was flushed. See forgetful_disk.c.
sub lose_power {
    my ($self) = @_;
    $self->crash(at_once => 1);
    for my $undo (glob "$self->{disk}/*.undo") {
        my @records = unpack '(Q Q/a)*', slurp_file($undo);
        open my $file, '+<', $undo =~ s/\.undo$//r or die "cannot open the file of $undo: $!";
        for my $record (reverse pairs @records) {
            my ($offset, $bytes) = @$record;
            next if $offset >= -s $file;    # it has been truncated since
            sysseek $file, $offset, 0;
            syswrite $file, $bytes or die "cannot undo a write: $!";
        }
        close $file;
    }
    return unlink glob "$self->{disk}/*";
}

# Changes a setting in the file, and returns once new sessions have it.
sub reconfigure {
    my ($self, $line) = @_;
    my $marker = ++$reloads;
    $self->append_conf('postgresql.conf', "$line\ntest.reloads = $marker");
    $self->reload;
    Snowid::Session::wait_until(
        sub { $self->session->value(qq{SELECT current_setting('test.reloads', true) = '$marker'}) }
    );
    return;
}

# Starts pgbench on a script, and returns its IPC::Run harness. The last option may be { database => ... }.
sub start_load {
    my ($self, $script, @options) = @_;
    my $database = ref $options[-1] ? (pop @options)->{database} : 'app';
    my $file = $self->basedir . '/load' . ++$self->{loads} . '.sql';
    append_to_file($file, $script);
    local $ENV{PGAPPNAME} = 'pgbench';
    my $load = IPC::Run::start(
        [
            'pgbench', '-n', '-h', $self->host, '-p', $self->port,
            '-U', 'owner', '-f', $file, @options, $database
        ],
        '<',
        '/dev/null',
        '>&',
        "$file.log"
    );
    $log_of{$load} = "$file.log";
    return $load;
}

# A test that each of these loads ends well. A failure shows what pgbench said.
sub loads_succeed {
    my ($loads, $name) = @_;
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    my @failed = grep { !$_->finish } @$loads;
    return is(join(q{}, map { 'failed: ' . slurp_file($log_of{$_}) } @failed) || 'no error',
        'no error', $name);
}

sub set_worker_id {
    my ($self, $id) = @_;
    return $EDITION eq 'portable'
      ? $self->session->run("SELECT snowid_set_worker_id($id)")
      : $self->reconfigure("snowid.worker_id = $id");
}

# Its name in a list of worker ids.
sub list_name {
    my ($self) = @_;
    return Sys::Hostname::hostname() . ':' . $self->port;
}

# The warnings and errors of snowid_check(), a line each.
sub complaints {
    my ($self) = @_;
    return $self->superuser->value(
        q{SELECT coalesce(string_agg(c::text, E'\n'), '') FROM snowid_check() AS c WHERE severity <> 'info'}
    );
}

# Dumps a database as a role, and returns the file.
sub dump_database {
    my ($self, $database, $user, @options) = @_;
    my $file = $self->basedir . '/dump' . ++$self->{dumps};
    system_or_bail('pg_dump', '-Fc', '-f', $file, '-U', $user, '-d', $self->connstr($database),
        @options);
    return $file;
}

# Returns what pg_restore complains of.
sub restore {
    my ($self, $file, $database, $user, @options) = @_;
    my (undef, $complaints) =
      run_command([ 'pg_restore', '-U', $user, '-d', $self->connstr($database), @options, $file ]);
    return $complaints;
}

# The Durable promise, with a clock that is behind and so cannot have kept it.
sub is_durable {
    my ($self, $name, %options) = @_;
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    my $flake_is_above =
      $EDITION eq 'portable'
      ? 'NULL'
      : 'flake_generate() > (SELECT flake FROM ids ORDER BY 1 DESC LIMIT 1)';
    is($self->session(%options)
          ->value(<<"SQL"), 'behind' . ' above' x ($EDITION eq 'portable' ? 2 : 3), $name);
SELECT concat_ws(' ', CASE WHEN clock_timestamp() < snowflake_timestamp(max(id)) THEN 'behind' END,
                 CASE WHEN snowflake_nextval() > max(id) THEN 'above' END,
                 CASE WHEN snowflake_nextval($COARSE) > max(coarse) THEN 'above' END,
                 CASE WHEN $flake_is_above THEN 'above' END)
  FROM ids
SQL
    return;
}

1;
