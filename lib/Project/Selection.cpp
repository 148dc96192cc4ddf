// Decides which units of a code base a request is for.
#include "LoadSteps.h"
#include "regtrim/Frontend/UnitFacts.h"
#include "regtrim/Git/Git.h"
#include "regtrim/Support/Files.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

bool isInRequest(const CodeBase &Base, StringRef File) {
  return Base.Plan.Database.empty() || Base.Plan.isNamed(File);
}

/// Narrows the request to what the changes since a revision can affect.
static Error keepChanged(CodeBase &Base, ArrayRef<UnitFacts> Parses) {
  const std::string &SomeFile = Base.Plan.Entries.front().Real;
  auto Changed =
      changedSince(Base.Common.Since, Base.Plan.Root.empty()
                                          ? sys::path::parent_path(SomeFile)
                                          : Base.Plan.Root);
  if (!Changed)
    return Changed.takeError();
  if (Changed->contains(realPath(Base.Plan.Settings.File)) ||
      any_of(Base.Plan.FlagsFiles,
             [&](const std::string &File) { return Changed->contains(File); }))
    return Error::success();
  auto HasChanged = [&](StringRef File) {
    while (!File.empty() && !Changed->contains(File.str()))
      File = sys::path::parent_path(File);
    return !File.empty();
  };
  // A unit does not list the system headers that it reads.
  auto HoldsChange = [&](const std::string &Folder) {
    const auto First = Changed->lower_bound(Folder + "/");
    return (First != Changed->end() && isWithin(*First, Folder)) ||
           HasChanged(Folder);
  };

  // A launch gives a kernel its block size, and a callee its registers.
  std::vector<bool> Reads;
  std::set<std::string> Launched;
  bool Relinks = false;
  for (const auto [Each, Read] : zip(Base.Units, Parses)) {
    // What a file that could not be scanned reads is unknown.
    Reads.push_back(
        Each.Source.UserFiles.empty()
            ? !Changed->empty()
            : any_of(Each.Source.UserFiles, HasChanged) ||
                  any_of(Each.Source.SystemIncludeDirs, HoldsChange));
    if (!Reads.back())
      continue;
    Relinks |= Each.Source.Compiler.Flags.Relocatable;
    for (const Launch &Site : Read.Summary.Launching.Launches)
      Launched.insert(Site.Signature);
  }
  for (const auto [Number, Each, Read] : enumerate(Base.Units, Parses))
    Each.IsRequested &=
        Reads[Number] || (Relinks && Each.CallsOut) ||
        any_of(Read.Summary.Instances, [&](const auto &Kernel) {
          return !Read.Summary.Private.contains(Kernel.Kernel) &&
                 Launched.contains(Kernel.Name.Signature);
        });
  return Error::success();
}

/// Spares the compiler the units that have none of a program's kernels.
static void keepLaunched(CodeBase &Base, ArrayRef<UnitFacts> Parses) {
  std::set<std::string> Launched;
  for (const std::string &Symbol : Base.Common.LaunchedSymbols)
    Launched.insert(demangleKernel(Symbol).Bare);
  for (const auto [Each, Read] : zip(Base.Units, Parses))
    if (Each.Problem.empty() && Each.WhyUnparsed.empty())
      Each.IsRequested &= any_of(Read.Summary.Instances, [&](const auto &One) {
        return Launched.contains(One.Name.Bare);
      });
}

Error chooseUnits(CodeBase &Base, ArrayRef<UnitFacts> Parses) {
  const bool Verifies = Base.Asked.Kind == Report::Command::Verify;
  bool Relinks = false;
  for (const auto [Each, Read] : zip(Base.Units, Parses)) {
    const std::string &Main = Each.MainFile;
    auto IsRequestedFile = [&](const std::string &File) {
      return isInRequest(Base, File) && Each.Source.UserFiles.contains(File) &&
             (Base.Common.LibraryKernels || !Base.Plan.isLibrary(File));
    };
    Each.IsRequested = isInRequest(Base, Main) && (Base.Common.LibraryKernels ||
                                                   !Base.Plan.isLibrary(Main));
    Relinks |= Each.IsRequested && Each.Source.Compiler.Flags.Relocatable;
    if (Verifies || Each.IsRequested)
      continue;
    // It may hold the kernels of a named header.
    if (!Each.Problem.empty() || !Each.WhyUnparsed.empty())
      Each.IsRequested = !Base.Plan.isLibrary(Main) &&
                         any_of(Each.Source.UserFiles, IsRequestedFile);
    for (const FunctionInfo &Function :
         make_second_range(Read.Summary.Functions))
      Each.IsRequested |=
          Function.IsKernel && IsRequestedFile(Function.Where.File);
    for (const Callable &Body : Read.Callables)
      Each.IsRequested |= IsRequestedFile(Body.Where.File);
  }
  if (Verifies && Relinks)
    for (ProjectUnit &Each : Base.Units)
      Each.IsRequested |= Each.CallsOut;
  if (!Base.Common.LaunchedSymbols.empty())
    keepLaunched(Base, Parses);
  if (!Base.Common.Since.empty())
    if (Error Failed = keepChanged(Base, Parses))
      return Failed;

  // The shards of a fix divide its groups, which depend on all the counts.
  const bool Divides =
      Base.Common.Part && Base.Asked.Kind == Report::Command::Report;
  std::map<size_t, size_t> Turns;
  for (ProjectUnit &Each : Base.Units) {
    if (!Each.IsRequested)
      continue;
    const size_t Turn =
        Turns.try_emplace(Each.EntryNumber, Turns.size()).first->second;
    Each.IsInShard =
        !Divides || Turn % Base.Common.Part->Count == Base.Common.Part->Index;
  }
  return Error::success();
}

} // namespace regtrim
