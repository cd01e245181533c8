# The API of docs/public-ids.md serves a role that has no right on its tables, and scans none of them.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main');
my ($owner, $client) = ($server->session, $server->session(user => 'visitor'));
my ($api, $new_key) = split /^## A new key/m, slurp_file('docs/public-ids.md');
$owner->run($api =~ /^```sql\n(.*?)^```/msg);
$owner->run(<<'SQL');
INSERT INTO customers SELECT n, 'customer ' || n FROM generate_series(2, 5000) AS n;
INSERT INTO orders (customer, item) SELECT n % 4999 + 2, 'item' FROM generate_series(1, 2 * 4999) AS n;
ANALYZE customers, orders
SQL
my $seventh = $owner->value('SELECT customer_id(7)');
my $order = $client->value("SELECT min(id) FROM api.orders WHERE customer = '$seventh'");

# A query's answer, and whether it read more than a few rows.
sub answer {
    my ($query) = @_;
    my $read = 'SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables'
      . q{ WHERE schemaname = 'public'};
    my $before = $client->run('BEGIN')->value($read);
    my $answer = $client->value($query);
    my $rows = $client->value($read) - $before;
    $client->run('ROLLBACK');
    return $rows < 50 ? $answer : "$answer, after reading $rows rows";
}

sub reads_work {
    my ($when) = @_;
    for (
        [ 'one row', 'customer 7', "SELECT name FROM api.customers WHERE id = '$seventh'" ],
        [ 'a join down', 2, <<"SQL" ],
SELECT count(*) FROM api.customers c JOIN api.orders o ON o.customer = c.id WHERE c.id = '$seventh'
SQL
        [ 'an outer join up', 'customer 7', <<"SQL" ],
SELECT name FROM api.orders o LEFT JOIN api.customers c ON c.id = o.customer WHERE o.id = '$order'
SQL

        # The form in which PostgREST embeds a computed relationship.
        [ 'nested rows', 2, <<"SQL" ],
SELECT json_array_length(nested.rows) FROM api.customers
  LEFT JOIN LATERAL (SELECT json_agg(o) AS rows FROM (SELECT item FROM api.orders(customers::api.customers)) AS o) AS nested ON true
 WHERE customers.id = '$seventh'
SQL
        [ 'a subquery for each row', 2, <<"SQL" ],
SELECT (SELECT count(*) FROM api.orders WHERE customer = c.id) FROM api.customers c WHERE id = '$seventh'
SQL
        [ 'a page', 10, "SELECT count(*) FROM api.orders_page('$order', 10)" ],
        [ 'a forged cursor', 0, q{SELECT count(*) FROM api.orders_page('ord_x')} ],
      )
    {
        my ($what, $expected, $query) = @$_;
        is(answer($query), $expected, "$when: $what");
    }
    return;
}

like($client->error('TABLE orders'), qr/^42501/, 'the client cannot read the tables');
reads_work('with one key');

my ($cursor, @paged);
while (
    my @page = @{
        $client->handle->selectcol_arrayref('SELECT id FROM api.orders_page(?, 1000)',
            undef, $cursor)
    }
  )
{
    push @paged, @page;
    $cursor = $page[-1];
}
is_deeply(
    \@paged,
    $owner->handle->selectcol_arrayref('SELECT order_id(id) FROM orders ORDER BY id'),
    'the pages hold every row once, in order'
);

$owner->run($new_key =~ /^```sql\n(.*?)^```/msg);
reads_work('with a new key');
$owner->run(q{INSERT INTO customers VALUES (snowflake_min('2031-01-01'), 'late')});
like($client->value(q{SELECT id FROM api.customers WHERE name = 'late'}),
    qr/^cus_2/, 'a later row has the new key');
my $alias = $owner->value(q{SELECT publicid_encode(7, 'cus', 2)});
is(answer("SELECT id FROM api.customers WHERE id = ANY (publicid_aliases('$alias'))"),
    $seventh, 'an ID of either key finds the row');

my $insert = q{INSERT INTO api.orders (customer, item) VALUES ('%s', 'new') RETURNING customer, id};
my ($parent, $id) = split q{ }, $client->value(sprintf $insert, $alias);
is($parent, $seventh, 'an insert names its parent by an ID of either key');
is(answer("SELECT item FROM api.orders WHERE id = '$id'"), 'new', 'and returns the ID of its row');
like($client->error(sprintf $insert, $_), qr/^23503/, 'a parent that does not exist is refused')
  for $order, $owner->value('SELECT customer_id(9999)');

done_testing;
