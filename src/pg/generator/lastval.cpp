#include "pg/generator/lastval.h"

#include "pg/generator/sequence.h"
#include "pg/support/catalog.h"

namespace snowid {
namespace {

bool may_set(Oid sequence, Oid role) {
  return pg_class_aclcheck(sequence, role, ACL_UPDATE) == ACLCHECK_OK;
}

// Those who insert seldom have the right to setval. So it is enough that a table's owner has it,
// and has put this call into a default.
bool is_entrusted(Oid sequence, Oid function) {
  if (may_set(sequence, GetUserId())) return true;
  const ListCell* cell = nullptr;
  foreach (cell, catalog_rows(DependRelationId, DependReferenceIndexId,
                              {{Anum_pg_depend_refclassid, ObjectIdGetDatum(RelationRelationId)},
                               {Anum_pg_depend_refobjid, ObjectIdGetDatum(sequence)}})) {
    const auto* user =
        reinterpret_cast<Form_pg_depend>(GETSTRUCT(static_cast<HeapTuple>(lfirst(cell))));
    if (user->classid != AttrDefaultRelationId) continue;
    HeapTuple row = first_row(catalog_rows(AttrDefaultRelationId, AttrDefaultOidIndexId,
                                           {{Anum_pg_attrdef_oid, ObjectIdGetDatum(user->objid)}}));
    if (row == nullptr) continue;
    Node* call = strip_implicit_coercions(default_expression(row));
    const Oid table = reinterpret_cast<Form_pg_attrdef>(GETSTRUCT(row))->adrelid;
    if (IsA(call, FuncExpr) && castNode(FuncExpr, call)->funcid == function &&
        may_set(sequence, owner_of(table)))
      return true;
  }
  return false;
}

}  // namespace

void report_through_sequence(FunctionCallInfo fcinfo, Oid sequence, int64_t id) {
  void*& checked = fcinfo->flinfo->fn_extra;
  if (checked != DatumGetPointer(ObjectIdGetDatum(sequence)) || checked == nullptr) {
    owner_of(sequence);  // fails if there is no such relation
    if (!is_entrusted(sequence, fcinfo->flinfo->fn_oid))
      aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_SEQUENCE, get_rel_name(sequence));
    checked = DatumGetPointer(ObjectIdGetDatum(sequence));
  }
  nextval_internal(sequence, false);  // makes it the sequence that lastval() reads
  write_sequence(sequence, id);
}

}  // namespace snowid
