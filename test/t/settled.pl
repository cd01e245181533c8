# What holds the settled IDs back, and what does not.
use strict;
use warnings;

use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main', clock => 1, conf => 'max_prepared_transactions = 2');
my ($poller, $slow, $fast) = map { $server->session } 1 .. 3;
my $admin = $server->superuser;
my $coarse = $Snowid::Server::COARSE;
my %settled = (
    id => 'snowflake_settled()',
    typed => q{snowflake_settled('js53')},
    coarse => "snowflake_settled($coarse)",
    ulid => 'ulid_settled()',
    uuid => 'uuidv7_settled()',
    typeid => q{typeid_format('event', uuidv7_settled())},
);

is($poller->value('SELECT snowflake_settled()'), -1, 'with no ID yet, the answer is below all');
$poller->run(<<"SQL");
CREATE TABLE events (name text, id bigint DEFAULT snowflake_nextval(),
                     typed snowflake DEFAULT snowflake_nextval('js53'),
                     coarse bigint DEFAULT snowflake_nextval($coarse),
                     ulid ulid DEFAULT ulid_generate(), uuid uuid DEFAULT uuidv7_generate(),
                     typeid text DEFAULT typeid_generate('event'))
SQL

sub event { return "INSERT INTO events VALUES ('$_[0]')" }

