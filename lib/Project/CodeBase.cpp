#include "regtrim/Project/CodeBase.h"

#include "regtrim/Project/Groups.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Paths.h"
#include "regtrim/Support/RefusedOutput.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

bool CodeBase::Member::hasSelected() const {
  return any_of(Instances, std::mem_fn(&Instance::Selected));
}

CodeBase::CodeBase(Request Asked, const Options &Common)
    : Asked(std::move(Asked)), Common(Common), Results(Common.CacheDirectory),
      Tools(Results),
      Clang(Common.ResourceDirectory, Common.PrecompiledDirectory),
      Nvlink(Results), Status(Common.Progress), Scans(Results, Common.Unsaved) {
}

Expected<std::unique_ptr<CodeBase>> CodeBase::load(const Request &Asked,
                                                   const Options &Common) {
  const bool Replays = !Common.Replay.Directory.empty();
  // Before the wait for the compiler.
  if (Replays)
    if (Error Failed = catching([&]() -> Expected<Manifest> {
                         return readManifest(Common.Replay.Directory);
                       }).takeError())
      return Failed;
  std::unique_ptr<CodeBase> Self(new CodeBase(Asked, Common));
  if (Error Failed =
          BuildPlan::read(Asked, Common, Self->Tools).moveInto(Self->Plan))
    return Failed;
  if (!sys::fs::is_directory(Common.ResourceDirectory + "/include"))
    return failure("the installation lacks Clang's headers in '{0}'",
                   Common.ResourceDirectory);
  for (std::optional<ScratchDirectory> *Folder :
       {&Self->Objects, &Self->Shelf}) {
    if (Folder == &Self->Shelf && !Replays)
      continue;
    auto Created = ScratchDirectory::create();
    if (!Created)
      return Created.takeError();
    Folder->emplace(std::move(*Created));
  }

  Self->scanEntries(0);
  if (Error Failed = Self->addStrays())
    return Failed;
  for (const std::string &Output : Common.Outputs)
    if (Error Failed = Self->checkIsNoInput(Output))
      return Failed;
  Self->parse();
  // That is the machine's fault, and says nothing of the file.
  for (const Member &Each : Self->Members)
    for (const std::string &Fault : {Each.Problem, Each.Unparsed})
      if (isOutOfSpace(Fault))
        return failure("{0}", Fault);
  if (Error Failed = Self->chooseMembers())
    return Failed;
  // Only its compiler can tell whether a unit that Clang objects to is broken.
  Self->compile([&](size_t Number) {
    return Self->Members[Number].IsWanted || Self->Readings[Number].HasErrors;
  });
  Self->buildIndex();
  if (Asked.Kind == Report::Command::Fix || Common.Replay.Sweeps)
    Self->compileReaders();
  Self->findLinks();
  Self->freezeFailures();
  if (Error Failed = Self->listInstances())
    return Failed;
  Self->Readings = {};
  return Self;
}

void CodeBase::scanEntries(size_t First) {
  const size_t Known = Members.size();
  for (const size_t Number : seq(First, Plan.Entries.size())) {
    const BuildEntry &Each = Plan.Entries[Number];
    MainFiles.insert(Each.Real);
    if (!Each.Problem.empty())
      Members.push_back({Each.Seed, Number, false, false, Each.Problem});
    for (const Architecture &Arch : Each.Architectures) {
      Members.push_back({Each.Seed, Number});
      Members.back().Source.Arch = Arch;
    }
  }
  Status.runStage(Common.Jobs, Members.size() - Known, [&](size_t Offset) {
    Member &Each = Members[Known + Offset];
    Status.announce("scanning " + Each.Source.Name);
    if (Each.Problem.empty())
      Each.Problem = toString(Scans.scan(Each.Source).moveInto(Each.Source));
  });
  for (const size_t Number : seq(Known, Members.size()))
    for (const std::string &File : Members[Number].Source.UserFiles)
      Readers[File].push_back(Number);
}

