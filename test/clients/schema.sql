ALTER ROLE postgres PASSWORD :'password';
CREATE EXTENSION snowid;
CREATE TABLE things (
  id    snowflake PRIMARY KEY DEFAULT snowflake_nextval(),
  ulid  ulid UNIQUE DEFAULT ulid_generate(),
  ksuid ksuid UNIQUE DEFAULT ksuid_generate()
);
INSERT INTO things SELECT FROM generate_series(1, 10000);
ANALYZE things;
-- Odd and above 2^53, so a JavaScript number cannot hold it.
INSERT INTO things (id) VALUES (9007199254740993);

-- For each ORM to adopt.
CREATE TABLE customers (id serial PRIMARY KEY, name text NOT NULL);
INSERT INTO customers (name) VALUES ('old');
