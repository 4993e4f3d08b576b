// Pieces are copied instruction by instruction, and a hole goes on with the piece that fills it. LLVM's
// inliner would do the same several times more slowly. The build put each function's blocks in an order in
// which only a phi uses a value before it is defined.
#include "stage/Join.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include <cstring>
#include <deque>

namespace weft::stage {
using namespace llvm;
namespace {

/// What a hole around the current code has handed on.
struct Handed {
  Variable variable;
  Value* value;
};

/// A function whose body is yet to be written: a copy of `source`, or else the filling of a hole.
struct Job {
  Function* target;
  const Function* source;
  const Fragment* fragment;
  std::vector<Handed> handed;
};

/// A function that is being copied.
struct Frame {
  const Function* source;
  const Fragment* fragment;
  /// How many values had been handed on when it began.
  size_t handedBefore;
  BasicBlock::const_iterator next;
  SmallDenseMap<const Value*, Value*, 16> copies;
  /// Holes add blocks, so the copy of a block may end in another than the one it began in.
  SmallDenseMap<const BasicBlock*, BasicBlock*, 4> ends;
  SmallVector<std::pair<Value*, BasicBlock*>, 1> returns;
};

class Joiner : public ValueMaterializer {
public:
  Joiner(Pieces& pieces, Module& module) : pieces_(pieces), module_(module) {}
  virtual ~Joiner() = default;

  Imports run(const Fragment& function) {
    const Function& source = pieces_.functionOf(function.piece);
    module_.setTargetTriple(source.getParent()->getTargetTriple());
    module_.setDataLayout(source.getParent()->getDataLayout());
    Function* entry = declareLike(source, source.getFunctionType(), GlobalValue::ExternalLinkage, entryName);
    // Unlike Clang, GCC doesn't promise to widen a narrow argument.
    for (Argument& parameter : entry->args())
      for (const auto attribute : {Attribute::ZExt, Attribute::SExt}) parameter.removeAttr(attribute);
    jobs_.push_back({entry, &source, &function, {}});
    while (!jobs_.empty() || !variables_.empty()) {
      for (; !jobs_.empty(); jobs_.pop_front()) write(jobs_.front());
      for (; !variables_.empty(); variables_.pop_front())
        variables_.front().first->setInitializer(copyOf(*variables_.front().second->getInitializer()));
    }
    return std::move(imports_);
  }

private:
  Function* declareLike(const Function& source, FunctionType* type, GlobalValue::LinkageTypes linkage,
                        StringRef name) {
    Function* function = Function::Create(type, linkage, name, module_);
    function->setCallingConv(source.getCallingConv());
    function->setAttributes(source.getAttributes());
    function->setAlignment(source.getAlign());
    return function;
  }

  Value* materialize(Value* value) override {
    const auto* global = dyn_cast<GlobalValue>(value);
    if (!global) return nullptr;
    const bool isImported = global->isDeclarationForLinker();
    const StringRef name = isImported ? GlobalValue::dropLLVMManglingEscape(global->getName()) : "weft.copy";
    const Import import{pieces_.addressOf(*global), global->hasExternalWeakLinkage()};
    // Two sources may each have something static of this name. Then the module renames the second.
    if (const auto known = imports_.find(name);
        known != imports_.end() && known->second.address == import.address)
      return module_.getNamedValue(name);
    GlobalValue* copy = nullptr;
    if (const auto* function = dyn_cast<Function>(global)) {
      copy = declareLike(*function, function->getFunctionType(), global->getLinkage(), name);
      if (!global->isDeclaration()) jobs_.push_back({cast<Function>(copy), function, nullptr, {}});
    } else {
      const auto* original = cast<GlobalVariable>(global);
      auto* variable = new GlobalVariable(module_, global->getValueType(), original->isConstant(),
                                          global->getLinkage(), nullptr, name);
      variable->setAlignment(original->getAlign());
      if (!global->isDeclaration()) variables_.emplace_back(variable, original);
      copy = variable;
    }
    copy->setUnnamedAddr(global->getUnnamedAddr());
    if (isImported) imports_[copy->getName()] = import;
    return copy;
  }

  Constant* copyOf(const Constant& constant) { return MapValue(&constant, globals_, RF_None, nullptr, this); }

  Value* copyOf(Value* value, const Frame& frame) {
    if (isa<Instruction, Argument, BasicBlock>(value)) return frame.copies.lookup(value);
    return isa<Constant>(value) && !isa<ConstantData>(value) ? copyOf(*cast<Constant>(value)) : value;
  }

  BasicBlock* newBlock(Function* function) { return BasicBlock::Create(module_.getContext(), "", function); }

