#include "pg/generator/key_info.h"

#include "pg/support/catalog.h"
#include "pg/support/errors.h"

namespace snowid {
namespace {

struct KnownGenerator {
  PGFunction function;
  const char* format;
  bool takes_layout = false;
};

constexpr KnownGenerator kGenerators[] = {
    {snowid_snowflake_nextval, "snowflake", true},
    {snowid_snowflake_generate_reported, "snowflake", true},
    {snowid_shortid_generate, "shortid", true},
    {snowid_flake_generate, "flake"},
    {snowid_ulid_generate, "ulid"},
    {snowid_ulid_generate_at, "ulid"},
    {snowid_uuidv7_generate, "uuidv7"},
    {snowid_uuidv7_generate_at, "uuidv7"},
    {snowid_uuidv6_generate, "uuidv6"},
    {snowid_ksuid_generate, "ksuid"},
    {snowid_ksuid_generate_at, "ksuid"},
    {snowid_typeid_generate, "typeid"},
};

// A call that names its arguments may give them in any order.
Node* argument_at(const FuncExpr* call, int position) {
  for (int i = 0; i < list_length(call->args); ++i) {
    Node* given = nth_node(call->args, i);
    if (!IsA(given, NamedArgExpr)) {
      if (i == position) return given;
    } else if (castNode(NamedArgExpr, given)->argnumber == position) {
      return as_node(castNode(NamedArgExpr, given)->arg);
    }
  }
  return nullptr;
}

// Looks through the casts that keep a value's bytes.
Node* without_labels(Node* value) {
  while (IsA(value, RelabelType) || IsA(value, CoerceToDomain))
    value = nth_node(handed_on(value), 0);
  return value;
}

// Invariant: this evaluates nothing, as the default is another role's code. So it reads a text
// constant itself, and a misspelt one is no error.
std::optional<Layout> layout_of(const FuncExpr* call) {
  if (call->args == NIL) return kDefaultLayout;
  Node* given = without_labels(argument_at(call, 0));
  const bool is_spelt = IsA(given, CoerceViaIO);
  if (is_spelt) given = without_labels(as_node(castNode(CoerceViaIO, given)->arg));
  if (!IsA(given, Const) || castNode(Const, given)->constisnull) return std::nullopt;

  const Const* constant = castNode(Const, given);
  if (!is_spelt) return value_of<Layout>(constant->constvalue);
  if (constant->consttype != TEXTOID && constant->consttype != VARCHAROID) return std::nullopt;
  const auto layout = parse_layout(trim(TextDatumGetCString(constant->constvalue)));
  return layout ? std::optional(layout.value) : std::nullopt;
}

std::optional<KeyGenerator> generator_in(Node* expression) {
  check_stack_depth();
  if (IsA(expression, FuncExpr)) {
    const FuncExpr* call = castNode(FuncExpr, expression);
    const PGFunction function = c_function(call->funcid);
    for (const KnownGenerator& known : kGenerators) {
      if (known.function != function) continue;
      return KeyGenerator{known.format, known.takes_layout ? layout_of(call) : std::nullopt};
    }
  }
  std::optional<KeyGenerator> found;
  const ListCell* operand = nullptr;
  foreach (operand, handed_on(expression)) {
    auto other = generator_in(static_cast<Node*>(lfirst(operand)));
    if (found && other && found->layout != other->layout) other->layout.reset();
    if (other) found = other;
  }
  return found;
}

// Reads the catalog and not the relation, so that asking about a table waits for no lock on it.
Node* column_default(Oid relation, AttrNumber column) {
  HeapTuple row =
      first_row(catalog_rows(AttrDefaultRelationId, AttrDefaultIndexId,
                             {{Anum_pg_attrdef_adrelid, ObjectIdGetDatum(relation)},
                              {Anum_pg_attrdef_adnum, Int16GetDatum(column), F_INT2EQ}}));
  return row == nullptr ? nullptr : default_expression(row);
}

bool is_compiled_generator(Oid function, void* /*unused*/) {
  if (func_volatile(function) != PROVOLATILE_VOLATILE) return false;
  const Oid language = GetSysCacheOid1(PROCOID, Anum_pg_proc_prolang, ObjectIdGetDatum(function));
  const PGFunction address = c_function(function);
  return (language == INTERNALlanguageId || language == ClanguageId) &&
         std::none_of(std::begin(kGenerators), std::end(kGenerators),
                      [&](const KnownGenerator& known) { return known.function == address; });
}

bool calls_compiled_generator(Node* node, void* context) {
  return node != nullptr &&
         (check_functions_in_node(node, is_compiled_generator, context) ||
          expression_tree_walker(node, as_walker(calls_compiled_generator), context));
}

}  // namespace

bool has_other_generator(Oid relation, AttrNumber column) {
  HeapTuple row = SearchSysCacheCopyAttNum(relation, column);
  if (row == nullptr || column <= 0) return false;
  const auto* attribute = reinterpret_cast<Form_pg_attribute>(GETSTRUCT(row));
  Node* own = column_default(relation, column);
  return attribute->attidentity != '\0' ||
         calls_compiled_generator(own != nullptr ? own : get_typdefault(attribute->atttypid),
                                  nullptr);
}

List* handed_on(Node* expression) {
  switch (nodeTag(expression)) {
    case T_RelabelType:
      return list_make1(castNode(RelabelType, expression)->arg);
    case T_CoerceViaIO:
      return list_make1(castNode(CoerceViaIO, expression)->arg);
    case T_CoerceToDomain:
      return list_make1(castNode(CoerceToDomain, expression)->arg);
    case T_NamedArgExpr:
      return list_make1(castNode(NamedArgExpr, expression)->arg);
    case T_NullIfExpr:
      return list_make1(linitial(castNode(NullIfExpr, expression)->args));
    case T_CoalesceExpr:
      return castNode(CoalesceExpr, expression)->args;
    case T_MinMaxExpr:
      return castNode(MinMaxExpr, expression)->args;
    case T_CaseExpr: {
      List* results = list_make1(castNode(CaseExpr, expression)->defresult);
      const ListCell* branch = nullptr;
      foreach (branch, castNode(CaseExpr, expression)->args) {
        results = lappend(results, lfirst_node(CaseWhen, branch)->result);
      }
      return results;
    }
    case T_FuncExpr: {
      const FuncExpr* call = castNode(FuncExpr, expression);
      if (call->funcid == F_SETVAL_REGCLASS_INT8) return list_make1(lsecond(call->args));
      const bool is_cast =
          call->funcformat == COERCE_IMPLICIT_CAST || call->funcformat == COERCE_EXPLICIT_CAST;
      const PGFunction function = c_function(call->funcid);
      const bool respells = function == snowid_shortid_encode ||
                            function == snowid_shortid_decode || function == snowid_ulid_to_uuid;
      return is_cast || respells ? list_make1(argument_at(call, 0)) : NIL;
    }
    default:
      return NIL;
  }
}

std::optional<KeyGenerator> generator_of(Oid relation, AttrNumber column) {
  const Oid type = get_atttype(relation, column);
  if (column <= 0 || !OidIsValid(type)) return std::nullopt;
  Node* expression = column_default(relation, column);
  if (expression == nullptr) expression = get_typdefault(type);
  if (expression != nullptr) return generator_in(expression);
  if (!get_rel_relispartition(relation)) return std::nullopt;
  const Oid parent = get_partition_parent(relation, true);
  return generator_of(parent, get_attnum(parent, get_attname(relation, column, false)));
}

SQL_FUNCTION(snowid_key_info) {
  const Oid relation = PG_GETARG_OID(0);
  const char* table = get_rel_name(relation);
  if (table == nullptr) PG_RETURN_NULL();  // dropped while a query goes through the catalog
  const char* name = excerpt(text_argument(fcinfo, 1));
  const AttrNumber column = get_attnum(relation, name);
  if (column <= 0) {
    ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
            errmsg("column \"%s\" of relation \"%s\" does not exist", name, table));
  }
  const auto generator = generator_of(relation, column);
  return row_datum(
      fcinfo, {ObjectIdGetDatum(getBaseType(get_atttype(relation, column))),
               generator ? text_datum(generator->format) : MaybeDatum{},
               generator && generator->layout ? copy_to_datum(*generator->layout) : MaybeDatum{}});
}

}  // namespace snowid