# The same events are settled in each format.
sub settled_are {
    my ($expected, $name, $session) = @_;
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    my %names = map {
        $_ => ($session // $poller)
          ->value(
            "SELECT coalesce(string_agg(name, '' ORDER BY $_), '') FROM events WHERE $_ <= $settled{$_}"
          )
    } keys %settled;
    return is_deeply(\%names, { map { $_ => $expected } keys %settled }, $name);
}

# In a new tick, which then lasts: so no answer can rely on the clock.
sub start_over {
    $fast->run('TRUNCATE events');
    $server->step_clock(2);
    $server->freeze_clock;
    return $fast->run(event('a'));
}

start_over();
settled_are('a', 'a committed row is settled at the next statement');
$slow->run('BEGIN', event('b'));
$fast->run(event('c'));
settled_are('a', 'an open transaction holds back the rows after its own');
settled_are('a', 'and its own, for itself too', $slow);
$slow->run('COMMIT');
settled_are('abc', 'until it commits');
$slow->run('BEGIN', event('x'));
$fast->run(event('d'));
$slow->run('ROLLBACK');
settled_are('abcd', 'or rolls back');
$slow->run('BEGIN', event('x'))->error('SELECT 1 / 0');
$fast->run(event('e'));
settled_are('abcde', 'or fails');
$slow->run('ROLLBACK');
my $victim = $server->session->run('BEGIN', event('x'));
$fast->run(event('f'));
$admin->value('SELECT pg_terminate_backend(' . $victim->pid . ', 100000)');
settled_are('abcdef', 'or is killed');

start_over();
my $last = 'SELECT max(id) <= snowflake_settled() FROM events';
my $id = $slow->run('BEGIN')->value('SELECT snowflake_nextval()');
is($slow->value('SELECT pg_current_xact_id_if_assigned()'), 'NULL', 'an ID can precede the xid');
$fast->run(event('b'));
is($poller->run('BEGIN')->value('SELECT snowflake_settled()'), $id - 1, 'and is held all the same');
$slow->run('COMMIT');
is($poller->value($last), 1, 'its end shows in a transaction whose snapshots are all alike');
$poller->run('COMMIT');

$id = $slow->run('BEGIN', 'SAVEPOINT attempt')->value('SELECT snowflake_nextval()');
$slow->run('ROLLBACK TO attempt');
$fast->run(event('c'));
cmp_ok($poller->value('SELECT snowflake_settled()'), '<', $id, 'an ID outlives its savepoint');
$slow->run('ROLLBACK');

start_over();
$server->add_database('other');
my @bystanders = (
    $server->session->run('BEGIN', 'CREATE TABLE unrelated ()', 'SELECT uuidv6_generate()'),
    $server->session->run('BEGIN ISOLATION LEVEL REPEATABLE READ', 'SELECT ulid_settled()'),
    $server->session(database => 'other')
      ->run('BEGIN', 'SELECT snowflake_nextval(), ulid_generate(), uuidv7_generate()'),
);
$slow->run('BEGIN', q{PREPARE TRANSACTION 'unrelated'});
$fast->run(event('b'));
settled_are('ab', 'transactions with no ID in this database hold nothing back');
is($admin->value('SELECT count(*) FROM snowid_unsettled'), 0, 'and are not listed');
$slow->run(q{ROLLBACK PREPARED 'unrelated'});
$_->run('ROLLBACK') for @bystanders;

start_over();
$server->session->run('BEGIN', event('b'), q{PREPARE TRANSACTION 'b'});
$slow->run('BEGIN', event('x'), q{PREPARE TRANSACTION 'x'});
$fast->run(event('c'));
settled_are('a', 'a prepared transaction holds back after its session has gone');
$server->session->run(q{COMMIT PREPARED 'b'});
settled_are('ab', 'until a session that never loads snowid commits it');
$slow->run(q{ROLLBACK PREPARED 'x'});
settled_are('abc', 'or rolls it back');

start_over();
my $cached = $server->superuser->run('SET snowid.cache = 50');
$cached->run(q{INSERT INTO events SELECT '' FROM generate_series(1, 10)});
$fast->run(event('b'));
settled_are('ab', 'a run that an idle backend has left holds nothing back');
my $answer = $poller->value('SELECT snowflake_settled()');
cmp_ok($cached->value('SELECT snowflake_nextval()'), '>', $answer, 'and is not used later');
is($cached->error('INSERT INTO ids DEFAULT VALUES; COMMIT;' x 100),
    'no error', 'short transactions do not use up a tick with runs');

# The default layout's answer is far above every ID of js53.
for my $call ('snowflake_settled()', '(SELECT snowflake_settled())') {
    like(
        $server->session->error("SELECT FROM events WHERE typed > 0 AND typed <= $call"),
        qr/^22023 .*as in snowflake_settled\('js53'\)/,
        "$call is refused for another layout"
    );
}

start_over();
$server->step_clock(0.5);
my $ahead = $poller->value('SELECT ulid_settled()');
$server->step_clock(-0.5);
is($slow->value("SELECT ulid_generate() > '$ahead'"), 1, 'ULIDs stay above an answer');
$server->step_clock(-3600);
like($slow->error("SELECT $_()"), qr/^55000 .*that a poller has passed/, "$_ fails far behind one")
  for qw(ulid_generate uuidv7_generate);
$server->step_clock(3600);

# The view.
start_over();
$slow->run(q{SET application_name = 'slow'}, 'BEGIN', event('b'));
my $holders = 'SELECT pid, gid, since, usename, application_name, state FROM snowid_unsettled';
my $since = $slow->value('SELECT clock_timestamp()');
my $visitor = $server->session(user => 'visitor');
$server->step_clock(2);
$slow->run(event('c'));
is(
    $poller->value($holders),
    $slow->pid . " NULL $since owner slow idle in transaction",
    'the view shows who holds back, and since when'
);
is(
    $visitor->value($holders),
    $slow->pid . " NULL $since owner slow NULL",
    'to another role too, but for what pg_stat_activity hides'
);
my $check = q{SELECT severity, object, problem FROM snowid_check() WHERE problem ~ 'settled'};
is($visitor->value($check), q{}, 'snowid_check() lets a short transaction be');
$server->step_clock(60);
like(
    $visitor->value($check),
    qr/^warning process ${\$slow->pid} .* for 00:01:0\d,/,
    'and reports a long one'
);
$slow->run(q{PREPARE TRANSACTION 'b'});
is($poller->value($holders), "NULL b $since owner NULL NULL", 'a prepared one has its name');
like($visitor->value($check), qr/^warning prepared transaction 'b' /, 'in the check too');
$slow->run(q{COMMIT PREPARED 'b'});
is($poller->value('SELECT count(*) FROM snowid_unsettled'), 0, 'and goes when it ends');
is($visitor->error('BEGIN READ ONLY; SELECT ' . join(', ', values %settled) . '; COMMIT'),
    'no error', 'any role can ask, in a read-only transaction too');

# A writer that waits for the clock has its hold, and no ticket yet.
start_over();
$server->step_clock(-20);
$slow->run(q{SET snowid.max_wait = '1h'})->begin('INSERT INTO ids DEFAULT VALUES');
$admin->wait_for(
    'SELECT wait_event_type = $$Extension$$ FROM pg_stat_activity WHERE pid = ' . $slow->pid);
is($poller->value($last), 1, 'nobody waits for a writer that waits for the clock');
$answer = $poller->value('SELECT snowflake_settled()');
$server->step_clock(20);
$slow->finish;
cmp_ok($slow->value('SELECT max(id) FROM ids'), '>', $answer, 'whose ID is above the answer');

# In one tick, the IDs of a lower worker id sort first.
$server->add_database('third');
my ($high, $low) =
  map { $server->superuser(database => 'third')->run("SET snowid.worker_id = $_") } 7, 3;
my $committed_id = 'SELECT snowflake_nextval(), pg_current_xact_id()';
start_over();
($id) = split / /, $high->value($committed_id);
is($low->value('SELECT snowflake_settled()'), $id, q{the answer has the writers' worker id});
$low->run(q{SET snowid.max_wait = '1h'})->begin($committed_id);
$admin->wait_for(
    'SELECT wait_event_type = $$Extension$$ OR state = $$idle$$ FROM pg_stat_activity WHERE pid = '
      . $low->pid);
$server->step_clock(2);
$server->freeze_clock;
$low->finish;
cmp_ok($low->value('SELECT snowflake_currval()'), '>', $id, 'a lower worker starts in a new tick');
($id) = split / /, $high->value($committed_id);
$answer = $high->value('SELECT snowflake_settled()');
cmp_ok($low->value('SELECT snowflake_nextval()'), '>', $answer, 'two workers can share a tick');
$server->step_clock(1);
cmp_ok($high->value('SELECT snowflake_settled()'), '>=', $id, 'which is settled when it is over');

start_over();
$poller->run('BEGIN READ ONLY', 'SELECT ulid_settled()');
$server->crash;
$server->step_clock(-3600);
$server->start;
$admin = $server->superuser;
like(
    $admin->error('SELECT ulid_generate()'),
    qr/^55000 .*a poller has passed/,
    'a crash forgets no answer'
);
is($admin->run('SELECT snowid_reset()')->error('SELECT ulid_generate()'),
    'no error', 'snowid_reset() does');

done_testing;
