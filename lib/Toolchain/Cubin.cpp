#include "regtrim/Toolchain/Cubin.h"

#include "regtrim/Recording/CubinSymbols.h"
#include "regtrim/Support/Cache.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Toolchain/MachineCode.h"
#include "regtrim/Toolchain/Symbol.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ObjectFile.h"

#include <set>

using namespace llvm;

namespace regtrim {
namespace {

/// A function's instructions and literals, and the symbols that they refer to.
struct Code {
  std::string Bytes;
  StringRef Instructions;
  std::vector<std::string> References;
};

template <typename Named> StringRef nameOf(const Named &Entity) {
  return expectedToOptional(Entity.getName()).value_or("");
}

/// The function that a section belongs to, if it holds code or literals.
StringRef ownerOf(const object::SectionRef &Section) {
  StringRef Name = nameOf(Section);
  if (Name.consume_front(".text.") || Name.consume_front(".nv.constant2."))
    return Name;
  // Kernels find the address of a global variable in this table.
  return Name == ".nv.constant4" ? Name : "";
}

std::map<std::string, Code> readFunctions(const object::ObjectFile &File) {
  std::map<std::string, Code> Functions;
  for (const object::SectionRef &Section : File.sections()) {
    if (const StringRef Owner = ownerOf(Section); !Owner.empty()) {
      Code &Function = Functions[Owner.str()];
      const StringRef Contents =
          expectedToOptional(Section.getContents()).value_or("");
      Function.Bytes += Contents;
      if (Section.isText())
        Function.Instructions = Contents;
    }
    const auto Patched = expectedToOptional(Section.getRelocatedSection());
    if (!Patched || *Patched == File.section_end())
      continue;
    if (const StringRef Owner = ownerOf(**Patched); !Owner.empty())
      for (const object::RelocationRef &Entry : Section.relocations())
        if (Entry.getSymbol() != File.symbol_end())
          Functions[Owner.str()].References.push_back(
              nameOf(*Entry.getSymbol()).str());
  }
  return Functions;
}

} // namespace

Error readMachineCode(StringRef Cubin, KernelTable &Kernels) {
  auto File =
      object::ObjectFile::createELFObjectFile(MemoryBufferRef(Cubin, "cubin"));
  if (!File)
    return failure("cannot read nvcc's output: {0}",
                   toString(File.takeError()));
  const std::map<std::string, Code> Functions = readFunctions(**File);
  for (auto &[Symbol, Used] : Kernels) {
    if (!Functions.contains(Symbol))
      return failure("nvcc's output has no code for '{0}'", Symbol);
    // Under -rdc and -G the callees have sections of their own.
    Digest Hash;
    std::vector<std::string> Pending = {".nv.constant4", Symbol};
    std::set<std::string> Seen;
    while (!Pending.empty()) {
      const auto Function = Functions.find(Pending.back());
      Pending.pop_back();
      if (Function == Functions.end() || !Seen.insert(Function->first).second)
        continue;
      const StringRef Instructions = Function->second.Instructions;
      if (!Instructions.empty())
        Hash.add(Function->second.Bytes);
      Used.CodeBytes += static_cast<int>(Instructions.size());
      countWork(Instructions, Used.Work);
      for (const std::string &Target : Function->second.References) {
        Hash.add(stableName(Target));
        Pending.push_back(Target);
      }
    }
    Used.CodeHash = Hash.hex();
  }
  return Error::success();
}

Expected<std::string> hashInitialData(StringRef Cubin) {
  auto Symbols = catching(
      [&]() -> Expected<CubinSymbols> { return readCubinSymbols(Cubin); });
  if (!Symbols)
    return Symbols.takeError();
  std::set<std::string> Values;
  for (const CubinVariable &Each : Symbols->Variables)
    if (!Each.InitialValue.empty())
      Values.insert(stableName(Each.Symbol) + "=" + Each.InitialValue);
  return Digest().add(join(Values, "\n")).hex();
}

} // namespace regtrim
