// Joins each kernel that the compiler made with what Clang knows of it, and
// selects those that the request is for.
#include "KernelSelector.h"
#include "LoadSteps.h"
#include "regtrim/Core/TemplateText.h"
#include "regtrim/Frontend/UnitFacts.h"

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

/// The lambdas and function objects of the user's that the kernel is given.
static auto callablesGivenTo(const CodeBase &Base, const ProjectUnit &Owner,
                             const UnitFacts &Read, const KernelName &Name) {
  return make_filter_range(Read.Callables, [&](const Callable &Each) {
    return hasArgument(Name.Instance, Each.Type) &&
           Owner.Source.UserFiles.contains(Each.Where.File) &&
           !Base.Plan.isLibrary(Each.Where.File);
  });
}

/// The one of those that the kernel is known by, or null.
static const Callable *callableOf(const CodeBase &Base,
                                  const ProjectUnit &Owner,
                                  const UnitFacts &Read,
                                  const KernelName &Name) {
  auto Run = callablesGivenTo(Base, Owner, Read, Name);
  // A class may have a call operator for each of several kernels.
  if (const UnitSummary::Instance *Kernel = Read.Summary.find(Name))
    for (const Callable &Each : Run)
      if (Each.Where == Base.Index.Functions.at(Kernel->Kernel).Where)
        return &Each;
  // nvcc also compiles the kernels of an extern template, which Clang does not.
  for (const Callable &Each : Run)
    if (hasArgument(Name.Instance, Each.Tag))
      return &Each;
  return Run.empty() ? nullptr : &*Run.begin();
}

static KernelAliases aliasesOf(const CodeBase &Base, const ProjectUnit &Owner,
                               const UnitFacts &Read, const KernelName &Name) {
  KernelAliases Known = {.Long = {Name.Qualified, Name.Instance}};
  if (const Callable *Body = callableOf(Base, Owner, Read, Name)) {
    for (const std::string &Each :
         {Body->Identity.Label, Body->Owner.substr(Body->Owner.rfind(':') + 1)})
      if (!Each.empty())
        Known.Short.push_back(Each);
    Known.Long.push_back(Body->Owner);
    Known.Places.push_back(
        {{Body->Where.File, Body->FirstLine}, Body->LastLine});
  }
  // One kernel may run several, as AMReX's does for several boxes.
  for (const Callable &Each : callablesGivenTo(Base, Owner, Read, Name))
    if (Each.IsLambda)
      Known.Places.push_back({Each.Where, Each.LastLine});
  const UnitSummary::Instance *Kernel = Read.Summary.find(Name);
  (Kernel && Kernel->Launcher ? Known.Long : Known.Short).push_back(Name.Bare);
  if (Kernel) {
    const FunctionInfo &Text = Base.Index.Functions.at(Kernel->Kernel);
    Known.Places.push_back({Text.Where, Text.LastLine});
  }
  return Known;
}

