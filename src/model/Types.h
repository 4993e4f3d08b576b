#pragma once

#include "model/Entry.h"

namespace weft::model {

/// The node's type as it is written: a parameter `int a[4]` is an array. Null if it has none.
TypeRef declaredTypeOf(const Node& node);
/// The receiver's type or, for a function, that of its result.
TypeRef valueTypeOf(const Call& call);
void setValueType(Call& call);
/// Whether it is a Java class or array, which the tree has as a pointer.
bool isJavaReference(const Type& type);
/// `name(int, double)`.
std::string signatureOf(std::string_view name, const Type& function);

struct OperatorName {
  std::string_view sign;
  /// As Clava has it.
  std::string_view name;
  bool isUnary = false;
};
std::span<const OperatorName> operatorNames();

}  // namespace weft::model