/// Gives a command to each named file that the database has none for.
Error CodeBase::addStrays() {
  if (Plan.Database.empty())
    return Error::success();
  const size_t Known = Plan.Entries.size();
  for (const auto [Path, Real] : zip(Asked.Paths, Plan.Places)) {
    if (sys::fs::is_directory(Real) &&
        none_of(concat<const std::string>(MainFiles, make_first_range(Readers)),
                [&](StringRef File) { return isWithin(File, Real); }))
      return failure("'{0}' compiles no CUDA file in '{1}' (see --no-database)",
                     displayPath(Plan.Database), Path);
    // The two versions of a header can only be compared on their own.
    if (sys::fs::is_directory(Real) || MainFiles.contains(Real) ||
        (Readers.contains(Real) && Asked.Versions.empty()))
      continue;
    const std::string Original =
        Asked.Versions.empty() ? Real : realPath(Asked.Versions.front());
    auto Nearness = [&](const BuildEntry &Each) {
      return std::pair(Each.Problem.empty(),
                       commonAncestor(Each.Real, Original).size());
    };
    const BuildEntry *Model =
        &*max_element(ArrayRef(Plan.Entries).take_front(Known),
                      [&](const BuildEntry &A, const BuildEntry &B) {
                        return Nearness(A) < Nearness(B);
                      });
    std::vector<std::string> Beside;
    for (const std::string &Version : Asked.Versions) {
      if (const auto Found = Readers.find(realPath(Version));
          Found != Readers.end())
        Model = &Plan.Entries[Members[Found->second.front()].EntryNumber];
      Beside.push_back("-I" +
                       sys::path::parent_path(absolutePath(Version)).str());
    }
    BuildEntry Stray = BuildPlan::borrow(Path, *Model);
    Stray.Seed.ExtraFlags = std::move(Beside);
    Plan.Entries.push_back(std::move(Stray));
    MainFiles.insert(Real);
  }
  scanEntries(Known);
  return Error::success();
}

void CodeBase::parse() {
  Readings.resize(Members.size());
  // Shards that share a cache then do each other's work.
  const size_t Start =
      Common.Part ? Members.size() * Common.Part->Index / Common.Part->Count
                  : 0;
  Status.runStage(Common.Jobs, Members.size(), [&](size_t Offset) {
    const size_t Number = (Start + Offset) % Members.size();
    Member &Each = Members[Number];
    if (!Each.Problem.empty())
      return;
    Status.announce("parsing " + Each.Source.Name);
    UnitFacts &Read = Readings[Number];
    Each.Unparsed =
        toString(readUnit(Clang, Each.Source, Results).moveInto(Read));
    // Only a replay needs the layouts, which are most of a summary.
    if (!Shelf) {
      Read.Summary.DeviceVariables.clear();
      for (UnitSummary::Instance &Kernel : Read.Summary.Instances)
        Kernel.Parameters.clear();
    }
    append_range(Each.Kernels, make_first_range(Read.Summary.Kernels));
    if (!Read.Fatal.empty())
      Each.Unparsed = formatv("Clang cannot parse '{0}': {1}", Each.Source.Name,
                              Read.Fatal);
    else if (Read.LostLaunch)
      Each.LostLaunch =
          formatv("Clang cannot parse the launch at {0}:{1}",
                  displayPath(Read.LostLaunch->File), Read.LostLaunch->Line);
    // Before the wait for the compiler, which each candidate would repeat.
    if (Asked.Kind == Report::Command::Fix && !Read.TooLarge.empty())
      Each.Problem = formatv("'{0}' is too large to search for edits: {1}",
                             Each.Source.Name, Read.TooLarge);
  });
}

void CodeBase::compile(function_ref<bool(size_t)> IsNeeded) {
  std::vector<Member *> Needed;
  for (const auto [Number, Each] : enumerate(Members))
    if (Each.Problem.empty() && !Each.Built && IsNeeded(Number))
      Needed.push_back(&Each);
  Status.runStage(Common.Jobs, Needed.size(), [&](size_t Number) {
    Member &Each = *Needed[Number];
    const Unit &Source = Each.Source;
    Status.announce("compiling " + Source.Name + " for " + Source.Arch.Real);
    auto Built = compileDeviceCode(
        Source, {}, Results,
        {.Cubins = Shelf ? &*Shelf : nullptr, .Objects = &*Objects},
        Common.MostCompileSeconds);
    if (!Built)
      Each.Problem =
          formatv("'{0}': {1}", Source.Name, toString(Built.takeError()));
    else if (!Built->Succeeded)
      Each.Problem = formatv("'{0}' does not compile for {1}:\n{2}",
                             Source.Name, Source.Arch.Real, Built->Diagnostics);
    else
      Each.Built = std::move(*Built);
  });
}

