#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/Nest.h"

namespace weft {

/// Prints a loop's body as OpenCL C that computes the same bits. It knows a small part of C, and throws
/// Obstacle for the rest. Macros, aliases and constants are resolved, and every name gets an underscore, so
/// that none is OpenCL's.
class KernelPrinter {
public:
  /// An array that the body uses: a buffer and an offset among the kernel's parameters.
  struct Array {
    int area;
    std::string name;
    /// Host code for the address that subscripts count from.
    std::string origin;
    const Type* element;
  };

  /// `own` are the variables from outside of which each iteration has its own. The counters are among them.
  KernelPrinter(const Nest& nest, std::set<const Symbol*> own);

  std::string statement(const Node& node, const std::string& indentation);
  std::string declaration(const Symbol& variable, const Node& place);
  std::string typeName(const Type* type, const Node& place);
  /// The kernel's name for a value that the host computes. A null type is `long`.
  std::string value(const std::string& hostCode, const Type* type, const Node& place);

  std::vector<Array> arrays;
  /// Host code for each value's bits, and the kernel's declarations of them.
  std::vector<std::string> values, valueDeclarations;
  bool usesDouble = false, usesFloat = false, dividesFloats = false;

private:
  std::string expression(const Node& node);
  std::string fromHost(const Node& node);
  std::string element(const Node& node);
  std::string call(const Node& node);
  std::string operation(const Node& node);
  std::string declarations(const Node& node);
  bool isOwn(const Symbol* variable) const;

  const Nest& nest_;
  std::set<const Symbol*> own_;
  std::map<std::string, std::string> valueNames_;
};

}  // namespace weft
