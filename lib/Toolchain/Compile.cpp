// Runs the compiler in a temporary directory, unless the cache has the result.
#include "regtrim/Toolchain/Compile.h"

#include "KeptResults.h"
#include "regtrim/Core/Fields.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Toolchain/CompilerMessages.h"
#include "regtrim/Toolchain/Cubin.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

REGTRIM_FIELDS(DeviceFunction, Stack, SpillStores, SpillLoads, Callees,
               Registers)
REGTRIM_FIELDS(Definition, Hash, References)
REGTRIM_FIELDS(Compilation, Succeeded, Diagnostics, Kernels, ObjectPath,
               Seconds, Functions, LtoPath, Definitions)

void storeCompilation(const Cache &Results, StringRef Key,
                      const Compilation &Result) {
  if (Result.Succeeded)
    Results.store(Key, archive(Result));
}

std::optional<Compilation> loadCompilation(const Cache &Results,
                                           StringRef Key) {
  return unarchive<Compilation>(Results.load(Key).value_or(""));
}

static Error keepFile(const ScratchDirectory &ArtifactDir, StringRef Contents,
                      std::string Resources::*Path, KernelTable &Kernels) {
  const std::string Kept = ArtifactDir.path(Digest().add(Contents).hex());
  for (auto &[Symbol, Used] : Kernels) {
    Used.*Path = Kept;
    Used.Symbol = Symbol;
  }
  return replaceFile(Kept, Contents);
}

Error keepCubin(const ScratchDirectory &ArtifactDir, StringRef Cubin,
                KernelTable &Kernels) {
  return keepFile(ArtifactDir, Cubin, &Resources::CubinPath, Kernels);
}

Error keepPtx(const ScratchDirectory &ArtifactDir, StringRef Ptx,
              StringRef Assembled, KernelTable &Kernels) {
  return joinErrors(
      keepFile(ArtifactDir, Ptx, &Resources::PtxPath, Kernels),
      keepFile(ArtifactDir, Assembled, &Resources::AssembledPath, Kernels));
}

using Job = function_ref<Expected<Compilation>(std::vector<std::string>,
                                               const ScratchDirectory &)>;

Sources Unit::readFrom(Sources Edited) const {
  std::erase_if(Edited, [&](const auto &Entry) {
    return !UserFiles.contains(Entry.first);
  });
  return Edited;
}

static std::string keyOf(StringRef Kind, const Unit &Source,
                         const Sources &Edited) {
  Digest Inputs;
  Inputs.add(CacheLayout).add(Kind).add(Source.Fingerprint);
  Inputs.add(Source.Compiler.Flags.LinkTimeOptimised ? "lto" : "");
  for (const auto &[File, Text] : Source.readFrom(Edited))
    Inputs.add(File).add(Text);
  return Inputs.hex();
}

/// Hands \p Run the command for the edited unit, and caches its result.
static Expected<Compilation> runAndStore(const std::string &Key,
                                         const Unit &Source,
                                         const Sources &Edited,
                                         const Cache &Results, Job Run) {
  auto Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  auto Command = Source.commandWith(Edited, Scratch->path("tree"));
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
                            Compilation &Built) {
  const auto Link = expectedToOptional(
      runProcess({Source.ToolDirectory + "/nvlink", "-arch=" + Source.Arch.Real,
                  "-v", Cubin, "-o", Cubin + ".linked"}));
  if (!Link || !Link->Succeeded)
    return;
  applyNvlinkLog(Link->Messages, Source.Arch.level(), Built.Functions,
                 Built.Kernels);
  addMessages(Link->Messages, {Built.Functions}, Built.Kernels);
}

/// Has the compiler write a cubin, whose path it returns. nvcc also leaves its
/// PTX in \p Scratch and, under -dlto, its code for the link in unit.fatbin.
static std::string askForCubin(const Unit &Source,
                               const ScratchDirectory &Scratch,
                               std::vector<std::string> &Command) {
  if (!Source.Compiler.IsClang)
    append_values(Command, "--keep", "--keep-dir", Scratch.path(""));
  if (Source.Compiler.optimisesInNvlink()) {
    const StringRef Level = StringRef(Source.Arch.Virtual).split('_').second;
    append_values(Command, "-code=lto_" + Level.str(), "-fatbin", "-Xptxas",
                  "-v", "-o", Scratch.path("unit.fatbin"));
    return Scratch.path(
        formatv("{0}.{1}.cubin", sys::path::stem(Source.File), Source.Arch.Real)
            .str());
  }
  append_range(Command, Source.Compiler.cubinFlags());
  append_values(Command, "-o", Scratch.path("unit.cubin"));
  return Command.back();
}

static std::string readOrEmpty(const std::string &Path) {
  return expectedToOptional(readFile(Path)).value_or("");
}

