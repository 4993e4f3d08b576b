#include "stage/Fragment.h"

#include <cstdlib>
#include <mutex>

namespace weft::stage {

Failure::Failure(const Place& place, const std::string& message)
    : runtime_error(place.file ? place.file + (':' + std::to_string(place.line)) + ": " + message : message) {
}

Word weft_stage_scopes(Size count) {
  static std::atomic<Word> next = 1;
  return next.fetch_add(count, std::memory_order_relaxed);
}

Shared* weft_stage_quote(const Piece* piece, Shared* const* fillings, Size count, Word scopes,
                         Variable closure) {
  auto* quote = new Fragment(Fragment::Kind::Quote);
  quote->piece = *piece;
  quote->scopes = scopes;
  quote->variable = closure;
  quote->parts.assign(fillings, fillings + count);
  for (Size hole = 0; hole < count; ++hole) {
    weft_stage_retain(fillings[hole]);
    if (fillings[hole]) quote->weight += quote->filling(hole)->weight;
  }
  return quote;
}

Shared* weft_stage_scalar(const void* bytes, Size size) {
  auto* scalar = new Fragment(Fragment::Kind::Scalar);
  scalar->bytes.assign(static_cast<const char*>(bytes), size);
  return scalar;
}

Shared* weft_stage_object(const void* bytes, Size size, Size alignment) {
  auto* object = new Fragment(Fragment::Kind::Object);
  object->bytes.assign(static_cast<const char*>(bytes), size);
  object->alignment = alignment;
  return object;
}

Shared* weft_stage_parameter(Variable variable) {
  auto* parameter = new Fragment(Fragment::Kind::Parameter);
  parameter->variable = variable;
  return parameter;
}

void weft_stage_retain(Shared* shared) {
  if (shared) shared->owners.fetch_add(1, std::memory_order_relaxed);
}

void weft_stage_release(Shared* shared) {
  for (std::vector<Shared*> pending;; pending.pop_back()) {
    if (shared && shared->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      pending.insert(pending.end(), shared->parts.begin(), shared->parts.end());
      delete shared;
    }
    if (pending.empty()) return;
    shared = pending.back();
  }
}

void weft_stage_keep(Shared* shared) {
  // Listed, so that no leak checker takes it for lost.
  static auto& kept = *new std::vector<Shared*>;
  static std::mutex keeping;
  const std::lock_guard lock(keeping);
  weft_stage_retain(kept.emplace_back(shared));
}

void weft_mark_hole() { std::abort(); }

}  // namespace weft::stage
