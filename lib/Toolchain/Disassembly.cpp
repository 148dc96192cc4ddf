#include "regtrim/Toolchain/Disassembly.h"

#include "regtrim/Support/Archive.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Parallel.h"
#include "regtrim/Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace regtrim {

REGTRIM_FIELDS(Disassembly, WithLines, WithRanges, ParameterOffset, Spills)

namespace {

using ByKernel = std::map<std::string, Disassembly>;

/// A kernel's `.nv.info` is a list of attributes, each of a format, a name, and
/// two bytes that are either its value or the size of its value.
void readAttributes(StringRef Section, Disassembly &Into) {
  constexpr uint8_t SizedFormat = 4, ParameterBank = 0x0a, Annotations = 0x55;
  constexpr uint32_t SpillOrReload = 1;
  const DataExtractor Bytes(Section, /*IsLittleEndian=*/true, 8);
  for (uint64_t At = 0; Bytes.isValidOffsetForDataOfSize(At, 4);) {
    const uint8_t Format = Bytes.getU8(&At), Name = Bytes.getU8(&At);
    const uint16_t Size = Bytes.getU16(&At);
    if (Format != SizedFormat)
      continue;
    const uint64_t End = At + Size;
    if (Name == ParameterBank) {
      Bytes.getU32(&At);
      Into.ParameterOffset = Bytes.getU16(&At);
    }
    if (Name == Annotations)
      while (At < End && Bytes.getU32(&At) == SpillOrReload)
        Into.Spills.insert(Bytes.getU32(&At));
    At = End;
  }
}

void shareOut(StringRef Listing, std::string Disassembly::*Part,
              ByKernel &Kernels) {
  for (const StringRef Section : split(Listing, "\t.section\t.text."))
    if (const auto Found = Kernels.find(Section.split(',').first.str());
        Found != Kernels.end())
      Found->second.*Part = Section;
}

Expected<ByKernel> run(const std::string &Nvdisasm, StringRef Cubin,
                       const std::set<std::string> &Symbols, unsigned Jobs) {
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
  for (const object::SectionRef &Each : (*File)->sections())
    if (StringRef Name = expectedToOptional(Each.getName()).value_or("");
        Name.consume_front(".nv.info.") && Kernels.contains(Name.str()))
      readAttributes(expectedToOptional(Each.getContents()).value_or(""),
                     Kernels[Name.str()]);

  auto Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  const std::string Path = Scratch->path("unit.cubin");
  if (Error Failed = replaceFile(Path, Cubin))
    return Failed;
  const char *const Modes[] = {"--print-line-info-inline",
                               "--life-range-mode=narrow"};
  ProcessResult Runs[2];
  forEachInParallel(Jobs, 2, [&](size_t Number) {
    if (Error Failed = runProcess({Nvdisasm, "--print-code", Modes[Number],
                                   "-fun", join(Indices, ","), Path})
                           .moveInto(Runs[Number]))
      Runs[Number].Messages = toString(std::move(Failed));
  });
  for (const ProcessResult &Each : Runs)
    if (!Each.Succeeded)
      return failure("'{0}' failed: {1}", Nvdisasm,
                     StringRef(Each.Messages).trim());
  shareOut(Runs[0].Output, &Disassembly::WithLines, Kernels);
  shareOut(Runs[1].Output, &Disassembly::WithRanges, Kernels);
  return Kernels;
}

} // namespace

std::string findNvdisasm(StringRef ToolDirectory) {
  for (const auto &Found : {sys::findProgramByName("nvdisasm", {ToolDirectory}),
                            sys::findProgramByName("nvdisasm")})
    if (Found)
      return *Found;
  return "";
}

Expected<ByKernel> disassemble(const std::string &Nvdisasm, StringRef Cubin,
                               const std::set<std::string> &Kernels,
                               const Cache &Results, unsigned Jobs) {
  const std::string Key = Digest()
                              .add("disassembly")
                              .add(Nvdisasm)
                              .add(stampOf(Nvdisasm))
                              .add(Cubin)
                              .add(join(Kernels, " "))
                              .hex();
  if (auto Stored = unarchive<ByKernel>(Results.load(Key).value_or("")))
    return std::move(*Stored);
  auto Made = run(Nvdisasm, Cubin, Kernels, Jobs);
  if (Made)
    Results.store(Key, archive(*Made));
  return Made;
}

} // namespace regtrim
