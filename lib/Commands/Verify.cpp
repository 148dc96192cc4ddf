// verify --base and verify --patch.
#include "regtrim/Commands/Check.h"
#include "regtrim/Measure/OtherVersion.h"
#include "regtrim/Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace regtrim {

static Expected<Measured> measureAll(ArrayRef<std::string> Paths,
                                     const Options &Common, bool IsOriginal) {
  auto Work =
      measureWorkTree(Paths, Common, IsOriginal, /*HasOtherVersion=*/true);
  if (Work && !Work->Result.Errors.empty())
    return failure("{0}", join(Work->Result.Errors, "\n"));
  return Work;
}

Expected<Report> verifyRevision(ArrayRef<std::string> Paths,
                                const std::string &Revision,
                                const Options &Common) {
  return catching([&]() -> Expected<Report> {
    auto New = measureAll(Paths, Common, false);
    if (!New)
      return New.takeError();
    auto Old = measureRevision(*New->Base, Revision);
    if (!Old)
      return Old.takeError();
    auto Result = compareVersions(Old->Kernels, *New);
    if (Result)
      reportExtras(
          *Old,
          any_of(Result->Kernels,
                 [](const KernelReport &Each) { return !Each.Before; }),
          *Result);
    return Result;
  });
}

/// With no database, only a search of all the sources finds a header's readers.
static std::vector<std::string> pathsFor(const TreeEdits &Edits) {
  const auto Files = make_first_range(Edits.Files);
  if (all_of(Files, [](StringRef File) {
        return File.ends_with(".cu") && sys::fs::exists(File);
      }))
    return {map_iterator(Files.begin(), displayPath),
            map_iterator(Files.end(), displayPath)};
  return {Edits.Root == realPath(".") ? "." : Edits.Root};
}

Expected<Report> verifyPatch(ArrayRef<std::string> Paths,
                             const std::string &PatchFile,
                             const Options &Common) {
  return catching([&]() -> Expected<Report> {
    auto Edits = editsOfPatch(PatchFile);
    if (!Edits)
      return Edits.takeError();
    auto Old = measureAll(
        Paths.empty() && !hasDatabase(Common) ? pathsFor(*Edits) : Paths.vec(),
        Common, true);
    if (!Old)
      return Old.takeError();
    auto New = measureOtherVersion(*Old->Base, std::move(*Edits),
                                   "with the patch", false);
    if (!New)
      return New.takeError();
    if (!New->ErrorsOfExtras.empty())
      return failure("{0}", join(New->ErrorsOfExtras, "\n"));
    if (!New->ReadsAnEdit)
      return failure("the patch '{0}' changes no file that is compiled here",
                     PatchFile);
    if (New->Kernels.Result.Kernels.empty())
      return failure("the patch '{0}' leaves no kernel to compare", PatchFile);
    return compareVersions(*Old, New->Kernels);
  });
}

} // namespace regtrim
