# frozen_string_literal: true

# Active Record, on a new table and on adopted ones.
require 'active_record'
require 'active_record/fixtures'
require 'tmpdir'
require_relative 'check'

def schema_dump
  StringIO.new.tap { |file| ActiveRecord::SchemaDumper.dump(ActiveRecord::Base.connection, file) }.string
end

ActiveRecord::Base.establish_connection(adapter: 'postgresql', database: ENV.fetch('PGDATABASE'))
ActiveRecord::Migration.verbose = false
ActiveRecord::Schema.define do
  drop_table :things
  enable_extension 'snowid'
  create_table :orders, id: :bigint, default: -> { 'snowflake_generate()' } do |t|
    t.text :name
  end
  execute "CALL snowid_adopt('customers', NULL, true, 'default', keep_lastval => false)"
  create_table(:visits) { |t| t.text :name }
  execute "CALL snowid_adopt('visits', layout => 'js53', keep_lastval => false)"
end

class Order < ActiveRecord::Base; end
class Customer < ActiveRecord::Base; end

[Order, Customer].each do |model|
  Dir.mktmpdir do |folder|
    File.write("#{folder}/#{model.table_name}.yml",
               "labelled:\n  name: a\nnumbered:\n  id: #{(2**53) + 1}\n  name: b\n")
    ActiveRecord::FixtureSet.create_fixtures(folder, model.table_name)
  end
  check 'fixtures load', model.find(((2**53) + 1).to_s).name, 'b'

  one = model.create!(name: 'one')
  many = model.insert_all!(Array.new(3000) { |n| { name: n.to_s } }, returning: %w[name id]).rows.to_h
  stored = model.pluck(:name, :id).to_h
  check 'inserts return their keys', many.merge('one' => one.id).to_a - stored.to_a, []
  check 'a key is a Snowflake', one.id, ((2**54) + 1)...(2**63)
  model.connection.execute('ANALYZE')
  check 'a lookup uses the index', model.where(id: one.id).explain.inspect, /_pkey/
end

dump = schema_dump
check 'the dump keeps the defaults',
      dump.scan(/create_table "\w+", id: :bigint, default: -> { "snowflake_generate\(/).size, 3
ActiveRecord::Base.connection.execute('DROP EXTENSION snowid CASCADE')
Dir.mktmpdir do |folder|
  File.write("#{folder}/schema.rb", dump)
  load "#{folder}/schema.rb"
end
check 'the dump loads, and leaves nothing to migrate', schema_dump, dump

# The README's first example, with fewer rows.
example = IO.popen([File.expand_path('../../scripts/readme-example', __dir__)], &:read)
ActiveRecord::Base.connection.execute('DROP TABLE orders; DROP EXTENSION snowid CASCADE')
ActiveRecord::Base.connection.execute(example.sub('1000000', '10'))
Order.reset_column_information
order = Order.create!(item: 'one').reload
check "the README's table takes rows", order.id, ((2**54) + 1)...(2**63)
check 'and gives them a UUID', order.ref, /-7/
check "the dump keeps the README's table and its defaults",
      schema_dump, /"orders", id: :bigint, default: -> { "snowflake_generate.*\n.*"uuidv7_generate/
puts 'Active Record: keys, lookups, fixtures and schema.rb hold'
