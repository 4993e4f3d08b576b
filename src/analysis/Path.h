#pragma once

#include "analysis/Polynomial.h"
#include "tree/Node.h"

namespace weft {

/// One step from an object to a part of it, or to what it points or refers to.
struct Step {
  enum class Kind {
    Field,
    /// Of an array or std::array.
    Element,
    /// Of what a pointer points to; `*p` and `p->x` have the index 0.
    Pointee,
    /// Of a vector or span.
    Item,
    Referent,
  };

  Kind kind = Kind::Field;
  /// Of the object that it leads to.
  const Type* type = nullptr;
  const Symbol* field = nullptr;
  /// Nothing if it is not known.
  std::optional<Polynomial> index;
  /// How many values, from 0, the index can take, if its array or its type says so.
  std::optional<std::uint64_t> limit;
  /// The pointer is cast to another type first.
  bool isCast = false;
  /// A field that is written after a dot, though a pointer leads there, as in Java.
  bool isDotted = false;
  /// The index, cut into the subscripts of the array that it stands for: i * n + j is [i][j].
  std::vector<Affine> coordinates;

  bool isIndexed() const { return kind != Kind::Field && kind != Kind::Referent; }
  bool isIndirect() const { return kind != Kind::Field && kind != Kind::Element; }
  /// A member of a union, or a bit-field.
  bool sharesStorage() const;
  bool isAtZero() const { return index && index->constant() == 0; }
};

/// The way to an object: `img->data[i * w + j]` starts at img and takes a Pointee, a Field and an Element.
///
/// The steps up to the last indirect one lead to its *region*. Objects of one region overlap only if their
/// steps agree. Objects of different regions may overlap in any way.
struct Path {
  enum class Root {
    /// An object that nothing else in the nest can reach, such as a temporary.
    Nowhere,
    Variable,
    This,
    /// Behind a pointer that is not known.
    Anywhere,
  };

  Root root = Root::Nowhere;
  const Symbol* variable = nullptr;
  /// How the root is written where the nest stands; empty if it can't be.
  std::string rootText;
  std::vector<Step> steps;

  bool isKnown() const { return root == Root::Variable || root == Root::This; }
  /// How many steps lead to its region.
  std::size_t regionDepth() const;
  Path prefix(std::size_t depth) const;
  Path then(Step step) const;
  const Type* type() const;
  /// Equal for paths whose first `depth` steps differ at most in their indices.
  std::string shape(std::size_t depth) const;
  std::string shape() const { return shape(steps.size()); }
  std::string region() const { return shape(regionDepth()); }
  /// Whether it can be written out: its root can, and its indices are known.
  bool isNameable() const;
  /// Whether it leads to one object throughout the nest.
  bool isFixed() const;
  VariableNames variables() const;
  Path mapped(const std::function<Affine(const Affine&)>& change) const;

  /// Source text that names the object.
  std::string text(const std::function<std::string(const Polynomial&)>& indexText) const;
  /// Source text for its address.
  std::string addressText(const std::function<std::string(const Polynomial&)>& indexText) const;
  /// For messages: the array that it leads into, such as img->data.
  std::string arrayName() const;
};

/// Whether two paths of one region may lead to overlapping objects, whatever their indices.
bool fieldsMayOverlap(const Path& a, const Path& b);

}  // namespace weft
