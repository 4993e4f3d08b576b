#pragma once

#include <set>

#include "tree/Node.h"

namespace weft {

class Program;

/// What running some code may do, its callees included. A failing `assert` and a math function's errno are
/// left out.
struct Effects {
  /// Variables reached by name. An element or a member counts as the whole variable.
  std::set<const Symbol*> reads;
  std::set<const Symbol*> writes;
  /// The first access through a pointer, a reference or a container; null if there is none.
  const Node* readsMemory = nullptr;
  const Node* writesMemory = nullptr;
  /// The first thing that may do anything: an unknown callee, assembly, a volatile or atomic access, a throw.
  const Node* unknown = nullptr;

  bool changesNothing() const { return writes.empty() && !writesMemory && !unknown; }
};

Effects effectsOf(Program& program, const Node& code);

/// Whether `expression` changes nothing, and has the same value before and after `code` runs.
bool isInvariant(Program& program, const Node& expression, const Node& code);

/// The function that `call` surely runs, with its body, if the program has it; else null.
const Node* calleeOf(Program& program, const Node& call);

/// What is known of a function of the standard library.
enum class LibraryCall {
  Unknown,
  /// Its result depends only on the values of its arguments.
  Pure,
  /// The same, and it is stored in the first argument.
  Update,
  Minimum,
  Maximum,
  /// The number of elements of a vector, array or span.
  Size,
  /// The address of their first element.
  Data,
  /// Tells of a failed assertion or guard, and touches none of the program's data.
  Report,
};
LibraryCall classifyCall(const Node& call);
/// The object of a call to a method; null if `this` is implied, or it is no such call.
const Node* receiverOf(const Node& call);
/// Whether the node itself, its children aside, does something that the tree doesn't describe.
bool isOpaque(const Node& node);

}  // namespace weft
