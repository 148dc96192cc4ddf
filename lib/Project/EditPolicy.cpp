// What lies beyond the units that Clang has read: who else may launch a kernel,
// and which text must therefore stay as it is.
#include "regtrim/Project/CodeBase.h"
#include "regtrim/Project/IncludeWalk.h"
#include "regtrim/Support/Paths.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

std::string CodeBase::whyFrozen(const std::string &File) const {
  if (Plan.Settings.excludes(File))
    return ("its file is excluded in " + ConfigFileName).str();
  if (Plan.isThirdParty(File))
    return "it is third-party code";
  if (Plan.isGenerated(File))
    return "its file is in the build directory";
  if (Scans.isSystemHeader(File))
    return "another file reads it as a system header";
  if (const auto Found = Frozen.find(File); Found != Frozen.end())
    return Found->second;
  return MainFiles.contains(File) ? "" : WhyHeadersFrozen;
}

void CodeBase::freezeFailures() {
  IncludeWalk Unscanned({}, /*AsHost=*/false,
                        [](const std::string &) { return false; });
  Unscanned.Unsaved = Common.Unsaved;
  for (const auto [Each, Read] : zip(Members, Readings)) {
    if (Each.Problem.empty() && Each.Unparsed.empty())
      continue;
    const std::string &Main = Plan.Entries[Each.EntryNumber].Real;
    const StringRef Fault = Each.Problem.empty()    ? "Clang cannot parse"
                            : Read.TooLarge.empty() ? "does not compile"
                                                    : "is too large";
    const std::string Why =
        formatv("'{0}', which {1}, may include it", Each.Source.Name, Fault);
    Frozen.try_emplace(Main, Each.Problem.empty()
                                 ? Each.Unparsed
                                 : ("its file " + Fault).str());
    for (const std::string &File : Each.Source.UserFiles)
      Frozen.try_emplace(File, Why);
    if (!Each.Source.UserFiles.empty())
      continue;
    // A header that is missing now may include any other.
    if (WhyHeadersFrozen.empty())
      WhyHeadersFrozen = Why;
    Unscanned.add(Plan.Entries[Each.EntryNumber]);
  }
  for (const auto &[File, Visit] : Unscanned.Visited)
    Frozen.try_emplace(File, formatv("'{0}', which does not compile, may "
                                     "include it",
                                     Visit.From));

  markFrozenFunctions();
}

void CodeBase::freezeAllBut(const std::string &File, const std::string &Why) {
  for (const std::string &Other : make_first_range(Readers))
    if (Other != File)
      Frozen.try_emplace(Other, Why);
  markFrozenFunctions();
}

void CodeBase::markFrozenFunctions() {
  std::map<std::string, std::string> Reasons;
  for (FunctionInfo &Function : make_second_range(Index.Functions)) {
    const auto [Known, IsNew] = Reasons.try_emplace(Function.Where.File);
    if (IsNew)
      Known->second = whyFrozen(Function.Where.File);
    if (Function.NotEditable.empty())
      Function.NotEditable = Known->second;
  }
}

void CodeBase::findLaunchFiles() {
  for (const UnitFacts &Read : Readings) {
    std::multimap<StringRef, const FunctionId *> BySignature;
    for (const UnitSummary::Instance &Kernel : Read.Summary.Instances)
      BySignature.emplace(Kernel.Name.Signature, &Kernel.Kernel);
    for (const Launch &Site : Read.Summary.Survey.Launches)
      for (const FunctionId *Kernel : make_second_range(
               make_range(BySignature.equal_range(Site.Signature))))
        LaunchFiles[*Kernel].insert(Site.Where.File);
  }
}

