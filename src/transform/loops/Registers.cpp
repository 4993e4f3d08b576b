#include "transform/loops/Registers.h"

#include <algorithm>

#include "analysis/Areas.h"
#include "analysis/Dependences.h"
#include "analysis/Liveness.h"
#include "analysis/NestReader.h"
#include "program/Program.h"

namespace weft {
namespace {

/// One access in one copy of a statement.
struct Use {
  const PlanNode* leaf;
  const Access* access;
  /// In the plan's variables.
  Path path;
};

/// The uses of one element. One that can't be replaced is alone.
struct Element {
  std::string text;
  std::vector<Use> uses;
  bool isWritten = false;
  bool isSurelyUsed = false;
  bool isSurelyWritten = false;
  bool isTaken = false;

  /// A use that happens in every iteration, if any does.
  const Use& sample() const { return uses.front(); }
};

bool isReplaceable(const Access& access, const Path& path) {
  const Node& node = *access.node;
  const Type* type = path.type();
  if (access.isInCallee || access.privateIndex >= 0 || !path.isNameable() || !type || !node.type ||
      type->canonical->unqualified != node.type->canonical->unqualified || node.kind == Kind::Variable)
    return false;
  const bool isScalar =
      isInteger(type) || type->kind == Type::Kind::Floating || type->kind == Type::Kind::Pointer;
  const bool changesCounter =
      std::ranges::any_of(node.children(Role::Subscript),
                          [](const Node* subscript) { return writesVariables(*subscript); }) ||
      (node.kind == Kind::Unary && writesVariables(*node.child(Role::Operand)));
  return isScalar && !type->isVolatile && !type->isAtomic && !changesCounter &&
         !node.is(Flag::AddressTaken) && (!path.steps.empty() || escapes(*path.variable, node)) &&
         isEditable(node) && std::ranges::none_of(path.steps, &Step::sharesStorage) &&
         std::ranges::none_of(path.variables(), names::isInner) &&
         std::ranges::none_of(node.descendants(), [](const Node& part) {
           return part.kind == Kind::Call || part.kind == Kind::StatementExpression;
         });
}

class RegisterFinder {
public:
  RegisterFinder(Printing& printing, const PlanNode& loop, const LoopContext& context)
      : printing_(printing),
        nest_(printing.nest),
        loop_(loop),
        variable_(loop.header.variable),
        context_(context) {}

  Registers find() {
    for (const PlanNode& leaf : loop_.body)
      for (const Access& access : nest_.accesses)
        if (access.statement == leaf.statement) collect(leaf, access);
    if (printing_.speller.isJava())
      for (const Element& element : elements_)
        for (const Use& use : element.uses) keepRowOf(use);
    if (loop_.header.reuses && !loop_.header.isParallel && loop_.header.jam == 1) {
      for (Element& element : elements_) carry(element, true);
      for (Element& element : elements_) carry(element, false);
    }
    // A stride that lies in memory comes last, since keeping the elements that it leads to may make it
    // needless.
    for (const bool takesFixed : {false, true})
      for (Element& element : elements_)
        if (element.sample().path.isFixed() == takesFixed) keep(element);
    return std::move(registers_);
  }

private:
  std::string textOf(const Path& path, const Set& context) const {
    return printing_.speller.object(
        path.mapped([&](const Affine& factor) { return factor.given(context_.inside); }), context);
  }

  void collect(const PlanNode& leaf, const Access& access) {
    const Set happens = leaf.inPlan(access.domain).without(names::isInner) & leaf.domain;
    if ((happens & context_.inside).isEmpty()) return;
    const Use use{&leaf, &access,
                  access.path.mapped([&](const Affine& factor) { return leaf.inPlan(factor); })};
    const std::string text = isReplaceable(access, use.path) ? textOf(use.path, context_.inside) : "";
    auto element = text.empty() ? elements_.end() : std::ranges::find(elements_, text, &Element::text);
    if (element == elements_.end()) element = elements_.insert(element, {text});
    const bool isSure = access.isCertain && context_.inside.implies(happens);
    element->uses.insert(isSure ? element->uses.begin() : element->uses.end(), use);
    element->isWritten |= access.isWrite;
    element->isSurelyUsed |= isSure;
    element->isSurelyWritten |= isSure && access.isWrite;
  }

