// Reads a compiled file, disassembles it, and translates its kernels.
#include "CompiledFile.h"

#include "regtrim/Equivalence/Translate.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Process.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

Expected<CompiledFile> CompiledFile::read(const std::string &Stem,
                                          bool ReadsSass) {
  CompiledFile File;
  if (Error Failed = readFile(Stem + ".ptx").moveInto(File.Ptx))
    return Failed;
  if (!ReadsSass)
    return File;
  if (Error Failed = readFile(Stem + ".cubin").moveInto(File.Cubin))
    return Failed;
  auto Printed = runProcess({"nvdisasm", "--print-code",
                             "--print-line-info-inline", Stem + ".cubin"});
  if (!Printed)
    return Printed.takeError();
  if (!Printed->Succeeded)
    return failure("nvdisasm failed: {0}", Printed->Messages);
  File.Listing = std::move(Printed->Output);
  return File;
}

std::vector<std::string> CompiledFile::kernels() const {
  std::vector<std::string> Symbols;
  for (const StringRef Rest : drop_begin(split(Ptx, ".entry ")))
    Symbols.emplace_back(Rest.substr(0, Rest.find_first_of("(\n")));
  return Symbols;
}

Expected<emu::TranslatedBuild> CompiledFile::translate(StringRef Kernel) const {
  auto UserFile = [](StringRef Path) {
    return Path.contains("/targets/") ? "" : Path.str();
  };
  emu::TranslatedBuild Build = {.WhyNoSass = "the machine code was not read"};
  if (Error Failed = emu::translatePtx(PtxModule(Ptx, UserFile), Kernel)
                         .moveInto(Build.Ptx))
    return Failed;
  if (!Listing.empty())
    if (Error Failed =
            emu::translateSass(Listing, Cubin, Kernel, Build.Ptx, UserFile)
                .moveInto(Build.Sass))
      Build.WhyNoSass = toString(std::move(Failed));
  return Build;
}

} // namespace regtrim
