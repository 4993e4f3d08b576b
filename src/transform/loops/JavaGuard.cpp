#include "transform/loops/JavaGuard.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/Areas.h"
#include "transform/loops/RowLoops.h"

namespace weft {
namespace {

/// The array or object that an area lies in.
Path holderOfArea(const Area& area) { return area.origin.prefix(area.origin.regionDepth() - 1); }

class ObjectTester {
public:
  ObjectTester(Printing& printing, const Set& context, std::string passed, std::string indentation)
      : printing_(printing),
        speller_(printing.speller),
        context_(context),
        passed_(std::move(passed)),
        indentation_(std::move(indentation)),
        rows_(printing) {}

  /// The plan reads them where nothing may be thrown any more.
  void readParameters() {
    for (const NestParameter& parameter : printing_.nest.parameters) {
      if (mayThrowInJava(parameter))
        code.add(speller_.local(parameter.type, printing_.nameFor(parameter.text, "_read")) + " = " +
                 parameter.text + ";");
    }
  }

  void testReach(const Reach& reach) {
    require(reach.area, [&](const std::string& holder, const Set& context) {
      if (!reach.length.empty())
        return fmt::format("{}.length == {}", holder, printing_.nest.parameter(reach.length)->text);
      if (reach.area.subscripts.empty()) return holder + " != null";
      const ValueRange& extent = reach.area.subscripts.front().first;
      const std::string fits = fmt::format(
          "{} < {}.length", speller_.number(extent.greatest, context).as(Spelled::Level::Sum), holder);
      const std::optional<Affine> least = extent.least.affine();
      return least && context.implies(*least >= 0)
                 ? fits
                 : speller_.number(extent.least, context).as(Spelled::Level::Sum) + " >= 0 && " + fits;
    });
  }

  /// Java's arrays don't overlap unless they are the same, so it is enough to compare references.
  void testApart(int first, int second) {
    const std::vector<Area>& areas = printing_.nest.areas;
    if ((context_ & areas[first].touched).isEmpty() || (context_ & areas[second].touched).isEmpty()) return;
    if (areas[first].rows.empty() || (!areas[second].rows.empty() && !areas[first].isWritten))
      std::swap(first, second);
    if (first == second) return void(setOf(first));
    if (areas[second].rows.empty() && context_.implies(areas[second].touched)) {
      const Path other = holderOfArea(areas[second]);
      const Type *own = holderOfArea(areas[first]).type(), *others = other.type();
      const bool areComparable = own && others && own->unqualified == others->unqualified;
      return require(areas[first], [&](const std::string& holder, const Set& context) {
        return fmt::format("{}{} != {}", areComparable ? "" : "(Object) ", holder,
                           speller_.object(other, context));
      });
    }
    const std::string set = setOf(first);
    require(areas[second], [&](const std::string& holder, const Set&) {
      return fmt::format("!{}.contains({})", set, holder);
    });
  }

  void allocate(const Storage& storage) {
    const Type* type = storage.variable->variable->type;
    code.add(fmt::format("if ({}) {} = {};", passed_, storage.name,
                         Speller::newArray(type, "java.lang.Math.toIntExact(" +
                                                     speller_.number(*storage.length, context_).text + ")")));
  }

  Statements code;
  /// The areas whose rows must differ from each other.
  std::set<int> distinct;

private:
  using Test = std::function<std::string(const std::string& holder, const Set& context)>;

  void forEach(const Area& area, const Test& statement) {
    if ((context_ & area.touched).isEmpty()) return;
    code.add(rows_.over(area, context_, indentation_, [&](const Set& context) {
      return statement(speller_.object(holderOfArea(area), context), context);
    }));
  }

  void require(const Area& area, const Test& test) {
    forEach(area, [&](const std::string& holder, const Set& context) {
      return passed_ + " &= " + test(holder, context) + ";";
    });
  }

  std::string setOf(int index) {
    const auto [known, isNew] = sets_.try_emplace(index);
    if (!isNew) return known->second;
    const Area& area = printing_.nest.areas[index];
    const std::string name = known->second = printing_.nameFor(area.origin.arrayName(), "_rows");
    code.add(
        fmt::format("final java.util.Set<Object> {} = java.util.Collections.newSetFromMap(new "
                    "java.util.IdentityHashMap<>());",
                    name));
    forEach(area, [&](const std::string& holder, const Set&) {
      return fmt::format("{}{}.add({});", distinct.contains(index) ? passed_ + " &= " : "", name, holder);
    });
    return name;
  }

  Printing& printing_;
  Speller& speller_;
  const Set& context_;
  std::string passed_, indentation_;
  RowLoops rows_;
  std::map<int, std::string> sets_;
};

}  // namespace

bool mayThrowInJava(const NestParameter& parameter) {
  std::string_view text = parameter.text;
  if (text.starts_with("this.")) text.remove_prefix(std::string_view("this.").size());
  return !parameter.variable && text.find_first_of(".[/%") != std::string_view::npos;
}

std::vector<const Reach*> reachesToGuard(const Printing& printing) {
  std::vector<const Reach*> wanted;
  for (const Reach& reach : printing.nest.reaches) {
    if (!printing.areAreasApart && !reach.isNeededAnyway) continue;
    requireGuardable(reach);
    wanted.push_back(&reach);
  }
  return wanted;
}

Statements testObjects(Printing& printing, const ObjectTests& wanted, const std::string& passed,
                       const std::string& indentation) {
  const std::string inner = printing.deeper(indentation);
  ObjectTester tester(printing, wanted.context, passed, printing.deeper(inner));
  tester.readParameters();
  for (const Reach* reach : wanted.reaches) tester.testReach(*reach);
  for (const auto& [first, second] : wanted.pairs)
    if (first == second) tester.distinct.insert(first);
  for (const auto& [first, second] : wanted.pairs) tester.testApart(first, second);

  Statements code, tried, caught;
  std::string failures = "RuntimeException";
  for (const Storage& storage : printing.storage) {
    if (!storage.isAllocated()) continue;
    code.add(fmt::format("{}[] {} = null;", storage.variable->variable->type->unqualified->spelling,
                         storage.name));
    tester.allocate(storage);
    failures = "RuntimeException | OutOfMemoryError";
  }
  tried.add(fmt::format("{} = {};", passed, wanted.test.empty() ? "true" : wanted.test));
  if (!tester.code.empty()) tried.add("if (" + passed + ") " + tester.code.block(inner, printing.step));
  caught.add(passed + " = false;");
  code.add("boolean " + passed + ";");
  code.add("try " + tried.block(indentation, printing.step) +
           fmt::format(" catch ({} {}) ", failures, printing.freshName("unfit")) +
           caught.block(indentation, printing.step));
  return code;
}

}  // namespace weft
