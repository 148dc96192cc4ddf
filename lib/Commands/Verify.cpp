// `verify` measures an old and a new version, and compares their kernels. The
// two are files, or the work tree and a revision or a patch.
#include "regtrim/Commands/Commands.h"
#include "regtrim/Measure/OtherVersion.h"
#include "regtrim/Optimize/Fixer.h"
#include "regtrim/Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace regtrim {

Expected<Report> verifyEdit(const std::string &OldFile,
                            const std::string &NewFile, const Options &Common) {
  for (const std::string &File : {OldFile, NewFile})
    if (sys::fs::is_directory(File))
      return failure("verify compares two files, and '{0}' is a directory",
                     File);
  auto MeasureFile = [&](const std::string &File, MeasureStep Measure) {
    auto Base = loadKernels({.Kind = Report::Command::Verify,
                             .Paths = {File},
                             .Versions = {OldFile, NewFile},
                             .HasOtherVersion = true},
                            Common, BrokenFiles::Fail);
    return Base ? Measure(std::move(*Base)) : Base.takeError();
  };
  return catching([&]() -> Expected<Report> {
    auto New = MeasureFile(NewFile, measureChanged);
    if (!New)
      return New.takeError();
    auto Old = MeasureFile(OldFile, measureAndSweep);
    if (!Old)
      return Old.takeError();
    return compareVersions(*Old, *New);
  });
}

/// Fails unless every file of the work tree is measured.
static Expected<MeasuredVersion> measureAll(ArrayRef<std::string> Paths,
                                            const Options &Common,
                                            MeasureStep Measure) {
  auto Work = measureWorkTree({.Paths = Paths, .HasOtherVersion = true}, Common,
                              Measure);
  if (Work && !Work->Result.Errors.empty())
    return failure("{0}", join(Work->Result.Errors, "\n"));
  return Work;
}

Expected<Report> verifyRevision(ArrayRef<std::string> Paths,
                                const std::string &Revision,
                                const Options &Common) {
  return catching([&]() -> Expected<Report> {
    auto New = measureAll(Paths, Common, measureChanged);
    if (!New)
      return New.takeError();
    auto Old = measureRevision(*New->Base, Revision, measureAndSweep);
    if (!Old)
      return Old.takeError();
    auto Result = compareVersions(Old->Kernels, *New);
    if (Result)
      reportExtras(
          *Old,
          /*HasNewKernels=*/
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
        Common, measureAndSweep);
    if (!Old)
      return Old.takeError();
    auto New = measureOtherVersion(*Old->Base, *Edits, "with the patch",
                                   measureChanged);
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
