// Which units and kernels of a code base a request is for.
#include "regtrim/Git/Changes.h"
#include "regtrim/Project/CodeBase.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Paths.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

static bool isRelocatable(const CodeBase::Member &Each) {
  return Each.Source.Compiler.Flags.Relocatable;
}

bool CodeBase::isNamed(StringRef File) const {
  return Plan.Database.empty() || Plan.Places.empty() ||
         any_of(Plan.Places,
                [&](StringRef Place) { return isWithin(File, Place); });
}

bool CodeBase::isLibrary(const std::string &File) const {
  return Plan.isThirdParty(File) || Plan.Settings.excludes(File);
}

bool CodeBase::callsOut(size_t Number) const {
  return isRelocatable(Members[Number]) &&
         any_of(make_second_range(Readings[Number].Summary.Kernels),
                [](const KernelInfo &Each) { return Each.Does.CallsUnknown; });
}

Error CodeBase::keepChanged() {
  const std::string &Anchor = Plan.Entries.front().Real;
  auto Changed = changedSince(Common.Since, Plan.Root.empty()
                                                ? sys::path::parent_path(Anchor)
                                                : Plan.Root);
  if (!Changed)
    return Changed.takeError();
  if (Changed->contains(realPath(Plan.Settings.File)))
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
  for (const auto [Each, Read] : zip(Members, Readings)) {
    // What a file that could not be scanned reads is unknown.
    Reads.push_back(
        Each.Source.UserFiles.empty()
            ? !Changed->empty()
            : any_of(Each.Source.UserFiles, HasChanged) ||
                  any_of(Each.Source.SystemIncludeDirs, HoldsChange));
    if (!Reads.back())
      continue;
    Relinks |= isRelocatable(Each);
    for (const Launch &Site : Read.Summary.Survey.Launches)
      Launched.insert(Site.Signature);
  }
  for (const auto [Number, Each, Read] : enumerate(Members, Readings))
    Each.IsAsked &= Reads[Number] || (Relinks && callsOut(Number)) ||
                    any_of(Read.Summary.Instances, [&](const auto &Kernel) {
                      return !Read.Summary.Private.contains(Kernel.Kernel) &&
                             Launched.contains(Kernel.Name.Signature);
                    });
  return Error::success();
}

Error CodeBase::chooseMembers() {
  const bool Verifies = Asked.Kind == Report::Command::Verify;
  bool Relinks = false;
  for (const auto [Each, Read] : zip(Members, Readings)) {
    const std::string &Main = Plan.Entries[Each.EntryNumber].Real;
    auto IsAskedFor = [&](const std::string &File) {
      return isNamed(File) && Each.Source.UserFiles.contains(File) &&
             (Common.LibraryKernels || !isLibrary(File));
    };
    Each.IsAsked = isNamed(Main) && (Common.LibraryKernels || !isLibrary(Main));
    Relinks |= Each.IsAsked && isRelocatable(Each);
    if (Verifies || Each.IsAsked)
      continue;
    // It may hold the kernels of a named header.
    if (!Each.Problem.empty() || !Each.Unparsed.empty())
      Each.IsAsked =
          !isLibrary(Main) && any_of(Each.Source.UserFiles, IsAskedFor);
    for (const FunctionInfo &Function :
         make_second_range(Read.Summary.Functions))
      Each.IsAsked |= Function.IsKernel && IsAskedFor(Function.Where.File);
    for (const Callable &Body : Read.Callables)
      Each.IsAsked |= IsAskedFor(Body.Where.File);
  }
  if (Verifies && Relinks)
    for (const auto [Number, Each] : enumerate(Members))
      Each.IsAsked |= callsOut(Number);
  if (!Common.Since.empty())
    if (Error Failed = keepChanged())
      return Failed;

  // The shards of a fix divide its groups, which only all the counts settle.
  const bool Divides = Common.Part && Asked.Kind == Report::Command::Report;
  std::map<size_t, size_t> Turns;
  for (Member &Each : Members) {
    if (!Each.IsAsked)
      continue;
    const size_t Turn =
        Turns.try_emplace(Each.EntryNumber, Turns.size()).first->second;
    Each.IsWanted = !Divides || Turn % Common.Part->Count == Common.Part->Index;
  }
  return Error::success();
}

std::optional<BlockSize> CodeBase::statedSize(const KernelName &Name) const {
  if (Common.BlockSize)
    return BlockSize{BlockSize::Source::Option, *Common.BlockSize,
                     "from --block-size"};
  if (const auto Threads =
          Plan.Settings.settingsFor({Name.Bare, Name.Qualified, Name.Instance})
              .BlockSize)
    return BlockSize{BlockSize::Source::Option, *Threads,
                     ("from " + ConfigFileName).str()};
  return std::nullopt;
}

