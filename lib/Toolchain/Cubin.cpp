// Joins what ptxas printed with the code in the cubin's sections.
#include "regtrim/Toolchain/Cubin.h"

#include "CubinSections.h"
#include "regtrim/MachineCode/Symbol.h"
#include "regtrim/Recording/CubinSymbols.h"
#include "regtrim/Support/Cache.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Toolchain/CompilerMessages.h"
#include "regtrim/Toolchain/MachineCode.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FormatVariadic.h"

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

/// Where a relocation is, from \p Start, and what it adds to its symbol.
std::string describe(const object::ELFRelocationRef &Entry, uint64_t Start) {
  return formatv("@{0}:{1}+{2}", Entry.getOffset() - Start, Entry.getType(),
                 expectedToOptional(Entry.getAddend()).value_or(0));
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
        if (Entry.getSymbol() != File.symbol_end()) {
          Code &Function = Functions[Owner.str()];
          Function.Bytes += describe(Entry, 0);
          Function.References.push_back(nameOf(*Entry.getSymbol()).str());
        }
  }
  return Functions;
}

/// Fills in the size, the work and the hash of a kernel's machine code.
void measureCode(const std::map<std::string, Code> &Functions,
                 const FunctionTable &CallGraph, const std::string &Symbol,
                 Resources &Used) {
  // Under -rdc and -G the callees have sections of their own.
  Digest Hash;
  std::vector<std::string> Pending = {".nv.constant4", Symbol};
  std::set<std::string> Seen;
  while (!Pending.empty()) {
    const std::string Next = std::move(Pending.back());
    Pending.pop_back();
    if (!Seen.insert(Next).second)
      continue;
    // Only the call graph shows what a pointer may lead to.
    if (const auto Calls = CallGraph.find(Next); Calls != CallGraph.end())
      append_range(Pending, Calls->second.Callees);
    const auto Function = Functions.find(Next);
    if (Function == Functions.end())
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

/// When it spills to shared memory, ptxas takes too much off its figures for
/// local memory. Where that leaves none or less, the machine code has the
/// truth.
void correctSpills(const SpillTraffic &Marked, Resources &Used) {
  auto Correct = [&](int &Own, int OfCallees, int InCode) {
    if (Own < 0 || (!Own && !OfCallees && Marked.Shared))
      Own = std::max(0, InCode - OfCallees);
  };
  Correct(Used.SpillStores, Used.CalleeSpillStores, Marked.LocalStores);
  Correct(Used.SpillLoads, Used.CalleeSpillLoads, Marked.LocalLoads);
}

bool isKernel(const object::ELFSymbolRef &Symbol) {
  constexpr uint8_t EntryPoint = 0x10;
  return Symbol.getELFType() == ELF::STT_FUNC &&
         Symbol.getOther() & EntryPoint && Symbol.getSize();
}

/// The variables, tables and strings. One that starts as zeros has no hash.
Expected<DefinitionTable> readData(StringRef Cubin,
                                   const object::ObjectFile &File) {
  auto Symbols = catching(
      [&]() -> Expected<CubinSymbols> { return readCubinSymbols(Cubin); });
  if (!Symbols)
    return Symbols.takeError();
  DefinitionTable Data;
  for (const CubinVariable &Each : Symbols->Variables)
    Data[Each.Symbol].Hash = Each.InitialValue;
  for (const auto &[Symbol, Contents] : Symbols->Literals)
    Data[Symbol].Hash = Digest().add(withoutSourcePaths(Contents)).hex();
  // An address in an initial value is left to the linker or the loader.
  for (const object::ELFSymbolRef Each : File.symbols()) {
    const auto Variable = Data.find(nameOf(Each).str());
    if (Variable == Data.end())
      continue;
    const uint64_t Start = expectedToOptional(Each.getValue()).value_or(0);
    const auto Home = expectedToOptional(Each.getSection());
    for (const object::SectionRef &Section : File.sections())
      if (expectedToOptional(Section.getRelocatedSection()) == Home)
        for (const object::RelocationRef &Entry : Section.relocations())
          if (Entry.getOffset() - Start < Each.getSize() &&
              Entry.getSymbol() != File.symbol_end()) {
            Variable->second.Hash += describe(Entry, Start);
            Variable->second.References.push_back(
                nameOf(*Entry.getSymbol()).str());
          }
  }
  return Data;
}

std::string hashInitialData(const DefinitionTable &Data) {
  std::set<std::string> Values;
  for (const auto &[Symbol, Each] : Data)
    if (!Each.Hash.empty())
      Values.insert(stableText(Symbol, Each));
  return Digest().add(join(Values, "\n")).hex();
}

} // namespace

std::string stableText(StringRef Symbol, const Definition &Of) {
  return stableName(Symbol) + "=" + Of.Hash +
         join(map_range(Of.References, stableName), ",");
}

Expected<DeviceCode> readDeviceCode(StringRef Cubin, StringRef Log,
                                    bool Relocatable, StringRef Ptx) {
  auto File =
      object::ObjectFile::createELFObjectFile(MemoryBufferRef(Cubin, "cubin"));
  if (!File)
    return failure("cannot read nvcc's output: {0}",
                   toString(File.takeError()));
  DeviceCode Result = {.Functions = readCallGraph(**File)};
  Result.Kernels = parsePtxasLog(Log, Relocatable, Result.Functions);
  for (const object::ELFSymbolRef Each : (*File)->symbols())
    if (isKernel(Each) && !Result.Kernels.contains(nameOf(Each).str()))
      return failure("ptxas gave no figures for '{0}'", nameOf(Each));

  if (Error Failed = readData(Cubin, **File).moveInto(Result.Definitions))
    return Failed;
  const std::string InitialData = hashInitialData(Result.Definitions);
  const std::map<std::string, Code> Functions = readFunctions(**File);
  if (Relocatable)
    for (const auto &[Symbol, Each] : Functions)
      Result.Definitions[Symbol] = {Digest().add(Each.Bytes).hex(),
                                    Each.References};
  auto Attributes = readAttributes(**File);
  MessageContext Context = {Result.Functions, Ptx};
  for (auto &[Symbol, Used] : Result.Kernels) {
    if (!Functions.contains(Symbol))
      return failure("nvcc's output has no code for '{0}'", Symbol);
    measureCode(Functions, Result.Functions, Symbol, Used);
    Used.InitialData = InitialData;
    correctSpills(countSpills(Functions.at(Symbol).Instructions,
                              Attributes[Symbol].Spills),
                  Used);
    if (Attributes[Symbol].SetsRegisterCount)
      Context.KeepSetmaxnreg.insert(Symbol);
  }
  addMessages(Log, Context, Result.Kernels);
  return Result;
}

} // namespace regtrim
