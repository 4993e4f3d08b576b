// What a program and libweft-stage say to each other. Private: include <weft/stage.hpp>.
// It holds no type of the standard library, so the program may be built with any.
#ifndef WEFT_STAGE_ABI_HPP
#define WEFT_STAGE_ABI_HPP

namespace weft::stage {

using Word = unsigned long long;
using Size = decltype(sizeof 0);
using Address = void (*)();

/// Something of the program that a piece uses. A list ends with a null name.
struct Symbol {
  const char* name;
  const volatile void* address;
};

/// One instantiation of a quote, compiled. A list ends with a null key.
struct Bitcode {
  /// The quote's number, or 0 for a piece of stage.hpp itself.
  Word quote;
  /// The mangled name of a type that tells the instantiations apart.
  const char* key;
  const char* bytes;
  Size size;
  const Symbol* symbols;
  /// Whether the program's compiler lays out the types as the bitcode does.
  bool isLaidOutAlike;
};

/// The pieces of one translation unit.
struct Unit {
  const Bitcode* pieces;
  /// Given at its first use, since a library that is loaded later may come to have the same address.
  Word serial;
};

struct Place {
  const char* file;
  int line;
};

/// Says which bitcode a fragment is made from.
struct Piece {
  Unit* unit;
  Word quote;
  const char* key;
  /// The same code from the program's compiler. It never runs, but makes the program have all that it uses.
  Address twin;
  Place place;
};

/// One of the values that a hole hands to the code inside it. Scope 0 is none.
struct Variable {
  Word scope;
  unsigned index;
};

/// A fragment or generated code, with a count of its owners.
struct Shared;

/// Exactly one of `code` and `failure` is null, and `owner` keeps the other.
struct Outcome {
  Shared* owner;
  Address code;
  const char* failure;
};

#pragma GCC visibility push(default)
extern "C" {
/// Numbers `count` scopes in a row, and returns the first.
Word weft_stage_scopes(Size count);
/// `fillings` has a fragment, or null, for each hole. The first hole is the scope `scopes`, and so on.
Shared* weft_stage_quote(const Piece* piece, Shared* const* fillings, Size count, Word scopes,
                         Variable closure);
/// A number or pointer of at most eight bytes.
Shared* weft_stage_scalar(const void* bytes, Size size);
/// A reference to a copy of these bytes.
Shared* weft_stage_object(const void* bytes, Size size, Size alignment);
/// A parameter of the generated function: its address, or its value.
Shared* weft_stage_parameter(Variable variable);
Outcome weft_stage_compile(Shared* function, bool optimizes);
void weft_stage_retain(Shared* shared);
void weft_stage_release(Shared* shared);
/// Makes the library an owner for good.
void weft_stage_keep(Shared* shared);
/// In bitcode, a call of it is a hole: the number of the splice, then the values that it hands on.
void weft_mark_hole();
}
#pragma GCC visibility pop

}  // namespace weft::stage

#endif
