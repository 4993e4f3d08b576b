#pragma once

#include "program/Program.h"
#include "transform/code/Code.h"

/// Inserts code so that it runs exactly when the node does. docs/actions.md shows every form.
///
///   if (ready) show(v);   becomes   if (ready) { before(); show(v); after(); }
///   n > 0 && show(v)      becomes   n > 0 && (({ before(); }), show(v))
///
/// Each function returns a handle to the new code, or none if the node never runs. All other handles survive.
namespace weft {

/// Beside a statement, expression or declaration. After a jump, it runs on the way out.
Handle insertCode(Program& program, const Node& node, Side side, const Code& code);
/// First in a block, record or file, or in a body or branch that has no braces.
Handle insertAtStart(Program& program, const Node& body, const Code& code);
/// Last in the same, where only what runs off the end reaches it.
Handle insertAtEnd(Program& program, const Node& body, const Code& code);
/// Wherever `body` is left, once any returned value is computed. In C++ an exception that leaves a function's
/// body is an exit too. Refuses code that can't mean the same at every exit.
Handle insertAtExits(Program& program, const Node& body, const Code& code);
/// Whether queued edits may have given `body` an exit that only a parse would show.
bool mayHaveNewExits(const Program& program, const Node& body);
/// Beside a comment or directive.
Handle insertBesideLine(Program& program, const Tree& tree, Range range, Side side, const Code& code);

}  // namespace weft
