// Planning a query on a table runs the code in its indexes and checks. So a query that inspects
// someone's table runs as its owner, in a restricted operation, as amcheck's do.
#include "pg/support/catalog.h"

namespace snowid {
namespace {

Oid owner_of_function(Oid function) {
  return GetSysCacheOid1(PROCOID, Anum_pg_proc_proowner, ObjectIdGetDatum(function));
}

// The caller never gives the query. Our own function makes it, and checks the caller's rights.
const char* query_for(FunctionCallInfo fcinfo) {
  const Oid self = fcinfo->flinfo->fn_oid;
  const Oid question = HeapTupleHeaderGetTypeId(PG_GETARG_HEAPTUPLEHEADER(0));
  const Oid maker = GetSysCacheOid3(
      PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum("_snowid_query_for"),
      PointerGetDatum(buildoidvector(&question, 1)), ObjectIdGetDatum(get_func_namespace(self)));
  // The owner of our schema can drop a function there, and put another in its place.
  if (owner_of_function(maker) != owner_of_function(self)) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("snowid's function _snowid_query_for is missing, or has another owner"));
  }

  FmgrInfo info;
  fmgr_info(maker, &info);
  LOCAL_FCINFO(call, 1);
  InitFunctionCallInfoData(*call, &info, 1, InvalidOid, nullptr, nullptr);
  call->args[0] = fcinfo->args[0];
  const Datum query = FunctionCallInvoke(call);
  return call->isnull ? nullptr : TextDatumGetCString(query);
}

const char* first_value_of(const char* query) {
  MemoryContext outer = CurrentMemoryContext;
  SPI_connect();
  SPI_execute(query, false, 1);
  const char* value =
      SPI_processed == 0 ? nullptr : SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1);
  if (value != nullptr) value = MemoryContextStrdup(outer, value);
  SPI_finish();
  return value;
}

}  // namespace

SQL_FUNCTION(snowid_ask_as_owner) {
  bool is_null = false;
  const Oid relation =
      DatumGetObjectId(GetAttributeByName(PG_GETARG_HEAPTUPLEHEADER(0), "relation", &is_null));
  if (is_null) PG_RETURN_NULL();
  LockRelationOid(relation, AccessShareLock);  // it keeps its name and its owner from here on
  const Oid owner = owner_of(relation);
  const char* query = query_for(fcinfo);
  if (query == nullptr) PG_RETURN_NULL();

  // An error ends the transaction or subtransaction, which restores the role and the settings.
  Oid caller = InvalidOid;
  int context = 0;
  GetUserIdAndSecContext(&caller, &context);
  if (!has_privs_of_role(owner, caller)) {
    SetUserIdAndSecContext(owner, context | SECURITY_LOCAL_USERID_CHANGE |
                                      SECURITY_RESTRICTED_OPERATION | SECURITY_NOFORCE_RLS);
  }
  const int settings = NewGUCNestLevel();
  const char* value = first_value_of(query);
  AtEOXact_GUC(false, settings);
  SetUserIdAndSecContext(caller, context);

  if (value == nullptr) PG_RETURN_NULL();
  PG_RETURN_TEXT_P(cstring_to_text(value));
}

}  // namespace snowid
