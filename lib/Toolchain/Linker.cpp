// Links objects, and adds the stack and spills of callees in other units.
#include "regtrim/Toolchain/Linker.h"

#include "KeptResults.h"
#include "regtrim/Support/Archive.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Toolchain/CompilerMessages.h"
#include "regtrim/Toolchain/Cubin.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

REGTRIM_FIELDS(LinkOutput, Succeeded, Log, Cubin)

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

std::string findNvvm(const Unit &Source) {
  // Some packages put it among the toolkit's other libraries.
  for (const char *Folder : {"/../nvvm", "/.."})
    if (sys::fs::exists(Source.ToolDirectory + Folder + "/lib64/libnvvm.so"))
      return Source.ToolDirectory + Folder;
  return "";
}

static bool hasLto(const Compilation *Part) { return !Part->LtoPath.empty(); }

static Expected<LinkOutput> runNvlink(const Unit &Any,
                                      ArrayRef<const Compilation *> Parts,
                                      bool KeepsCubin,
                                      ArrayRef<std::string> Flags = {}) {
  auto Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  const std::string Cubin = Scratch->path("linked.cubin");
  std::vector<std::string> Command = {Any.ToolDirectory + "/nvlink",
                                      "-arch=" + Any.Arch.Real, "-v", "-o",
                                      Cubin};
  append_range(Command, Flags);
  const bool Compiles = any_of(Parts, hasLto);
  if (Compiles)
    append_values(Command, "-dlto", "-nvvmpath=" + findNvvm(Any), "-Xptxas",
                  "-v");
  std::set<StringRef> Seen;
  for (const Compilation *Each : Parts)
    if (Seen.insert(Each->ObjectPath).second)
      Command.push_back(hasLto(Each) ? Each->LtoPath : Each->ObjectPath);
  auto Run = runProcess(Command);
  // Kernels that launch kernels need the device runtime, and nvlink asks for
  // it when only some of the objects have code for -dlto.
  if (Run && !Run->Succeeded && StringRef(Run->Messages).contains("cuda")) {
    append_values(Command, "-L" + Any.ToolDirectory + "/../lib64",
                  "-L" + Any.ToolDirectory + "/../lib", "-lcudadevrt");
    Run = runProcess(Command);
  }
  if (!Run)
    return Run.takeError();
  LinkOutput Output = {Run->Succeeded, std::move(Run->Messages)};
  if (Output.Succeeded && (Compiles || KeepsCubin))
    if (Error Failed = readFile(Cubin).moveInto(Output.Cubin))
      return Failed;
  return Output;
}

Expected<std::string> linkOnly(ArrayRef<std::string> Kernels,
                               const Unit &Source, StringRef Cubin,
                               ArrayRef<std::string> Objects) {
  auto Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  std::vector<Compilation> Parts = {{.ObjectPath = Scratch->path("own.cubin")}};
  if (Error Failed = replaceFile(Parts.front().ObjectPath, Cubin))
    return Failed;
  for (const std::string &Each : Objects)
    Parts.push_back({.ObjectPath = Each});
  auto Output = runNvlink(
      Source, to_vector_of<const Compilation *>(make_pointer_range(Parts)),
      /*KeepsCubin=*/true, "-kernels-used=" + join(Kernels, ","));
  if (!Output)
    return Output.takeError();
  if (!Output->Succeeded)
    return failure("it does not link: {0}", diagnosticsIn(Output->Log));
  return std::move(Output->Cubin);
}

/// Counts what the kernels call in all units, and not only in their own.
static void countCallees(const FunctionTable &All, KernelTable &Kernels) {
  for (auto &[Symbol, Used] : Kernels) {
    const DeviceFunction Sum = sumOfCallees(All, Symbol);
    Used.CalleeStack = Sum.Stack;
    Used.CalleeSpillStores = Sum.SpillStores;
    Used.CalleeSpillLoads = Sum.SpillLoads;
  }
}

