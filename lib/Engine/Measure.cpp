// The commands that only measure: report and verify.
#include "Project.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

static Expected<Report> measureFiles(ArrayRef<std::string> Paths,
                                     const Options &Common,
                                     Report::Command Kind,
                                     ArrayRef<std::string> ExtraFlags = {}) {
  auto Loaded = Project::load(Paths, Common, ExtraFlags);
  if (!Loaded)
    return Loaded.takeError();
  const Project &Files = **Loaded;
  if (Error Failed = Files.check(/*Strict=*/Kind != Report::Command::Report))
    return Failed;
  Report Result = Files.newReport(Kind);
  for (const size_t Number : Files.selectedInstances())
    Result.Kernels.push_back(Files.describe(Number));
  return Result;
}

Expected<Report> reportKernels(ArrayRef<std::string> Paths,
                               const Options &Common) {
  return measureFiles(Paths, Common, Report::Command::Report);
}

/// The one kernel of \p Kernels that is still unpaired and shares \p Part of
/// its name with \p Other, or null.
static KernelReport *onlyMatch(std::vector<KernelReport> &Kernels,
                               const KernelReport &Other,
                               std::string KernelReport::*Part) {
  return find_singleton<KernelReport>(Kernels, [&](KernelReport &Each, bool) {
    const bool Matches = Each.Before && !Each.After &&
                         Each.Arch == Other.Arch && Each.*Part == Other.*Part;
    return Matches ? &Each : nullptr;
  });
}

Expected<Report> verifyEdit(const std::string &OldFile,
                            const std::string &NewFile, const Options &Common) {
  for (const std::string &File : {OldFile, NewFile})
    if (sys::fs::is_directory(File))
      return failure("verify compares two files, and '{0}' is a directory",
                     File);
  auto Result = measureFiles(OldFile, Common, Report::Command::Verify);
  if (!Result)
    return Result;
  // An edited copy kept elsewhere still finds the original's headers.
  const std::string OldFolder =
      sys::path::parent_path(absolutePath(OldFile)).str();
  auto New = measureFiles(NewFile, Common, Report::Command::Verify,
                          {"-I" + OldFolder});
  if (!New)
    return New;

  // A kernel whose parameters changed is still the same kernel.
  for (const auto Part : {&KernelReport::Signature, &KernelReport::Name})
    for (KernelReport &Next : New->Kernels) {
      KernelReport *Old = onlyMatch(Result->Kernels, Next, Part);
      if (!Old || onlyMatch(New->Kernels, Next, Part) != &Next)
        continue;
      Next.After = std::exchange(Next.Before, Old->Before);
      Next.BlockBefore = Old->Block;
      *Old = Next;
    }
  for (KernelReport &Next : New->Kernels)
    if (!Next.After) {
      std::swap(Next.Before, Next.After);
      Result->Kernels.push_back(std::move(Next));
    }
  for (std::string &Warning : New->Warnings)
    if (!is_contained(Result->Warnings, Warning))
      Result->Warnings.push_back(std::move(Warning));
  return Result;
}

} // namespace regtrim
