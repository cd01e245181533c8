# The library is C on the outside.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Test::More;

my ($folder) = run_command([ 'pg_config', '--pkglibdir' ]);
my ($exported) =
  run_command([ 'nm', '-D', '--defined-only', '--format=just-symbols', "$folder/snowid.so" ]);
like($exported, qr/^snowid_ulid_in$/m, 'it exports its entry points');
is_deeply(
    [
        grep { !/^(pg_finfo_)?snowid_|^(_PG_init|Pg_magic_func|_init|_fini)$/ } split /\n/,
        $exported
    ],
    [],
    'and nothing else'
);

my ($needed) =
  run_command([ 'nm', '-D', '--undefined-only', '--format=just-symbols', "$folder/snowid.so" ]);
like($needed, qr/^palloc$/m, 'it needs the server');
is_deeply([ grep { /^_Z|^__gxx|^__cxa_(?!finalize)/ } split /\n/, $needed ],
    [], 'and no C++ run time');

done_testing;
