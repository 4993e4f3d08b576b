#include "frontend/clang/bitcode/UnitIr.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/AST/Mangle.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "frontend/clang/Compilation.h"
#include "frontend/clang/CompilerIdentity.h"
#include "frontend/clang/bitcode/SourceFacts.h"

namespace weft {
namespace {

constexpr llvm::StringRef factsKind = "weft.facts";

/// As -O2 -Xclang -disable-llvm-passes, but with the macros and the language rules of the user's flags.
void configureForGenerator(clang::CompilerInstance& compiler) {
  clang::CodeGenOptions& code = compiler.getCodeGenOpts();
  // Neither compiler holds a program to the aliasing rules below -O2.
  if (code.OptimizationLevel < 2) code.RelaxedAliasing = true;
  code.OptimizationLevel = 2;
  code.OptimizeSize = 0;
  code.setInlining(clang::CodeGenOptions::NormalInlining);
  code.CXXCtorDtorAliases = false;
  code.UnrollLoops = true;
  code.RelocationModel = llvm::Reloc::PIC_;
  code.DirectAccessExternalData = false;
  clang::LangOptions& language = compiler.getLangOpts();
  language.Sanitize.clear();
  if (language.getDefaultFPContractMode() == clang::LangOptions::FPM_On)
    language.setDefaultFPContractMode(clang::LangOptions::FPM_Off);
}

/// Collects the types whose std::type_info belongs to this unit alone.
class PrivateTypes : public clang::ASTConsumer {
public:
  explicit PrivateTypes(std::vector<const clang::TagDecl*>& types) : types_(types) {}

private:
  void HandleTagDeclDefinition(clang::TagDecl* type) override {
    if (type->getLangOpts().CPlusPlus && type->isInAnonymousNamespace() && !type->isDependentType())
      types_.push_back(type);
  }

  std::vector<const clang::TagDecl*>& types_;
};

class IrAction : public clang::ASTFrontendAction {
public:
  IrAction(llvm::LLVMContext& context, std::function<void(llvm::GlobalObject&, GlobalFacts)> attach)
      : context_(context), attach_(std::move(attach)) {}

  std::unique_ptr<llvm::Module> module;

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    generator_ = clang::CreateLLVMCodeGen(compiler.getDiagnostics(), "weft", &compiler.getVirtualFileSystem(),
                                          compiler.getHeaderSearchOpts(), compiler.getPreprocessorOpts(),
                                          compiler.getCodeGenOpts(), context_);
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.emplace_back(generator_);
    consumers.push_back(std::make_unique<PrivateTypes>(privateTypes_));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  void ExecuteAction() override {
    ASTFrontendAction::ExecuteAction();
    if (getCompilerInstance().getDiagnostics().hasErrorOccurred() || !generator_->GetModule()) return;
    clang::ASTContext& ast = getCompilerInstance().getASTContext();
    SourceFacts facts(ast, [&](const clang::FunctionDecl& function) {
      return llvm::isa<clang::CXXDestructorDecl>(function) ? "" : generator_->GetMangledName(&function).str();
    });
    for (llvm::GlobalObject& global : generator_->GetModule()->global_objects())
      if (const auto* declaration =
              llvm::dyn_cast_or_null<clang::NamedDecl>(generator_->GetDeclForMangledName(global.getName())))
        attach_(global, facts.of(*declaration));

    const std::unique_ptr<clang::MangleContext> mangler(ast.createMangleContext());
    for (const clang::TagDecl* type : privateTypes_) {
      std::string name;
      llvm::raw_string_ostream stream(name);
      mangler->mangleCXXRTTI(ast.getTagDeclType(type), stream);
      if (llvm::GlobalVariable* info = generator_->GetModule()->getNamedGlobal(name))
        attach_(*info, facts.ofTypeInfo(*type));
    }
    module.reset(generator_->ReleaseModule());
  }

  llvm::LLVMContext& context_;
  std::function<void(llvm::GlobalObject&, GlobalFacts)> attach_;
  clang::CodeGenerator* generator_ = nullptr;
  std::vector<const clang::TagDecl*> privateTypes_;
};

}  // namespace

std::unique_ptr<llvm::Module> UnitIr::compile(const ParseRequest& request,
                                              std::vector<ParseMessage>& errors) {
  IrAction action(context_, [&](llvm::GlobalObject& global, GlobalFacts facts) {
    if (!isFirst_) {
      facts.address.clear();
      facts.layoutChecks.clear();
    }
    const auto isMoot = [&](const Hazard& hazard) {
      return hazard.needsGcc && identifyCompiler(request.command).isClang();
    };
    std::erase_if(facts.hazards, isMoot);
    if (facts.closureHazard && isMoot(*facts.closureHazard)) facts.closureHazard.reset();
    llvm::Constant* index = llvm::ConstantInt::get(llvm::Type::getInt32Ty(context_), facts_.size());
    global.setMetadata(factsKind, llvm::MDNode::get(context_, llvm::ConstantAsMetadata::get(index)));
    facts_.push_back(std::move(facts));
  });
  const Compilation compilation{.extraFlags = {"-DWEFT_BITCODE", "-gline-tables-only",
                                               "-fdebug-compilation-dir=" + request.command.directory},
                                .configure = configureForGenerator};
  errors = compilation.run(request, action);
  isFirst_ = false;
  return errors.empty() ? std::move(action.module) : nullptr;
}

const GlobalFacts& UnitIr::factsOf(const llvm::GlobalValue& global) const {
  static const GlobalFacts none;
  const auto* object = llvm::dyn_cast<llvm::GlobalObject>(&global);
  const llvm::MDNode* index = object ? object->getMetadata(factsKind) : nullptr;
  return index ? facts_.at(llvm::mdconst::extract<llvm::ConstantInt>(index->getOperand(0))->getZExtValue())
               : none;
}

void UnitIr::dropFacts(llvm::Module& module) {
  for (llvm::GlobalObject& global : module.global_objects()) global.setMetadata(factsKind, nullptr);
}

}  // namespace weft
