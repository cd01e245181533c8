#include "pg/planner/public_lookup.h"

#include "pg/generator/keyring.h"
#include "pg/support/catalog.h"
#include "pg/support/datums.h"

namespace snowid {
namespace {

bool is_encoder(Oid function) {
  if (function < FirstNormalObjectId || !OidIsValid(get_func_support(function))) return false;
  const PGFunction address = c_function(function);
  return address == snowid_publicid_encode || address == snowid_publicid_encode_uuid;
}

std::optional<PublicLookup> match_encoding(Node* encoded, Node* value, bool is_list,
                                           Oid collation) {
  if (!IsA(encoded, FuncExpr) || !is_encoder(castNode(FuncExpr, encoded)->funcid))
    return std::nullopt;
  const FuncExpr* call = castNode(FuncExpr, encoded);
  Node* key = nth_node(call->args, 0);
  if (IsA(key, FuncExpr) && (castNode(FuncExpr, key)->funcid == F_INT8_INT4 ||
                             castNode(FuncExpr, key)->funcid == F_INT8_INT2)) {
    key = nth_node(castNode(FuncExpr, key)->args, 0);
  }
  const Var* column = column_in(key);
  if (column == nullptr || !IsA(lsecond(call->args), Const) || !OidIsValid(collation) ||
      !get_collation_isdeterministic(collation))
    return std::nullopt;
  return PublicLookup{call, reinterpret_cast<Expr*>(key), column, reinterpret_cast<Expr*>(value),
                      is_list};
}

// Otherwise encoding fails, and the query must go on failing.
bool can_encode(const PublicLookup& lookup) {
  const Const* prefix = lsecond_node(Const, lookup.call->args);
  if (prefix->constisnull || !parse_typeid_prefix(TextDatumGetCString(prefix->constvalue)))
    return false;
  Keyring keyring;
  read_keys(keyring);
  return keyring.newest != 0;
}

}  // namespace

std::optional<PublicLookup> match_public_lookup(Node* condition) {
  if (IsA(condition, ScalarArrayOpExpr)) {
    const auto* test = castNode(ScalarArrayOpExpr, condition);
    if (test->opno != TextEqualOperator || !test->useOr) return std::nullopt;
    return match_encoding(nth_node(test->args, 0), nth_node(test->args, 1), true,
                          test->inputcollid);
  }
  if (!IsA(condition, OpExpr) || castNode(OpExpr, condition)->opno != TextEqualOperator)
    return std::nullopt;
  const auto* test = castNode(OpExpr, condition);
  const auto lookup =
      match_encoding(nth_node(test->args, 0), nth_node(test->args, 1), false, test->inputcollid);
  return lookup ? lookup
                : match_encoding(nth_node(test->args, 1), nth_node(test->args, 0), false,
                                 test->inputcollid);
}

Expr* key_equality(const PublicLookup& lookup) {
  if (!can_encode(lookup)) return nullptr;
  const Oid key_type = getBaseType(exprType(as_node(lookup.key)));
  const bool is_uuid = key_type == UUIDOID;
  const char* decoder = psprintf("%s%s", lookup.is_list ? "_snowid_decode_each" : "publicid_decode",
                                 is_uuid ? "_uuid" : "");
  Expr* decoded =
      call_sibling(lookup.call, decoder, list_make2(lookup.value, lsecond(lookup.call->args)));
  if (decoded == nullptr) return nullptr;

  const Oid equals = get_opfamily_member(btree_family(key_type), key_type,
                                         is_uuid ? UUIDOID : INT8OID, BTEqualStrategyNumber);
  auto* key = static_cast<Expr*>(copyObjectImpl(lookup.key));
  if (!lookup.is_list)
    return make_opclause(equals, BOOLOID, false, key, decoded, InvalidOid, InvalidOid);
  ScalarArrayOpExpr* any = makeNode(ScalarArrayOpExpr);
  any->opno = equals;
  any->opfuncid = get_opcode(equals);
  any->useOr = true;
  any->args = list_make2(key, decoded);
  any->location = -1;
  return &any->xpr;
}

}  // namespace snowid
