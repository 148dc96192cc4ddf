// Runs nvdisasm once for lines and once for live ranges, and caches both.
#include "regtrim/Toolchain/Disassembly.h"

#include "CubinSections.h"
#include "regtrim/Support/Archive.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Parallel.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace regtrim {

REGTRIM_FIELDS(Disassembly, WithLines, WithRanges, ParameterOffset, Spills)

namespace {

using ByKernel = std::map<std::string, Disassembly>;

void splitByKernel(StringRef Listing, std::string Disassembly::*Part,
                   ByKernel &Kernels) {
  for (const StringRef Section : split(Listing, "\t.section\t.text."))
    if (const auto Found = Kernels.find(Section.split(',').first.str());
        Found != Kernels.end())
      Found->second.*Part = Section;
}

Expected<ByKernel> run(const std::string &Nvdisasm, StringRef Cubin,
                       const std::set<std::string> &Symbols,
                       ListingOptions Wanted) {
  auto File =
      object::ObjectFile::createELFObjectFile(MemoryBufferRef(Cubin, "cubin"));
  if (!File)
    return File.takeError();
  ByKernel Kernels;
  std::vector<std::string> Indices;
  for (const object::SymbolRef &Each : (*File)->symbols())
    if (const std::string Name(expectedToOptional(Each.getName()).value_or(""));
        Symbols.contains(Name) && Kernels.try_emplace(Name).second)
      Indices.push_back(utostr(Each.getRawDataRefImpl().d.b));
  for (auto &[Name, Attributes] : readAttributes(**File))
    if (const auto Found = Kernels.find(Name); Found != Kernels.end()) {
      Found->second.ParameterOffset = Attributes.ParameterOffset;
      Found->second.Spills = std::move(Attributes.Spills);
    }

  auto Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  const std::string Path = Scratch->path("unit.cubin");
  if (Error Failed = replaceFile(Path, Cubin))
    return Failed;
  const char *const Modes[] = {"--print-line-info-inline",
                               "--life-range-mode=narrow"};
  std::vector<ProcessResult> Runs(1 + Wanted.HasRanges);
  forEachInParallel(Wanted.Jobs, Runs.size(), [&](size_t Number) {
    std::vector<std::string> Command = {Nvdisasm, "--print-code", Modes[Number],
                                        Path};
    if (Wanted.HasPtxLines && !Number)
      Command.emplace_back("--print-line-info-ptx");
    if (!Wanted.HasCallees)
      append_values(Command, "-fun", join(Indices, ","));
    if (Error Failed = runProcess(Command).moveInto(Runs[Number]))
      Runs[Number].Messages = toString(std::move(Failed));
  });
  for (const ProcessResult &Each : Runs)
    if (!Each.Succeeded)
      return failure("'{0}' failed: {1}", Nvdisasm,
                     StringRef(Each.Messages).trim());
  splitByKernel(Runs[0].Output, &Disassembly::WithLines, Kernels);
  if (Wanted.HasCallees)
    for (Disassembly &Each : make_second_range(Kernels))
      Each.WithLines = Runs[0].Output;
  if (Wanted.HasRanges)
    splitByKernel(Runs[1].Output, &Disassembly::WithRanges, Kernels);
  return Kernels;
}

} // namespace

std::string findNvdisasm(StringRef ToolDirectory, StringRef HelperDirectory) {
  for (const auto &Found :
       {sys::findProgramByName("nvdisasm", {ToolDirectory}),
        sys::findProgramByName("nvdisasm"),
        sys::findProgramByName("nvdisasm", {HelperDirectory})})
    if (Found)
      return *Found;
  return "";
}

Expected<ByKernel> disassemble(const std::string &Nvdisasm, StringRef Cubin,
                               const std::set<std::string> &Kernels,
                               const Cache &Results, ListingOptions Wanted) {
  const std::string Key = Digest()
                              .add(Wanted.HasRanges ? "disassembly" : "listing")
                              .add(Wanted.HasCallees ? "all" : "")
                              .add(Wanted.HasPtxLines ? "ptx" : "")
                              .add(Nvdisasm)
                              .add(stampOf(Nvdisasm))
                              .add(Cubin)
                              .add(join(Kernels, " "))
                              .hex();
  if (auto Stored = unarchive<ByKernel>(Results.load(Key).value_or("")))
    return std::move(*Stored);
  auto Made = run(Nvdisasm, Cubin, Kernels, Wanted);
  if (Made)
    Results.store(Key, archive(*Made));
  return Made;
}

} // namespace regtrim