void CodeBase::buildIndex() {
  StringSet<> Launchable;
  for (const UnitFacts &Read : Readings)
    for (const UnitSummary::Instance &Kernel : Read.Summary.Instances)
      if (!Read.Summary.Private.contains(Kernel.Kernel) &&
          Readers.contains(Read.Summary.Functions.at(Kernel.Kernel).Where.File))
        Launchable.insert(Kernel.Name.Bare);
  UnitSummary Outside;
  auto AddRoute = [&](const std::string &Name, StringRef Who,
                      const Location &Where) {
    Outside.Survey.OtherRoutes.try_emplace(
        Name, formatv("{0} names it at {1}:{2}", Who, displayPath(Where.File),
                      Where.Line));
  };
  // A unit's own survey knows only the kernels that its active text declares.
  for (const UnitFacts &Read : Readings) {
    StringSet<> Own;
    for (const UnitSummary::Instance &Kernel : Read.Summary.Instances)
      Own.insert(Kernel.Name.Bare);
    for (const auto &[File, Words] : Read.Skipped)
      for (const auto &[Name, Line] : Words)
        if (Own.contains(Name) || Launchable.contains(Name))
          AddRoute(Name, "code that this build leaves out", {File, Line});
  }

  // C and C++ can launch a kernel through its address.
  IncludeWalk Host(std::move(Launchable), /*AsHost=*/true,
                   [&](const std::string &File) {
                     return Readers.contains(File) ||
                            (isWithin(File, Plan.Root) && !isLibrary(File));
                   });
  Host.Unsaved = Common.Unsaved;
  Status.announce("reading the files that are not CUDA");
  for (const BuildEntry &Each : Plan.HostEntries)
    Host.add(Each);
  for (const auto &[File, Visit] : Host.Visited)
    if (!Readers.contains(File))
      for (const auto &[Name, Line] : Visit.Contents.Mentions)
        AddRoute(Name, "code that is not CUDA", {File, Line});

  // The shards of a report compile different units, and must agree. What Clang
  // reads without an error has no unseen launch.
  const bool SeesAll = all_of(zip(Members, Readings), [&](const auto &Both) {
    const auto &[Each, Read] = Both;
    const bool IsClean = !Each.Source.UserFiles.empty() && !Read.HasErrors;
    return Each.Unparsed.empty() &&
           (Each.Problem.empty() ||
            (IsClean && Asked.Kind != Report::Command::Fix));
  });
  const bool IsWhole =
      !Plan.Database.empty() &&
      none_of(Plan.Entries, std::mem_fn(&BuildEntry::IsBorrowed));
  const Closure Extent = !SeesAll  ? Closure::Open
                         : IsWhole ? Closure::Database
                                   : Closure::IfMain;
  std::vector<UnitSummary> Summaries;
  Summaries.reserve(Readings.size() + 1);
  for (UnitFacts &Read : Readings)
    Summaries.push_back(std::move(Read.Summary));
  Summaries.push_back(std::move(Outside));
  Index = regtrim::buildIndex(Summaries, Extent, [&](const KernelName &Name) {
    return statedSize(Name);
  });
  for (const auto [Read, Summary] : zip_first(Readings, Summaries))
    Read.Summary = std::move(Summary);

  findLaunchFiles();
  freezeForHost(Host);
  freezeFailures();
}

/// C and C++ compile a header's functions in ways that nothing here checks.
void CodeBase::freezeForHost(const IncludeWalk &Host) {
  auto WhyHostSees = [](const std::string &From) -> std::string {
    return formatv("'{0}', which is not compiled as CUDA, may include it",
                   From);
  };
  if (!Host.Unbounded.empty())
    WhyHeadersFrozen = WhyHostSees(Host.Unbounded);
  std::set<std::string> HaveEditable;
  for (FunctionInfo &Function : make_second_range(Index.Functions)) {
    const auto Seen = Host.Visited.find(Function.Where.File);
    if (Seen == Host.Visited.end() || !Function.NotEditable.empty())
      continue;
    if (Seen->second.Contents.isCudaOnly(Function.Where.Line))
      HaveEditable.insert(Seen->first);
    else
      Function.NotEditable = WhyHostSees(Seen->second.From);
  }
  for (const auto &[File, Visit] : Host.Visited)
    if (Readers.contains(File) && !HaveEditable.contains(File))
      Frozen.try_emplace(File, WhyHostSees(Visit.From));
}

} // namespace regtrim
