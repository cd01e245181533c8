#include "pg/publicid/keyring.h"

#include "pg/support/catalog.h"
#include "pg/support/datums.h"

namespace snowid {
namespace {

// With row security and no policy, no grant lets anyone but the owner read a row.
constexpr const char* kDefinition =
    "ALTER SCHEMA snowid_secrets OWNER TO pg_database_owner;"
    "CREATE TABLE snowid_secrets.keys (number pg_catalog.int4 PRIMARY KEY, secret %s NOT NULL);"
    "ALTER TABLE snowid_secrets.keys OWNER TO pg_database_owner, ENABLE ROW LEVEL SECURITY;"
    "COMMENT ON TABLE snowid_secrets.keys IS 'the secrets of public IDs: see publicid_add_key()'";

// A table from before 0.4.0 lacks this column, and so has its newest key in use.
constexpr const char* kAddWaiting =
    "ALTER TABLE snowid_secrets.keys ADD COLUMN waiting pg_catalog.bool NOT NULL DEFAULT false";
constexpr AttrNumber kWaiting = 3;

bool has_waiting(Relation table) {
  TupleDesc columns = RelationGetDescr(table);
  return columns->natts >= kWaiting && TupleDescAttr(columns, kWaiting - 1)->atttypid == BOOLOID;
}

bool is_waiting(Relation table, HeapTuple row) {
  bool is_null = false;
  return has_waiting(table) &&
         DatumGetBool(heap_getattr(row, kWaiting, RelationGetDescr(table), &is_null));
}

bool is_secret_type(Oid type) {
  return c_function(GetSysCacheOid1(TYPEOID, Anum_pg_type_typoutput, ObjectIdGetDatum(type))) ==
         snowid_publicid_secret_out;
}

// It is bytea in a dump from before 0.4.0.
Oid type_of_secrets(Relation table) { return TupleDescAttr(RelationGetDescr(table), 1)->atttypid; }

Oid database_owner() {
  return GetSysCacheOid1(DATABASEOID, Anum_pg_database_datdba, ObjectIdGetDatum(MyDatabaseId));
}

// A restore leaves the table to whoever ran it, and that role made the extension too. The keys that
// it brought serve, but no new secret goes there.
bool may_hold_keys(Oid role) {
  if (has_privs_of_role(role, ROLE_PG_DATABASE_OWNER)) return true;
  HeapTuple extension =
      first_row(catalog_rows(ExtensionRelationId, ExtensionNameIndexId,
                             {{Anum_pg_extension_extname, CStringGetDatum("snowid"), F_NAMEEQ}}));
  return extension != nullptr &&
         reinterpret_cast<Form_pg_extension>(GETSTRUCT(extension))->extowner == role;
}

// Null if there is none. Anyone who may create a schema could have made one, with a secret they
// know.
Relation open_keys(LOCKMODE lock) {
  const Oid schema = get_namespace_oid("snowid_secrets", true);
  const Oid id = OidIsValid(schema) ? get_relname_relid("keys", schema) : InvalidOid;
  Relation table = OidIsValid(id) ? try_table_open(id, lock) : nullptr;
  if (table == nullptr) return nullptr;
  TupleDesc columns = RelationGetDescr(table);
  if (!may_hold_keys(table->rd_rel->relowner) || table->rd_rel->relkind != RELKIND_RELATION ||
      columns->natts < 2 || TupleDescAttr(columns, 0)->atttypid != INT4OID ||
      (type_of_secrets(table) != BYTEAOID && !is_secret_type(type_of_secrets(table)))) {
    ereport(
        ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
        errmsg("table snowid_secrets.keys is not the one that publicid_add_key() makes"),
        errdetail("It has other columns, or does not belong to the database's owner."),
        errhint("If it holds your keys, give it to pg_database_owner. If not, drop the schema."));
  }
  return table;
}

void read_keys(Relation table, Snapshot snapshot, Keyring& keyring) {
  SysScanDesc scan = systable_beginscan(table, InvalidOid, false, snapshot, 0, nullptr);
  while (HeapTuple row = systable_getnext(scan)) {
    bool no_number = false;
    bool no_secret = false;
    const int number = DatumGetInt32(heap_getattr(row, 1, RelationGetDescr(table), &no_number));
    const Datum stored = heap_getattr(row, 2, RelationGetDescr(table), &no_secret);
    const bytea* secret = no_secret ? nullptr : DatumGetByteaPP(stored);
    if (no_number || number < 1 || number > kLastKeyNumber || secret == nullptr ||
        VARSIZE_ANY_EXHDR(secret) != sizeof(Secret)) {
      ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
              errmsg("key %d in snowid_secrets.keys is invalid", number),
              errdetail("A key has a number from 1 to 61, and 32 bytes."),
              errhint("Logical replication sends no secret. Copy it from the publisher."));
    }
    memcpy(keyring.secrets[number].data(), VARDATA_ANY(secret), sizeof(Secret));
    keyring.numbers |= uint64_t{1} << number;
    keyring.newest = std::max(keyring.newest, number);
    if (!is_waiting(table, row)) keyring.in_use = std::max(keyring.in_use, number);
  }
  systable_endscan(scan);
}

void run(const char* statement) {
  SPI_connect();
  SPI_execute(statement, false, 0);
  SPI_finish();
}

// Any other role could read the next secret, or put another table in this one's place.
void require_owners_own(const char* object, Oid role) {
  if (has_privs_of_role(role, ROLE_PG_DATABASE_OWNER) && has_privs_of_role(database_owner(), role))
    return;
  ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
          errmsg("%s belongs to role \"%s\", and not to the database's owner", object,
                 GetUserNameFromId(role, false)),
          errdetail("A new secret goes only where the database's owner alone can read it."),
          errhint("If a restore left it so, have a superuser give the schema and its table to "
                  "pg_database_owner. If not, have the schema dropped."));
}

