// What the JVM may throw in a nest: for a null, a subscript, a store or a division. A plan may drop a read or
// change the order only where a guard shows that nothing is thrown, so the reader notes each of them as a
// hazard.
#include <algorithm>

#include "analysis/NestReader.h"
#include "tree/Tree.h"

namespace weft {
namespace {

/// An array of a class may really be one of a subclass, and then refuses some stores.
bool takesEveryStore(const Type* element) {
  while (element && element->isArrayReference) element = element->element;
  return !isOfKind(element, Type::Kind::Pointer);
}

}  // namespace

Access& NestReader::addHazard(const Path& path, const Node& node) {
  return nest_.hazards.emplace_back(Access{.node = frames_.empty() ? &node : frames_.front().call,
                                           .path = path.prefix(path.regionDepth()),
                                           .domain = domain_,
                                           .statement = statement_});
}

void NestReader::noteReach(const Path& path, const Node& node, bool isWrite) {
  const std::size_t depth = path.regionDepth();
  if (!isJava(node) || (path.isKnown() && depth <= (path.root == Path::Root::This ? 1 : 0))) return;
  const bool mayRefuse = isWrite && depth == path.steps.size() && !takesEveryStore(path.type());
  addHazard(mayRefuse ? Path{.root = Path::Root::Anywhere} : path, node);
}

void NestReader::noteDivision(const Node& node, std::string_view operation, Known divisor) {
  if (!isJava(node) || (operation != "/" && operation != "%")) return;
  const Node& operand = *node.child(Role::Right);
  const Type* type = operand.converted;
  if (!isInteger(type)) return;
  divisor = asAffine(operand, std::move(divisor));
  settle(divisor, type);
  if (const std::optional<Affine> value = divisor.number ? divisor.number->affine() : std::nullopt) {
    divisor.relyOn({.wrong = domain_ & value->equalTo(0)});
    if (accept(divisor)) return;
  }
  addHazard({.root = Path::Root::Anywhere}, node);
}

/// Where it is that of a row, the model takes all rows to be as long as the first, and a guard tests that.
Known NestReader::lengthOfArray(const Node& member) {
  const Path elements = pointee(valueOf(*member.child(Role::Base)));
  Access& hazard = addHazard(elements, member);
  hazard.readsLength = true;
  if (!elements.isNameable()) return {};
  Path array = elements.prefix(elements.steps.size() - 1);
  const bool isRow = !array.isFixed();
  for (Step& step : array.steps)
    if (step.index && !step.index->isFixed()) step.index = Polynomial();
  const std::optional<std::string> text = fixedText(array);
  if (!text) return {};
  const std::string name = names::parameter + *text + ".length";
  if (isRow) hazard.feeds.push_back(name);
  return {.number = addParameter({.name = name, .text = *text + ".length", .type = member.type})};
}

}  // namespace weft
