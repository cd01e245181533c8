-- snowid_inspect.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

SELECT id, reading.* FROM unnest(ARRAY[
  ' 01K00000000123456789ABCDEF ', '01k0000000e12b456789abcdef', 'user_01k0000000e12b456789abcdef',
  'user_01k00000000123456789abcdef', '01980000-0000-7044-b214-c74254b635cf',
  '1381400f-1dd2-11b2-8000-000000000000', '1b21dd21-3813-6fe1-8000-000000000000',
  ksuid_min('2025-06-01')::text, '00000198-0000-0000-0000-000000050007',
  flake_to_text('00000198-0000-0000-0000-000000050007'),
  shortid_encode(snowflake_make('2025-06-01', 5, 7)),
  shortid_encode(snowflake_make('2025-06-01', 0, 7, 'sanic7'), 'sanic7'),
  'ch_100010aaaaaaaaaaaaaaaaaa', 'sub_sched_100010aaaaaaaaaa', 'cus_0001aaaaaaaaaa',
  '5f5e1000aaaaaaaaaa000102', 'ObjectId("5F5E1000AAAAAAAAAA000102")']) AS id,
  snowid_inspect(id) AS reading;
SELECT * FROM snowid_inspect(snowflake_make('2025-06-01', 5, 7)::text);
SELECT count(*) FROM unnest(ARRAY['', ' ', 'hello', 'nothing', 'not an id', '-5', 'ch_short', '99999999999999999999',
                                  repeat('1', 1000000), NULL]) AS id, snowid_inspect(id);
