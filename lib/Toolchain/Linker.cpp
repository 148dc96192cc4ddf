// Links objects, and adds the stack and spills of callees in other units.
#include "regtrim/Toolchain/Linker.h"

#include "KeptResults.h"
#include "regtrim/Support/Error.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

Expected<LinkSymbols> readLinkSymbols(StringRef ObjectPath) {
  using object::SymbolRef;
  auto File = object::ObjectFile::createObjectFile(ObjectPath);
  if (!File)
    return failure("cannot read the compiler's output: {0}",
                   toString(File.takeError()));
  LinkSymbols Symbols;
  for (const SymbolRef &Each : File->getBinary()->symbols()) {
    const uint32_t Flags = expectedToOptional(Each.getFlags()).value_or(0);
    const StringRef Name = expectedToOptional(Each.getName()).value_or("");
    if (!(Flags & SymbolRef::SF_Global))
      continue;
    if (!(Flags & SymbolRef::SF_Undefined))
      Symbols.Defined.push_back(Name.str());
    else if (!(Flags & SymbolRef::SF_Weak))
      Symbols.Needed.push_back(Name.str());
  }
  return Symbols;
}

static Expected<ProcessResult> runNvlink(const Unit &Any,
                                         ArrayRef<const Compilation *> Parts) {
  auto Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  std::vector<std::string> Command = {Any.ToolDirectory + "/nvlink",
                                      "-arch=" + Any.Arch.Real, "-v", "-o",
                                      Scratch->path("linked.cubin")};
  std::set<StringRef> Seen;
  for (const Compilation *Each : Parts)
    if (Seen.insert(Each->ObjectPath).second)
      Command.push_back(Each->ObjectPath);
  auto Run = runProcess(Command);
  if (!Run || Run->Succeeded || !StringRef(Run->Messages).contains("cuda"))
    return Run;
  // Kernels that launch kernels need the device runtime.
  append_values(Command, "-L" + Any.ToolDirectory + "/../lib64",
                "-L" + Any.ToolDirectory + "/../lib", "-lcudadevrt");
  return runProcess(Command);
}

/// Counts what the kernels call in all of \p Parts, and not only in their own.
static void countCallees(ArrayRef<const Compilation *> Parts,
                         KernelTable &Kernels) {
  FunctionTable All;
  for (const Compilation *Part : Parts)
    for (const auto &[Symbol, Each] : Part->Functions)
      if (const auto [Known, IsNew] = All.try_emplace(Symbol, Each); !IsNew)
        append_range(Known->second.Callees, Each.Callees);
  for (auto &[Symbol, Used] : Kernels) {
    const DeviceFunction Sum = sumOfCallees(All, Symbol);
    Used.CalleeStack = Sum.Stack;
    Used.CalleeSpillStores = Sum.SpillStores;
    Used.CalleeSpillLoads = Sum.SpillLoads;
  }
}

Compilation Linker::link(const Unit &Any, ArrayRef<const Compilation *> Parts) {
  assert(!Parts.empty() && "a link needs an object");
  Digest Inputs;
  Inputs.add(CacheLayout)
      .add("link")
      .add(Any.Compiler.Version)
      .add(Any.Arch.Real);
  // An object is named after its contents.
  for (const Compilation *Each : Parts)
    Inputs.add(sys::path::filename(Each->ObjectPath));
  const std::string Key = Inputs.hex();
  const ProcessResult &Log = Logs.get(Key, [&]() -> ProcessResult {
    if (auto Stored = Results.load(Key))
      return {.Succeeded = true, .Messages = std::move(*Stored)};
    auto Run = runNvlink(Any, Parts);
    if (!Run)
      return {.Messages = "error: " + toString(Run.takeError())};
    if (Run->Succeeded)
      Results.store(Key, Run->Messages);
    return std::move(*Run);
  });

  Compilation Linked;
  Linked.Succeeded = Log.Succeeded;
  if (!Log.Succeeded) {
    Linked.Diagnostics = Log.Messages;
    return Linked;
  }
  for (const Compilation *Each : Parts)
    Linked.Kernels.insert(Each->Kernels.begin(), Each->Kernels.end());
  countCallees(Parts, Linked.Kernels);
  applyNvlinkLog(Log.Messages, Any.Arch.level(), Linked.Kernels);
  return Linked;
}

} // namespace regtrim
