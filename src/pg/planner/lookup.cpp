#include "pg/planner/lookup.h"

#include "pg/publicid/keyring.h"
#include "pg/support/catalog.h"
#include "pg/support/datums.h"

namespace snowid {
namespace {

// left = right, or left = ANY (right), with any operator.
struct Comparison {
  Oid opno;
  Oid collation;
  Expr* left;
  Expr* right;
  bool is_list;

  Comparison commuted() const { return {opno, collation, right, left, is_list}; }
};

// Every query's conditions pass through here, and most end at the test of the operator.
std::optional<Comparison> match_comparison(Node* condition) {
  const auto between = [](const auto* test, bool is_list) -> std::optional<Comparison> {
    if (test->opno != TextEqualOperator && test->opno < FirstNormalObjectId) return std::nullopt;
    if (list_length(test->args) != 2) return std::nullopt;
    return Comparison{test->opno, test->inputcollid, static_cast<Expr*>(linitial(test->args)),
                      static_cast<Expr*>(lsecond(test->args)), is_list};
  };
  if (IsA(condition, OpExpr)) return between(castNode(OpExpr, condition), false);
  if (IsA(condition, ScalarArrayOpExpr) && castNode(ScalarArrayOpExpr, condition)->useOr)
    return between(castNode(ScalarArrayOpExpr, condition), true);
  return std::nullopt;
}

Oid base_type(const Expr* value) {
  return getBaseType(exprType(reinterpret_cast<const Node*>(value)));
}

// key <strategy> decoder(value, more), or the same with ANY for each element of a list.
Expr* compare_decoded(const Comparison& test, Expr* key, int strategy, const FuncExpr* sibling,
                      const char* decoder, List* more) {
  CaseTestExpr* element = makeNode(CaseTestExpr);
  element->typeId = TEXTOID;
  Expr* decoded =
      call_sibling(sibling, decoder, lcons(test.is_list ? &element->xpr : test.right, more));
  if (decoded == nullptr) return nullptr;
  const Oid type = base_type(decoded);
  const Oid opno =
      get_opfamily_member(btree_family(base_type(key)), base_type(key), type, strategy);
  key = static_cast<Expr*>(copyObjectImpl(key));
  if (!test.is_list)
    return make_opclause(opno, BOOLOID, false, key, decoded, InvalidOid, InvalidOid);

  ArrayCoerceExpr* each = makeNode(ArrayCoerceExpr);
  each->arg = static_cast<Expr*>(copyObjectImpl(test.right));
  each->elemexpr = decoded;
  each->resulttype = get_array_type(type);
  each->resulttypmod = -1;
  each->coerceformat = COERCE_EXPLICIT_CAST;
  each->location = -1;
  ScalarArrayOpExpr* any = makeNode(ScalarArrayOpExpr);
  any->opno = opno;
  any->opfuncid = get_opcode(opno);
  any->useOr = true;
  any->args = list_make2(key, each);
  any->location = -1;
  return &any->xpr;
}

// A ulid or a ksuid against a string.

// Only a superuser can give a function our support function, or rename one that has it.
const FuncExpr* string_comparison(const Comparison& test) {
  if (test.opno < FirstNormalObjectId) return nullptr;
  const Oid function = get_opcode(test.opno);
  if (c_function(get_func_support(function)) != snowid_planner_support) return nullptr;
  return makeFuncExpr(function, BOOLOID, NIL, InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL);
}

std::optional<KeyCondition> compare_as_ids(Comparison test, const FuncExpr* call) {
  const char* name = get_func_name(call->funcid);
  const size_t stem = strlen(name) - 2;
  constexpr std::string_view kEndings[] = {"lt", "le", "eq", "ge", "gt"};  // by strategy
  int strategy = std::find(kEndings, std::end(kEndings), name + stem) - kEndings + 1;
  if (strategy > BTMaxStrategyNumber || call->funcresulttype != BOOLOID) return std::nullopt;
  if (base_type(test.left) == TEXTOID) {
    if (test.is_list) return std::nullopt;
    test = test.commuted();
    strategy = BTMaxStrategyNumber + 1 - strategy;
  }
  const int inclusive =
      std::clamp(strategy, BTLessEqualStrategyNumber, BTGreaterEqualStrategyNumber);
  Expr* condition = compare_decoded(test, test.left, inclusive, call,
                                    psprintf("%.*sbound", static_cast<int>(stem), name),
                                    list_make1(integer_constant(strategy)));
  if (condition == nullptr) return std::nullopt;
  return KeyCondition{condition, true, nullptr, nullptr};
}

// A key as an encoder prints it.

struct Encoder {
  PGFunction function;
  const char* decoder;  // takes the text and then the format, and gives NULL for any other text
  int key_index;
  bool is_public;
};

constexpr Encoder kEncoders[] = {
    {snowid_publicid_encode, "publicid_decode", 0, true},
    {snowid_publicid_encode_uuid, "publicid_decode_uuid", 0, true},
    {snowid_typeid_format, "_snowid_typeid_key", 1, false},
    {snowid_shortid_encode, "_snowid_shortid_key", 0, false},
};

struct Encoding {
  const Encoder* encoder;
  const FuncExpr* call;
  Expr* key;
  Const* format;  // the prefix or the layout, if any

