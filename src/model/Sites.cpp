// What library/weft builds tuners from. library/weft/tuner/Primitives.js has the shapes of these values.
#include <algorithm>

#include "model/Entry.h"
#include "model/Families.h"
#include "transform/java/Members.h"
#include "transform/sites/Fingerprint.h"
#include "transform/sites/JavaSites.h"
#include "transform/sites/KnobVariables.h"
#include "transform/sites/NoFusing.h"
#include "transform/sites/Probe.h"
#include "transform/sites/Scaffolding.h"
#include "transform/sites/Site.h"
#include "transform/sites/Versions.h"

namespace weft::model {
namespace {

/// Builds a JavaScript object.
class Fields {
public:
  explicit Fields(const Call& call) : call_(call) {}
  template <class T>
  Fields& operator()(std::string name, const T& value) {
    fields_.emplace_back(std::move(name), call_.toValue(value));
    return *this;
  }
  Value done() { return {std::move(fields_)}; }

private:
  const Call& call_;
  Value::Object fields_;
};

const Value& fieldOf(const Value& object, std::string_view name) {
  const auto& fields = std::get<Value::Object>(object.held);
  const auto found =
      std::ranges::find(fields, name, [](const auto& field) -> std::string_view { return field.first; });
  if (found == fields.end()) throw std::logic_error("an object lacks the field " + std::string(name));
  return found->second;
}

FunctionChoice functionChoiceOf(Call& c, const Value& value) {
  if (const auto* point = std::get_if<JoinPoint>(&value.held))
    return c.program.handleOf(nodeOf(c.program, *point));
  return std::get<std::string>(value.held);
}

VersionOptions versionOptionsOf(Call& c, size_t nameIndex) {
  VersionOptions options{.name = c.text(nameIndex)};
  const Value& given = c.value(nameIndex + 1);
  for (const Value& one : std::get<Value::List>(fieldOf(given, "leading").held))
    options.leading.push_back(
        {std::get<std::string>(fieldOf(one, "type").held), std::get<std::string>(fieldOf(one, "name").held)});
  for (const auto& [callee, other] : std::get<Value::Object>(fieldOf(given, "replace").held))
    options.replacements.emplace(callee, functionChoiceOf(c, other));
  return options;
}

Value calleeValue(const Call& c, const Callee& callee) {
  return Fields(c)("name", callee.name)("isMember", callee.isMember)("isTemplate", callee.isTemplate).done();
}

Value siteFacts(Call& c) {
  const Node& given = c.program.freshNode(c.handleAt(0));
  const std::optional<Site> site = examineSite(c.program, given, c.flag(1));
  if (!site) return {};
  const Node& node = *site->node;
  const Universe& universe = *node.tree->universe;
  std::vector<Value> arguments;
  arguments.reserve(site->arguments.size());
  for (const auto& [text, kept] : site->arguments)
    arguments.push_back(Fields(c)("text", text)("kept", kept).done());
  Fields facts(c);
  facts("kind", node.kind == Kind::Function ? "function" : node.kind == Kind::Call ? "call" : "statement");
  facts("site", &node)("name", site->name)("definition", site->definition)("exit", site->exit);
  facts("isCpp", universe.language == Language::Cpp)(
      "isC89", universe.standard < 1999 && universe.language == Language::C);
  facts("isJava", isJava(node))("unset", site->unset);
  facts("isTemplate", node.is(Flag::Templated))("isRecursive", site->isRecursive)("isRepeatable",
                                                                                  site->isRepeatable);
  facts("isVoid", site->isVoid)("isRvalueReference", site->isRvalueReference)("resultType", site->resultType);
  facts("arguments", arguments)("object", site->object)("templateArguments", site->templateArguments);
  return facts("lambdaResult", site->lambdaResult)("carried", site->carried).done();
}

const char* kindNameOf(const Type* type) {
  switch (type ? type->kind : Type::Kind::Dependent) {
    case Type::Kind::Void: return "void";
    case Type::Kind::Boolean: return "boolean";
    case Type::Kind::Integer: return "integer";
    case Type::Kind::Floating: return "floating";
    case Type::Kind::Enum: return "enum";
    case Type::Kind::Pointer: return "pointer";
    case Type::Kind::Array: return "array";
    case Type::Kind::Sequence: return "sequence";
    case Type::Kind::Record: return "record";
    case Type::Kind::Dependent: return "dependent";
    default: return "other";
  }
}

std::vector<Value> probeValues(Call& c) {
  std::vector<std::string> expressions;
  for (const Value& one : std::get<Value::List>(c.value(1).held))
    expressions.push_back(std::get<std::string>(one.held));
  std::vector<Value> all;
  for (const Probed& one : probe(c.program, c.handleAt(0), expressions, c.flag(2))) {
    Fields fields(c);
    fields("error", one.error)("help", one.help)("kind", kindNameOf(one.type.get()));
    fields("isVolatile", one.type && one.type->isVolatile);
    fields("isObject", one.isObject)("isCopy", one.isCopy)("hasEffects", one.hasEffects);
    const Type unknown{.kind = Type::Kind::Dependent};
    const Type& type = one.type ? *one.type : unknown;
    const Type& held = type.kind == Type::Kind::Sequence && type.element ? *type.element : type;
    fields("spelling", type.spelling)("size", type.size)("isSigned", type.isSigned)("isConst", type.isConst);
    all.push_back(fields("isTrivial", held.isTrivial || held.kind == Type::Kind::Dependent).done());
  }
  return all;
}

Value findAlgorithm(Call& c) {
  const Handle& site = c.handleAt(0);
  const FunctionChoice wanted = functionChoiceOf(c, c.value(1));
  refreshFor(c.program, wanted);
  if (c.program.node(site).isStatement())
    throw Error(
        "an algorithm takes the place of a function, and this site is a statement",
        "take a function or a call as the site, or use .addVersion(name, {replace: {callee: \"other\"}})");
  const Substitute found = findSubstitute(c.program, site, wanted);
  const Node& node = c.program.node(site);
  const bool reenters = node.kind == Kind::Function && mayCall(c.program, found, node);
  return Fields(c)("function", found.function)("name", found.name)("reenters", reenters).done();
}

const Node* findFunction(Call& c) {
  refreshFor(c.program, c.text(1));
  const std::vector<const Node*> all = functionsNamed(c.program, c.program.node(c.handleAt(0)), c.text(1));
  return all.empty() ? nullptr : all.front();
}

/// The nodes of these arguments, all of one revision.
std::vector<const Node*> nodesOf(Call& c, const Value::List& points) {
  std::vector<const Node*> nodes;
  for (int pass = 0; pass < 2; ++pass) {
    nodes.clear();
    for (const Value& point : points) nodes.push_back(&nodeOf(c.program, std::get<JoinPoint>(point.held)));
  }
  return nodes;
}

void addCandidateFunctions(Table& table) {
  const Parameter site{"site", "Joinpoint"}, name{"name", "string"}, options{"options", "object"};
  table.addFunctions({
      query("findAlgorithm", "object", "The function that can take a site's place.",
            {site, {"wanted", "string | FunctionJp"}}, findAlgorithm),
      query("findFunction", "FunctionJp | undefined", "The function of that name that is nearest to a site.",
            {site, name}, findFunction),
      query("mayCall", "boolean", "Whether a function may lead to a call of a site.",
            {{"caller", "FunctionJp"}, site},
            [](Call& c) {
              const std::vector<const Node*> nodes = nodesOf(c, c.rest(0));
              return mayCall(c.program, {c.handleAt(0)}, *nodes[1]);
            }),
      action("declareFor", "object", "Lets a site call a function.",
             {site, {"callee", "FunctionJp"}, {"atFileScope", "boolean", true}},
             [](Call& c) {
               const std::vector<const Node*> nodes = nodesOf(c, {c.value(0), c.value(1)});
               return calleeValue(c, declareFor(c.program, *nodes[0], *nodes[1], c.flag(2)));
             }),
      action("copyFunction", "object", "A version of a function.",
             {site, {"original", "FunctionJp"}, name, options},
             [](Call& c) {
               const FunctionVersion made =
                   copyFunctionFor(c.program, c.handleAt(0), c.handleAt(1), versionOptionsOf(c, 2));
               return Fields(c)("copy", pointOf(made.function))("callee", calleeValue(c, made.callee)).done();
             }),
      action("copyStatement", "Joinpoint", "A version of a statement, as a block.", {site, name, options},
             [](Call& c) {
               return pointOf(copyStatementFor(c.program, c.handleAt(0), versionOptionsOf(c, 1)), "scope");
             }),
      action("outlineCopy", "object", "A version of a statement, as a function.", {site, name, options},
             [](Call& c) {
               const OutlinedCopy made =
                   outlineStatementFor(c.program, c.handleAt(0), versionOptionsOf(c, 1));
               return Fields(c)("copy", pointOf(made.function))("callee", made.callee)("arguments",
                                                                                       made.arguments)
                   .done();
             }),
  });
}

void addScaffoldingFunctions(Table& table) {
  const Parameter at{"at", "Joinpoint"}, text{"text", "string"}, last{"last", "string"},
      identifier{"identifier", "string"};
  table.addFunctions({
      action("enclose", "Joinpoint", "Puts a statement in a block of its own.", {at},
             [](Call& c) { return enclose(c.program, c.handleAt(0)); }),
      action("scaffoldAbove", "void", "Adds hidden code at file scope.", {at, text},
             [](Call& c) { scaffoldAbove(c.program, c.program.node(c.handleAt(0)), c.text(1)); }),
      action("scaffoldBefore", "void", "Adds hidden statements that run first.", {at, text},
             [](Call& c) { scaffoldBefore(c.program, c.program.nodeToEdit(c.handleAt(0)), c.text(1)); }),
      action("scaffoldInside", "void", "Adds hidden code at both ends of a block or function.",
             {at, text, last},
             [](Call& c) {
               scaffoldInside(c.program, c.program.nodeToEdit(c.handleAt(0)), c.text(1), c.text(2));
             }),
      action("scaffoldAround", "void", "Adds hidden text on both sides.", {at, text, last},
             [](Call& c) {
               scaffoldAround(c.program, c.program.nodeToEdit(c.handleAt(0)), c.text(1), c.text(2));
             }),
      action("forbidFusing", "void", "Keeps compilers from fusing multiply-adds in the code and its callees.",
             {at}, [](Call& c) { forbidFusing(c.program, c.handleAt(0)); }),
      action("keepOutOfLine", "void", "Keeps compilers from inlining a function.", {at},
             [](Call& c) { keepOutOfLine(c.program, c.handleAt(0)); }),
      action("declareOnUse", "void", "Declares an identifier in each file that new code uses it in.",
             {identifier, text}, [](Call& c) { c.program.declareOnUse(c.text(0), c.text(1)); }),
      action("readOncePerCall", "void", "Has functions read a thread-local variable as they are entered.",
             {identifier, {"type", "string"}},
             [](Call& c) { readOncePerCall(c.program, c.text(0), c.text(1)); }),
      action("requireRuntime", "void", "Has the program linked with weft's runtime.", {},
             [](Call& c) { c.program.requireRuntime(); }),
  });
}

}  // namespace

void addSites(Table& table) {
  table.add(
      "function",
      {action("specialize", "void",
              "Generates code at run time for these scalars and array contents, and uses it where it wins.",
              {{"...values", "(string | string[])[]"}}, nullptr)});
  const Parameter at{"at", "Joinpoint"};
  table.addFunctions({
      query("siteFacts", "object | undefined", "What a tuner must know of its site.",
            {at, {"isOnlyMeasured", "boolean", true}}, siteFacts),
      query("isJavaProgram", "boolean", "Whether the sources are Java.", {},
            [](Call& c) { return java::isJavaProgram(c.program); }),
      query("callContext", "string", "What may take the place of a call in Java.", {at},
            [](Call& c) {
              const java::CallContext context = java::contextOf(c.program.node(c.handleAt(0)));
              return context == java::CallContext::Statement ? "statement"
                     : context == java::CallContext::Alone   ? "alone"
                                                             : "operand";
            }),
      query("probe", "object[]", "The types of expressions at a join point, or why they aren't valid there.",
            {at, {"expressions", "string[]"}, {"withResult", "boolean", true}}, probeValues),
      query("variableFacts", "object", "How a knob can reach a variable.", {{"variable", "Joinpoint"}, at},
            [](Call& c) {
              const VariableFacts facts = factsOfVariable(c.program, c.handleAt(0), c.handleAt(1));
              return Fields(c)("isInScope", facts.isInScope)("isAssigned", facts.isAssigned)(
                         "isLocal", facts.isLocal)("isConst", facts.isConst)
                  .done();
            }),
      query("fingerprint", "string", "A hash of code and of all that it rests on.",
            {{"code", "Joinpoint[]"}, {"extra", "string"}},
            [](Call& c) {
              return fingerprint(c.program, nodesOf(c, std::get<Value::List>(c.value(0).held)), c.text(1));
            }),
  });
  addCandidateFunctions(table);
  addScaffoldingFunctions(table);
}

}  // namespace weft::model
