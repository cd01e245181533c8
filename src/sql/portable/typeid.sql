-- Prefixed IDs, by the TypeID 0.3 specification.

CREATE FUNCTION @home@._snowid_prefix(prefix text) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE
  WHEN prefix ~ '^([a-z]([a-z_]{0,61}[a-z])?)?$' THEN prefix
  ELSE @home@._snowid_bad_text(
    'a TypeID prefix', prefix,
    'A prefix is up to 63 lower-case letters a-z, with underscores only between them.')
END;

CREATE FUNCTION @home@.typeid_format(prefix text, id uuid) RETURNS text
IMMUTABLE STRICT PARALLEL SAFE
RETURN coalesce(nullif(@home@._snowid_prefix(prefix), '') || '_', '')
       || lower(@home@._snowid_base32(id) COLLATE "C") COLLATE "default";
COMMENT ON FUNCTION @home@.typeid_format IS 'a UUID as a TypeID';

CREATE FUNCTION @home@.typeid_generate(prefix text) RETURNS text STRICT PARALLEL SAFE
RETURN @home@.typeid_format(prefix, @home@.uuidv7_generate());
COMMENT ON FUNCTION @home@.typeid_generate IS 'a new TypeID';

CREATE FUNCTION @home@.typeid_prefix(id text) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE
  WHEN id !~ '^([a-z]([a-z_]{0,61}[a-z])?_)?[0-9a-hjkmnp-tv-z]{26}$' THEN @home@._snowid_bad_text(
    'a TypeID', id,
    'A TypeID is a prefix and "_", or neither, and then 26 digits and lower-case letters other '
    'than i, l, o and u.')
  WHEN right(id, 26) !~ '^[0-7]' THEN @home@._snowid_overflow('a TypeID', id)
  ELSE left(id, -27)
END;
COMMENT ON FUNCTION @home@.typeid_prefix IS 'the prefix of a TypeID';

CREATE FUNCTION @home@.typeid_uuid(id text, expected_prefix text) RETURNS uuid
IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE
  WHEN @home@.typeid_prefix(id) = @home@._snowid_prefix(expected_prefix)
    THEN @home@.ulid_to_uuid(upper(right(id, 26) COLLATE "C"))
  ELSE @home@._snowid_refuse(
    '22023', 'TypeID has the prefix "' || left(id, -27) || '", not "' || expected_prefix || '"',
    'The second argument is the prefix that it must have.')::uuid
END;
COMMENT ON FUNCTION @home@.typeid_uuid(text, text) IS
  'the UUID of a TypeID that must have this prefix';

CREATE FUNCTION @home@.typeid_uuid(id text) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.typeid_uuid(id, @home@.typeid_prefix(id));
COMMENT ON FUNCTION @home@.typeid_uuid(text) IS 'the UUID of a TypeID';
