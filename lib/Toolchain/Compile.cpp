#include "regtrim/Toolchain/Compile.h"

#include "KeptResults.h"
#include "ShadowTree.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Paths.h"
#include "regtrim/Toolchain/Cubin.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

using Job = function_ref<Expected<Compilation>(std::vector<std::string>,
                                               const ScratchDirectory &)>;

static Sources readBy(const Unit &Source, Sources Edited) {
  std::erase_if(Edited, [&](const auto &Entry) {
    return !Source.UserFiles.contains(Entry.first);
  });
  return Edited;
}

static std::string keyOf(StringRef Kind, const Unit &Source,
                         const Sources &Edited) {
  Digest Inputs;
  Inputs.add(CacheLayout).add(Kind).add(Source.Fingerprint);
  Inputs.add(Source.Compiler.Flags.LinkTimeOptimised ? "lto" : "");
  for (const auto &[File, Text] : readBy(Source, Edited))
    Inputs.add(File).add(Text);
  return Inputs.hex();
}

/// Hands \p Run the command for the edited unit, unless \p MayReuse and its
/// result is cached.
static Expected<Compilation> runCached(const std::string &Key, bool MayReuse,
                                       const Unit &Source,
                                       const Sources &Edited,
                                       const Cache &Results, Job Run) {
  if (auto Stored = MayReuse ? loadCompilation(Results, Key) : std::nullopt)
    return std::move(*Stored);

  auto Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  auto Command = commandForEditedUnit(Source, readBy(Source, Edited), *Scratch);
  if (!Command)
    return Command.takeError();
  auto Result = Run(std::move(*Command), *Scratch);
  if (!Result)
    return Result;
  Result->Diagnostics =
      join(split(Result->Diagnostics, Scratch->path("tree")), "");
  // The key is that of the files as they were scanned.
  if (Source.isUnchanged())
    storeCompilation(Results, Key, *Result);
  return Result;
}

/// Links the unit on its own. Where that fails, because it needs other units,
/// the counts stay provisional.
static void refineByLinking(const Unit &Source, const std::string &Cubin,
                            KernelTable &Kernels) {
  const auto Link = expectedToOptional(
      runProcess({Source.ToolDirectory + "/nvlink", "-arch=" + Source.Arch.Real,
                  "-v", Cubin, "-o", Cubin + ".linked"}));
  if (Link && Link->Succeeded)
    applyNvlinkLog(Link->Messages, Source.Arch.level(), Kernels);
}

Expected<Compilation> compileDeviceCode(const Unit &Source,
                                        const Sources &Edited,
                                        const Cache &Results, Shelves Keep,
                                        double MostSeconds) {
  // A cubin names its file-local symbols after the scratch tree, so it is
  // cached with the very result that it came with.
  const std::string Key =
      keyOf(Keep.Cubins ? "runnable" : "device", Source, Edited);
  // Only a link gives the counts of relocatable code, and debug information
  // ties the kernels of a file together. Caps are screened on nvcc's PTX only.
  const CompileFlags &Flags = Source.Compiler.Flags;
  if (Flags.Relocatable || Source.Debug || Source.Compiler.IsClang)
    Keep.Ptx = nullptr;
  if (!Flags.Relocatable)
    Keep.Objects = nullptr;
  std::optional<std::string> Object =
      Keep.Objects ? Results.load(Key + "-object") : std::nullopt;
  std::optional<std::string> Runnable =
      Keep.Cubins ? Results.load(Key + "-cubin") : std::nullopt;
  std::optional<std::string> Ptx =
      Keep.Ptx ? Results.load(Key + "-ptx") : std::nullopt;
  auto Run = [&](std::vector<std::string> Command,
                 const ScratchDirectory &Scratch) -> Expected<Compilation> {
    const std::string Cubin = Scratch.path("unit.cubin");
    append_range(Command, Source.Compiler.cubinFlags());
    append_values(Command, "-o", Cubin);
    if (Keep.Ptx)
      append_values(Command, "--keep", "--keep-dir", Scratch.path(""));
    auto Process = Source.Compiler.run(Command, MostSeconds);
    if (!Process)
      return Process.takeError();
    Compilation Result;
    Result.Seconds = Process->Seconds;
    Result.Succeeded = Process->Succeeded;
    Result.Diagnostics = diagnosticsIn(Process->Messages);
    if (!Result.Succeeded)
      return Result;

    auto Bytes = readFile(Cubin);
    if (!Bytes)
      return Bytes.takeError();
    auto Code = readDeviceCode(*Bytes, Process->Messages, Flags.Relocatable);
    if (!Code)
      return Code.takeError();
    Result.Kernels = std::move(Code->Kernels);
    if (Flags.Relocatable && !Flags.LinkTimeOptimised) {
      Result.Functions = std::move(Code->Functions);
      refineByLinking(Source, Cubin, Result.Kernels);
    }
    if (Keep.Ptx) {
      Ptx = expectedToOptional(
                readFile(Scratch.path(
                    (sys::path::stem(Source.File) + ".ptx").str())))
                .value_or("");
      Results.store(Key + "-ptx", *Ptx);
    }
    if (Keep.Objects) {
      Object = *Bytes;
      Results.store(Key + "-object", *Object);
    }
    if (Keep.Cubins) {
      // Relocatable code runs only once linked; it stays empty if it cannot be.
      Runnable =
          Flags.Relocatable
              ? expectedToOptional(readFile(Cubin + ".linked")).value_or("")
              : *Bytes;
      Results.store(Key + "-cubin", *Runnable);
    }
    return Result;
  };
  auto Result = runCached(Key,
                          (!Keep.Cubins || Runnable) && (!Keep.Ptx || Ptx) &&
                              (!Keep.Objects || Object),
                          Source, Edited, Results, Run);
  if (!Result)
    return Result;
  if (Object && Result->Succeeded) {
    Result->ObjectPath =
        Keep.Objects->path(Digest().add(*Object).hex() + ".cubin");
    if (Error Failed = replaceFile(Result->ObjectPath, *Object))
      return Failed;
  }
  if (Runnable && !Runnable->empty())
    if (Error Failed = shelveCubin(*Keep.Cubins, *Runnable, Result->Kernels))
      return Failed;
  if (Ptx && !Ptx->empty())
    if (Error Failed = shelvePtx(*Keep.Ptx, *Ptx, Result->Kernels))
      return Failed;
  return Result;
}

Expected<Compilation> compileWholeUnit(const Unit &Source,
                                       const Sources &Edited,
                                       const Cache &Results) {
  auto Run = [&](std::vector<std::string> Command,
                 const ScratchDirectory &Scratch) -> Expected<Compilation> {
    const std::string Rule = Scratch.path("unit.d");
    append_values(Command, "-c", "-MD", "-MF", Rule, "-o",
                  Scratch.path("unit.o"));
    auto Process = Source.Compiler.run(Command);
    if (!Process)
      return Process.takeError();
    const Compilation Result = {
        Process->Succeeded, diagnosticsIn(Process->Messages), {}};
    if (!Result.Succeeded)
      return Result;
    auto Text = readFile(Rule);
    if (!Text)
      return Text.takeError();
    for (const std::string &Read : parseDependencies(*Text))
      if (Edited.contains(realPath(resolveIn(Source.Compiler.Directory, Read))))
        return failure("cannot measure an edit to '{0}', which is included by "
                       "its absolute path",
                       Read);
    return Result;
  };
  return runCached(keyOf("whole", Source, Edited), true, Source, Edited,
                   Results, Run);
}

} // namespace regtrim
