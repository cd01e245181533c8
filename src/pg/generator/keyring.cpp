#include "pg/generator/keyring.h"

#include "pg/support/catalog.h"
#include "pg/support/datums.h"

namespace snowid {
namespace {

// With row security and no policy, no grant lets anyone but the owner read a row or its statistics.
constexpr const char* kDefinition =
    "ALTER SCHEMA snowid_secrets OWNER TO pg_database_owner;"
    "CREATE TABLE snowid_secrets.keys (number pg_catalog.int4 PRIMARY KEY, secret pg_catalog.bytea "
    "NOT NULL);"
    "ALTER TABLE snowid_secrets.keys OWNER TO pg_database_owner, ENABLE ROW LEVEL SECURITY;"
    "COMMENT ON TABLE snowid_secrets.keys IS 'the secrets of public IDs: see publicid_add_key()'";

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
      TupleDescAttr(columns, 1)->atttypid != BYTEAOID) {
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
              errdetail("A key has a number from 1 to 61, and 32 bytes."));
    }
    memcpy(keyring.secrets[number].data(), VARDATA_ANY(secret), sizeof(Secret));
    keyring.numbers |= uint64_t{1} << number;
    keyring.newest = std::max(keyring.newest, number);
  }
  systable_endscan(scan);
}

// As the owner, so that a superuser never runs code that the owner has put on the table.
void run_as_database_owner(const char* statement, std::initializer_list<Datum> arguments = {}) {
  Oid types[] = {INT4OID, BYTEAOID};
  Oid user = InvalidOid;
  int security = 0;
  GetUserIdAndSecContext(&user, &security);
  SetUserIdAndSecContext(database_owner(),
                         security | SECURITY_LOCAL_USERID_CHANGE | SECURITY_RESTRICTED_OPERATION);
  const int settings = NewGUCNestLevel();
  SPI_connect();
  const int status =
      SPI_execute_with_args(statement, static_cast<int>(arguments.size()), types,
                            const_cast<Datum*>(arguments.begin()), nullptr, false, 0);
  if (status < 0) elog(ERROR, "could not store the key: %s", SPI_result_code_string(status));
  SPI_finish();
  AtEOXact_GUC(false, settings);
  SetUserIdAndSecContext(user, security);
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

// Row security does not hold a trigger back, and any role with the right TRIGGER can have made it.
void require_no_trigger(Relation table) {
  for (int i = 0; table->trigdesc != nullptr && i < table->trigdesc->numtriggers; ++i) {
    const Trigger& trigger = table->trigdesc->triggers[i];
    if (trigger.tgisinternal) continue;
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("table snowid_secrets.keys has a trigger, \"%s\"", trigger.tgname),
            errdetail("It would see the new secret."), errhint("Drop the trigger."));
  }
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
  run_as_database_owner(psprintf("%s CASCADE", statement));
}

// Makes the schema and the table if they are missing. The lock keeps new triggers out.
Relation open_keys_for_new_secret() {
  if (!OidIsValid(get_namespace_oid("snowid_secrets", true)))
    run_as_database_owner("CREATE SCHEMA snowid_secrets AUTHORIZATION pg_database_owner");
  require_owners_own("schema snowid_secrets",
                     GetSysCacheOid1(NAMESPACENAME, Anum_pg_namespace_nspowner,
                                     CStringGetDatum("snowid_secrets")));
  Relation table = open_keys(RowExclusiveLock);
  if (table == nullptr) {
    run_as_database_owner(kDefinition);
    table = open_keys(RowExclusiveLock);
  }
  require_owners_own("table snowid_secrets.keys", table->rd_rel->relowner);
  require_no_trigger(table);
  revoke_unlimited_rights(RelationGetRelid(table));
  return table;
}

}  // namespace

void read_keys(Keyring& keyring) {
  keyring.newest = 0;
  keyring.numbers = 0;
  Relation table = open_keys(AccessShareLock);
  if (table == nullptr) return;
  read_keys(table, ActiveSnapshotSet() ? GetActiveSnapshot() : nullptr, keyring);
  table_close(table, AccessShareLock);
}

int add_key(const Secret& secret) {
  LockDatabaseObject(NamespaceRelationId, InvalidOid, 0, ExclusiveLock);  // callers take turns
  Keyring keyring{};
  Relation table = open_keys_for_new_secret();
  read_keys(table, nullptr, keyring);
  table_close(table, NoLock);
  if (keyring.newest == kLastKeyNumber) {
    ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
            errmsg("there can be at most %d keys for public IDs", kLastKeyNumber));
  }
  const int number = keyring.newest + 1;
  run_as_database_owner(
      "INSERT INTO snowid_secrets.keys VALUES ($1, $2)",
      {Int32GetDatum(number),
       text_datum({reinterpret_cast<const char*>(secret.data()), secret.size()})});
  return number;
}

}  // namespace snowid
