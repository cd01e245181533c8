#include "pg/support/folded_bounds.h"

namespace snowid {
namespace {

struct Note {
  const FuncExpr* call;
  int64_t id;
  Note* earlier;
};

// Invariant: the notes are of one planning, and go with its memory.
MemoryContext planning = nullptr;
Note* last_note = nullptr;

void start_notes(MemoryContext memory) {
  auto* forget = static_cast<MemoryContextCallback*>(
      MemoryContextAllocZero(memory, sizeof(MemoryContextCallback)));
  forget->arg = memory;
  forget->func = [](void* ended) {
    if (planning != ended) return;
    planning = nullptr;
    last_note = nullptr;
  };
  MemoryContextRegisterResetCallback(memory, forget);
  planning = memory;
  last_note = nullptr;
}

}  // namespace

// A call on constants alone is left in no plan, so it runs only to be folded.
void note_folded_bound(FunctionCallInfo fcinfo, int64_t id) {
  Node* node = fcinfo->flinfo != nullptr ? fcinfo->flinfo->fn_expr : nullptr;
  if (node == nullptr || !IsA(node, FuncExpr)) return;
  FuncExpr* call = castNode(FuncExpr, node);
  if (!IsA(linitial(call->args), Const) || !IsA(llast(call->args), Const)) return;
  MemoryContext memory = GetMemoryChunkContext(call);
  if (memory != planning) start_notes(memory);
  last_note = new (MemoryContextAlloc(memory, sizeof(Note))) Note{call, id, last_note};
}

bool has_folded_bounds(PlannerInfo* root) {
  return last_note != nullptr && planning == GetMemoryChunkContext(root);
}

// A typed number keeps its place in the query's text. One that a call with a layout also gave may
// be that call's.
const FuncExpr* folded_bound(Node* node) {
  if (!IsA(node, Const)) return nullptr;
  const Const* value = castNode(Const, node);
  if (value->consttype != INT8OID || value->constisnull || value->location >= 0 ||
      GetMemoryChunkContext(node) != planning)
    return nullptr;
  const FuncExpr* found = nullptr;
  for (const Note* note = last_note; note != nullptr; note = note->earlier) {
    if (note->id != DatumGetInt64(value->constvalue)) continue;
    if (list_length(note->call->args) > 1) return nullptr;
    found = note->call;
  }
  return found;
}

}  // namespace snowid
