// Imports the PTX of each unit that defines a callee, and links the machine
// code.
#include "LinkedCallees.h"

using namespace llvm;

namespace regtrim {

static std::set<std::string> undefinedCallees(const PtxModule &Ptx,
                                              ArrayRef<std::string> Symbols) {
  std::set<std::string> Found;
  for (const std::string &Symbol : Symbols)
    for (const PtxFunction &Function : Ptx.reachableFrom(Symbol))
      for (const PtxInstruction &Each : Function.Code)
        if (!Each.Callee.empty() && Ptx.headOf(Each.Callee).empty())
          Found.insert(Each.Callee.str());
  return Found;
}

Error LinkedCallees::add(const KernelBuild &Kernel,
                         ArrayRef<std::string> Symbols, PtxModule &Ptx,
                         std::string &Cubin) {
  const Unit &Source = Kernel.Files.unitOf(Kernel.Number);
  auto Others = Kernel.Files.linkedWith(Kernel.Number);
  // Such a link compiles the code anew.
  if (Others.empty() || Source.Compiler.Flags.LinkTimeOptimised ||
      Source.Compiler.IsClang)
    return Error::success();
  std::vector<std::string> Objects;
  for (const Compilation *Each : make_second_range(Others))
    Objects.push_back(Each->ObjectPath);

  for (;;) {
    const std::set<std::string> Missing = undefinedCallees(Ptx, Symbols);
    const auto Provider = find_if(Others, [&](const auto &Each) {
      return any_of(Missing, [&](const std::string &Symbol) {
        return Each.second->Definitions.contains(Symbol);
      });
    });
    if (Provider == Others.end())
      break;
    if (Error Failed =
            compileToPtx(*Provider->first, {}, Kernel.Files.Tools.Results,
                         /*MostSeconds=*/0)
                .moveInto(Texts.emplace_back()))
      return Failed;
    Ptx.import(
        PtxModule(Texts.back(), [](StringRef) { return std::string(); }));
    Others.erase(Provider);
  }
  return Texts.empty()
             ? Error::success()
             : linkOnly(Symbols, Source, Cubin, Objects).moveInto(Cubin);
}

} // namespace regtrim