/// Covers what \p Kernel, which \p Own defines, reaches in or through the other
/// parts.
static std::string hashImports(const std::string &Kernel,
                               const Compilation &Own,
                               ArrayRef<const Compilation *> Parts,
                               const FunctionTable &All) {
  // The last says that the way there led through another part, which may call
  // back.
  using Use = std::tuple<std::string, const Compilation *, bool>;
  std::vector<Use> Pending = {{Kernel, &Own, false}};
  std::set<Use> Seen;
  std::set<std::string> Imports;
  while (!Pending.empty()) {
    auto [Symbol, Home, IsImported] = Pending.back();
    Pending.pop_back();
    auto Defines = [&](const Compilation *Part) {
      return Part->Definitions.contains(Symbol);
    };
    if (const auto *Other = find_if(Parts, Defines);
        !Defines(Home) && Other != Parts.end())
      Home = *Other;
    IsImported |= Home != &Own;
    if (!Seen.emplace(Symbol, Home, IsImported).second)
      continue;
    if (const auto Calls = All.find(Symbol); Calls != All.end())
      for (const std::string &Callee : Calls->second.Callees)
        Pending.emplace_back(Callee, Home, IsImported);
    if (!Defines(Home))
      continue;
    const Definition &Found = Home->Definitions.at(Symbol);
    for (const std::string &Each : Found.References)
      Pending.emplace_back(Each, Home, IsImported);
    if (IsImported)
      Imports.insert(stableText(Symbol, Found));
  }
  return Imports.empty() ? "" : Digest().add(join(Imports, "\n")).hex();
}

/// Takes the figures of the kernels that the link has compiled again.
static Error readOptimised(const LinkOutput &Output, FunctionTable &Functions,
                           KernelTable &Kernels) {
  KernelTable Compiled;
  // nvlink prints figures of its own if the code still had to be linked.
  if (StringRef(Output.Log).contains(": used ")) {
    Compiled = parsePtxasLog(Output.Log, /*Relocatable=*/true, Functions);
    for (auto &[Symbol, Used] : Compiled) {
      Used.CodeHash = Digest().add(Output.Cubin).hex();
      Used.CodeBytes = Kernels[Symbol].CodeBytes;
      Used.Work = Kernels[Symbol].Work;
    }
    addMessages(Output.Log, {Functions}, Compiled);
  } else {
    auto Code = readDeviceCode(Output.Cubin, Output.Log, /*Relocatable=*/false);
    if (!Code)
      return Code.takeError();
    Compiled = std::move(Code->Kernels);
  }
  for (auto &[Symbol, Used] : Compiled)
    Kernels[Symbol] = std::move(Used);
  return Error::success();
}

Compilation Linker::link(const Unit &Any, ArrayRef<const Compilation *> Parts,
                         const ScratchDirectory *Cubins) {
  assert(!Parts.empty() && "a link needs an object");
  Digest Inputs;
  Inputs.add(CacheLayout)
      .add(Cubins ? "runnable link" : "link")
      .add(Any.Compiler.Version)
      .add(Any.Arch.Real);
  // An object is named after its contents.
  for (const Compilation *Each : Parts)
    Inputs.add(sys::path::filename(Each->ObjectPath));
  const std::string Key = Inputs.hex();
  const LinkOutput &Output = Outputs.get(Key, [&]() -> LinkOutput {
    if (auto Stored = unarchive<LinkOutput>(Results.load(Key).value_or("")))
      return std::move(*Stored);
    auto Run = runNvlink(Any, Parts, /*KeepsCubin=*/Cubins != nullptr);
    if (!Run)
      return {.Log = "error: " + toString(Run.takeError())};
    if (Run->Succeeded)
      Results.store(Key, archive(*Run));
    return std::move(*Run);
  });
  if (!Output.Succeeded)
    return {.Diagnostics = diagnosticsIn(Output.Log)};

  Compilation Linked = {.Succeeded = true};
  FunctionTable All;
  for (const Compilation *Part : Parts) {
    Linked.Kernels.insert(Part->Kernels.begin(), Part->Kernels.end());
    for (const auto &[Symbol, Each] : Part->Functions)
      if (const auto [Known, IsNew] = All.try_emplace(Symbol, Each); !IsNew)
        append_range(Known->second.Callees, Each.Callees);
  }
  countCallees(All, Linked.Kernels);
  if (any_of(Parts, hasLto))
    if (Error Failed = readOptimised(Output, All, Linked.Kernels))
      return {.Diagnostics = "error: " + toString(std::move(Failed))};
  // The first part that has a kernel gives it, as above.
  for (const Compilation *Part : reverse(Parts))
    for (const std::string &Symbol : make_first_range(Part->Kernels))
      Linked.Kernels.at(Symbol).ImportsHash =
          hashImports(Symbol, *Part, Parts, All);
  if (Cubins)
    if (Error Failed = keepCubin(*Cubins, Output.Cubin, Linked.Kernels))
      return {.Diagnostics = "error: " + toString(std::move(Failed))};
  applyNvlinkLog(Output.Log, Any.Arch.level(), All, Linked.Kernels);
  // Those of ptxas have been read with its figures.
  std::string OwnLog;
  for (const StringRef Line : split(Output.Log, '\n'))
    if (Line.starts_with("nvlink"))
      OwnLog += (Line + "\n").str();
  addMessages(OwnLog, {All}, Linked.Kernels);
  return Linked;
}

} // namespace regtrim
