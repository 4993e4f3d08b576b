#include "analysis/Path.h"

#include <fmt/core.h>

#include <algorithm>

#include "tree/Tree.h"

namespace weft {

std::size_t Path::regionDepth() const {
  std::size_t depth = steps.size();
  while (depth > 0 && !steps[depth - 1].isIndirect()) --depth;
  return depth;
}

Path Path::prefix(std::size_t depth) const {
  Path shorter = *this;
  shorter.steps.resize(depth);
  return shorter;
}

Path Path::then(Step step) const {
  Path longer = *this;
  longer.steps.push_back(std::move(step));
  return longer;
}

const Type* Path::type() const {
  if (!steps.empty()) return steps.back().type;
  return variable ? variable->type : nullptr;
}

std::string Path::shape(std::size_t depth) const {
  std::string key = root == Root::Variable ? fmt::format("{}", static_cast<const void*>(variable)) : "this";
  for (std::size_t at = 0; at < depth; ++at) {
    const Step& step = steps[at];
    key += step.field ? "." + step.field->qualifiedName : step.isIndirect() ? "*" : "[]";
    if (step.isCast) key += "(" + step.type->canonical->unqualified->spelling + ")";
  }
  return key;
}

bool Path::isNameable() const {
  return isKnown() && !rootText.empty() &&
         std::ranges::all_of(steps, [](const Step& step) { return !step.isIndexed() || step.index; });
}

bool Path::isFixed() const { return isNameable() && std::ranges::all_of(variables(), names::isParameter); }

VariableNames Path::variables() const {
  VariableNames all;
  for (const Step& step : steps)
    if (step.index) all.merge(step.index->variables());
  return all;
}

Path Path::mapped(const std::function<Affine(const Affine&)>& change) const {
  Path changed = *this;
  for (Step& step : changed.steps) {
    if (step.index) step.index = step.index->mapped(change);
    for (Affine& coordinate : step.coordinates) coordinate = change(coordinate);
  }
  return changed;
}

std::string Path::text(const std::function<std::string(const Polynomial&)>& indexText) const {
  std::string text = rootText;
  bool isPointer = false;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    const Step& step = steps[at];
    if (step.isCast) text = fmt::format("(({}){})", step.type->declare("(*)"), text);
    const bool leadsToField = at + 1 < steps.size() && steps[at + 1].field;
    if (step.field && !step.field->name.empty()) {
      text += (isPointer && !step.isDotted ? "->" : ".") + step.field->name;
      isPointer = false;
    } else if (step.kind == Step::Kind::Pointee && leadsToField && step.isAtZero()) {
      isPointer = true;
    } else if (step.isIndexed()) {
      text += "[" + (step.index ? indexText(*step.index) : "") + "]";
    }
  }
  return text;
}

std::string Path::addressText(const std::function<std::string(const Polynomial&)>& indexText) const {
  if (steps.empty() || !steps.back().isIndexed()) return "&" + text(indexText);
  const Step& last = steps.back();
  std::string start = prefix(steps.size() - 1).text(indexText);
  const Type* holder = prefix(steps.size() - 1).type();
  if (holder && holder->kind == Type::Kind::Sequence) start += ".data()";
  if (last.isCast) start = fmt::format("({}){}", last.type->declare("(*)"), start);
  if (last.isAtZero()) return start;
  const std::string index = indexText(*last.index);
  return start + (index.find(' ') == std::string::npos ? " + " + index : " + (" + index + ")");
}

std::string Path::arrayName() const {
  Path array = *this;
  while (!array.steps.empty() && !array.steps.back().field) array.steps.pop_back();
  if (array.rootText.empty() && variable) array.rootText = variable->name;
  std::string name = array.text([](const Polynomial&) { return ""; });
  for (const std::string_view self : {"this->", "this."})
    if (name.starts_with(self)) return name.substr(self.size());
  return name;
}

bool Step::sharesStorage() const { return field && (field->isBitField || field->isInUnion); }

bool fieldsMayOverlap(const Path& a, const Path& b) {
  for (std::size_t at = a.regionDepth(); at < std::min(a.steps.size(), b.steps.size()); ++at) {
    const Step &first = a.steps[at], &second = b.steps[at];
    if (first.field && second.field && first.field->qualifiedName != second.field->qualifiedName)
      return first.sharesStorage() && second.sharesStorage();
  }
  return true;
}

}  // namespace weft
