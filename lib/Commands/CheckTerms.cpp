// Works out which kernels of a baseline a run covers, and reads and writes it.
#include "CheckTerms.h"

#include "regtrim/Git/Git.h"
#include "regtrim/Support/Archive.h"
#include "regtrim/Support/DurableFile.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

static Coverage coverageOf(const CodeBase &Base, const std::string &File) {
  const BuildPlan &Plan = Base.Plan;
  const bool IsNamed = Plan.isNamed(File);
  if (IsNamed && Base.Common.Since.empty())
    return Coverage::Covered;
  if (!sys::fs::exists(File))
    return IsNamed ? Coverage::Covered : Coverage::Partly;
  const auto Readers = Base.Units.readersOf(File);
  auto IsRequested = [&](size_t Number) {
    return Base.Units[Number].IsRequested;
  };
  if (none_of(Readers, IsRequested))
    return Coverage::Outside;
  // Without a database, files that are not named may include a header too.
  return all_of(Readers, IsRequested) && !Base.InputsOfUnread.contains(File) &&
                 (IsNamed || !Plan.Database.empty())
             ? Coverage::Covered
             : Coverage::Partly;
}

Scope scopeOf(const CodeBase &Base, const Baseline &Earlier) {
  Scope Run = {.KernelPatterns = Base.Common.KernelPatterns};
  if (!Base.Common.Architectures.empty())
    for (const ProjectUnit &Each : Base.Units)
      if (!is_contained(Run.Architectures, Each.Source.Arch.Real))
        Run.Architectures.push_back(Each.Source.Arch.Real);
  for (const KernelRecord &Each : Earlier.Kernels)
    if (const Coverage Covers = coverageOf(Base, Each.File);
        Covers != Coverage::Covered)
      Run.Files[Each.File] = Covers;
  Run.OmitsFiles = Run.OnlyChanged = !Base.Common.Since.empty();

  // Directories that hold all the sources stand for their headers elsewhere.
  const bool HasAllSources =
      Base.Plan.Database.empty() && !Run.OnlyChanged &&
      all_of(Base.Plan.NamedPaths,
             [](StringRef Place) { return sys::fs::is_directory(Place); }) &&
      none_of(Run.Files, [](const auto &Entry) {
        return Entry.second == Coverage::Outside ||
               Entry.first.ends_with(".cu");
      });
  if (HasAllSources)
    Run.Files.clear();
  return Run;
}

/// Where the paths in the baseline start.
static std::string baselineRoot(const CheckTerms &Terms) {
  return projectRoot(sys::path::parent_path(Terms.BaselineFile), Terms.Source);
}

Expected<Baseline> readBaseline(const CheckTerms &Terms,
                                std::vector<std::string> &Warnings) {
  const std::string Name = displayPath(Terms.BaselineFile);
  if (!sys::fs::exists(Terms.BaselineFile)) {
    if (Terms.Updates)
      return Baseline();
    return failure("there is no baseline '{0}': write one with "
                   "--update-baseline, or compare with a revision by --base",
                   Name);
  }
  if (Terms.Updates && !sys::fs::is_regular_file(Terms.BaselineFile))
    return failure("cannot update '{0}', which is no regular file", Name);
  auto Text = readFile(Terms.BaselineFile);
  if (!Text)
    return Text.takeError();
  auto Stored = parseBaseline(*Text, Name, baselineRoot(Terms));
  if (Stored || !Terms.Updates || !isDamagedBaseline(*Text))
    return Stored;
  consumeError(Stored.takeError());
  if (!Text->empty())
    Warnings.push_back(formatv(
        "'{0}' was damaged, and now holds only the kernels of this run", Name));
  return Baseline();
}

Expected<CheckResult> judgeOrUpdate(Report Measured, const GatePolicy &Wanted,
                                    const CheckTerms &Terms) {
  CheckResult Result;
  if (!Terms.Updates) {
    Result.Gate = evaluateGate(std::move(Measured), Wanted);
  } else if (!Measured.Errors.empty()) {
    return failure("{0}\nThe baseline is left as it was.",
                   join(Measured.Errors, "\n"));
  } else {
    auto Next = updatedBaseline(Measured, Wanted);
    if (!Next)
      return Next.takeError();
    // If this fails, so does the write, which says why.
    std::ignore = sys::fs::create_directories(
        sys::path::parent_path(absolutePath(Terms.BaselineFile)));
    if (Error Failed = saveFile(Terms.BaselineFile,
                                printBaseline(*Next, baselineRoot(Terms))))
      return Failed;
    Result = {{std::move(Measured)}, Terms.BaselineFile, Next->Kernels.size()};
  }
  Result.Gate.Reference = displayPath(Terms.BaselineFile);
  Result.Gate.Root = projectRoot(realPath("."), Terms.Source);
  return Result;
}

REGTRIM_FIELDS(KernelSettings, MaxRegisters, MinBlocks, BlockSize)
REGTRIM_FIELDS(Scope, Files, KernelPatterns, Architectures, OmitsFiles,
               OnlyChanged)
REGTRIM_FIELDS(CheckTerms, BaselineFile, SettingsFile, Source, Budget, Run,
               Updates)

/// Lets shards run in checkouts of their own.
static void mapPaths(CheckTerms &Terms,
                     function_ref<std::string(StringRef)> Map) {
  for (std::string *Path :
       {&Terms.BaselineFile, &Terms.SettingsFile, &Terms.Source})
    if (!Path->empty())
      *Path = Map(*Path);
  for (const auto &[File, Covers] : std::exchange(Terms.Run.Files, {}))
    Terms.Run.Files[Map(File)] = Covers;
}

std::string encodeTerms(CheckTerms Terms) {
  mapPaths(Terms, [Here = realPath(".")](StringRef Path) {
    return Path == Here ? "." : displayPath(Path);
  });
  return encodeBase64(archive(Terms));
}

std::optional<CheckTerms> decodeTerms(StringRef Encoded) {
  auto Terms = unarchive<CheckTerms>(fromBase64(Encoded));
  if (Terms)
    mapPaths(*Terms,
             [](StringRef Path) { return resolveIn(realPath("."), Path); });
  return Terms;
}

} // namespace regtrim
