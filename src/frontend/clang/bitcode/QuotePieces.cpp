#include "frontend/clang/bitcode/QuotePieces.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "frontend/clang/bitcode/Frontier.h"

namespace weft {
namespace {

/// How many calls may lie between a quote and a lambda in it that has a splice.
constexpr int deepestHole = 32;

struct QuotePiece {
  llvm::Function* function;
  bool hasValue;
  Location location;
  FunctionBitcode bitcode;
};

void runPipeline(llvm::Module& module, const char* pipeline) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  llvm::cantFail(llvm::unwrap(LLVMRunPasses(wrap(&module), pipeline, nullptr, options)));
  LLVMDisposePassBuilderOptions(options);
}

std::vector<llvm::CallBase*> callsOfMark(const llvm::Module& module, llvm::StringRef name) {
  std::vector<llvm::CallBase*> calls;
  if (llvm::Function* mark = module.getFunction(name))
    for (llvm::User* user : mark->users())
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(user)) calls.push_back(call);
  return calls;
}

/// The outermost line that is the user's, of the code that an instruction was inlined from.
Location userLineOf(const llvm::Instruction& instruction) {
  Location location;
  for (const llvm::DILocation* at = instruction.getDebugLoc(); at; at = at->getInlinedAt())
    if (at->getLine() && !at->getFilename().contains("weft/stage"))
      location = {at->getFilename().str(), at->getLine()};
  return location;
}

std::vector<QuotePiece> takeMarkedPieces(llvm::Module& module) {
  std::vector<QuotePiece> pieces;
  for (llvm::CallBase* mark : callsOfMark(module, "weft_mark_piece")) {
    const auto number = [&](unsigned at) {
      return llvm::cast<llvm::ConstantInt>(mark->getArgOperand(at))->getZExtValue();
    };
    pieces.push_back(
        {.function = mark->getFunction(),
         .hasValue = number(2) != 0,
         .bitcode = {.function = std::to_string(number(0)),
                     .instance = mark->getArgOperand(1)->getName().substr(std::size("_ZTI") - 1).str()}});
    mark->eraseFromParent();
  }
  return pieces;
}

/// Inlines whatever lies between each piece and its holes, where that can be done.
void gatherHoles(llvm::Module& module, const std::vector<QuotePiece>& pieces) {
  bool isScattered = true;
  for (int round = 0; round < deepestHole && std::exchange(isScattered, false); ++round) {
    runPipeline(module, "always-inline");
    for (llvm::CallBase* hole : callsOfMark(module, "weft_mark_hole")) {
      llvm::Function* holder = hole->getFunction();
      if (holder->hasFnAttribute(llvm::Attribute::AlwaysInline) ||
          std::ranges::find(pieces, holder, &QuotePiece::function) != pieces.end())
        continue;
      holder->removeFnAttr(llvm::Attribute::NoInline);
      holder->addFnAttr(llvm::Attribute::AlwaysInline);
      isScattered = true;
    }
  }
}

void setObstacle(QuotePiece& piece, const Location& location, std::string message, std::string help) {
  piece.bitcode.obstacle = {{location.file.empty() ? piece.location : location, std::move(message)}};
  piece.bitcode.help = std::move(help);
}

/// Finds what makes a piece impossible to join, while lines are still known.
void inspectPiece(QuotePiece& piece) {
  for (const llvm::Instruction& instruction : llvm::instructions(*piece.function)) {
    if (piece.location.file.empty()) piece.location = userLineOf(instruction);
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call && piece.hasValue && call->getCalledOperand()->getName() == "weft_mark_end")
      setObstacle(piece, userLineOf(instruction),
                  "it returns a value, but can also reach its end without one",
                  "a return gives the value of its own quote; end this one with a return too");
    if (call && call->getCalledOperand()->getName().starts_with("__kmpc_") && call->getDebugLoc())
      return setObstacle(piece, userLineOf(instruction),
                         "it has an OpenMP directive, and GCC and Clang each have a runtime of their own",
                         "call the generated function from inside the parallel region instead");
  }
  llvm::SetVector<const llvm::GlobalValue*> reached = globalsUsedBy(*piece.function);
  for (size_t at = 0; at < reached.size(); ++at) {
    const auto* function = llvm::dyn_cast<llvm::Function>(reached[at]);
    if (!function) continue;
    const auto used = globalsUsedBy(*function);
    reached.set_union(used);
    if (function->hasFnAttribute(llvm::Attribute::AlwaysInline) &&
        used.contains(function->getParent()->getFunction("weft_mark_hole")))
      setObstacle(piece, userLineOf(function->front().back()),
                  "it has a splice in a lambda that is stored or called recursively",
                  "keep the spliced value in a variable, and use that in the lambda");
    if (llvm::any_of(*function, [](const llvm::BasicBlock& block) { return block.hasAddressTaken(); }))
      setObstacle(piece, {}, "it reaches code that takes the address of a label",
                  "call that code through a spliced pointer");
  }
}

/// Promises that hold within one call would be taken to hold between two copies of the piece.
void dropAliasScopes(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    instruction.setMetadata(llvm::LLVMContext::MD_alias_scope, nullptr);
    instruction.setMetadata(llvm::LLVMContext::MD_noalias, nullptr);
    if (llvm::isa<llvm::NoAliasScopeDeclInst>(instruction)) instruction.eraseFromParent();
  }
}

/// Orders the blocks, and leaves out the names that would tell equal pieces apart.
std::string normalizedPiece(const std::string& bytes, llvm::StringRef root) {
  llvm::LLVMContext context;
  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bytes.data(), bytes.size(), "", false);
  LLVMModuleRef parsed = nullptr;
  LLVMParseBitcodeInContext2(wrap(&context), buffer, &parsed);
  LLVMDisposeMemoryBuffer(buffer);
  const std::unique_ptr<llvm::Module> module(llvm::unwrap(parsed));
  module->getFunction(root)->setName("weft_piece");
  dropAliasScopes(*module->getFunction("weft_piece"));
  runPipeline(*module, "strip");
  for (llvm::Function& function : *module) {
    if (function.isDeclaration()) continue;
    llvm::EliminateUnreachableBlocks(function);
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function))
      if (block != &function.back()) block->moveAfter(&function.back());
  }
  buffer = LLVMWriteBitcodeToMemoryBuffer(parsed);
  std::string result(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
  LLVMDisposeMemoryBuffer(buffer);
  return result;
}

}  // namespace

BitcodeResult emitQuotePieces(const ParseRequest& unit) {
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  UnitIr units(context);
  BitcodeResult result;
  const std::unique_ptr<llvm::Module> module = units.compile(unit, result.errors);
  if (!module) return result;
  std::vector<QuotePiece> pieces = takeMarkedPieces(*module);
  gatherHoles(*module, pieces);
  runPipeline(*module, "function(lower-expect,sroa,early-cse,simplifycfg)");
  for (QuotePiece& piece : pieces) inspectPiece(piece);
  for (llvm::CallBase* end : callsOfMark(*module, "weft_mark_end")) end->eraseFromParent();
  llvm::StripDebugInfo(*module);

  for (auto& [function, hasValue, location, bitcode] : pieces) {
    if (bitcode.obstacle.empty()) {
      Frontier(*function, units).cut(bitcode);
      if (bitcode.obstacle.empty())
        bitcode.bytes = normalizedPiece(bitcode.bytes, function->getName());
      else
        bitcode.obstacle.insert(bitcode.obstacle.begin(),
                                {location, std::exchange(bitcode.obstacle.front().message, "here")});
    }
    result.functions.push_back(std::move(bitcode));
  }
  return result;
}

}  // namespace weft
