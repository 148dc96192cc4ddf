#include "regtrim/Toolchain/Compile.h"

#include "ShadowTree.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Toolchain/Cubin.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace regtrim {
namespace {

/// Raise it when the meaning of a cached result changes.
constexpr StringLiteral CacheLayout = "2";

constexpr int Resources::*Counts[] = {&Resources::Registers,
                                      &Resources::SpillStores,
                                      &Resources::SpillLoads,
                                      &Resources::Stack,
                                      &Resources::Shared,
                                      &Resources::Barriers,
                                      &Resources::CalleeSpillStores,
                                      &Resources::CalleeSpillLoads,
                                      &Resources::CalleeStack,
                                      &Resources::CodeBytes};

std::string encode(const Compilation &Result) {
  json::Object Kernels;
  for (const auto &[Symbol, Used] : Result.Kernels) {
    json::Array Numbers;
    for (const auto Count : Counts)
      Numbers.push_back(Used.*Count);
    Kernels[Symbol] = json::Object{{"counts", std::move(Numbers)},
                                   {"code", Used.CodeHash},
                                   {"provisional", Used.Provisional}};
  }
  return formatv("{0}", json::Value(json::Object{
                            {"diagnostics", toHex(Result.Diagnostics)},
                            {"kernels", std::move(Kernels)}}));
}

} // namespace

// Found by llvm::json through argument-dependent lookup.
static bool fromJSON(const json::Value &Value, Resources &Used, json::Path At) {
  json::ObjectMapper Fields(Value, At);
  std::vector<int> Numbers;
  if (!Fields || !Fields.map("counts", Numbers) ||
      Numbers.size() != std::size(Counts))
    return false;
  for (const auto [Count, Number] : zip(Counts, Numbers))
    Used.*Count = Number;
  return Fields.map("code", Used.CodeHash) &&
         Fields.map("provisional", Used.Provisional);
}

static bool fromJSON(const json::Value &Value, Compilation &Result,
                     json::Path At) {
  json::ObjectMapper Fields(Value, At);
  std::string Hex;
  Result.Succeeded = true;
  return Fields && Fields.map("diagnostics", Hex) &&
         tryGetFromHex(Hex, Result.Diagnostics) &&
         Fields.map("kernels", Result.Kernels);
}

using Job = function_ref<Expected<Compilation>(std::vector<std::string>,
                                               const ScratchDirectory &)>;

static Sources readBy(const Unit &Source, Sources Edited) {
  std::erase_if(Edited, [&](const auto &Entry) {
    return !Source.UserFiles.contains(Entry.first);
  });
  return Edited;
}

static std::string keyOf(StringRef Kind, const Nvcc &Compiler,
                         const Unit &Source, const Sources &Edited) {
  Digest Inputs;
  Inputs.add(CacheLayout).add(Kind).add(Source.Fingerprint);
  Inputs.add(Compiler.Flags.LinkTimeOptimised ? "lto" : "");
  for (const auto &[File, Text] : readBy(Source, Edited))
    Inputs.add(File).add(Text);
  return Inputs.hex();
}

/// Hands \p Run the command for the edited unit, unless its result is cached
/// and
/// \p MayReuse.
static Expected<Compilation> runCached(const std::string &Key, bool MayReuse,
                                       const Nvcc &Compiler, const Unit &Source,
                                       const Sources &Edited,
                                       const Cache &Results, Job Run) {
  if (const auto Stored = MayReuse ? Results.load(Key) : std::nullopt)
    if (auto Result = expectedToOptional(json::parse<Compilation>(*Stored)))
      return *Result;

  auto Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  auto Command =
      commandForEditedUnit(Compiler, Source, readBy(Source, Edited), *Scratch);
  if (!Command)
    return Command.takeError();
  auto Result = Run(std::move(*Command), *Scratch);
  if (!Result)
    return Result;
  Result->Diagnostics =
      join(split(Result->Diagnostics, Scratch->path("tree")), "");
  // A failure may be the machine's: a full disk, a killed process.
  if (Result->Succeeded)
    Results.store(Key, encode(*Result));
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
    applyNvlinkLog(Link->Messages, Source.Arch.level() >= 90 ? 1024 : 0,
                   Kernels);
}

Expected<Compilation> compileDeviceCode(const Nvcc &Compiler,
                                        const Unit &Source,
                                        const Sources &Edited,
                                        const Cache &Results,
                                        const ScratchDirectory *Shelf) {
  // A cubin names its file-local symbols after the scratch tree, so it is
  // cached with the very result that it came with.
  const std::string Key =
      keyOf(Shelf ? "runnable" : "device", Compiler, Source, Edited);
  std::optional<std::string> Runnable =
      Shelf ? Results.load(Key + "-cubin") : std::nullopt;
  auto Run = [&](std::vector<std::string> Command,
                 const ScratchDirectory &Scratch) -> Expected<Compilation> {
    const std::string Cubin = Scratch.path("unit.cubin");
    append_values(Command, "-cubin", "-Xptxas", "-v", "-o", Cubin);
    auto Process = runProcess(Command);
    if (!Process)
      return Process.takeError();
    Compilation Result;
    Result.Succeeded = Process->Succeeded;
    Result.Diagnostics = diagnosticsIn(Process->Messages);
    if (!Result.Succeeded)
      return Result;

    const NvccFlags &Flags = Compiler.Flags;
    Result.Kernels = parsePtxasLog(Process->Messages, Flags.Relocatable);
    if (Flags.Relocatable && !Flags.LinkTimeOptimised)
      refineByLinking(Source, Cubin, Result.Kernels);
    auto Bytes = readFile(Cubin);
    if (!Bytes)
      return Bytes.takeError();
    if (Error Failed = readMachineCode(*Bytes, Result.Kernels))
      return Failed;
    if (Shelf) {
      // Relocatable code runs only once linked; it stays empty if it cannot be.
      Runnable =
          Flags.Relocatable
              ? expectedToOptional(readFile(Cubin + ".linked")).value_or("")
              : *Bytes;
      Results.store(Key + "-cubin", *Runnable);
    }
    return Result;
  };
  auto Result = runCached(Key, !Shelf || Runnable, Compiler, Source, Edited,
                          Results, Run);
  if (!Result || !Result->Succeeded || !Runnable || Runnable->empty())
    return Result;
  const std::string Kept =
      Shelf->path(Digest().add(*Runnable).hex() + ".cubin");
  if (Error Failed = replaceFile(Kept, *Runnable))
    return Failed;
  auto InitialData = hashInitialData(*Runnable);
  if (!InitialData)
    return InitialData.takeError();
  for (auto &[Symbol, Used] : Result->Kernels) {
    Used.CubinPath = Kept;
    Used.Symbol = Symbol;
    Used.InitialData = *InitialData;
  }
  return Result;
}

Expected<Compilation> compileWholeUnit(const Nvcc &Compiler, const Unit &Source,
                                       const Sources &Edited,
                                       const Cache &Results) {
  auto Run = [&](std::vector<std::string> Command,
                 const ScratchDirectory &Scratch) -> Expected<Compilation> {
    const std::string Rule = Scratch.path("unit.d");
    append_values(Command, "-c", "-MD", "-MF", Rule, "-o",
                  Scratch.path("unit.o"));
    auto Process = runProcess(Command);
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
      if (Edited.contains(realPath(Read)))
        return failure("cannot measure an edit to '{0}', which is included by "
                       "its absolute path",
                       Read);
    return Result;
  };
  return runCached(keyOf("whole", Compiler, Source, Edited), true, Compiler,
                   Source, Edited, Results, Run);
}

} // namespace regtrim
