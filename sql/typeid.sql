-- TypeIDs.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

SELECT id, typeid_prefix(id), typeid_uuid(id), typeid_uuid(id, prefix) = typeid_uuid(id) AS expected
  FROM unnest(ARRAY['', 'a', 'line_item', 'a__b', repeat('p', 63)]) AS prefix,
       typeid_format(prefix, '01980000-0000-7044-b214-c74254b635cf') AS id;
SELECT typeid_generate('user') < typeid_generate('user') COLLATE "C" AS increasing,
       uuidv7_timestamp(typeid_uuid(typeid_generate('user'))) >= date_trunc('milliseconds', now()) AS of_now;

SELECT error_of(format('SELECT typeid_generate(%L)', prefix))
  FROM unnest(ARRAY['User', '_a', 'a_', 'a1', 'é', repeat('p', 64)]) AS prefix;
SELECT error_of(format('SELECT typeid_uuid(%L, ''user'')', id)) FROM unnest(ARRAY[
  'team_01k0000000e12b456789abcdef', 'user_01K0000000E12B456789ABCDEF', 'user_01k0000000e12b456789abcdef ',
  ' user_01k0000000e12b456789abcdef', '_01k0000000e12b456789abcdef', 'user_81k0000000e12b456789abcdef',
  'user_', repeat('a', 1000000)]) AS id;
