# snowflake_generate(layout, sequence) sets the sequence for those who may write to its table alone.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main');
my ($owner, $visitor) = ($server->session, $server->session(user => 'visitor'));
$server->superuser->run('CREATE ROLE reader', 'GRANT reader TO owner');
$owner->run(<<'SQL');
CREATE SEQUENCE reported;
CREATE TABLE orders (id bigint DEFAULT snowflake_generate('default', 'reported'), note text) PARTITION BY RANGE (id);
CREATE TABLE all_orders PARTITION OF orders DEFAULT;
INSERT INTO orders DEFAULT VALUES;
CREATE VIEW inner_view AS TABLE orders;
CREATE VIEW outer_view AS TABLE inner_view;
CREATE TABLE carts (note text);
INSERT INTO carts DEFAULT VALUES;
CREATE RULE check_out AS ON DELETE TO carts DO ALSO INSERT INTO orders (note) VALUES (OLD.note);
CREATE FUNCTION place_order() RETURNS void SECURITY DEFINER BEGIN ATOMIC INSERT INTO orders DEFAULT VALUES; END;
CREATE FUNCTION next_id() RETURNS bigint LANGUAGE plpgsql AS $$BEGIN RETURN snowflake_generate('default', 'reported'); END$$;
CREATE FUNCTION owners_id() RETURNS bigint SECURITY DEFINER RETURN next_id()
SQL
my $call = q{SELECT snowflake_generate('default', 'reported')};
my $denied = qr/^42501 .*permission denied for sequence reported/;
my $last = 'SELECT last_value FROM reported';

my $before = $owner->value($last);
like($visitor->error($call), $denied, 'a role with no grant is refused');
$owner->run(
    'GRANT SELECT, DELETE ON orders TO visitor',
    'GRANT SELECT ON outer_view TO visitor',
    'GRANT USAGE ON reported TO visitor'
);
like($visitor->error($call), $denied, 'and so is one that makes no row there');
$visitor->run('CREATE TEMP VIEW own_view AS TABLE orders',
    'CREATE TEMP TABLE own_table (LIKE orders INCLUDING DEFAULTS)');
like($visitor->error($call), $denied, 'a view of its own does not help');
like($visitor->error('INSERT INTO own_table DEFAULT VALUES'),
    $denied, 'nor does a default of its own');
is($owner->value($last), $before, 'the sequence has not moved');
$visitor->run('DISCARD TEMP');
$owner->run('REVOKE ALL ON orders, outer_view, reported FROM visitor');

for (
    [ 'INSERT ON orders', 'INSERT INTO orders DEFAULT VALUES' ],
    [ 'INSERT (note) ON orders', q{INSERT INTO orders (note) VALUES ('a')} ],
    [ 'INSERT ON all_orders', 'INSERT INTO all_orders DEFAULT VALUES' ],
    [ 'INSERT ON inner_view', 'INSERT INTO inner_view DEFAULT VALUES' ],
    [ 'INSERT (note) ON outer_view', q{INSERT INTO outer_view (note) VALUES ('a')} ],
    [ 'UPDATE (id) ON orders', 'UPDATE orders SET id = DEFAULT' ],
    [ 'DELETE ON carts', 'DELETE FROM carts' ],
    [ 'UPDATE ON reported', $call ],
    [ 'EXECUTE ON FUNCTION place_order', 'SELECT place_order()' ],
  )
{
    my ($grant, $statement) = @$_;
    $before = $owner->run("GRANT $grant TO visitor")->value($last);
    is($visitor->error($statement), 'no error', "$grant is enough");
    cmp_ok($owner->value($last), '>', $before, 'and sets the sequence');
    $owner->run("REVOKE $grant FROM visitor");
}

$owner->run('GRANT INSERT ON orders TO visitor');
$visitor->run("PREPARE prepared AS $call", 'EXECUTE prepared', 'BEGIN', 'SELECT next_id()');
$owner->run('REVOKE INSERT ON orders FROM visitor');
$visitor->run('SELECT FROM pg_am');    # a new lock, at which the server learns of the change
like($visitor->error('SELECT next_id()'), $denied, 'a REVOKE reaches an open transaction');
like($visitor->run('ROLLBACK')->error('EXECUTE prepared'), $denied, 'and a prepared statement');
like($visitor->error('SELECT owners_id(), next_id()'),
    $denied, "the owner's call lends no right to the next");

if ($Snowid::Server::EDITION eq 'portable') {
    like($visitor->error(q{SELECT _snowid_report_for('owner', 'default', 'reported')}),
        qr/^23514/, 'no role passes for another');
}

done_testing;
