#include "stage/Pieces.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm/IR/Module.h>

#include "stage/Fragment.h"
#include "stage/Instances.h"

namespace weft::stage {
namespace {

Word serialOf(Unit& unit) {
  const std::atomic_ref serial(unit.serial);
  if (Word none = 0; serial == none) serial.compare_exchange_strong(none, weft_stage_scopes(1));
  return serial;
}

}  // namespace

Pieces::Pieces(llvm::LLVMContext& context) : context_(context) {}
Pieces::~Pieces() = default;

const llvm::Function& Pieces::functionOf(const Piece& piece) {
  const llvm::Function*& function = functions_[{serialOf(*piece.unit), piece.quote, piece.key}];
  if (!function) function = &read(piece);
  return *function;
}

const llvm::Function& Pieces::read(const Piece& piece) {
  const Bitcode& bitcode = bitcodeOf(piece);
  LLVMMemoryBufferRef bytes = LLVMCreateMemoryBufferWithMemoryRange(bitcode.bytes, bitcode.size, "", false);
  LLVMModuleRef parsed = nullptr;
  const bool failed = LLVMParseBitcodeInContext2(wrap(&context_), bytes, &parsed);
  LLVMDisposeMemoryBuffer(bytes);
  if (failed)
    throw Failure(piece.place, "this version of libweft-stage can't read the program's quotes; rebuild it");
  const llvm::Module& module = *modules_.emplace_back(llvm::unwrap(parsed));
  for (const Symbol* symbol = bitcode.symbols; symbol->name; ++symbol)
    for (const char* escape : {"", "\1"})
      if (const llvm::GlobalValue* global = module.getNamedValue(escape + std::string(symbol->name)))
        addresses_[global] = symbol->address;
  return *module.getFunction("weft_piece");
}

}  // namespace weft::stage