// A new row passes no trigger, check or default, so that nobody's code sees it. An index of any
// other kind would need the executor.
void require_plain(Relation table) {
  bool is_plain = table->rd_rel->relam == HEAP_TABLE_AM_OID && has_waiting(table) &&
                  table->rd_rel->relnatts == kWaiting;
  const ListCell* id = nullptr;
  foreach (id, RelationGetIndexList(table)) {
    Relation index = index_open(lfirst_oid(id), AccessShareLock);
    is_plain = is_plain && index->rd_index->indisprimary && index->rd_index->indimmediate;
    index_close(index, AccessShareLock);
  }
  if (is_plain) return;
  ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
          errmsg("table snowid_secrets.keys has been altered"),
          errdetail("It must be a heap of three columns, with no index but its primary key."));
}

// This runs the table's checks, which are the owner's code.
void convert_secrets(const char* secret_type) {
  const char* statement =
      psprintf("ALTER TABLE snowid_secrets.keys ALTER COLUMN secret TYPE %s", secret_type);
  if (!has_privs_of_role(database_owner(), GetUserId())) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("table snowid_secrets.keys holds its secrets as bytea"),
            errhint("Have the database's owner run: %s", statement));
  }
  run(statement);
}

// Takes back the two rights that row security does not limit. Default privileges give them unasked.
void revoke_unlimited_rights(Oid table) {
  HeapTuple row = SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(table));
  bool has_no_grants = false;
  const Datum grants = SysCacheGetAttr(RELOID, row, Anum_pg_class_relacl, &has_no_grants);
  if (has_no_grants) return;
  const char* statement = "REVOKE TRIGGER, TRUNCATE ON snowid_secrets.keys FROM PUBLIC";
  Oid* roles = nullptr;
  const int count = aclmembers(DatumGetAclP(grants), &roles);
  for (int i = 0; i < count; ++i) {
    if (roles[i] == owner_of(table)) continue;
    statement = psprintf("%s, %s", statement, quote_identifier(GetUserNameFromId(roles[i], false)));
  }
  run(psprintf("%s CASCADE", statement));
}

const char* secret_type_beside(Oid function) {
  const Oid type = type_beside(function, "publicid_secret");
  if (is_secret_type(type)) return format_type_be_qualified(type);
  ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
          errmsg("snowid must be updated first"), errhint("Run ALTER EXTENSION snowid UPDATE."));
}

