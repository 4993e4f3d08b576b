#pragma once

#include <map>

#include "analysis/Nest.h"

namespace weft {

/// What is known of an expression's value.
struct Known {
  std::optional<Polynomial> number;
  /// Of a pointer, or of what a reference is bound to.
  std::optional<Path> address;
  /// Where it is not zero.
  std::optional<Set> truth;
  /// Where it may be not zero, if `truth` is not known.
  std::optional<Set> possible;
  /// Otherwise the number is right only modulo the range of its type.
  bool isExact = true;
  /// Where it is wrong, because something that it was computed from has wrapped around.
  std::optional<Set> wrong;
  std::vector<RangeCheck> checks;

  /// Takes on what `operand` relies on.
  void relyOn(const Known& operand);
};

/// What earlier readings of a nest found to be less regular than they had hoped.
struct Irregularities {
  /// Variables that can't be derived.
  std::set<const Symbol*> variables;
  /// The shapes of bounds and pointers that the nest may change.
  std::set<std::string> shapes;

  std::size_t count() const { return variables.size() + shapes.size(); }
};

/// Runs a nest symbolically, to fill in its loops, statements, parameters and accesses.
///
/// It is optimistic: every integer and pointer variable is derived, and every bound and pointer is fixed,
/// unless `irregular` says otherwise. If that grows during a reading, the result is void and the nest must be
/// read again.
class NestReader {
public:
  NestReader(Program& program, Nest& nest, Irregularities& irregular);
  void read();

private:
  using Environment = std::map<const Symbol*, Known>;
  using Nodes = std::vector<const Node*>;
  struct Snapshot;
  struct Counting;
  struct Frame {
    const Node* call;
    const Node* function;
    std::optional<Path> self;
    Known result;
  };

  // NestStatements.cpp: the statements and loops that the model keeps apart
  void trackOuterVariables();
  void collectResults();
  void readItem(const Node& node);
  void readSequence(const Nodes& nodes, const Node* loop);
  bool readDeclarations(const Node& statement);
  void readHeaderPart(const Node* part);
  bool readBranches(const Node& condition, const std::function<void()>& whenTrue,
                    const std::function<void()>& whenFalse);
  void readStatement(NestStatement::Form form, const Nodes& nodes, bool continues = false);
  std::vector<DerivedValue> bindingsFor(const Nodes& nodes, std::vector<const Symbol*>& lacking) const;
  bool isUsable(const Known& value) const;
  Snapshot snapshot() const;
  void restore(const Snapshot& saved);
  std::vector<NestItem>& currentBody();

  // NestLoops.cpp
  bool tryLoop(const Node& loop);
  bool tryInnerLoop(const Node& loop);
  void readLoop(const Node& loop);
  void findSteps(Counting& counting);
  void chooseCounter(Counting& counting);
  void findTrips(Counting& counting);
  void enterIteration(const Counting& counting, const Affine& number);
  void leaveLoop(const Counting& counting);

  // NestExecution.cpp: what happens inside one statement
  void execute(const Node& node);
  void executeUncounted(const Node& node);
  void declare(const Node& variable);
  void bind(const Symbol& variable, const Node& place, const Node* value);
  bool isTrackable(const Symbol& variable, const Node& place) const;
  std::vector<const Symbol*> trackedWrittenIn(const Nodes& nodes) const;
  void forgetWrittenIn(const Node& node);
  /// Returns where the condition holds, if the counters decide it.
  std::optional<Set> branch(const Known& condition, const std::function<void()>& whenTrue,
                            const std::function<void()>& whenFalse);
  Known choose(const Known& first, const Known& second, const Set& firstHolds) const;
  void recordDecision(const Node& node, const Node& condition, const Set& holds, const Node* whenTrue,
                      const Node* whenFalse, const Known& first = {}, const Known& second = {});
  Known call(const Node& node);
  Known extremum(const Node& node, bool isMinimum);
  Known enterCallee(const Node& node, const Node& callee);

