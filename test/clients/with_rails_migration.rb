# frozen_string_literal: true

# A Rails migration installs the portable edition, inside the migration's own transaction.
require 'active_record'
require_relative 'check'

# As in the manual, and with a table after it.
class InstallSnowid < ActiveRecord::Migration[6.1]
  def up
    execute File.read(ENV.fetch('PORTABLE_FILE'))
    create_table :orders, id: :bigint, default: -> { 'snowflake_generate()' }
  end
end

# Its failure must take snowid away again.
class FailAfterSnowid < InstallSnowid
  def up
    super
    execute 'SELECT 1 / 0'
  end
end

def migrate(migration)
  ActiveRecord::Migrator.new(:up, [migration.new(migration.name, 1)], ActiveRecord::SchemaMigration).migrate
  'no error'
rescue StandardError => e
  e.message
end

ActiveRecord::Base.establish_connection(adapter: 'postgresql', database: ENV.fetch('PGDATABASE'))
ActiveRecord::Base.connection.create_database('hosted')
ActiveRecord::Base.establish_connection(adapter: 'postgresql', database: 'hosted')
ActiveRecord::Migration.verbose = false
connection = ActiveRecord::Base.connection

check 'the first migration fails', migrate(FailAfterSnowid), /division by zero/
check 'and leaves nothing', connection.select_value("SELECT to_regtype('ulid')::text"), nil
check 'the second succeeds', migrate(InstallSnowid), 'no error'

class Order < ActiveRecord::Base; end
check 'a row gets a Snowflake', Order.create!.id, ((2**54) + 1)...(2**63)
puts 'Active Record: a migration installs the portable edition, all or nothing'
