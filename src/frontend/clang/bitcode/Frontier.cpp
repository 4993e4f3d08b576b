#include "frontend/clang/bitcode/Frontier.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace weft {
namespace {

using llvm::dyn_cast;
using llvm::GlobalValue;

bool isBuiltIn(const GlobalValue& global) {
  return global.getName().starts_with("llvm.") || global.getName().starts_with("weft_mark_");
}

/// C++ reaches a thread's variable through such a function, which also initializes it.
bool isThreadWrapper(const GlobalValue& global) { return global.getName().starts_with("_ZTW"); }

/// The thread's variable that `global` is, or wraps; otherwise null.
const GlobalValue* threadVariableOf(const GlobalValue& global) {
  if (!isThreadWrapper(global)) return global.isThreadLocal() ? &global : nullptr;
  for (const GlobalValue* used : globalsUsedBy(global))
    if (used->isThreadLocal()) return used;
  return nullptr;
}

/// Whether it writes only its own variables. Good enough for unoptimized code.
bool isPureFunction(const llvm::Function* function, llvm::SmallPtrSetImpl<const llvm::Function*>& seen) {
  if (!function) return false;
  if (function->onlyReadsMemory() || function->doesNotReturn() || !seen.insert(function).second) return true;
  if (function->isDeclaration())
    return function->getReturnType()->isFloatingPointTy() && function->arg_size() > 0 &&
           function->doesNotThrow() && llvm::all_of(function->args(), [](const llvm::Argument& each) {
             return each.getType()->isFloatingPointTy();
           });
  return llvm::all_of(llvm::instructions(*function), [&](const llvm::Instruction& instruction) {
    if (!instruction.mayWriteToMemory() || llvm::isAssumeLikeIntrinsic(&instruction)) return true;
    if (const auto* call = dyn_cast<llvm::CallBase>(&instruction))
      return isPureFunction(call->getCalledFunction(), seen);
    const auto* store = dyn_cast<llvm::StoreInst>(&instruction);
    return store && llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(store->getPointerOperand()));
  });
}

/// Each thread has the variable elsewhere, so the program supplies a function that finds it.
void callForAddress(llvm::GlobalVariable& variable, const std::string& name) {
  llvm::Module& module = *variable.getParent();
  auto* finder = llvm::cast<llvm::Function>(module.getOrInsertFunction(name, variable.getType()).getCallee());
  finder->setDoesNotAccessMemory();
  finder->setDoesNotThrow();
  finder->setWillReturn();
  for (llvm::User* user : llvm::make_early_inc_range(variable.users()))
    if (auto* address = dyn_cast<llvm::IntrinsicInst>(user)) {
      address->replaceAllUsesWith(llvm::IRBuilder<>(address).CreateCall(finder));
      address->eraseFromParent();
    }
}

/// Drops what the clone declares and nothing uses, and the marks of other specialized functions.
void sweep(llvm::Module& module, const llvm::Function& root) {
  for (llvm::Function& mark : module)
    if (mark.getName().starts_with("weft_mark_"))
      for (llvm::User* user : llvm::make_early_inc_range(mark.users()))
        if (auto* call = llvm::cast<llvm::CallBase>(user); call->getFunction() != &root) {
          if (!call->use_empty()) call->replaceAllUsesWith(llvm::Constant::getNullValue(call->getType()));
          call->eraseFromParent();
        }
  std::vector<GlobalValue*> unused;
  for (GlobalValue& global : module.global_values()) {
    global.removeDeadConstantUsers();
    if (global.isDeclaration() && global.use_empty()) unused.push_back(&global);
  }
  for (GlobalValue* global : unused) global->eraseFromParent();
  module.setModuleInlineAsm("");
  module.getComdatSymbolTable().clear();
  UnitIr::dropFacts(module);
}

}  // namespace

llvm::SetVector<const GlobalValue*> globalsUsedBy(const GlobalValue& global) {
  llvm::SmallVector<const llvm::Value*> pending(global.operand_values());
  if (const auto* function = dyn_cast<llvm::Function>(&global))
    for (const llvm::Instruction& instruction : llvm::instructions(*function))
      llvm::append_range(pending, instruction.operand_values());
  llvm::SetVector<const GlobalValue*> used;
  for (size_t at = 0; at < pending.size(); ++at) {
    if (const auto* other = dyn_cast<GlobalValue>(pending[at]))
      used.insert(other);
    else if (const auto* constant = dyn_cast<llvm::Constant>(pending[at]))
      llvm::append_range(pending, constant->operand_values());
  }
  return used;
}

Frontier::Frontier(const llvm::Function& root, const UnitIr& units) : root_(root), units_(units) {
  llvm::SetVector<const GlobalValue*> reached;
  std::vector<std::pair<const GlobalValue*, const GlobalValue*>> uses;
  reached.insert(&root);
  for (size_t at = 0; at < reached.size(); ++at) {
    const GlobalValue& global = *reached[at];
    if (!isCopied(global)) continue;
    if (std::optional<Hazard> hazard = hazardOf(global)) {
      left_[&global] = {std::move(hazard)};
      continue;
    }
    for (const GlobalValue* used : globalsUsedBy(global)) {
      reached.insert(used);
      uses.emplace_back(&global, used);
    }
  }
  for (bool changed = true; std::exchange(changed, false);)
    for (const auto& [user, used] : uses)
      if (isCopied(*user) && !isCopied(*used) && !canBeShared(*used)) {
        left_[user] = {.missing = used};
        changed = true;
      }
}