  static bool isCandidate(const Element& element) {
    return !element.text.empty() && !element.isTaken && element.isSurelyUsed &&
           element.isWritten == element.isSurelyWritten;
  }

  /// Whether a subscript keeps two uses apart, by the same distance in every iteration.
  bool isPlainlyApart(const Use& a, const Use& b, bool inOneIteration) const {
    for (std::size_t at = 0; at < std::min(a.path.steps.size(), b.path.steps.size()); ++at) {
      const std::vector<Affine>&first = a.path.steps[at].coordinates, &second = b.path.steps[at].coordinates;
      if (a.path.steps[at].sharesStorage()) break;
      for (std::size_t level = 0; level < std::min(first.size(), second.size()); ++level)
        if ((inOneIteration || !first[level].mentions(variable_)) &&
            (first[level] - second[level]).constant().value_or(0) != 0)
          return true;
    }
    return false;
  }

  bool mayMeet(const Use& a, const Use& b, bool inOneIteration) const {
    const Overlap overlap = overlapOf(nest_, *a.access, *b.access);
    if (overlap != Overlap::WhereSubscriptsAgree) return overlap == Overlap::Presumed;
    if (isPlainlyApart(a, b, inOneIteration)) return false;
    Set pairs = b.leaf->laterInPlan(a.leaf->inPlan(sameObject(nest_, *a.access, *b.access))) &
                context_.inside &
                context_.inside.substituted(variable_, Affine::variable(names::later(variable_)));
    for (const std::string& name : pairs.variables())
      if (name.ends_with('\'') && (inOneIteration || name != names::later(variable_)))
        pairs &= Affine::variable(name).equalTo(Affine::variable(name.substr(0, name.size() - 1)));
    return !pairs.isEmpty();
  }

  /// Whether nothing but `kept` changes their elements, or reads those that they change.
  bool isUndisturbed(const std::vector<Element*>& kept, bool inOneIteration) const {
    for (const Element& other : elements_) {
      if (std::ranges::count(kept, &other) > 0) continue;
      const std::size_t checked = other.isSurelyUsed ? 1 : other.uses.size();
      for (const Element* element : kept)
        for (std::size_t at = 0; at < checked && (element->isWritten || other.isWritten); ++at)
          if (mayMeet(element->sample(), other.uses[at], inOneIteration)) return false;
    }
    return true;
  }

  /// Whether a compiler must fear that one of the loop's stores changes the element.
  bool looksChanged(const Element& element) const {
    const Type& type = *element.sample().path.type();
    return std::ranges::any_of(elements_, [&](const Element& other) {
      const Type* stored = other.sample().path.type();
      const bool mayAlias =
          stored && (stored->size == 1 || (stored->kind == type.kind && stored->size == type.size));
      return other.isWritten && mayAlias &&
             overlapOf(nest_, *element.sample().access, *other.sample().access) != Overlap::Never;
    });
  }

  std::string replace(Element& element, const std::string& name) {
    element.isTaken = true;
    for (const Use& use : element.uses) registers_.replacements[use.leaf][use.access->node] = name;
    return name;
  }

  std::string load(const Element& element, const std::string& name, const std::string& value,
                   bool isConstant) const {
    const Type* type = element.sample().path.type();
    const bool saysConst = isConstant && type->kind != Type::Kind::Pointer;
    return (saysConst ? printing_.speller.constant(type, name) : Speller::declaration(type, name)) + " = " +
           value + ";";
  }