/// An edit is judged in every unit that reads it.
void CodeBase::compileReaders() {
  std::set<FunctionId> Kernels;
  for (const Member &Each : Members)
    if (Each.IsWanted)
      Kernels.insert(Each.Kernels.begin(), Each.Kernels.end());
  std::set<size_t> Needed;
  for (const std::string &File : filesAtStake(Kernels))
    Needed.insert(Readers.at(File).begin(), Readers.at(File).end());
  compile([&](size_t Number) { return Needed.contains(Number); });
}

std::set<std::string>
CodeBase::filesAtStake(const std::set<FunctionId> &Kernels) const {
  // A helper's slots need bounds on every kernel that runs it.
  std::set<FunctionId> Functions;
  for (const FunctionId &Id : functionsRunBy(Index, Kernels))
    if (const FunctionInfo &Info = Index.Functions.at(Id);
        Info.NotEditable.empty()) {
      Functions.insert(Id);
      Functions.insert(Info.Kernels.begin(), Info.Kernels.end());
    }
  std::set<std::string> Files;
  for (const FunctionId &Id : Functions) {
    const FunctionInfo &Info = Index.Functions.at(Id);
    if (!Info.NotEditable.empty())
      continue;
    Files.insert(Info.Where.File);
    if (const auto Found = LaunchFiles.find(Id); Found != LaunchFiles.end())
      Files.insert(Found->second.begin(), Found->second.end());
  }
  std::erase_if(Files, [&](const std::string &File) {
    return !Readers.contains(File) || !whyFrozen(File).empty();
  });
  return Files;
}

std::map<std::string, std::string> CodeBase::inputsOf(size_t Number) const {
  const Unit &Source = Members[Number].Source;
  std::map<std::string, std::string> Hashes;
  for (const std::string &File : Source.UserFiles)
    Hashes[File] = Source.Unsaved.contains(File)
                       ? Digest().add(Source.Unsaved.at(File)).hex()
                       : Scans.hashOf(File);
  return Hashes;
}

std::vector<size_t> CodeBase::selectedMembers() const {
  std::set<size_t> Numbers, Linked;
  for (const auto [Number, Each] : enumerate(Members))
    if (Each.hasSelected()) {
      Numbers.insert(Number);
      if (Each.Link && Linked.insert(*Each.Link).second)
        Numbers.insert(Links[*Each.Link].begin(), Links[*Each.Link].end());
    }
  return {Numbers.begin(), Numbers.end()};
}

std::vector<size_t> CodeBase::membersToEdit() const {
  std::set<FunctionId> Kernels;
  for (const Member &Each : Members)
    for (const Instance &Kernel : Each.Instances)
      if (Kernel.Selected && !Kernel.Kernel.empty())
        Kernels.insert(Kernel.Kernel);
  std::vector<size_t> Numbers;
  for (const UnitGroup &Each : independentGroups(*this, Kernels))
    append_range(Numbers, Each.Members);
  sort(Numbers);
  return Numbers;
}

std::vector<std::string> CodeBase::errors() const {
  // One message for a file, however many architectures it fails for.
  std::set<size_t> Reported;
  std::set<std::string> Messages;
  for (const Member &Each : Members)
    if (const std::string &Fault =
            Each.Problem.empty() ? Each.LinkFailure : Each.Problem;
        Each.IsAsked && !Fault.empty() &&
        Reported.insert(Each.EntryNumber).second)
      Messages.insert(Fault);
  return {Messages.begin(), Messages.end()};
}

void CodeBase::requireParses(Report &Measured) const {
  for (const Member &Each : Members)
    for (const std::string &Gap : {Each.Unparsed, Each.LostLaunch})
      if (Each.IsAsked && Each.Problem.empty() && !Gap.empty() &&
          !is_contained(Measured.Errors, Gap)) {
        erase(Measured.Warnings, Gap);
        Measured.Errors.push_back(Gap);
      }
}