bool Frontier::isCopied(const GlobalValue& global) const {
  if (global.isDeclaration() || left_.contains(&global) || threadVariableOf(global) ||
      (GlobalValue::isInterposableLinkage(global.getLinkage()) && &global != &root_))
    return false;
  const auto* variable = dyn_cast<llvm::GlobalVariable>(&global);
  if (!variable) return llvm::isa<llvm::Function>(global);
  // A type that is private to a file is known by the address of its type_info, any other by its name.
  const bool isPrivateType =
      global.getName().starts_with("_ZTI") && !units_.factsOf(global).qualifiedName.empty();
  return variable->isConstant() && !isPrivateType;
}

bool Frontier::canBeShared(const GlobalValue& global) const {
  if (const GlobalValue* variable = threadVariableOf(global))
    return !units_.factsOf(*variable).address.empty();
  if (llvm::isa<llvm::GlobalIFunc>(global)) return false;
  return !global.hasLocalLinkage() || !units_.factsOf(global).address.empty();
}

/// Whether its address must be the program's, although its definition is copied for the optimizer's sake.
bool Frontier::needsIdentity(const GlobalValue& global) const {
  const GlobalFacts& facts = units_.factsOf(global);
  if (&global == &root_ || global.hasGlobalUnnamedAddr() || !canBeShared(global)) return false;
  if (const auto* function = dyn_cast<llvm::Function>(&global))
    return function->hasAddressTaken() && (facts.isPlainFunction || !function->isDiscardableIfUnused());
  return !facts.qualifiedName.empty() && !facts.isSystem;
}

std::optional<Hazard> Frontier::hazardOf(const GlobalValue& global) const {
  const GlobalFacts& facts = units_.factsOf(global);
  if (&global == &root_ && facts.closureHazard) return facts.closureHazard;
  const auto isPure = [&](const std::string& name) {
    llvm::SmallPtrSet<const llvm::Function*, 8> seen;
    return isPureFunction(root_.getParent()->getFunction(name), seen);
  };
  for (const Hazard& hazard : facts.hazards)
    if (hazard.unlessPure.empty() || !llvm::all_of(hazard.unlessPure, isPure)) return hazard;
  if (globalsUsedBy(global).contains(root_.getParent()->getFunction("weft_enter_slowly")))
    return Hazard{{facts.location, "it has a tuner of its own"},
                  "specialize the inner site, or give both versions to one tuner"};
  return std::nullopt;
}

void Frontier::explain(FunctionBitcode& bitcode) const {
  const GlobalValue* at = &root_;
  for (Location location = units_.factsOf(root_).location; left_.contains(at);) {
    const Blame& blame = left_.at(at);
    if (blame.hazard) {
      bitcode.obstacle.push_back(blame.hazard->note);
      bitcode.help = blame.hazard->help;
      return;
    }
    at = blame.missing;
    const GlobalFacts& facts = units_.factsOf(*at);
    if (!facts.location.file.empty()) location = facts.location;
    const std::string name =
        facts.qualifiedName.empty() ? llvm::demangle(at->getName()) : facts.qualifiedName;
    if (!at->getName().starts_with("weft_") && !name.starts_with("weft_"))
      bitcode.obstacle.push_back(
          {location,
           "it uses '" + name + "', which has no name at file scope for generated code to share it by"});
  }
  bitcode.help = "declare it at file scope, or use it from a function that is";
}

SharedSymbol Frontier::share(const GlobalValue& original, GlobalValue& copy) const {
  if (const GlobalValue* variable = threadVariableOf(original)) {
    const std::string name =
        variable == &original ? "weft_find_" + original.getName().str() : original.getName().str();
    if (variable == &original) callForAddress(llvm::cast<llvm::GlobalVariable>(copy), name);
    return {SharedSymbol::Kind::ThreadVariable, name, units_.factsOf(*variable).address};
  }
  return {
      original.getValueType()->isFunctionTy() ? SharedSymbol::Kind::Function : SharedSymbol::Kind::Variable,
      GlobalValue::dropLLVMManglingEscape(original.getName()).str(),
      original.hasLocalLinkage() ? units_.factsOf(original).address : ""};
}

void Frontier::cut(FunctionBitcode& bitcode) const {
  if (!isCopied(root_)) return explain(bitcode);
  llvm::SetVector<const GlobalValue*> used;
  used.insert(&root_);
  for (size_t at = 0; at < used.size(); ++at)
    if (isCopied(*used[at])) used.set_union(globalsUsedBy(*used[at]));

  llvm::ValueToValueMapTy map;
  const auto module = llvm::CloneModule(*root_.getParent(), map, [&](const GlobalValue* global) {
    return used.contains(global) && isCopied(*global);
  });
  llvm::SetVector<llvm::StringRef> layoutChecks;
  for (const GlobalValue* original : used) {
    if (isBuiltIn(*original)) continue;
    auto& copy = llvm::cast<llvm::GlobalObject>(*map[original]);
    copy.setComdat(nullptr);
    copy.setSection("");
    copy.setVisibility(GlobalValue::DefaultVisibility);
    if (isCopied(*original)) {
      copy.setLinkage(original == &root_         ? GlobalValue::ExternalLinkage
                      : needsIdentity(*original) ? GlobalValue::AvailableExternallyLinkage
                                                 : GlobalValue::InternalLinkage);
      layoutChecks.insert(units_.factsOf(*original).layoutChecks.begin(),
                          units_.factsOf(*original).layoutChecks.end());
    }
    if (copy.isDeclarationForLinker()) bitcode.symbols.push_back(share(*original, copy));
  }
  sweep(*module, llvm::cast<llvm::Function>(*map[&root_]));
  bitcode.layoutChecks.assign(layoutChecks.begin(), layoutChecks.end());
  llvm::raw_string_ostream bytes(bitcode.bytes);
  llvm::WriteBitcodeToFile(*module, bytes);
}

}  // namespace weft