  Node* key_number() const {
    return list_length(call->args) > 2 ? nth_node(call->args, 2) : nullptr;
  }
};

Expr* without_widening(Node* key) {
  const bool widens = IsA(key, FuncExpr) && (castNode(FuncExpr, key)->funcid == F_INT8_INT4 ||
                                             castNode(FuncExpr, key)->funcid == F_INT8_INT2);
  return reinterpret_cast<Expr*>(widens ? nth_node(castNode(FuncExpr, key)->args, 0) : key);
}

std::optional<Encoding> match_encoding(Expr* text) {
  if (!IsA(text, FuncExpr)) return std::nullopt;
  const FuncExpr* call = castNode(FuncExpr, text);
  if (call->funcid < FirstNormalObjectId || !OidIsValid(get_func_support(call->funcid)))
    return std::nullopt;
  const PGFunction address = c_function(call->funcid);
  for (const Encoder& encoder : kEncoders) {
    if (encoder.function != address) continue;
    Node* format =
        list_length(call->args) > 1 ? nth_node(call->args, 1 - encoder.key_index) : nullptr;
    if (format != nullptr && (!IsA(format, Const) || castNode(Const, format)->constisnull)) break;
    return Encoding{&encoder, call, without_widening(nth_node(call->args, encoder.key_index)),
                    castNode(Const, format)};
  }
  return std::nullopt;
}

// The encoding of a column on either side, which is then the comparison's left.
std::optional<Encoding> encoded_column(Comparison& test) {
  if (test.opno != TextEqualOperator) return std::nullopt;
  for (int sides = test.is_list ? 1 : 2; sides > 0; --sides, test = test.commuted()) {
    const auto encoding = match_encoding(test.left);
    if (encoding && column_in(as_node(encoding->key)) != nullptr && OidIsValid(test.collation) &&
        get_collation_isdeterministic(test.collation))
      return encoding;
  }
  return std::nullopt;
}

// Otherwise encoding fails for every row, and the query must go on failing.
bool can_encode(const Encoding& encoding) {
  const Const* format = encoding.format;
  if (format != nullptr && format->consttype == TEXTOID &&
      !parse_typeid_prefix(TextDatumGetCString(format->constvalue)))
    return false;
  if (!encoding.encoder->is_public) return true;
  Keyring keyring;
  read_keys(keyring);
  Node* number = encoding.key_number();
  return number != nullptr && IsA(number, Const)
             ? keyring.has(DatumGetInt32(castNode(Const, number)->constvalue))
             : (number != nullptr ? keyring.newest : keyring.in_use) != 0;
}

// The aliases of a public ID all decode as it does, so one equality finds their key.
Comparison without_aliases(Comparison test) {
  if (!test.is_list || !IsA(test.right, FuncExpr)) return test;
  const FuncExpr* call = castNode(FuncExpr, test.right);
  if (c_function(call->funcid) != snowid_publicid_aliases) return test;
  return {test.opno, test.collation, test.left, static_cast<Expr*>(linitial(call->args)), false};
}

// `pair` holds an expression, and the one to put in its place.
Node* substituted(Node* node, void* pair) {
  if (node == nullptr) return nullptr;
  if (equal(node, linitial(static_cast<List*>(pair)))) return nth_node(static_cast<List*>(pair), 1);
  return expression_tree_mutator(node, as_mutator(substituted), pair);
}

// Whether the key numbers must be equal once the keys are, as the same function of each.
bool have_one_key_number(const Encoding& one, const Encoding& other) {
  List* keys = list_make2(linitial(one.call->args), linitial(other.call->args));
  Node* number = substituted(one.key_number(), keys);
  return equal(number, other.key_number()) && !contain_volatile_functions(number);
}

// One encoder gives the same text only for the same key, so a join needs no text at all. Unlike a
// public ID, the other texts can have an index of their own, which needs the look-up to stay.
std::optional<KeyCondition> compare_keys(const Encoding& one, const Encoding& other) {
  const Oid type = base_type(one.key);
  const Oid equals =
      get_opfamily_member(btree_family(type), type, base_type(other.key), BTEqualStrategyNumber);
  Expr* condition =
      make_opclause(equals, BOOLOID, false, one.key, other.key, InvalidOid, InvalidOid);
  condition = static_cast<Expr*>(copyObjectImpl(condition));
  if (one.encoder->is_public && have_one_key_number(one, other))
    return KeyCondition{condition, true, nullptr, nullptr};
  return KeyCondition{condition, false, column_in(as_node(one.key)), other.key};
}

}  // namespace

const FuncExpr* lookup_call(Node* condition) {
  auto test = match_comparison(condition);
  if (!test) return nullptr;
  const auto encoding = encoded_column(*test);
  return encoding ? encoding->call : string_comparison(*test);
}

std::optional<KeyCondition> match_lookup(Node* condition) {
  auto test = match_comparison(condition);
  if (!test) return std::nullopt;
  if (const FuncExpr* call = string_comparison(*test)) return compare_as_ids(*test, call);

  const auto encoding = encoded_column(*test);
  if (!encoding || !can_encode(*encoding)) return std::nullopt;
  const auto other = test->is_list ? std::nullopt : match_encoding(test->right);
  if (other && other->encoder == encoding->encoder && equal(other->format, encoding->format) &&
      can_encode(*other))
    return compare_keys(*encoding, *other);

  if (encoding->encoder->is_public) test = without_aliases(*test);
  Expr* equality = compare_decoded(
      *test, encoding->key, BTEqualStrategyNumber, encoding->call, encoding->encoder->decoder,
      encoding->format != nullptr ? list_make1(encoding->format) : NIL);
  if (equality == nullptr) return std::nullopt;
  return KeyCondition{equality, false, column_in(as_node(encoding->key)), test->right};
}

}  // namespace snowid