Error CodeBase::checkIsNoInput(const std::string &Output) const {
  std::set<std::string> Inputs = {Plan.Database, Plan.Settings.File};
  for (const std::string &File : make_first_range(Readers))
    Inputs.insert(File);
  for (const BuildEntry &Each :
       concat<const BuildEntry>(Plan.Entries, Plan.HostEntries)) {
    const std::vector<std::string> &Files =
        Each.Seed.Compiler.Flags.OptionsFiles;
    Inputs.insert(Files.begin(), Files.end());
    // A build may well compile what an earlier `fix -o` wrote for it.
    if (Plan.isGenerated(Each.Real) && !is_contained(Plan.Places, Each.Real))
      Inputs.erase(Each.Real);
    else
      Inputs.insert(Each.Real);
  }
  if (Scans.isSystemHeader(realPath(Output)) ||
      (sys::fs::exists(Output) && any_of(Inputs, [&](StringRef Input) {
         return wouldReplace(Output, Input);
       })))
    return make_error<RefusedOutput>(Output, "which this run reads");
  return Error::success();
}

Error refuseUnmatched(const std::set<std::string> &Patterns) {
  return Patterns.empty() ? Error::success()
                          : failure("no kernel matches --kernel '{0}'",
                                    join(Patterns, "', '"));
}

Report CodeBase::newReport() const {
  std::set<std::string> Compilers, ArchSources, Warnings;
  const bool AsksForNone = none_of(Members, std::mem_fn(&Member::IsAsked));
  for (const Member &Each : Members) {
    const BuildEntry &From = Plan.Entries[Each.EntryNumber];
    if ((Each.IsAsked || AsksForNone) && From.Problem.empty()) {
      Compilers.insert(Each.Source.Compiler.Name);
      ArchSources.insert(From.ArchSource);
    }
    if (!Each.IsAsked && !Each.Problem.empty())
      Warnings.insert(StringRef(Each.Problem).split(":\n").first.str());
    if (Each.Problem.empty() && !Each.Unparsed.empty())
      Warnings.insert(Each.Unparsed);
    if (Each.IsAsked && !Each.Unresolved.empty())
      Warnings.insert(Each.Unresolved);
    if (From.IsBorrowed && Asked.Versions.empty())
      Warnings.insert(formatv("'{0}' is not in '{1}', so it has the command "
                              "of the nearest file that is",
                              Each.Source.Name, displayPath(Plan.Database)));
  }
  Report Result;
  Result.Kind = Asked.Kind;
  Result.Compiler = join(Compilers, ", ");
  Result.ArchSource = join(ArchSources, " and ");
  Result.Database = Plan.Database.empty() ? "" : displayPath(Plan.Database);
  Result.Warnings = {Warnings.begin(), Warnings.end()};
  return Result;
}

Error CodeBase::check(bool Strict, bool HasOtherVersion) const {
  const bool HasKernels = any_of(Members, [](const Member &Each) {
    return Each.IsWanted && !Each.Instances.empty();
  });
  const bool HasSelected = any_of(Members, std::mem_fn(&Member::hasSelected));
  // A shard may get nothing, and a change may touch nothing.
  const bool MayBeEmpty = Common.Part || !Common.Since.empty();
  if (const std::vector<std::string> Errors = errors();
      !Errors.empty() && (Strict || (!HasSelected && !Common.Part)))
    return failure("{0}", join(Errors, "\n"));
  // A file that fails may hold the kernel that a pattern is for.
  if (HasSelected || MayBeEmpty)
    return HasOtherVersion || !Asked.Versions.empty() || !errors().empty()
               ? Error::success()
               : refuseUnmatched(Unmatched);
  const std::string Scope =
      Asked.Paths.empty()
          ? "'" + displayPath(Plan.Database) + "'"
          : "'" + Asked.Paths.front() + "'" +
                (Asked.Paths.size() > 1 ? " or the other files" : "");
  if (LibraryKernelsLeftOut ||
      (!Plan.Places.empty() && isLibrary(Plan.Places.front())))
    return failure("the kernels of {0} are in libraries or excluded paths: "
                   "--library-kernels measures them",
                   Scope);
  if (HasKernels && !Common.KernelPatterns.empty())
    return failure("no kernel matches --kernel '{0}'",
                   join(Common.KernelPatterns, "', '"));
  return failure("no kernels in {0}; a kernel template is compiled only where "
                 "it is instantiated",
                 Scope);
}

} // namespace regtrim
