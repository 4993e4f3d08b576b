#pragma once

#include "program/Program.h"

/// Makes a method a value. The interface of an instance method takes the object as its first parameter.
///
///   shape.area(2)   becomes   area.area(shape, 2)   with   static AreaFunction area = Shape::area;
namespace weft::java {

/// Declares an interface with the method's signature: in the method's class or, if `name` is qualified, in a
/// file of its own.
Handle extractInterface(Program& program, const Handle& method, const std::string& name);

/// Calls through a static field of the caller's class, which starts as the callee. Its type is `interface`
/// or, if that is empty, a new one. Returns the field if it is new.
Handle callThroughField(Program& program, const Handle& call, const std::string& name,
                        const std::string& interface);

}  // namespace weft::java