  /// Whether the element lies in the subscript of one that a variable already stands for.
  bool isSwallowed(const Element& element) const {
    return std::ranges::all_of(element.uses, [&](const Use& use) {
      const auto replaced = registers_.replacements.find(use.leaf);
      return replaced != registers_.replacements.end() &&
             std::ranges::any_of(replaced->second,
                                 [&](const auto& entry) { return entry.first->contains(*use.access->node); });
    });
  }

  /// The source's own words where they hold outside the loop, so that the compiler sees one address in them
  /// and in the statements around.
  std::string hoistedText(const Use& use) const {
    const Node& node = *use.access->node;
    const std::vector<DerivedValue>& derived = nest_.statements[use.leaf->statement].bindings;
    const bool holdsOutside = std::ranges::all_of(node.subtree(), [&](const Node& part) {
      const Symbol* variable = variableOf(part);
      if (!variable) return true;
      return std::ranges::count(derived, variable, &DerivedValue::variable) > 0
                 ? context_.counters.contains(variable->name) &&
                       printing_.nameInside(*variable) == variable->name
                 : printing_.reserved.contains(variable->name);
    });
    return holdsOutside ? printing_.program.textOf(node) : textOf(use.path, context_.outside);
  }

  /// The JVM's compiler vectorizes a loop only if its arrays are in local variables. The guard has shown that
  /// the row can be read wherever the model says that it may be.
  void keepRowOf(const Use& use) {
    const Node& node = *use.access->node;
    const std::vector<const Node*> subscripts = node.children(Role::Subscript);
    const auto acts = [](const Node& part) { return part.kind == Kind::Call || part.is(Flag::Written); };
    if (use.access->isInCallee || node.kind != Kind::ArrayAccess || use.path.steps.size() < 2 ||
        use.path.type()->unqualified != node.type->unqualified ||
        std::any_of(&node + 1, subscripts.back(), acts))
      return;
    const Path path = use.path.mapped([&](const Affine& factor) { return factor.given(context_.inside); });
    const Path row = path.prefix(path.steps.size() - 1);
    const bool staysInPlace = path.isNameable() && !path.variables().contains(variable_);
    if (staysInPlace || !row.isNameable() || row.variables().contains(variable_) ||
        std::ranges::any_of(row.variables(), names::isInner) ||
        !context_.inside.implies(use.leaf->inPlan(use.access->domain).without(names::isInner) &
                                 use.leaf->domain))
      return;
    const auto [known, isNew] = rowNames_.try_emplace(textOf(row, context_.inside));
    if (isNew) {
      known->second = printing_.nameFor(row.arrayName(), "_row");
      registers_.before.add(Speller::declaration(row.type(), known->second) + " = " +
                            textOf(row, context_.outside) + ";");
    }
    registers_.rows[use.leaf][&node] = known->second;
  }

  /// An element's text, by way of its row's variable if it has one.
  std::string viaRow(const std::string& element) const {
    for (const auto& [row, name] : rowNames_)
      if (element.starts_with(row + "[")) return name + element.substr(row.size());
    return element;
  }

  void keep(Element& element) {
    if (!isCandidate(element) || (!element.isWritten && isSwallowed(element))) return;
    const Path& path = element.sample().path;
    const auto simplify = [&](const Affine& factor) { return factor.given(context_.inside); };
    const bool staysSame = !path.mapped(simplify).variables().contains(variable_) &&
                           !(element.isWritten && loop_.header.isParallel);
    const bool isHoisted =
        staysSame && (element.isWritten || looksChanged(element)) && isUndisturbed({&element}, false);
    const auto isElsewhere = [&](const Use& use) { return use.leaf != element.sample().leaf; };
    const bool isUpdatedOften =
        element.isWritten && !staysSame && std::ranges::any_of(element.uses, isElsewhere);
    if (!isHoisted && (!isUpdatedOften || !isUndisturbed({&element}, true))) return;
    const std::string text = isHoisted ? hoistedText(element.sample()) : viaRow(element.text);
    const std::string name =
        replace(element, printing_.nameFor(path.arrayName(), element.isWritten ? "_kept" : "_value"));
    (isHoisted ? registers_.before : registers_.atStart).add(load(element, name, text, !element.isWritten));
    if (element.isWritten) (isHoisted ? registers_.after : registers_.atEnd).add(text + " = " + name + ";");
  }