  // NestValues.cpp
  Known valueOf(const Node& node);
  Known truthOf(const Node& node);
  Known unconverted(const Node& node);
  Known unary(const Node& node);
  Known binary(const Node& node);
  Known logical(const Node& node);
  Known conditional(const Node& node);
  Known comparison(const Node& node, Known left, Known right);
  Known arithmetic(std::string_view operation, Known left, Known right, const Type* type);
  Known update(const Node& target, std::string_view operation, const Node* operand, bool givesOldValue);
  Known converted(Known value, const Type* from, const Type* to);
  void settle(Known& value, const Type* type) const;
  bool accept(const Known& value);
  void assign(const Symbol& variable, Known value);
  /// A parameter for an expression that is fixed but not affine, such as n * n; else `value` as it is.
  Known asAffine(const Node& node, Known value);

  // NestPlaces.cpp
  Path placeOf(const Node& node);
  Path placeOfVariable(const Node& name);
  Path placeOfMember(const Node& node);
  bool isMemberOfSelf(const Node& member) const;
  Path placeOfElement(const Node& node);
  Path offset(Path address, const Node& amount, Known value, bool subtracts);
  Path pointee(const Known& pointer) const;
  Path referent(const Path& reference, const Node& node);
  Path firstItem(const Path& sequence, const Type& type, const Node& node);
  Known load(const Path& path, const Node& node);
  Known sizeOfSequence(const Node& call);
  Access* touch(const Path& path, const Node& node, bool isWrite);
  void touchAnything(const Node& node);
  bool mayChange(const Path& path) const;
  bool isFixedObject(const Path& path) const;
  bool isOwnVariable(const Symbol& variable) const;
  std::optional<Polynomial> memoryParameter(const Path& path, const std::string& suffix, const Type* type);
  Polynomial addParameter(NestParameter parameter);
  std::optional<std::string> fixedText(const Path& path) const;

  // NestExceptions.cpp: these do nothing but in Java
  Access& addHazard(const Path& path, const Node& node);
  void noteReach(const Path& path, const Node& node, bool isWrite);
  void noteDivision(const Node& node, std::string_view operation, Known divisor);
  Known lengthOfArray(const Node& member);

  Program& program_;
  Nest& nest_;
  Irregularities& irregular_;
  bool signedWraps_ = false;
  /// The nest does something unknown, so it may stop at any point.
  bool mayStop_ = false;

  /// The scalars that the nest declares or assigns to.
  std::set<const Symbol*> written_;
  /// The derived variables in scope. A number is undefined where the current iteration has yet to set it.
  Environment environment_;
  Set domain_;
  std::vector<int> loops_;
  /// The statement being read; -1 in a header.
  int statement_ = -1;
  Nodes statementNodes_;
  std::vector<Decision> decisions_;
  bool isInsideStatement_ = false;
  /// The statement does more than assign to derived variables.
  bool hasEffects_ = false;
  bool isCertain_ = true;
  /// An earlier continue or return may have skipped this point.
  bool mayBeSkipped_ = false;
  /// Only the steps of variables are wanted from this run.
  bool isRehearsal_ = false;
  std::vector<Frame> frames_;
  /// Counts the changes to `environment_`, so that branches which make none need no merging.
  unsigned assignments_ = 0;
  int callsEntered_ = 0;
  int innerLoops_ = 0;
};

struct NestReader::Snapshot {
  Environment environment;
  Set domain;
  Set invalid;
  std::vector<int> loops;
  std::set<const Symbol*> irregularVariables;
  std::size_t loopCount, statementCount, itemCount, parameterCount, accessCount, privateCount, checkCount,
      decisionCount, hazardCount;
  bool isInsideStatement, isCertain, mayBeSkipped, isRehearsal;
};

bool isInteger(const Type* type);
bool isOfKind(const Type* type, Type::Kind kind);
bool writesVariables(const Node& code);

}  // namespace weft
