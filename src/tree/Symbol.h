#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/Diagnostic.h"

namespace weft {

struct Symbol;

/// A type as it was written, described by what it is beneath any aliases.
struct Type {
  enum class Kind : std::uint8_t {
    Void,
    Boolean,
    Integer,
    Floating,
    Enum,
    /// Also Java's references: to a Record, or with `isArrayReference` to the elements.
    Pointer,
    Reference,
    Array,
    /// A standard container whose elements lie side by side: std::vector, std::array, std::span.
    Sequence,
    Record,
    Function,
    /// Depends on a template's parameter.
    Dependent,
    Other,
  };

  Kind kind = Kind::Other;
  bool isConst = false;
  bool isVolatile = false;
  bool isAtomic = false;
  bool isRestrict = false;
  bool isSigned = false;
  bool isRvalueReference = false;
  bool isVariadic = false;
  /// A Java array: it knows its length, and is the same array as another or shares nothing with it.
  bool isArrayReference = false;
  /// Can be copied as bytes and needs no destructor.
  bool isTrivial = false;
  /// In bytes; 0 if unknown.
  std::uint64_t size = 0;
  std::uint32_t alignment = 0;
  /// Of an array, if constant.
  std::optional<std::uint64_t> length;
  /// What is pointed or referred to, held, or returned.
  const Type* element = nullptr;
  /// Of a function; or the arguments of a generic Java class.
  std::vector<const Type*> parameters;
  /// The exceptions that a Java method declares.
  std::vector<const Type*> thrown;
  /// The same type without aliases; itself if it has none.
  const Type* canonical = nullptr;
  /// The same type without its own const, volatile and restrict.
  const Type* unqualified = nullptr;
  /// The record, enum or alias that names it.
  const Symbol* symbol = nullptr;
  /// A declaration of `x` reads `beforeName + "x" + afterName`: "int (*" and ")[9]".
  std::string beforeName;
  std::string afterName;
  /// The type alone, as in a cast.
  std::string spelling;

  std::string declare(const std::string& name) const { return beforeName + name + afterName; }
};

/// What a name refers to. Within one parse a symbol is one object; `id` tells it across parses and files.
struct Symbol {
  enum class Kind : std::uint8_t { Variable, Parameter, Field, Function, Enumerator, Type, Label, Namespace };
  enum class Storage : std::uint8_t { None, Automatic, Static, Thread };

  Kind kind = Kind::Variable;
  Storage storage = Storage::None;
  /// Declared inside a function.
  bool isLocal = false;
  /// Other files can name it.
  bool isExternal = false;
  /// Declared in a system header, or built into the compiler.
  bool isSystem = false;
  bool isMember = false;
  bool isVirtual = false;
  bool isBitField = false;
  /// A field of a union, also by way of anonymous structs.
  bool isInUnion = false;
  /// Not a private or protected member.
  bool isPublic = true;
  /// Of a function, as its attributes or the compiler declare.
  bool readsNoMemory = false;
  bool writesNoMemory = false;
  bool neverReturns = false;
  bool neverThrows = false;
  /// Has a body in this parse, perhaps in a header that is not lowered.
  bool isDefined = false;
  const Type* type = nullptr;
  /// The enclosing function, record or namespace.
  const Symbol* owner = nullptr;
  std::string name;
  std::string qualifiedName;
  /// Equal for the same entity in every file and revision. Empty for a function's own variables.
  /// In Java it is as the JVM has it: `a/B$C`, `a/B$C.count`, `a/B$C.get(I)J`.
  std::string id;
  /// Java's, written or implied, between spaces: "public static final".
  std::string modifiers;
  /// Of a Java type: "class", "interface", "enum", "record" or "annotation".
  std::string keyword;
  /// Of a generic Java class or method: "<T extends Number>".
  std::string typeParameters;
  /// What a Java class extends, if it is a class, and then what it implements.
  std::vector<const Type*> supertypes;
  /// Where it is first declared, in the text that was parsed.
  Location declared;
};

}  // namespace weft
