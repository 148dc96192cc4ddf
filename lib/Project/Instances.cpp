// Joins each kernel that the compiler made with what Clang knows of it, and
// selects those that the request is for.
#include "LoadSteps.h"
#include "regtrim/Frontend/UnitFacts.h"
#include "regtrim/Support/Error.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;

namespace regtrim {

std::optional<BlockSize> statedBlockSize(const CodeBase &Base,
                                         const KernelName &Name) {
  if (Base.Common.BlockSize)
    return BlockSize{BlockSize::Source::Option, *Base.Common.BlockSize,
                     "from --block-size"};
  if (const auto Threads =
          Base.Plan.Settings
              .settingsFor({Name.Bare, Name.Qualified, Name.Instance})
              .BlockSize)
    return BlockSize{BlockSize::Source::Option, *Threads,
                     ("from " + ConfigFileName).str()};
  return std::nullopt;
}

/// Returns whether the kernel is a library's.
static bool addInstance(CodeBase &Base, size_t Number, const UnitFacts &Read,
                        const std::string &Symbol) {
  ProjectUnit &Owner = Base.Units[Number];
  const UnitSummary &Summary = Read.Summary;
  const std::vector<Callable> &Callables = Read.Callables;
  InstanceDetail &Detail = Owner.Details.emplace_back(
      InstanceDetail{0, Symbol, demangleKernel(Symbol), {Owner.MainFile, 0}});
  Instance &Added = Owner.Instances.emplace_back();
  const KernelName &Name = Detail.Name;
  const KernelSettings Stated = Base.Plan.Settings.settingsFor(
      {Name.Bare, Name.Qualified, Name.Instance});
  Added.MaxRegisters = Stated.MaxRegisters;
  Added.MinBlocks = Stated.MinBlocks;

  bool IsLibrary = is_contained({"cub", "thrust", "cuda"},
                                StringRef(Name.Qualified).split("::").first) &&
                   Name.Bare != Name.Qualified;
  if (const UnitSummary::Instance *Found = Summary.find(Name)) {
    const KernelInfo &Kernel = Base.Index.Kernels.at(Found->Kernel);
    Added.Kernel = Found->Kernel;
    const auto &Bodies = Read.KernelBodies;
    if (const auto Hash = Bodies.find(Found->Kernel); Hash != Bodies.end())
      Detail.Identity.Body = Hash->second;
    // A match by a part of the name may be another instantiation.
    Added.Launch =
        Found->Name.Instance == Name.Instance
            ? Kernel.LaunchOfInstance.at({Number, Found->Name.Signature})
            : Kernel.Launch;
    Detail.Where = Base.Index.Functions.at(Found->Kernel).Where;
    IsLibrary = !Owner.Source.UserFiles.contains(Detail.Where.File);
    // Another instantiation's types would mislead a comparison.
    if (Base.Common.replays() && Found->Name.Instance == Name.Instance)
      Detail.Roots = {Found->Parameters, Summary.DeviceVariables};
  } else if (auto Size = statedBlockSize(Base, Name)) {
    Added.Launch.Block = std::move(*Size);
  } else {
    Added.Launch.Block.Basis = "Clang did not find its definition";
  }
  IsLibrary = IsLibrary || Base.Plan.isLibrary(Detail.Where.File);

  auto IsRun = [&](const Callable &Each) {
    return Each.isArgumentOf(Name.Instance) &&
           Owner.Source.UserFiles.contains(Each.Where.File) &&
           !Base.Plan.isLibrary(Each.Where.File);
  };
  auto Body = find_if(Callables, IsRun);
  // The kernel's own body is the same whatever it is built from.
  if (Body != Callables.end())
    Detail.Identity = Body->Identity;
  else if (StringRef(Name.Instance).contains("'lambda"))
    Detail.Identity = {};
  // A function object says less of where it is than a kernel of the user's
  // does.
  if (Body != Callables.end() && !Body->IsLambda && !IsLibrary)
    Body = Callables.end();
  const bool InScope =
      Base.Asked.Kind == Report::Command::Verify ||
      isInRequest(Base, Owner.MainFile) ||
      isInRequest(Base, Detail.Where.File) ||
      (Body != Callables.end() && isInRequest(Base, Body->Where.File));
  if (Body != Callables.end()) {
    if (Detail.Where.Line)
      Detail.DefinedAt = Detail.Where;
    Detail.Where = Body->Where;
    IsLibrary = false;
  }
  Added.Selected = Owner.IsInShard && InScope;
  return IsLibrary;
}

Error listInstances(CodeBase &Base, ArrayRef<UnitFacts> Parses) {
  std::vector<GlobPattern> Patterns;
  for (const std::string &Text : Base.Common.KernelPatterns)
    if (Error Failed =
            GlobPattern::create(Text).moveInto(Patterns.emplace_back()))
      return failure("--kernel '{0}': {1}", Text, toString(std::move(Failed)));

  std::set<std::string> &Unmatched = Base.UnmatchedPatterns;
  Unmatched = {Base.Common.KernelPatterns.begin(),
               Base.Common.KernelPatterns.end()};
  auto Match = [&](const KernelName &Name, StringRef Symbol) {
    bool Matches = false;
    for (const auto [Each, Text] : zip(Patterns, Base.Common.KernelPatterns))
      if (Each.match(Name.Bare) || Each.match(Name.Qualified) ||
          Each.match(Name.Instance) || Each.match(Symbol)) {
        Unmatched.erase(Text);
        Matches = true;
      }
    return Matches;
  };

  for (const auto [Number, Owner] : enumerate(Base.Units)) {
    if (!Owner.Built) {
      // Another shard compiles it, or it is unchanged. Clang knows its kernels,
      // but not their symbols.
      for (const UnitSummary::Instance &Each :
           Parses[Number].Summary.Instances) {
        Match(Each.Name, Each.Name.Bare);
        std::erase_if(Unmatched, [&](StringRef Text) {
          return Text.ltrim('*').starts_with("_Z") &&
                 Text.contains(Each.Name.Bare);
        });
      }
      continue;
    }
    for (const std::string &Symbol : make_first_range(Owner.Built->Kernels)) {
      const bool IsLibrary = addInstance(Base, Number, Parses[Number], Symbol);
      bool &Selected = Owner.Instances.back().Selected;
      Selected &= Patterns.empty() || Match(Owner.Details.back().Name, Symbol);
      if (IsLibrary && !Base.Common.LibraryKernels)
        Base.OmitsLibraryKernels |= std::exchange(Selected, false);
    }
  }
  return Error::success();
}

} // namespace regtrim
