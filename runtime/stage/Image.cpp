#include "stage/Image.h"

#include <dlfcn.h>
#include <llvm/ExecutionEngine/RTDyldMemoryManager.h>
#include <llvm/Support/Memory.h>
#include <llvm/Support/Process.h>

namespace weft::stage {
using namespace llvm;
namespace {

/// The page that was freed last, writable again. Most functions fit in one, and mapping it anew takes longer
/// than linking them.
std::atomic<void*> sparePage;
const Size pageSize = sys::Process::getPageSizeEstimate();
constexpr unsigned writable = sys::Memory::MF_READ | sys::Memory::MF_WRITE;

/// One mapping, so that code reaches its constants with 32 bits. Variables are all the program's, so nothing
/// in it is written once it is linked.
class Image : public Shared, public RTDyldMemoryManager {
public:
  explicit Image(Size objectSize) : objectSize_(objectSize) {}
  ~Image() override {
    RTDyldMemoryManager::deregisterEHFrames();
    if (memory_.allocatedSize() == pageSize && !sys::Memory::protectMappedMemory(memory_, writable))
      memory_ = {sparePage.exchange(memory_.base()), pageSize};
    // A destructor has no one to tell if this fails.
    error = sys::Memory::releaseMappedMemory(memory_);
  }

  std::error_code error;

private:
  bool needsToReserveAllocationSpace() override { return true; }

  /// The sizes leave out part of the address table, whose entries are smaller than their relocations.
  void reserveAllocationSpace(uintptr_t code, Align codeAlignment, uintptr_t constants,
                              Align constantAlignment, uintptr_t data, Align dataAlignment) override {
    const Size padding = codeAlignment.value() + constantAlignment.value() + dataAlignment.value();
    const Size size = 2 * (code + constants + data + padding) + objectSize_;
    void* spare = size <= pageSize ? sparePage.exchange(nullptr) : nullptr;
    memory_ = spare ? sys::MemoryBlock(spare, pageSize)
                    : sys::Memory::allocateMappedMemory(size, nullptr, writable, error);
    free_ = static_cast<uint8_t*>(memory_.base());
  }

  uint8_t* allocateCodeSection(uintptr_t size, unsigned alignment, unsigned, StringRef) override {
    if (!free_) return nullptr;
    free_ += offsetToAlignedAddr(free_, Align(std::max(alignment, 1U)));
    return std::exchange(free_, free_ + size);
  }

  uint8_t* allocateDataSection(uintptr_t size, unsigned alignment, unsigned section, StringRef name,
                               bool) override {
    return allocateCodeSection(size, alignment, section, name);
  }

  bool finalizeMemory(std::string*) override {
    error = sys::Memory::protectMappedMemory(memory_, sys::Memory::MF_READ | sys::Memory::MF_EXEC);
    return static_cast<bool>(error);
  }

  Size objectSize_;
  sys::MemoryBlock memory_;
  uint8_t* free_ = nullptr;
};

/// What the program didn't list is something that LLVM itself came to call, such as memcpy.
class Resolver : public JITSymbolResolver {
public:
  explicit Resolver(const Imports& imports) : imports_(imports) {}

  std::string missing;

private:
  void lookup(const LookupSet& names, OnResolvedFunction answer) override {
    LookupResult found;
    for (const StringRef name : names) {
      const Import import = imports_.lookup(name);
      const volatile void* address =
          import.address ? import.address : dlsym(RTLD_DEFAULT, name.str().c_str());
      if (!address && !import.isOptional) missing = name;
      found[name] = {reinterpret_cast<uintptr_t>(address), JITSymbolFlags::Exported};
    }
    answer(std::move(found));
  }

  Expected<LookupSet> getResponsibilitySet(const LookupSet& names) override { return names; }
  bool allowsZeroSymbols() override { return true; }

  const Imports& imports_;
};

}  // namespace

Outcome loadImage(StringRef object, const Imports& imports) {
  auto file = object::ObjectFile::createObjectFile({object, entryName});
  if (!file) throw Failure("can't read the generated code: " + toString(file.takeError()));
  auto image = std::make_unique<Image>(object.size());
  Resolver resolver(imports);
  RuntimeDyld linker(*image, resolver);
  linker.loadObject(**file);
  if (!linker.hasError()) linker.finalizeWithMemoryManagerLocking();
  if (image->error)
    throw Failure("can't get executable memory for generated code: " + image->error.message());
  if (linker.hasError()) throw Failure("can't link the generated code: " + linker.getErrorString().str());
  if (!resolver.missing.empty())
    throw Failure("the generated code uses '" + resolver.missing + "', which the program doesn't have");
  return {image.release(), reinterpret_cast<Address>(linker.getSymbolLocalAddress(entryName)), nullptr};
}

}  // namespace weft::stage
