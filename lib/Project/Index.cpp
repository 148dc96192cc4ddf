// Builds the index of a code base. It also looks beyond what Clang has parsed,
// for inactive branches and for C and C++ files that may launch a kernel.
#include "HostUsers.h"
#include "LoadSteps.h"
#include "NeededEntries.h"
#include "regtrim/Frontend/UnitFacts.h"
#include "regtrim/Project/IncludeWalk.h"
#include "regtrim/Support/Files.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

static void findLaunchFiles(CodeBase &Base, ArrayRef<UnitFacts> Parses) {
  for (const UnitFacts &Read : Parses) {
    std::multimap<StringRef, const FunctionId *> BySignature;
    for (const UnitSummary::Instance &Kernel : Read.Summary.Instances)
      BySignature.emplace(Kernel.Name.Signature, &Kernel.Kernel);
    for (const Launch &Site : Read.Summary.Launching.Launches)
      for (const FunctionId *Kernel : make_second_range(
               make_range(BySignature.equal_range(Site.Signature))))
        Base.LaunchFiles[*Kernel].insert(Site.Where.File);
  }
}

/// How sure it is that the index has every launch.
static UnitCoverage coverageOf(const CodeBase &Base,
                               ArrayRef<UnitFacts> Parses) {
  // The shards of a report compile different units, and must agree. What Clang
  // reads without an error has no unseen launch.
  const bool SeesAll = all_of(zip(Base.Units, Parses), [&](const auto &Both) {
    const auto &[Each, Read] = Both;
    const bool IsClean = !Each.Source.UserFiles.empty() && !Read.HasErrors;
    return Each.WhyUnparsed.empty() &&
           (Each.Problem.empty() ||
            (IsClean && Base.Asked.Kind != Report::Command::Fix));
  });
  const bool IsWhole =
      !Base.Plan.Database.empty() &&
      none_of(Base.Plan.Entries, std::mem_fn(&BuildEntry::HasCopiedCommand));
  return !SeesAll  ? UnitCoverage::Open
         : IsWhole ? UnitCoverage::Database
                   : UnitCoverage::IfMain;
}

/// If a header's kernels are asked for, each of their trials compiles all its
/// readers anyway.
static void leaveCommonHelpers(CodeBase &Base) {
  std::set<std::string> Files = Base.CommonHeaders;
  for (const FunctionId &Kernel : make_first_range(Base.Index.Kernels))
    if (const std::string &File = Base.Index.Functions.at(Kernel).Where.File;
        Base.Plan.isNamed(File))
      Files.erase(File);
  for (FunctionInfo &Each : make_second_range(Base.Index.Functions))
    if (Each.Editable.isLegal() && Files.contains(Each.Where.File) &&
        !Base.Plan.isLibrary(Each.Where.File))
      Each.Editable = refused(
          formatv("more than {0} files include its header, and each trial "
                  "would compile them all; name the header, or pass "
                  "--effort high",
                  MostReadersOfHelper)
              .str());
}

void indexUnits(CodeBase &Base, MutableArrayRef<UnitFacts> Parses) {
  StringSet<> Launchable;
  for (const UnitFacts &Read : Parses)
    for (const UnitSummary::Instance &Kernel : Read.Summary.Instances)
      if (!Read.Summary.Private.contains(Kernel.Kernel) &&
          Base.Units.reads(Read.Summary.Functions.at(Kernel.Kernel).Where.File))
        Launchable.insert(Kernel.Name.Bare);
  UnitSummary Outside;
  auto AddUse = [&](const std::string &Name, StringRef Who,
                    const Location &Where) {
    Outside.Launching.OtherUses.try_emplace(
        Name, formatv("{0} names it at {1}:{2}", Who, displayPath(Where.File),
                      Where.Line));
  };
  // A unit's own parse knows only the kernels that its active text declares.
  for (const UnitFacts &Read : Parses) {
    StringSet<> Own;
    for (const UnitSummary::Instance &Kernel : Read.Summary.Instances)
      Own.insert(Kernel.Name.Bare);
    for (const auto &[File, Words] : Read.Skipped)
      for (const auto &[Name, Line] : Words)
        if (Own.contains(Name) || Launchable.contains(Name))
          AddUse(Name, "code that this build leaves out", {File, Line});
  }

  // C and C++ can launch a kernel through its address.
  auto IsOwn = [&](const std::string &File) {
    return Base.Units.reads(File) ||
           (isWithin(File, Base.Plan.Root) && !Base.Plan.isLibrary(File));
  };
  IncludeWalk Host({.Unsaved = Base.Common.Unsaved,
                    .Names = std::move(Launchable),
                    .SkipsCudaOnly = true,
                    .IsOwn = IsOwn});
  Base.Tools->Status.announce("reading the files that are not CUDA");
  for (const BuildEntry &Each : Base.Plan.HostEntries)
    Host.add(Each);
  for (const auto &[File, Visit] : Host.Visited)
    if (!Base.Units.reads(File))
      for (const auto &[Name, Line] : Visit.Contents.Mentions)
        AddUse(Name, "code that is not CUDA", {File, Line});

  std::vector<UnitSummary> Summaries;
  Summaries.reserve(Parses.size() + 1);
  for (UnitFacts &Read : Parses)
    Summaries.push_back(std::move(Read.Summary));
  Summaries.push_back(std::move(Outside));
  Base.Index = buildIndex(
      Summaries, coverageOf(Base, Parses),
      [&](const KernelName &Name) { return statedBlockSize(Base, Name); });
  for (const auto [Read, Summary] : zip_first(Parses, Summaries))
    Read.Summary = std::move(Summary);

  findLaunchFiles(Base, Parses);
  leaveCommonHelpers(Base);
  HostUsers Users(Base, Parses, Host);
  Base.Policy.forbidHostCode(Host, std::bind_front(&HostUsers::check, &Users));
  Base.Policy.forbidInputsOfFailures(Base.Common.Unsaved);
}

} // namespace regtrim
