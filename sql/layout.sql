-- Presets and descriptions.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

SELECT * FROM snowflake_layouts;

SELECT bool_and(name::snowflake_layout::text = name) AS names_print_back,
       bool_and(description::snowflake_layout::text = description) AS descriptions_print_back,
       bool_and(snowflake_max(now(), name) = snowflake_max(now(), description)) AS both_agree,
       bool_and(snowflake_timestamp(snowflake_max('infinity', name), name)
                = last_date - tick + '1 ms') AS last_dates_hold,
       bool_and(snowflake_nextval(name) < snowflake_nextval(name)) AS all_generate
  FROM snowflake_layouts;

SELECT layout::snowflake_layout FROM (VALUES
  (' Twitter '),
  ('epoch=2024-02-29 tick=10ms time=39 sequence=8 worker=16'),
  (E'TICK=1S  time=31\tworker=0 sequence=10 epoch=0')) AS typed (layout);

SELECT snowflake_make('2014-09-01 00:00:00.019', 2, 3, 'sonyflake') = (1 << 24) + (3 << 16) + 2 AS swapped;
SELECT snowflake_max('infinity', 'js53') = 2::numeric ^ 53 - 1 AS safe_in_javascript,
       snowflake_timestamp(9007199254740992, 'js53') AS beyond_the_layout;
SELECT snowflake_timestamp(9223372036854775807, 'epoch=0 tick=1s time=63 worker=0 sequence=0') AS beyond_timestamptz;

-- A constant is parsed once, by the parser.
SELECT in_plan('Filter', $$SELECT FROM generate_series(1, 2) AS id WHERE snowflake_timestamp(id, 'tsid'::text) IS NULL$$);

SELECT error_of(format('SELECT %L::snowflake_layout', layout)) FROM (VALUES
  (''), ('twiter'), (repeat('x', 1000000)),
  ('epoch=0 tick=1ms time=41 worker=10'),
  ('epoch=0 tick=1ms time=41 worker=10 sequence=12 node=1'),
  ('epoch=0 tick=1ms time=41 time=41 worker=10 sequence=12'),
  ('epoch=0 tick=2ms time=41 worker=10 sequence=12'),
  ('epoch=5 tick=10ms time=41 worker=10 sequence=12'),
  ('epoch=2023-02-29 tick=1ms time=41 worker=10 sequence=12'),
  ('epoch=0 tick=1ms time=43 worker=10 sequence=12'),
  ('epoch=0 tick=1ms time=41 worker=ten sequence=12'),
  ('epoch=0 tick=1ms time=41 worker=0 sequence=21'),
  ('epoch=0 tick=1ms worker=10 time=41 sequence=12')) AS bad (layout);

-- Generation never wraps.
SELECT left(error_of($$SELECT snowflake_nextval('epoch=0 tick=1ms time=30 worker=0 sequence=9')$$), 46);
SELECT error_of($$SELECT snowflake_nextval('epoch=2999-01-01 tick=1ms time=41 worker=0 sequence=9')$$)
       ~ '^22008 the clock is [0-9.]+ s before the layout''s epoch' AS before_the_epoch;
