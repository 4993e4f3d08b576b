#include "model/Entry.h"
#include "model/Families.h"

namespace weft::model {
namespace {

void defineDeclarations(Table& table) {
  table.define("decl", "Decl", "joinpoint", "A declaration.");
  table.define("include", "Include", "decl", "An #include line, or an import.", "name");
  table.define("namedDecl", "NamedDecl", "decl", "A declaration of a name.", "name");
  table.define("declarator", "Declarator", "namedDecl", "A declaration of something with a type.");
  table.define("function", "FunctionJp", "declarator",
               "A function's definition or prototype; a template counts once.");
  table.define("method", "Method", "function",
               "A member function, declared in its class or defined outside it.");
  table.define("constructor", "Constructor", "method", "A constructor.");
  table.define("destructor", "Destructor", "method", "A destructor.");
  table.define("vardecl", "Vardecl", "declarator", "One variable of a declaration.");
  table.define("param", "Param", "vardecl", "A parameter.");
  table.define("field", "Field", "declarator", "A data member.");
  table.define("record", "RecordJp", "namedDecl", "A struct, class, union or interface.");
  table.define("struct", "Struct", "record", "A record declared with `struct`.");
  table.define("class", "Class", "record",
               "A record declared with `class`; in Java also an enum, a record or an anonymous class.");
  table.define("interface", "InterfaceJp", "record", "A Java interface or annotation.");
  table.define("initializerBlock", "InitializerBlock", "decl", "A block among the members of a Java class.");
  table.define("enumDecl", "EnumDecl", "namedDecl", "An enumeration.");
  table.define("enumeratorDecl", "EnumeratorDecl", "namedDecl", "A constant of an enumeration.");
  table.define("typedefNameDecl", "TypedefNameDecl", "namedDecl", "Another name for a type.");
  table.define("typedefDecl", "TypedefDecl", "typedefNameDecl", "A `typedef` or `using` alias.");
  table.define("namespace", "Namespace", "namedDecl", "A namespace, or an `extern \"C\"` block.");
}

void defineStatements(Table& table) {
  table.define("statement", "Statement", "joinpoint", "A statement.");
  table.define("scope", "Scope", "statement", "A block.");
  table.define("body", "Body", "scope",
               "The body of a function, lambda or loop, or a branch, with or without braces.");
  table.define("loop", "Loop", "statement", "A `for`, range-`for`, `while` or `do` loop.", "kind");
  table.define("if", "If", "statement", "An `if` with its branches.");
  table.define("switch", "Switch", "statement", "A `switch`.");
  table.define("case", "Case", "statement",
               "A `case` or `default` label, with the statement that it labels.");
  table.define("labelStmt", "LabelStmt", "statement", "A label, with the statement that it labels.", "name");
  table.define("returnStmt", "ReturnStmt", "statement", "A `return`.");
  table.define("break", "Break", "statement", "A `break`.");
  table.define("continue", "Continue", "statement", "A `continue`.");
  table.define("gotoStmt", "GotoStmt", "statement", "A `goto`.");
  table.define("declStmt", "DeclStmt", "statement", "A statement that declares.");
  table.define("exprStmt", "ExprStmt", "statement",
               "An expression as a statement, or a loop's condition or step.");
  table.define("emptyStmt", "EmptyStmt", "statement", "A lone semicolon.");
  table.define("try", "Try", "statement", "A `try` with its handlers.");
  table.define("catch", "Catch", "statement", "A handler.");
  table.define("synchronizedStmt", "SynchronizedStmt", "statement", "Java's `synchronized`.");
  table.define("assertStmt", "AssertStmt", "statement", "Java's `assert`.");
  table.define("yieldStmt", "YieldStmt", "statement", "Java's `yield`.");
}

void defineExpressions(Table& table) {
  table.define("expression", "Expression", "joinpoint",
               "An expression. Conversions that aren't written are none.");
  table.define("call", "Call", "expression", "A call, or a use of an overloaded operator.", "name");
  table.define("memberCall", "MemberCall", "call", "A call of a member function.");
  table.define("constructExpr", "ConstructExpr", "expression", "A use of a constructor.", "name");
  table.define("var", "Var", "expression",
               "A use of a name. The select `var` gives those of variables and fields.", "name");
  table.define("varref", "Varref", "var", "A name: of a variable, function or enumerator.", "name");
  table.define("memberAccess", "MemberAccess", "var", "`a.b`, `a->b`, or a member named alone.", "name");
  table.define("arrayAccess", "ArrayAccess", "expression", "`a[i][j]`, with all its subscripts.", "name");
  table.define("op", "Op", "expression", "A built-in operator.", "kind");
  table.define("binaryOp", "BinaryOp", "op", "An operator with two operands, assignments included.");
  table.define("unaryOp", "UnaryOp", "op", "An operator with one operand.");
  table.define("ternaryOp", "TernaryOp", "op", "`a ? b : c`.");
  table.define("cast", "Cast", "expression", "A written cast.");
  table.define("parenExpr", "ParenExpr", "expression", "An expression in parentheses.");
  table.define("initList", "InitList", "expression", "Values in braces.");
  table.define("unaryExprOrType", "UnaryExprOrType", "expression", "`sizeof`, `alignof` and the like.",
               "kind");
  table.define("newExpr", "NewExpr", "expression", "A `new`.");
  table.define("deleteExpr", "DeleteExpr", "expression", "A `delete`.");
  table.define("throwExpr", "ThrowExpr", "expression", "A `throw`.");
  table.define("lambda", "Lambda", "expression", "A lambda.");
  table.define("methodRef", "MethodRef", "expression", "Java's `Type::method`.", "name");
  table.define("switchExpr", "SwitchExpr", "expression", "Java's `switch` that has a value.");
  table.define("instanceOfExpr", "InstanceOfExpr", "expression", "Java's `instanceof`.");
  table.define("this", "This", "expression", "`this`.");
  table.define("literal", "Literal", "expression", "A literal.");
  table.define("intLiteral", "IntLiteral", "literal", "An integer literal.");
  table.define("floatLiteral", "FloatLiteral", "literal", "A floating-point literal.");
  table.define("boolLiteral", "BoolLiteral", "literal", "`true` or `false`.");
}

void defineTypes(Table& table) {
  table.define("type", "Type", "joinpoint",
               "A type. It is a value: to change a declaration's, assign another.");
  table.define("builtinType", "BuiltinType", "type", "`void`, `bool` or an arithmetic type.");
  table.define("pointerType", "PointerType", "type", "A pointer.");
  table.define("referenceType", "ReferenceType", "type", "A reference.");
  table.define("arrayType", "ArrayType", "type", "An array.");
  table.define("variableArrayType", "VariableArrayType", "arrayType", "An array whose length is computed.");
  table.define("functionType", "FunctionType", "type", "A function's type.");
  table.define("qualType", "QualType", "type", "A type with `const`, `volatile` or `restrict`.");
  table.define("typedefType", "TypedefType", "type", "A type named by an alias.");
  table.define("tagType", "TagType", "type", "A record or enumeration.");
  table.define("enumType", "EnumType", "tagType", "An enumeration.");
  table.define("templateSpecializationType", "TemplateSpecializationType", "type",
               "A template with its arguments.");
}

}  // namespace

void addHierarchy(Table& table) {
  table.define("joinpoint", "Joinpoint", "", "Anything that a strategy can select.");
  table.define("program", "Program", "joinpoint", "All the sources.", "name");
  table.define("file", "FileJp", "joinpoint", "A source file, or one of the project's headers.", "name");
  defineDeclarations(table);
  defineStatements(table);
  defineExpressions(table);
  table.define("comment", "Comment", "joinpoint", "A comment.");
  table.define("pragma", "Pragma", "joinpoint", "A #pragma line.", "name");
  table.define("omp", "Omp", "pragma", "An OpenMP directive.", "kind");
  table.define("marker", "Marker", "pragma", "`#pragma lara marker ID`, which names the block after it.",
               "id");
  table.define("tag", "Tag", "pragma", "`#pragma lara tag ID`, which names what follows it.", "id");
  defineTypes(table);
}

}  // namespace weft::model