  void write(Job& job) {
    block_ = newBlock(job.target);
    handed_ = std::move(job.handed);
    SmallVector<Value*> arguments(make_pointer_range(job.target->args()));
    if (job.source)
      begin(*job.source, job.fragment, arguments, 0);
    else
      beginQuote(*job.fragment, job.target->hasStructRetAttr() ? arguments.front() : nullptr, 0);
    while (true) {
      Frame& frame = frames_.back();
      if (frame.next != frame.source->back().end()) {
        step(frame);
        continue;
      }
      Value* result = finish(frame);
      frames_.pop_back();
      if (frames_.empty()) return void(ReturnInst::Create(module_.getContext(), result, block_));
      frames_.back().copies[&*std::prev(frames_.back().next)] = result;
    }
  }

  void begin(const Function& source, const Fragment* fragment, ArrayRef<Value*> arguments,
             size_t handedBefore) {
    Function* target = block_->getParent();
    if (source.hasPersonalityFn()) target->setPersonalityFn(copyOf(*source.getPersonalityFn()));
    Frame& frame = frames_.emplace_back(&source, fragment, handedBefore, source.front().begin());
    for (const Argument& parameter : source.args())
      frame.copies[&parameter] = arguments[parameter.getArgNo()];
    for (const BasicBlock& block : drop_begin(source)) frame.copies[&block] = newBlock(target);
  }

  /// `result` is where a value that is returned in memory goes.
  void beginQuote(const Fragment& quote, Value* result, size_t handedBefore) {
    SmallVector<Value*, 2> arguments(result != nullptr, result);
    arguments.push_back(quote.variable.scope
                            ? handedTo(quote)
                            : ConstantPointerNull::get(PointerType::getUnqual(module_.getContext())));
    begin(pieces_.functionOf(quote.piece), &quote, arguments, handedBefore);
  }

  Value* handedTo(const Fragment& user) {
    for (const auto& [variable, value] : reverse(handed_))
      if (variable.scope == user.variable.scope && variable.index == user.variable.index) return value;
    if (user.kind == Fragment::Kind::Quote)
      throw Failure(
          user.piece.place,
          "this quote uses a variable outside its scope: the variable belongs to a quote around it, so "
          "the fragment can be used only inside the splice in which it is written");
    const auto quote =
        find_if(reverse(frames_), [](const Frame& frame) { return frame.fragment->piece.quote; });
    throw Failure(quote == frames_.rend() ? Place{} : quote->fragment->piece.place,
                  "a parameter is used outside its scope: it belongs to another generated function");
  }

  void step(Frame& frame) {
    const Instruction& instruction = *frame.next++;
    const auto* call = dyn_cast<CallBase>(&instruction);
    if (call && call->getCalledOperand()->getName() == "weft_mark_hole") {
      fillHole(*call, frame);
    } else if (const auto* exit = dyn_cast<ReturnInst>(&instruction)) {
      frame.returns.emplace_back(exit->getReturnValue() ? copyOf(exit->getReturnValue(), frame) : nullptr,
                                 block_);
    } else if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
      frame.copies[phi] = PHINode::Create(phi->getType(), phi->getNumIncomingValues(), "", block_);
    } else {
      Instruction* copy = instruction.clone();
      const auto* variable = dyn_cast<AllocaInst>(&instruction);
      BasicBlock& first = block_->getParent()->front();
      if (variable && variable->isStaticAlloca())
        copy->insertInto(&first, first.begin());
      else
        copy->insertInto(block_, block_->end());
      for (Use& operand : copy->operands()) operand = copyOf(operand, frame);
      frame.copies[&instruction] = copy;
    }
    if (!instruction.isTerminator()) return;
    frame.ends[instruction.getParent()] = block_;
    if (const BasicBlock* following = instruction.getParent()->getNextNode()) {
      block_ = cast<BasicBlock>(frame.copies[following]);
      frame.next = following->begin();
    }
  }

  /// Returns the value of the copy, and leaves `block_` where the code goes on after it.
  Value* finish(Frame& frame) {
    handed_.resize(frame.handedBefore);
    for (const BasicBlock& block : drop_begin(*frame.source))
      for (const PHINode& phi : block.phis())
        for (const Use& incoming : phi.incoming_values())
          cast<PHINode>(frame.copies[&phi])
              ->addIncoming(copyOf(incoming, frame), frame.ends[phi.getIncomingBlock(incoming)]);
    if (frame.returns.size() == 1) {
      block_ = frame.returns.front().second;
      return frame.returns.front().first;
    }
    block_ = newBlock(block_->getParent());
    for (const auto& [value, from] : frame.returns) BranchInst::Create(block_, from);
    Type* type = frame.source->getReturnType();
    if (type->isVoidTy()) return nullptr;
    if (frame.returns.empty()) return PoisonValue::get(type);
    PHINode* result = PHINode::Create(type, frame.returns.size(), "", block_);
    for (const auto& [value, from] : frame.returns) result->addIncoming(value, from);
    return result;
  }