  Path after(const Path& path, const Affine& iteration) const {
    return path.mapped([&](const Affine& factor) { return factor.substituted(variable_, iteration); });
  }

  /// The elements that `oldest` will be in each of the next iterations, as far as the last one that is used
  /// now.
  std::vector<Element*> windowFrom(Element& oldest, int direction) {
    constexpr int widestGap = 8;
    const Path& path = oldest.sample().path;
    // A gap is filled only from within one array, between two elements that the loop reads.
    const bool mayHaveGaps =
        !path.prefix(std::max<std::size_t>(path.regionDepth(), 1) - 1).variables().contains(variable_);
    std::vector<Element*> window = {&oldest};
    for (int gap = 0; gap <= (mayHaveGaps ? widestGap : 0);) {
      const Affine ahead = Affine::variable(variable_) + direction * std::ssize(window);
      const auto found =
          std::ranges::find(elements_, textOf(after(path, ahead), context_.inside), &Element::text);
      const bool isUsed =
          found != elements_.end() && isCandidate(*found) && std::ranges::count(window, &*found) == 0;
      window.push_back(isUsed ? &*found : nullptr);
      gap = isUsed ? 0 : gap + 1;
    }
    while (!window.back()) window.pop_back();
    return window;
  }

  void carry(Element& oldest, bool mustBeOldest) {
    const int direction = loop_.header.descends ? -1 : 1;
    if (!isCandidate(oldest) || !oldest.sample().path.variables().contains(variable_)) return;
    if (mustBeOldest && std::ranges::any_of(elements_, [&](Element& other) {
          return &other != &oldest && isCandidate(other) &&
                 other.sample().path.shape() == oldest.sample().path.shape() &&
                 std::ranges::count(windowFrom(other, direction), &oldest) > 0;
        }))
      return;
    const std::vector<Element*> window = windowFrom(oldest, direction);
    std::vector<Element*> used = window;
    std::erase(used, nullptr);
    if (used.size() < 2 || !isUndisturbed(used, false)) return;
    for (const Element* a : used)
      for (const Element* b : used)
        if (a != b && a->isWritten && !isPlainlyApart(a->sample(), b->sample(), true)) return;

    const std::string stem = oldest.sample().path.arrayName();
    std::vector<std::string> held;
    for (std::size_t at = 0; at < window.size(); ++at) {
      held.push_back(printing_.nameFor(stem, "_" + std::to_string(at)));
      Element* element = window[at];
      const Path first = element
                             ? after(element->sample().path, context_.first)
                             : after(oldest.sample().path, context_.first + direction * static_cast<int>(at));
      if (at + 1 == window.size())
        registers_.atStart.add(load(oldest, held[at], element->text, !element->isWritten));
      else
        registers_.before.add(
            load(oldest, held[at], printing_.speller.object(first, context_.outside), false));
      if (element) replace(*element, held[at]);
      if (element && element->isWritten) registers_.atEnd.add(element->text + " = " + held[at] + ";");
    }
    for (std::size_t at = 1; at < held.size(); ++at)
      registers_.atEnd.add(held[at - 1] + " = " + held[at] + ";");
  }

  Printing& printing_;
  const Nest& nest_;
  const PlanNode& loop_;
  const std::string& variable_;
  const LoopContext& context_;
  std::vector<Element> elements_;
  Registers registers_;
  std::map<std::string, std::string> rowNames_;
};

}  // namespace

Registers findRegisters(Printing& printing, const PlanNode& loop, const LoopContext& context) {
  return RegisterFinder(printing, loop, context).find();
}

}  // namespace weft
