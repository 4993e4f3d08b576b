#include "jit/generator/Marks.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <cstring>

#include "jit/generator/Failure.h"

namespace weft::jit {
using namespace llvm;
namespace {

constexpr StringRef markPrefix = "weft_mark_";

/// All kinds, if `kind` is empty.
std::vector<CallInst*> marksIn(Function& function, StringRef kind = "") {
  std::vector<CallInst*> marks;
  for (Instruction& instruction : instructions(function))
    if (Marks::isMark(instruction) &&
        cast<CallInst>(instruction).getCalledFunction()->getName().ends_with(kind))
      marks.push_back(cast<CallInst>(&instruction));
  return marks;
}

/// A container's size is the difference of two pointers, so knowing it gives one from the other.
void bindDifference(Value* end, Value* begin, const APInt& bytes) {
  auto* last = dyn_cast<Instruction>(end);
  if (!last) return;
  if (auto* first = dyn_cast<Instruction>(begin); first && last->comesBefore(first)) last = first;
  IRBuilder<> builder(last->getNextNode());
  auto* known = builder.Insert(GetElementPtrInst::Create(builder.getInt8Ty(), begin, builder.getInt(bytes)));
  end->replaceUsesWithIf(known, [&](Use& use) {
    const auto* user = cast<Instruction>(use.getUser());
    return user->getParent() != known->getParent() || known->comesBefore(user);
  });
}

/// The operand that `value` determines, with `bits` changed to that operand's; null if there is none.
Value* invert(Value* value, APInt& bits) {
  using namespace PatternMatch;
  Value* operand = nullptr;
  const APInt* constant = nullptr;
  // Clang truncates to one bit only where it reads a bool.
  if (match(value, m_ZExtOrSExt(m_Value(operand))) || match(value, m_BitCast(m_Value(operand))) ||
      (value->getType()->isIntegerTy(1) && match(value, m_Trunc(m_Value(operand))) && isa<LoadInst>(operand)))
    bits = bits.zextOrTrunc(operand->getType()->getPrimitiveSizeInBits());
  else if (match(value, m_Add(m_Value(operand), m_APInt(constant))))
    bits -= *constant;
  else if (match(value, m_Sub(m_Value(operand), m_APInt(constant))))
    bits += *constant;
  else if (match(value, m_Exact(m_SDiv(m_Value(operand), m_APInt(constant)))))
    bits *= *constant;
  else if (!match(value, m_PtrToInt(m_Value(operand))))
    return nullptr;
  return operand;
}

Constant* constantOf(Type* type, const APInt& bits) {
  Constant* integer = ConstantInt::get(type->getContext(), bits);
  return type->isPointerTy() ? ConstantExpr::getIntToPtr(integer, type)
                             : ConstantExpr::getBitCast(integer, type);
}

void bindValue(Value* value, APInt bits, bool onlyParameters) {
  using namespace PatternMatch;
  while (Value* operand = invert(value, bits)) value = operand;
  if (isa<Constant>(value) || (onlyParameters && !isa<Argument>(value))) return;
  if (Value* end = nullptr, *begin = nullptr;
      match(value, m_Sub(m_PtrToInt(m_Value(end)), m_PtrToInt(m_Value(begin)))))
    bindDifference(end, begin, bits);
  value->replaceAllUsesWith(constantOf(value->getType(), bits));
}

/// A knob's parameter was converted to a double for its mark.
void bindKnob(Value* value, double known) {
  while (auto* conversion = dyn_cast<CastInst>(value)) value = conversion->getOperand(0);
  Type* type = value->getType();
  if (isa<Argument>(value))
    value->replaceAllUsesWith(type->isIntegerTy()
                                  ? ConstantInt::getSigned(type, static_cast<std::int64_t>(known))
                                  : ConstantFP::get(type, known));
}

}  // namespace

Marks::Marks(Module& module, const std::vector<std::string>& values) : values_(values) {
  for (Function& function : module) {
    if (!function.getName().starts_with(markPrefix)) continue;
    function.setOnlyAccessesInaccessibleMemory();
    function.setDoesNotThrow();
    function.setWillReturn();
    if (function.getName().ends_with("function") && function.hasOneUse())
      root_ = cast<Instruction>(function.user_back())->getFunction();
  }
  if (!root_) fail("the bitcode has no function to specialize");
}

bool Marks::isMark(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledFunction() && call->getCalledFunction()->getName().starts_with(markPrefix);
}

void Marks::erase(Function& function) {
  for (CallInst* mark : marksIn(function)) {
    if (!mark->use_empty()) mark->replaceAllUsesWith(Constant::getNullValue(mark->getType()));
    mark->eraseFromParent();
  }
}

const std::string& Marks::valueOf(const CallInst& mark) const {
  const std::uint64_t number = cast<ConstantInt>(mark.getArgOperand(0))->getZExtValue();
  if (number >= values_.size()) fail("the request has no value for mark " + std::to_string(number));
  return values_[number];
}

std::uint64_t Marks::bitsOf(const CallInst& mark) const {
  std::uint64_t bits = 0;
  std::memcpy(&bits, valueOf(mark).data(), std::min(sizeof bits, valueOf(mark).size()));
  return bits;
}

void Marks::resolveConditions(Function& function) const {
  for (CallInst* mark : marksIn(function, "readable")) {
    mark->replaceAllUsesWith(ConstantInt::get(mark->getType(), bitsOf(*mark) != 0));
    mark->eraseFromParent();
  }
}

void Marks::bindAll(Function& function, bool onlyParameters) const {
  for (CallInst* mark : marksIn(function, "knob"))
    bindKnob(mark->getArgOperand(1), bit_cast<double>(bitsOf(*mark)));
  for (CallInst* mark : marksIn(function, "scalar"))
    bindValue(mark->getArgOperand(1), APInt(64, bitsOf(*mark)), onlyParameters);
  for (const Array& array : arrays(function))
    if (const auto* size = dyn_cast<ConstantInt>(array.mark->getArgOperand(3)))
      bindValue(array.mark->getArgOperand(2), APInt(64, array.bytes.size() / size->getZExtValue()),
                onlyParameters);
}

void Marks::bindParameters(Function& function) const { bindAll(function, true); }
void Marks::bindScalars(Function& function) const { bindAll(function, false); }

std::vector<Marks::Array> Marks::arrays(Function& function) const {
  std::vector<Array> found;
  for (CallInst* mark : marksIn(function, "array"))
    if (const std::string& bytes = valueOf(*mark); !bytes.empty())
      found.push_back({mark, static_cast<unsigned>(&bytes - values_.data()), bytes});
  return found;
}

bool Marks::foldArrayLoads(Function& function) const {
  const DataLayout& layout = function.getDataLayout();
  bool changed = false;
  for (const Array& array : arrays(function)) {
    APInt start(64, 0);
    const Value* base = array.pointer()->stripAndAccumulateConstantOffsets(layout, start, true);
    Constant* contents = ConstantDataArray::getString(function.getContext(), array.bytes, false);
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* load = dyn_cast<LoadInst>(&instruction);
      APInt offset = -start;
      if (!load || !load->isSimple() ||
          load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true) != base)
        continue;
      // A pointer is more use to LLVM as a pointer than as a number.
      if (load->getType()->isPointerTy() || offset.uge(array.bytes.size()) ||
          offset.getZExtValue() + layout.getTypeStoreSize(load->getType()) > array.bytes.size())
        continue;
      if (Constant* value = ConstantFoldLoadFromConst(contents, load->getType(), offset, layout)) {
        load->replaceAllUsesWith(value);
        load->eraseFromParent();
        changed = true;
      }
    }
  }
  return changed;
}

}  // namespace weft::jit