/// Returns whether the kernel is a library's.
static bool addInstance(CodeBase &Base, size_t Number, const UnitFacts &Read,
                        const std::string &Symbol) {
  ProjectUnit &Owner = Base.Units[Number];
  const UnitSummary &Summary = Read.Summary;

  InstanceDetail &Detail = Owner.Details.emplace_back(
      InstanceDetail{0, Symbol, demangleKernel(Symbol), {Owner.MainFile, 0}});
  Instance &Added = Owner.Instances.emplace_back();
  const KernelName &Name = Detail.Name;

  bool IsLibrary = is_contained({"cub", "thrust", "cuda"},
                                StringRef(Name.Qualified).split("::").first) &&
                   Name.Bare != Name.Qualified;
  const UnitSummary::Instance *Found = Summary.find(Name);
  if (Found) {
    const KernelInfo &Kernel = Base.Index.Kernels.at(Found->Kernel);
    Added.Kernel = Found->Kernel;
    const auto &Bodies = Read.KernelBodies;
    if (const auto Hash = Bodies.find(Found->Kernel); Hash != Bodies.end())
      Detail.Identity.Body = Hash->second;
    // A match by a part of the name may be another instantiation.
    const bool IsExact = isSameInstance(Found->Name.Instance, Name.Instance);
    Added.Launch =
        IsExact ? Kernel.LaunchOfInstance.at({Number, Found->Name.Signature})
                : Kernel.Launch;
    Detail.Where =
        Found->Launcher.value_or(Base.Index.Functions.at(Found->Kernel).Where);
    IsLibrary = !Owner.Source.UserFiles.contains(Detail.Where.File);
    Detail.SettableVariables = Summary.SettableVariables;
    // Another instantiation's types would mislead a comparison.
    if (Base.Common.replays() && IsExact)
      Detail.Roots = {Found->Parameters, Summary.DeviceVariables};
  } else if (auto Size = statedBlockSize(Base, Name)) {
    Added.Launch.Block = std::move(*Size);
  } else {
    Added.Launch.Block.Basis = "Clang did not find its definition";
  }
  IsLibrary = IsLibrary || Base.Plan.isLibrary(Detail.Where.File);

  const Callable *Body = callableOf(Base, Owner, Read, Name);
  // The kernel's own body is the same whatever it is built from.
  if (Body)
    Detail.Identity = Body->Identity;
  else if (StringRef(Name.Instance).contains("'lambda"))
    Detail.Identity = {};
  const KernelSettings Stated = Base.Plan.Settings.settingsFor(
      {Name.Bare, Name.Qualified, Name.Instance, Detail.Identity.Label});
  Added.MaxRegisters = Stated.MaxRegisters;
  Added.MinBlocks = Stated.MinBlocks;
  // A function object says less of where it is than a kernel of the user's
  // does, unless that only launches it.
  if (Body && !Body->IsLambda && !IsLibrary && Detail.Where.Line &&
      !(Found && Found->Launcher))
    Body = nullptr;
  const bool InScope = Base.Asked.Kind == Report::Command::Verify ||
                       isInRequest(Base, Owner.MainFile) ||
                       isInRequest(Base, Detail.Where.File) ||
                       (Body && isInRequest(Base, Body->Where.File));
  if (Body) {
    if (Detail.Where.Line)
      Detail.DefinedAt = Detail.Where;
    Detail.Where = Body->Where;
    IsLibrary = false;
  }
  Added.Selected = Owner.IsInShard && InScope;
  return IsLibrary;
}

Error listInstances(CodeBase &Base, ArrayRef<UnitFacts> Parses) {
  auto Selector = KernelSelector::create(Base);
  if (!Selector)
    return Selector.takeError();
  std::set<std::string> Launched;
  for (const std::string &Symbol : Base.Common.LaunchedSymbols)
    Launched.insert(demangleKernel(Symbol).Instance);
  for (const auto [Number, Owner] : enumerate(Base.Units)) {
    if (!Owner.Built) {
      // Another shard compiles it, or it is unchanged. Clang knows its kernels,
      // but not their symbols.
      for (const UnitSummary::Instance &Each :
           Parses[Number].Summary.Instances) {
        if (Base.UnmatchedPatterns.empty())
          break;
        const KernelAliases Names =
            aliasesOf(Base, Owner, Parses[Number], Each.Name);
        Selector->selects(Names);
        if (Owner.IsRequested &&
            Owner.Source.UserFiles.contains(
                Base.Index.Functions.at(Each.Kernel).Where.File))
          Selector->offer(Names);
        std::erase_if(Base.UnmatchedPatterns, [&](StringRef Text) {
          return Text.ltrim('*').starts_with("_Z") &&
                 Text.contains(Each.Name.Bare);
        });
      }
      continue;
    }
    for (const std::string &Symbol : make_first_range(Owner.Built->Kernels)) {
      const bool IsLibrary = addInstance(Base, Number, Parses[Number], Symbol);
      bool &Selected = Owner.Instances.back().Selected;
      KernelAliases Names =
          aliasesOf(Base, Owner, Parses[Number], Owner.Details.back().Name);
      Names.Long.push_back(Symbol);
      if (Selected && (!IsLibrary || Base.Common.LibraryKernels))
        Selector->offer(Names);
      Selected &= Selector->selects(Names);
      Selected &= Launched.empty() ||
                  Launched.contains(Owner.Details.back().Name.Instance);
      if (IsLibrary && !Base.Common.LibraryKernels)
        Base.OmitsLibraryKernels |= std::exchange(Selected, false);
    }
  }
  return Error::success();
}

} // namespace regtrim
