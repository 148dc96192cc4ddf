// Compiles with line information, and keeps the PTX and the cubin.
#include "regtrim/Toolchain/Compile.h"

#include "KeptResults.h"
#include "regtrim/Support/Archive.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Toolchain/Cubin.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {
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
  auto Command = Source.commandWith(Source.readFrom(Edited), Made.OverlayRoot);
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