namespace {
/// What a link needs of a unit.
struct LinkInput {
  std::string Cubin, Fatbin;
};
REGTRIM_FIELDS(LinkInput, Cubin, Fatbin)
} // namespace

static Error keepLinkInput(const ScratchDirectory &ArtifactDir,
                           const LinkInput &Input, Compilation &Built) {
  const std::string Stem =
      ArtifactDir.path(Digest().add(Input.Cubin).add(Input.Fatbin).hex());
  Built.ObjectPath = Stem + ".cubin";
  if (Input.Fatbin.empty())
    return replaceFile(Built.ObjectPath, Input.Cubin);
  Built.LtoPath = Stem + ".fatbin";
  return joinErrors(replaceFile(Built.ObjectPath, Input.Cubin),
                    replaceFile(Built.LtoPath, Input.Fatbin));
}

Expected<Compilation> compileDeviceCode(const Unit &Source,
                                        const Sources &Edited,
                                        const Cache &Results, ArtifactDirs Keep,
                                        double MostSeconds) {
  // A cubin names its file-local symbols after the overlay, so it is
  // cached with the very result that it came with.
  const std::string Key =
      keyOf(Keep.Cubins ? "runnable" : "device", Source, Edited);
  // Screening cannot stand in for a link that compiles, or that a replay loads.
  // Debug information ties the kernels of a file together.
  const CompileFlags &Flags = Source.Compiler.Flags;
  if (Flags.LinkTimeOptimised || (Flags.Relocatable && Keep.Cubins) ||
      Source.Debug || Source.Compiler.IsClang)
    Keep.Ptx = nullptr;
  if (!Flags.Relocatable)
    Keep.Objects = nullptr;
  std::optional<LinkInput> Object =
      Keep.Objects
          ? unarchive<LinkInput>(Results.load(Key + "-object").value_or(""))
          : std::nullopt;
  std::optional<std::string> Runnable =
      Keep.Cubins ? Results.load(Key + "-cubin") : std::nullopt;
  std::optional<std::string> Assembled =
      Keep.Ptx ? Results.load(Key + "-assembled") : std::nullopt;
  std::optional<std::string> Ptx =
      Keep.Ptx ? Results.load(Key + "-ptx") : std::nullopt;
  auto Run = [&](std::vector<std::string> Command,
                 const ScratchDirectory &Scratch) -> Expected<Compilation> {
    const std::string Cubin = askForCubin(Source, Scratch, Command);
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
    const std::string PtxText = readOrEmpty(
        Scratch.path((sys::path::stem(Source.File) + ".ptx").str()));
    auto Code =
        readDeviceCode(*Bytes, Process->Messages, Flags.Relocatable, PtxText);
    if (!Code)
      return Code.takeError();
    Result.Kernels = std::move(Code->Kernels);
    if (Flags.Relocatable) {
      Result.Functions = std::move(Code->Functions);
      Result.Definitions = std::move(Code->Definitions);
    }
    if (Flags.Relocatable && !Flags.LinkTimeOptimised)
      refineByLinking(Source, Cubin, Result);
    if (Keep.Ptx) {
      Results.store(Key + "-ptx", Ptx.emplace(PtxText));
      Results.store(Key + "-assembled", Assembled.emplace(*Bytes));
    }
    if (Keep.Objects)
      Results.store(Key + "-object",
                    archive(Object.emplace(LinkInput{
                        *Bytes, readOrEmpty(Scratch.path("unit.fatbin"))})));
    // Relocatable code runs only once linked; it stays empty if it cannot be.
    if (Keep.Cubins)
      Results.store(Key + "-cubin",
                    Runnable.emplace(Flags.Relocatable
                                         ? readOrEmpty(Cubin + ".linked")
                                         : *Bytes));
    return Result;
  };
  const bool HasArtifacts = (!Keep.Cubins || Runnable) &&
                            (!Keep.Ptx || (Ptx && Assembled)) &&
                            (!Keep.Objects || Object);
  auto Stored = HasArtifacts ? loadCompilation(Results, Key) : std::nullopt;
  auto Result = Stored ? std::move(*Stored)
                       : runAndStore(Key, Source, Edited, Results, Run);
  if (!Result)
    return Result;
  if (Object && Result->Succeeded)
    if (Error Failed = keepLinkInput(*Keep.Objects, *Object, *Result))
      return Failed;
  if (Runnable && !Runnable->empty())
    if (Error Failed = keepCubin(*Keep.Cubins, *Runnable, Result->Kernels))
      return Failed;
  if (!Ptx || !Assembled || Ptx->empty())
    return Result;
  if (Error Failed = keepPtx(*Keep.Ptx, *Ptx, *Assembled, Result->Kernels))
    return Failed;
  return Result;
}