  void fillHole(const CallBase& hole, Frame& frame) {
    const unsigned first = hole.hasStructRetAttr();
    const Size index = cast<ConstantInt>(hole.getArgOperand(first))->getZExtValue();
    const Fragment* filling = frame.fragment->filling(index);
    const size_t handedBefore = handed_.size();
    for (unsigned at = first + 1; at < hole.arg_size(); ++at)
      handed_.push_back(
          {{frame.fragment->scopes + index, at - first - 1}, copyOf(hole.getArgOperand(at), frame)});
    const auto* invoke = dyn_cast<InvokeInst>(&hole);
    Value* result = first ? copyOf(hole.getArgOperand(0), frame) : nullptr;
    if (!filling || filling->kind != Fragment::Kind::Quote) {
      frame.copies[&hole] = filling ? valueOf(*filling, hole.getType()) : nullptr;
      // The landing pad keeps its predecessor.
      if (invoke) invokeLike(*invoke, nothing(), {}, frame);
    } else if (invoke) {
      frame.copies[&hole] = outline(*invoke, *filling, result, frame);
    } else {
      return beginQuote(*filling, result, handedBefore);
    }
    handed_.resize(handedBefore);
  }

  Function* nothing() {
    return cast<Function>(
        module_.getOrInsertFunction("llvm.donothing", Type::getVoidTy(module_.getContext())).getCallee());
  }

  InvokeInst* invokeLike(const InvokeInst& hole, Function* callee, ArrayRef<Value*> arguments, Frame& frame) {
    return InvokeInst::Create(callee, cast<BasicBlock>(frame.copies[hole.getNormalDest()]),
                              cast<BasicBlock>(frame.copies[hole.getUnwindDest()]), arguments, "", block_);
  }

  /// Where an exception must run the piece's handlers, the filling is a function of its own until it is
  /// optimized.
  Value* outline(const InvokeInst& hole, const Fragment& filling, Value* result, Frame& frame) {
    SmallVector<Value*> arguments(result != nullptr, result);
    for (const Handed& handed : handed_) arguments.push_back(handed.value);
    SmallVector<Type*> types;
    for (const Value* argument : arguments) types.push_back(argument->getType());
    Function* function =
        declareLike(pieces_.functionOf(filling.piece), FunctionType::get(hole.getType(), types, false),
                    GlobalValue::InternalLinkage, "weft.filling");
    function->setAttributes(
        function->getAttributes().removeParamAttributes(module_.getContext(), result != nullptr));
    function->addFnAttr(Attribute::AlwaysInline);
    Job& job = jobs_.emplace_back(function, nullptr, &filling, handed_);
    for (size_t at = 0; at < handed_.size(); ++at)
      job.handed[at].value = function->getArg(at + (result != nullptr));
    InvokeInst* call = invokeLike(hole, function, arguments, frame);
    call->setAttributes(function->getAttributes().removeFnAttributes(module_.getContext()));
    return call;
  }

  Value* valueOf(const Fragment& leaf, Type* type) {
    if (leaf.kind == Fragment::Kind::Parameter) return handedTo(leaf);
    if (leaf.kind == Fragment::Kind::Object) {
      GlobalVariable*& object = objects_[&leaf];
      if (object) return object;
      Constant* bytes = ConstantDataArray::getString(module_.getContext(), leaf.bytes, false);
      object = new GlobalVariable(module_, bytes->getType(), true, GlobalValue::PrivateLinkage, bytes,
                                  "weft.copy");
      object->setAlignment(Align(leaf.alignment));
      return object;
    }
    std::uint64_t bits = 0;
    std::memcpy(&bits, leaf.bytes.data(), leaf.bytes.size());
    const unsigned width = module_.getDataLayout().getTypeSizeInBits(type);
    return ConstantExpr::getCast(type->isPointerTy() ? Instruction::IntToPtr : Instruction::BitCast,
                                 ConstantInt::get(Type::getIntNTy(module_.getContext(), width), bits), type);
  }

  Pieces& pieces_;
  Module& module_;
  Imports imports_;
  ValueToValueMapTy globals_;
  DenseMap<const Fragment*, GlobalVariable*> objects_;
  std::deque<Job> jobs_;
  std::deque<std::pair<GlobalVariable*, const GlobalVariable*>> variables_;
  /// Not the call stack, since fragments nest as deeply as a generator's loop is long.
  std::vector<Frame> frames_;
  std::vector<Handed> handed_;
  BasicBlock* block_ = nullptr;
};

}  // namespace

Imports joinPieces(const Fragment& function, Pieces& pieces, Module& module) {
  return Joiner(pieces, module).run(function);
}

}  // namespace weft::stage