// Makes the schema and the table if they are missing.
Relation open_keys_to_write(const char* secret_type) {
  if (!OidIsValid(get_namespace_oid("snowid_secrets", true)))
    run("CREATE SCHEMA snowid_secrets AUTHORIZATION pg_database_owner");
  require_owners_own("schema snowid_secrets",
                     GetSysCacheOid1(NAMESPACENAME, Anum_pg_namespace_nspowner,
                                     CStringGetDatum("snowid_secrets")));
  Relation table = open_keys(RowExclusiveLock);
  if (table == nullptr) {
    run(psprintf(kDefinition, secret_type));
    return open_keys_to_write(secret_type);
  }
  require_owners_own("table snowid_secrets.keys", table->rd_rel->relowner);
  if (type_of_secrets(table) == BYTEAOID) {
    table_close(table, NoLock);
    convert_secrets(secret_type);
    return open_keys_to_write(secret_type);
  }
  if (table->rd_rel->relnatts < kWaiting) {
    table_close(table, NoLock);
    run(kAddWaiting);
    return open_keys_to_write(secret_type);
  }
  revoke_unlimited_rights(RelationGetRelid(table));
  require_plain(table);
  return table;
}

// Logical replication prints a table's first rows in its sender, and later ones while it decodes.
Datum shown(FunctionCallInfo fcinfo) {
  return am_walsender || HistoricSnapshotActive() ? text_datum("") : PG_GETARG_DATUM(0);
}

}  // namespace

void read_keys(Keyring& keyring) {
  keyring.newest = keyring.in_use = 0;
  keyring.numbers = 0;
  Relation table = open_keys(AccessShareLock);
  if (table == nullptr) return;
  read_keys(table, ActiveSnapshotSet() ? GetActiveSnapshot() : nullptr, keyring);
  table_close(table, AccessShareLock);
}

int add_key(const Secret& secret, Oid function) {
  LockDatabaseObject(NamespaceRelationId, InvalidOid, 0, ExclusiveLock);  // callers take turns
  Keyring keyring{};
  Relation table = open_keys_to_write(secret_type_beside(function));
  read_keys(table, nullptr, keyring);
  if (keyring.newest == kLastKeyNumber) {
    ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
            errmsg("there can be at most %d keys for public IDs", kLastKeyNumber));
  }
  const int number = keyring.newest + 1;
  Datum values[] = {Int32GetDatum(number),
                    text_datum({reinterpret_cast<const char*>(secret.data()), secret.size()}),
                    BoolGetDatum(keyring.in_use != 0)};
  bool are_null[] = {false, false, false};
  // No statement holds the secret, so no plan or log can show it.
  CatalogTupleInsert(table, heap_form_tuple(RelationGetDescr(table), values, are_null));
  table_close(table, NoLock);
  CommandCounterIncrement();
  return number;
}

void use_key(int number, Oid function) {
  LockDatabaseObject(NamespaceRelationId, InvalidOid, 0, ExclusiveLock);
  Keyring keyring{};
  Relation table = open_keys_to_write(secret_type_beside(function));
  read_keys(table, nullptr, keyring);
  require_key(keyring, number);
  const ListCell* cell = nullptr;
  foreach (cell, catalog_rows(RelationGetRelid(table), InvalidOid, {})) {
    auto* row = static_cast<HeapTuple>(lfirst(cell));
    bool is_null = false;
    const bool waits =
        DatumGetInt32(heap_getattr(row, 1, RelationGetDescr(table), &is_null)) > number;
    if (waits == is_waiting(table, row)) continue;
    int column = kWaiting;
    Datum value = BoolGetDatum(waits);
    CatalogTupleUpdate(
        table, &row->t_self,
        heap_modify_tuple_by_cols(row, RelationGetDescr(table), 1, &column, &value, &is_null));
  }
  table_close(table, NoLock);
  CommandCounterIncrement();
}

void require_key(const Keyring& keyring, int number) {
  if (keyring.has(number)) return;
  ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
          errmsg("this database has no key %d for public IDs", number),
          errdetail("Its newest key is %d.", keyring.newest));
}

SQL_FUNCTION(snowid_publicid_secret_out) { return DirectFunctionCall1(byteaout, shown(fcinfo)); }
SQL_FUNCTION(snowid_publicid_secret_send) { return DirectFunctionCall1(byteasend, shown(fcinfo)); }

}  // namespace snowid
