#include "model/Table.h"

#include "model/Concepts.h"
#include "model/Entry.h"
#include "model/Families.h"
#include "model/Java.h"
#include "model/Languages.h"

namespace weft::model {
namespace {

const Table& theTable() {
  static Table table;
  [[maybe_unused]] static const bool filled = [] {
    addHierarchy(table);
    addCommon(table);
    addEdits(table);
    addTypes(table);
    addFiles(table);
    addDeclarations(table);
    addFunctions(table);
    addStatements(table);
    addCalls(table);
    addExpressions(table);
    addLines(table);
    addOmp(table);
    addFactories(table);
    addLoopAttributes(table);
    addOrderedLoopRecipes(table);
    addFunctionRecipes(table);
    addNumericRecipes(table);
    addApproximation(table);
    addLoopRecipes(table);
    addBlockRecipes(table);
    addLoopModel(table);
    addThreads(table);
    addLibrarySupport(table);
    addSites(table);
    addConcepts(table);
    addSpecialization(table);
    addJava(table);
    restrictToLanguages(table);
    return true;
  }();
  return table;
}

}  // namespace

const std::vector<const JoinPointType*>& joinPointTypes() { return theTable().types; }

const JoinPointType* findType(std::string_view name) {
  const auto found = theTable().byName.find(name);
  return found == theTable().byName.end() ? nullptr : &found->second;
}

const JoinPointType& typeNamed(std::string_view name) { return theTable().byName.at(name); }

const std::vector<Member>& freeFunctions() { return theTable().functions; }

}  // namespace weft::model
