#include "frontend/clang/bitcode/MarkedFunctions.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Linker/Linker.h>
#include <map>
#include <set>

#include "frontend/clang/bitcode/Frontier.h"

namespace weft {
namespace {

/// Each costs a parse, and callees further away than this are rarely worth inlining.
constexpr unsigned maxOtherUnits = 8;

/// The marked functions by the names in their marks, in the order of the module.
std::map<std::string, std::vector<const llvm::Function*>> markedFunctions(const llvm::Module& module) {
  std::map<std::string, std::vector<const llvm::Function*>> marked;
  if (const llvm::Function* mark = module.getFunction("weft_mark_function"))
    for (const llvm::User* user : mark->users())
      if (llvm::StringRef name; llvm::getConstantStringInfo(user->getOperand(0), name))
        marked[name.str()].push_back(llvm::cast<llvm::Instruction>(user)->getFunction());
  return marked;
}

/// The names of the WEFT_INSTANTIATIONs in the functions that use `value`.
void addInstances(const llvm::Value& value, std::set<std::string>& instances) {
  for (const llvm::User* user : value.users()) {
    const auto* use = llvm::dyn_cast<llvm::Instruction>(user);
    if (!use && !llvm::isa<llvm::GlobalValue>(user)) addInstances(*user, instances);
    if (!use) continue;
    for (const llvm::Instruction& instruction : llvm::instructions(*use->getFunction()))
      if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
          call && call->getCalledOperand()->getName() == "weft_mark_instance")
        instances.insert(call->getArgOperand(0)->getName().substr(std::size("_ZTI") - 1).str());
  }
}

/// Links in the definitions that other units have for the functions that the marked ones reach.
void linkCallees(llvm::Module& module, UnitIr& units, const BitcodeRequest& request) {
  std::set<std::string> asked;
  std::set<std::string> others;
  const auto definitionFor = [&](const llvm::GlobalValue& callee) -> std::unique_ptr<llvm::Module> {
    const GlobalFacts& facts = units.factsOf(callee);
    if (!llvm::isa<llvm::Function>(callee) || !callee.isDeclaration() || facts.isSystem ||
        facts.qualifiedName.empty() || !asked.insert(callee.getName().str()).second)
      return nullptr;
    const std::optional<ParseRequest> unit = request.unitDefining(facts.qualifiedName);
    if (!unit || others.size() >= maxOtherUnits || !others.insert(unit->command.file).second) return nullptr;
    // If it doesn't compile to bitcode, its functions are called in the program.
    std::vector<ParseMessage> errors;
    return units.compile(*unit, errors);
  };
  while (true) {
    llvm::SetVector<const llvm::GlobalValue*> reached;
    for (const auto& [name, functions] : markedFunctions(module))
      reached.insert(functions.begin(), functions.end());
    std::unique_ptr<llvm::Module> linked;
    for (size_t at = 0; at < reached.size() && !linked; ++at) {
      linked = definitionFor(*reached[at]);
      reached.set_union(globalsUsedBy(*reached[at]));
    }
    if (!linked) return;
    // Flags that differ, and a second definition of something such as main, would stop the linker.
    if (llvm::NamedMDNode* flags = linked->getModuleFlagsMetadata()) flags->eraseFromParent();
    for (llvm::GlobalValue& global : linked->global_values())
      if (const llvm::GlobalValue* ours = module.getNamedValue(global.getName());
          ours && !global.isDeclaration() && !global.hasLocalLinkage() && !global.hasAppendingLinkage() &&
          !ours->isDeclaration())
        global.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
    if (llvm::Function* mark = linked->getFunction("weft_mark_function"))
      mark->setName("weft_mark_elsewhere");
    llvm::Linker::linkModules(module, std::move(linked));
  }
}

}  // namespace

BitcodeResult emitMarkedFunctions(const BitcodeRequest& request) {
  llvm::LLVMContext context;
  // The linker's complaints would end the process. Where it fails, the callee is called in the program.
  context.setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo*, void*) {});
  context.setDiscardValueNames(true);
  UnitIr units(context);
  BitcodeResult result;
  const std::unique_ptr<llvm::Module> module = units.compile(request.unit, result.errors);
  if (!module) return result;
  linkCallees(*module, units, request);

  for (const auto& [name, functions] : markedFunctions(*module))
    for (const llvm::Function* function : functions) {
      FunctionBitcode bitcode{.function = name};
      Frontier(*function, units).cut(bitcode);
      std::set<std::string> instances;
      if (functions.size() == 1 || !bitcode.obstacle.empty())
        instances = {""};
      else
        addInstances(*function, instances);
      for (const std::string& instance : instances)
        result.functions.emplace_back(bitcode).instance = instance;
    }
  return result;
}

}  // namespace weft
