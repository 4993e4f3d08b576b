#pragma once

#include "transform/code/Layout.h"

/// Plans the edits that put statements beside others.
namespace weft {

/// New code on its way in.
struct Insertion {
  Program& program;
  const Code& code;
  EditPlan& plan;
  /// Names the code, unless 0.
  Mark mark = 0;
};

/// Whether the node is a statement that more can stand beside: no loop header's, and no handler.
bool isFreeStatement(const Node& node);
/// Whether it gives a statement expression its value.
bool isValueOfBlock(const Node& statement);
/// The nearest free statement around or at `node`, within its function; null if there is none.
const Node* freeStatementOf(const Node& node);

/// Puts braces around a statement, once, however often it is asked.
void planBraces(const Program& program, EditPlan& plan, const Node& statement, Range extent);
/// Adds the braces that the code needs, and stays clear of labels, pragmas and #if groups.
void planBeside(const Insertion& insertion, const Node& statement, Side side, int layer = layer::ordinary);
/// Before: first in the body. After: last in it.
void planInside(const Insertion& insertion, const Node& body, Side side, int layer = layer::ordinary);

}  // namespace weft