Expected<std::string> compileToPtx(const Unit &Source, const Sources &Edited,
                                   const Cache &Results, double MostSeconds) {
  const std::string Key = keyOf("ptx", Source, Edited);
  std::optional<std::string> Ptx = Results.load(Key + "-ptx");
  if (Ptx && loadCompilation(Results, Key))
    return *Ptx;
  auto Run = [&](std::vector<std::string> Command,
                 const ScratchDirectory &Scratch) -> Expected<Compilation> {
    append_values(Command, "-w", "-ptx", "-o", Scratch.path("unit.ptx"));
    auto Process = Source.Compiler.run(Command, MostSeconds);
    if (!Process)
      return Process.takeError();
    Ptx = Process->Succeeded ? readOrEmpty(Command.back()) : "";
    Results.store(Key + "-ptx", *Ptx);
    return Compilation{.Succeeded = Process->Succeeded};
  };
  if (Error Failed = runAndStore(Key, Source, Edited, Results, Run).takeError())
    return Failed;
  return *Ptx;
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
    const Compilation Result = {.Succeeded = Process->Succeeded,
                                .Diagnostics =
                                    diagnosticsIn(Process->Messages)};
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
  const std::string Key = keyOf("whole", Source, Edited);
  auto Stored = loadCompilation(Results, Key);
  return Stored ? std::move(*Stored)
                : runAndStore(Key, Source, Edited, Results, Run);
}

namespace {

struct Products {
  std::string Log, Cubin, Ptx, OverlayRoot;
};
REGTRIM_FIELDS(Products, Log, Cubin, Ptx, OverlayRoot)

/// Returns what the compiler printed.
Expected<std::string> run(const Unit &Source, std::vector<std::string> Command,
                          ArrayRef<std::string> Flags) {
  append_range(Command, Flags);
  auto Process = Source.Compiler.run(Command);
  if (!Process)
    return Process.takeError();
  if (!Process->Succeeded)
    return failure("'{0}' does not compile with line information:\n{1}",
                   Source.Name, diagnosticsIn(Process->Messages));
  return std::move(Process->Messages);
}

Expected<Products> compile(const Unit &Source, const Sources &Edited,
                           LineInformation Lines) {
  auto Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  Products Made = {.OverlayRoot = Scratch->path("tree")};
  auto Command = Source.commandWith(Edited, Made.OverlayRoot);
  if (!Command)
    return Command.takeError();
  const bool IsClang = Source.Compiler.IsClang;
  // A debug build has its lines already.
  if (!Source.Debug && Lines == LineInformation::With)
    Command->emplace_back(IsClang ? "-gline-tables-only" : "-lineinfo");

  const std::string Cubin = Scratch->path("unit.cubin");
  const std::string Ptx =
      Scratch->path((sys::path::stem(Source.File) + ".ptx").str());
  std::vector<std::string> Flags = Source.Compiler.cubinFlags();
  append_values(Flags, "-o", Cubin);
  if (!IsClang)
    append_values(Flags, "--keep", "--keep-dir", Scratch->path(""));
  if (Error Failed = run(Source, *Command, Flags).moveInto(Made.Log))
    return Failed;
  if (IsClang)
    if (Error Failed =
            run(Source, *Command, {"--cuda-device-only", "-S", "-o", Ptx})
                .takeError())
      return Failed;
  if (Error Failed = readFile(Cubin).moveInto(Made.Cubin))
    return Failed;
  if (Error Failed = readFile(Ptx).moveInto(Made.Ptx))
    return Failed;
  return Made;
}

} // namespace

std::string ReadableBuild::userFile(StringRef Spelled,
                                    const Unit &Source) const {
  Spelled.consume_front(OverlayRoot);
  std::string Real = realPath(resolveIn(Source.Compiler.Directory, Spelled));
  return Source.UserFiles.contains(Real) ? Real : "";
}

Expected<ReadableBuild> compileForReading(const Unit &Source,
                                          const Sources &Edited,
                                          const Cache &Results,
                                          LineInformation Lines) {
  Digest Inputs;
  Inputs.add(CacheLayout)
      .add(Lines == LineInformation::With ? "lines" : "readable")
      .add(Source.Fingerprint);
  // The result names its files.
  for (const std::string &File : Source.Dependencies)
    Inputs.add(File);
  for (const auto &[File, Text] : Source.readFrom(Edited))
    Inputs.add(File).add(Text);
  const std::string Key = Inputs.hex();

  auto Made = unarchive<Products>(Results.load(Key).value_or(""));
  if (!Made) {
    if (Error Failed = compile(Source, Edited, Lines).moveInto(Made))
      return Failed;
    if (Source.isUnchanged())
      Results.store(Key, archive(*Made));
  }
  auto Code =
      readDeviceCode(Made->Cubin, Made->Log, Source.Compiler.Flags.Relocatable);
  if (!Code)
    return Code.takeError();
  return ReadableBuild{std::move(Code->Kernels), std::move(Made->Cubin),
                       std::move(Made->Ptx), std::move(Made->OverlayRoot)};
}

} // namespace regtrim
