#pragma once

namespace weft::model {

class Table;

/// Names the join point types. Each of the others gives some of them their members.
void addHierarchy(Table& table);
void addCommon(Table& table);
void addEdits(Table& table);
void addTypes(Table& table);
void addFiles(Table& table);
void addDeclarations(Table& table);
void addFunctions(Table& table);
void addStatements(Table& table);
void addCalls(Table& table);
void addExpressions(Table& table);
void addLines(Table& table);
void addOmp(Table& table);
void addFactories(Table& table);
void addLoopAttributes(Table& table);
void addOrderedLoopRecipes(Table& table);
void addFunctionRecipes(Table& table);
void addNumericRecipes(Table& table);
void addApproximation(Table& table);
void addLoopRecipes(Table& table);
void addLoopModel(Table& table);
void addThreads(Table& table);
void addBlockRecipes(Table& table);
void addLibrarySupport(Table& table);
void addSites(Table& table);
void addSpecialization(Table& table);

}  // namespace weft::model
