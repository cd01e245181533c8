# The recipes of docs/polling.md, each run by two clients at once, under writers that commit late.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main');
my $page = join q{}, slurp_file('docs/polling.md') =~ /^```sql\n(.*?)^```/msg;

# Returns how many messages were not delivered exactly once, and how much the totals are off by.
sub errors_of {
    my ($recipes, $database) = @_;
    my $session = $server->add_database($database);
    $server->safe_psql($database, "SET ROLE owner; $recipes");
    $session->run('TRUNCATE outbox', 'CREATE TABLE delivered (id bigint)');
    my $consume =
      q{INSERT INTO delivered SELECT id FROM take_messages('mailer'); CALL roll_up_sales();};
    my $writers = $server->start_load(<<'SQL', qw(-c 8 -t 100), { database => $database });
\set delay random(0, 10)
BEGIN;
INSERT INTO outbox (topic) VALUES ('sold');
INSERT INTO sales (product, amount) VALUES ('product ' || :delay, 1);
\sleep :delay ms
COMMIT;
SQL
    my $consumers =
      $server->start_load($consume, qw(-c 2 -t 300 -R 600), { database => $database });
    ok($writers->finish && $consumers->finish, "$database: no client fails");
    $session->run($consume);
    return split q{ }, $session->value(<<'SQL');
SELECT (SELECT count(*) FROM outbox WHERE (SELECT count(*) FROM delivered WHERE id = outbox.id) <> 1),
       (SELECT sum(amount) FROM sales) - (SELECT sum(amount) FROM daily_sales)
SQL
}

my ($messages, $amount) = errors_of($page, 'settled');
is($messages, 0, 'the outbox consumer delivers each message once');
is($amount, 0, 'the roll-up counts each sale once');

($messages, $amount) = errors_of($page =~ s/ AND id <= snowflake_settled\(\)//gr, 'plain');
cmp_ok($messages, '>', 0, 'without the bound, messages are lost');
cmp_ok($amount, '>', 0, 'and so are sales');

done_testing;