void CodeBase::addInstance(size_t Number, const std::string &Symbol) {
  Member &Owner = Members[Number];
  const UnitSummary &Summary = Readings[Number].Summary;
  const std::vector<Callable> &Callables = Readings[Number].Callables;
  const std::string &Main = Plan.Entries[Owner.EntryNumber].Real;
  InstanceDetail &Facts = Owner.Details.emplace_back(
      InstanceDetail{0, Symbol, demangleKernel(Symbol), {Main, 0}});
  Instance &Added = Owner.Instances.emplace_back();
  const KernelName &Name = Facts.Name;
  const KernelSettings Stated =
      Plan.Settings.settingsFor({Name.Bare, Name.Qualified, Name.Instance});
  Added.MaxRegisters = Stated.MaxRegisters;
  Added.MinBlocks = Stated.MinBlocks;

  bool IsLibrary = is_contained({"cub", "thrust", "cuda"},
                                StringRef(Name.Qualified).split("::").first) &&
                   Name.Bare != Name.Qualified;
  if (const UnitSummary::Instance *Found = Summary.find(Name)) {
    const KernelInfo &Kernel = Index.Kernels.at(Found->Kernel);
    Added.Kernel = Found->Kernel;
    const auto &Bodies = Readings[Number].KernelBodies;
    if (const auto Hash = Bodies.find(Found->Kernel); Hash != Bodies.end())
      Facts.Identity.Body = Hash->second;
    // A match by a part of the name may be another instantiation.
    Added.Launch =
        Found->Name.Instance == Name.Instance
            ? Kernel.LaunchOfInstance.at({Number, Found->Name.Signature})
            : Kernel.Launch;
    Facts.Where = Index.Functions.at(Found->Kernel).Where;
    IsLibrary = !Owner.Source.UserFiles.contains(Facts.Where.File);
    // Another instantiation's types would mislead a comparison.
    if (Shelf && Found->Name.Instance == Name.Instance)
      Facts.Roots = {Found->Parameters, Summary.DeviceVariables};
  } else if (auto Size = statedSize(Name)) {
    Added.Launch.Block = std::move(*Size);
  } else {
    Added.Launch.Block.Basis = "Clang did not find its definition";
  }
  IsLibrary = IsLibrary || isLibrary(Facts.Where.File);

  auto IsRun = [&](const Callable &Each) {
    return Each.isArgumentOf(Name.Instance) &&
           Owner.Source.UserFiles.contains(Each.Where.File) &&
           !isLibrary(Each.Where.File);
  };
  auto Body = find_if(Callables, IsRun);
  // The kernel's own body is the same whatever it is built from.
  if (Body != Callables.end())
    Facts.Identity = Body->Identity;
  else if (StringRef(Name.Instance).contains("'lambda"))
    Facts.Identity = {};
  // A function object says less of where it is than a kernel of the user's
  // does.
  if (Body != Callables.end() && !Body->IsLambda && !IsLibrary)
    Body = Callables.end();
  const bool InScope = Asked.Kind == Report::Command::Verify || isNamed(Main) ||
                       isNamed(Facts.Where.File) ||
                       (Body != Callables.end() && isNamed(Body->Where.File));
  if (Body != Callables.end()) {
    if (Facts.Where.Line)
      Facts.DefinedAt = Facts.Where;
    Facts.Where = Body->Where;
    IsLibrary = false;
  }
  Added.Selected = Owner.IsWanted && InScope;
  if (Added.Selected && IsLibrary && !Common.LibraryKernels) {
    Added.Selected = false;
    ++LibraryKernelsLeftOut;
  }
}

Error CodeBase::listInstances() {
  std::vector<GlobPattern> Patterns;
  for (const std::string &Text : Common.KernelPatterns)
    if (Error Failed =
            GlobPattern::create(Text).moveInto(Patterns.emplace_back()))
      return failure("--kernel '{0}': {1}", Text, toString(std::move(Failed)));

  Unmatched = {Common.KernelPatterns.begin(), Common.KernelPatterns.end()};
  auto Match = [&](const KernelName &Name, StringRef Symbol) {
    bool Matches = false;
    for (const auto [Each, Text] : zip(Patterns, Common.KernelPatterns))
      if (Each.match(Name.Bare) || Each.match(Name.Qualified) ||
          Each.match(Name.Instance) || Each.match(Symbol)) {
        Unmatched.erase(Text);
        Matches = true;
      }
    return Matches;
  };

  for (const auto [Number, Owner] : enumerate(Members)) {
    if (!Owner.Built) {
      // Another shard compiles it, or it is unchanged. Clang knows its kernels,
      // but not their symbols.
      for (const UnitSummary::Instance &Each :
           Readings[Number].Summary.Instances) {
        Match(Each.Name, Each.Name.Bare);
        std::erase_if(Unmatched, [&](StringRef Text) {
          return Text.ltrim('*').starts_with("_Z") &&
                 Text.contains(Each.Name.Bare);
        });
      }
      continue;
    }
    for (const std::string &Symbol : make_first_range(Owner.Built->Kernels)) {
      const size_t LeftOut = LibraryKernelsLeftOut;
      addInstance(Number, Symbol);
      if (!Patterns.empty() && !Match(Owner.Details.back().Name, Symbol)) {
        Owner.Instances.back().Selected = false;
        LibraryKernelsLeftOut = LeftOut;
      }
    }
  }
  return Error::success();
}

} // namespace regtrim
