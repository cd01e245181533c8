#include "pg/support/catalog.h"

namespace snowid {
namespace {

// Anyone could have made a function with a name that this database's version lacks, but not in C.
Oid find_c_function(const char* name, const oidvector* signature, Oid schema) {
  const Oid function = GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name),
                                       PointerGetDatum(signature), ObjectIdGetDatum(schema));
  const Oid language = GetSysCacheOid1(PROCOID, Anum_pg_proc_prolang, ObjectIdGetDatum(function));
  return language == ClanguageId ? function : InvalidOid;
}

}  // namespace

List* catalog_rows(Oid catalog, Oid index, std::initializer_list<CatalogKey> wanted) {
  ScanKeyData keys[2];
  int count = 0;
  for (const CatalogKey& key : wanted) {
    ScanKeyInit(&keys[count++], key.column, BTEqualStrategyNumber, key.equality, key.value);
  }
  Relation table = table_open(catalog, AccessShareLock);
  SysScanDesc scan = systable_beginscan(table, index, OidIsValid(index), nullptr, count, keys);
  List* rows = NIL;
  while (HeapTuple row = systable_getnext(scan)) rows = lappend(rows, heap_copytuple(row));
  systable_endscan(scan);
  table_close(table, AccessShareLock);
  return rows;
}

Datum catalog_value(Oid catalog, HeapTuple row, AttrNumber column) {
  Relation table = table_open(catalog, AccessShareLock);
  bool is_null = false;
  const Datum value = heap_getattr(row, column, RelationGetDescr(table), &is_null);
  table_close(table, AccessShareLock);
  return value;
}

Node* default_expression(HeapTuple row) {
  const Datum tree = catalog_value(AttrDefaultRelationId, row, Anum_pg_attrdef_adbin);
  return static_cast<Node*>(stringToNode(TextDatumGetCString(tree)));
}

Oid owner_of(Oid relation) {
  HeapTuple row = SearchSysCache1(RELOID, ObjectIdGetDatum(relation));
  if (!HeapTupleIsValid(row)) {
    ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
            errmsg("relation with OID %u does not exist", relation));
  }
  const Oid owner = reinterpret_cast<Form_pg_class>(GETSTRUCT(row))->relowner;
  ReleaseSysCache(row);
  return owner;
}

void require_owner(Oid relation) {
  if (!has_privs_of_role(GetUserId(), owner_of(relation)))
    aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_TABLE, get_rel_name(relation));
}

Expr* call_sibling(const FuncExpr* sibling, const char* name, List* arguments) {
  Oid types[8];
  for (int i = 0; i < list_length(arguments); ++i) {
    if (nth_node(arguments, i) == nullptr) return nullptr;
    types[i] = getBaseType(exprType(nth_node(arguments, i)));
  }
  const oidvector* signature = buildoidvector(types, list_length(arguments));
  const Oid function = find_c_function(name, signature, get_func_namespace(sibling->funcid));
  if (!OidIsValid(function) || !may_execute(function)) return nullptr;
  return &makeFuncExpr(function, get_func_rettype(function),
                       static_cast<List*>(copyObjectImpl(arguments)), InvalidOid, InvalidOid,
                       COERCE_EXPLICIT_CALL)
              ->xpr;
}

}  // namespace snowid
