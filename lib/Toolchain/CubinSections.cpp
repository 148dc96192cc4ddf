// Reads the `.nv.info` and `.nv.callgraph` sections of a cubin.
#include "CubinSections.h"

#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/DataExtractor.h"

using namespace llvm;

namespace regtrim {

/// By what follows \p Prefix in their names, the contents of some sections.
static std::map<std::string, StringRef>
sectionsNamed(const object::ObjectFile &Cubin, StringRef Prefix) {
  std::map<std::string, StringRef> Found;
  for (const object::SectionRef &Each : Cubin.sections())
    if (StringRef Name = expectedToOptional(Each.getName()).value_or("");
        Name.consume_front(Prefix))
      Found[Name.str()] = expectedToOptional(Each.getContents()).value_or("");
  return Found;
}

std::map<std::string, FunctionAttributes>
readAttributes(const object::ObjectFile &Cubin) {
  std::map<std::string, FunctionAttributes> Found;
  for (const auto &[Function, Section] : sectionsNamed(Cubin, ".nv.info."))
    Found[Function] = parseAttributes(Section);
  return Found;
}

/// `.nv.callgraph` holds lists of pairs, each list after a pair of 0 and its
/// kind. A function is the index of its symbol, and a prototype the offset of a
/// string.
FunctionTable readCallGraph(const object::ObjectFile &Cubin) {
  constexpr uint32_t DirectCalls = -1, AddressesTaken = -2, IndirectCalls = -3;
  FunctionTable Functions;
  for (const auto &[Name, Code] : sectionsNamed(Cubin, ".text."))
    Functions.try_emplace(Name);
  std::map<uint32_t, std::string> Symbols;
  for (const object::SymbolRef &Each : Cubin.symbols())
    Symbols[Each.getRawDataRefImpl().d.b] =
        expectedToOptional(Each.getName()).value_or("");
  for (const auto [Symbol, Count] :
       parseAttributes(sectionsNamed(Cubin, ".nv.info")[""]).Registers)
    if (const auto Found = Functions.find(Symbols[Symbol]);
        Found != Functions.end())
      Found->second.Registers = Count;
  const StringRef Strings = sectionsNamed(Cubin, ".strtab")[""];
  auto Prototype = [&](uint32_t Offset) {
    return ("*" + Strings.substr(Offset).split('\0').first).str();
  };

  const DataExtractor Pairs(sectionsNamed(Cubin, ".nv.callgraph")[""],
                            /*IsLittleEndian=*/true, 8);
  uint32_t List = 0;
  for (uint64_t At = 0; Pairs.isValidOffsetForDataOfSize(At, 8);) {
    const uint32_t Function = Pairs.getU32(&At), Other = Pairs.getU32(&At);
    if (!Function)
      List = Other;
    else if (List == DirectCalls)
      Functions[Symbols[Function]].Callees.push_back(Symbols[Other]);
    else if (List == IndirectCalls)
      Functions[Symbols[Function]].Callees.push_back(Prototype(Other));
    else if (List == AddressesTaken)
      Functions[Prototype(Other)].Callees.push_back(Symbols[Function]);
  }
  return Functions;
}

} // namespace regtrim
