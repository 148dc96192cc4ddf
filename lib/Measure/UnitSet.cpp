// Compiles each state of a unit once, and links the units that need it.
#include "regtrim/Measure/UnitSet.h"

#include "MessageAdvice.h"
#include "regtrim/Core/FigureText.h"
#include "regtrim/Measure/Combine.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Parallel.h"
#include "regtrim/Toolchain/Compile.h"
#include "regtrim/Toolchain/KernelLookup.h"
#include "regtrim/Toolchain/Occupancy.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

static ProjectIndex indexOf(const CodeBase &Base, ArrayRef<size_t> Numbers) {
  ProjectIndex Own;
  for (const size_t Number : Numbers)
    for (const FunctionId &Id : Base.Units[Number].Kernels)
      Own.Kernels.try_emplace(Id, Base.Index.Kernels.at(Id));
  for (const auto &[Id, Kernel] : Own.Kernels)
    for (const FunctionId &Reached : Kernel.Reaches) {
      const auto [Function, IsNew] =
          Own.Functions.try_emplace(Reached, Base.Index.Functions.at(Reached));
      if (IsNew)
        Function->second.Kernels.clear();
      Function->second.Kernels.insert(Id);
    }
  return Own;
}

/// Leaves room for a full unroll, and for a busy machine.
static double timeLimitAfter(ArrayRef<Compilation> Originals) {
  constexpr double Allowance = 60, Factor = 20;
  double Slowest = 0;
  for (const Compilation &Each : Originals)
    Slowest = std::max(Slowest, Each.Seconds);
  return Allowance + (Factor * Slowest);
}

UnitSet::UnitSet(const CodeBase &Base, ArrayRef<size_t> Numbers)
    : Base(Base), Common(Base.Common), Tools(*Base.Tools),
      Index(indexOf(Base, Numbers)), NumbersInBase(Numbers) {
  std::map<size_t, size_t> UnitOf;
  std::map<size_t, Link> Used;
  for (const auto [Number, Original] : enumerate(Numbers)) {
    const ProjectUnit &Each = Base.Units[Original];
    assert(Each.Built && "only a compiled unit can be measured");
    UnitOf[Original] = Number;
    Units.push_back(Each.Source);
    Untouched.push_back(*Each.Built);
    append_range(Instances, Each.Instances);
    for (const InstanceDetail &Detail : Each.Details)
      Details.emplace_back(Detail).UnitNumber = Number;
    if (!is_contained(Architectures, Each.Source.Arch))
      Architectures.push_back(Each.Source.Arch);
    if (Each.Link)
      Used[*Each.Link].Served.push_back(Number);
  }
  MostCompileSeconds = Common.MostCompileSeconds ? Common.MostCompileSeconds
                                                 : timeLimitAfter(Untouched);
  for (auto &[Number, Each] : Used) {
    for (const size_t Original : Base.Units.links()[Number])
      if (UnitOf.contains(Original))
        Each.Units.push_back(UnitOf[Original]);
    // A unit may be here only to be linked with another.
    if (Each.Units.size() == Base.Units.links()[Number].size())
      Links.push_back(std::move(Each));
  }
  updateBaseline();
}

Error UnitSet::readTexts() {
  for (const Unit &Each : Units) {
    for (const std::string &File : Each.UserFiles)
      if (!Texts.contains(File))
        if (Error Failed = Each.read(File).moveInto(Texts[File]))
          return Failed;
    if (!Each.isUnchanged())
      return failure("'{0}' or one of its headers changed while regtrim ran",
                     Each.Name);
  }
  const std::set<size_t> Own(NumbersInBase.begin(), NumbersInBase.end());
  for (const std::string &File : make_first_range(Texts))
    if (all_of(Base.Units.readersOf(File),
               [&](size_t Each) { return Own.contains(Each); }) &&
        !Base.Policy.whyForbidden(File))
      Editable.insert(File);
  return Error::success();
}

bool UnitSet::isFirstOfItsCommand(const Unit &Source) const {
  const size_t Number = &Source - Units.data();
  assert(Number < Units.size() && "a copy of a unit has no number");
  return !Number || Base.Units[NumbersInBase[Number]].EntryNumber !=
                        Base.Units[NumbersInBase[Number - 1]].EntryNumber;
}

SmallVector<size_t> UnitSet::unitsInLinksOf(size_t Own) const {
  SetVector<size_t, SmallVector<size_t>> Found;
  Found.insert(Own);
  for (const Link &Each : Links)
    if (is_contained(Each.Served, Own))
      Found.insert_range(Each.Units);
  return Found.takeVector();
}

std::vector<std::pair<const Unit *, const Compilation *>>
UnitSet::linkedWith(size_t Number) const {
  const auto Linked = unitsInLinksOf(Details[Number].UnitNumber);
  std::vector<std::pair<const Unit *, const Compilation *>> Others;
  for (const size_t Part : drop_begin(Linked))
    Others.emplace_back(&Units[Part], &Untouched[Part]);
  return Others;
}

void UnitSet::updateBaseline() {
  Baseline =
      gather(to_vector_of<const Compilation *>(make_pointer_range(Untouched)));
}

Figures UnitSet::figuresOf(size_t Number, const Resources &Used) const {
  const Architecture &Arch = unitOf(Number).Arch;
  const LaunchModel &Launch = Instances[Number].Launch;
  Figures Result = regtrim::figuresOf(Arch.level(), Used, Launch);
  adviseOnMessages(Instances[Number], Arch, Result.Used);
  // Only targets such as sm_90a and sm_100f have the instruction.
  Result.SetsRegisterCount =
      Launch.SetsRegisterCount && !isDigit(Arch.Real.back());
  return Result;
}

Outcome UnitSet::gather(ArrayRef<const Compilation *> OfUnits) const {
  Outcome Result;
  std::deque<KernelLookup> Lookups;
  for (const Compilation *Built : OfUnits) {
    if (!Built->Succeeded)
      return {.Diagnostics = Built->Diagnostics};
    Result.Warnings += countWarnings(Built->Diagnostics);
    Result.Diagnostics += Built->Diagnostics + "\n";
    Lookups.emplace_back(Built->Kernels);
  }
  std::deque<Compilation> Linked;
  std::vector<const KernelTable *> LinkedKernels(Units.size());
  for (const Link &Each : Links) {
    const auto Parts = map_to_vector(
        Each.Units, [&](size_t Number) { return OfUnits[Number]; });
    Linked.push_back(Tools.Nvlink.link(Units[Each.Units.front()], Parts,
                                       artifactDirs().Cubins));
    if (!Linked.back().Succeeded)
      return {.Diagnostics = Linked.back().Diagnostics};
    for (const size_t Number : Each.Served)
      LinkedKernels[Number] = &Linked.back().Kernels;
  }
  for (const auto [Number, Each] : enumerate(Details)) {
    const auto *Own =
        Lookups[Each.UnitNumber].find(Each.Symbol, Each.Name.Signature);
    if (!Own)
      return {.Diagnostics =
                  "error: the kernel " + Each.Name.Instance + " is gone"};
    const KernelTable *AsLinked = LinkedKernels[Each.UnitNumber];
    const Resources *Used = AsLinked ? &AsLinked->at(Own->first) : &Own->second;
    if (Used->Provisional && Baseline.Builds &&
        !Baseline.Kernels[Number].Used.Provisional)
      return {.Diagnostics =
                  "error: " + Each.Name.Instance + " no longer links"};
    Result.Kernels.push_back(figuresOf(Number, *Used));
    if (Baseline.Builds)
      for (const CompilerMessage &Added :
           newMessages(Baseline.Kernels[Number].Used.Messages,
                       Result.Kernels.back().Used.Messages)) {
        ++Result.Warnings;
        Result.Diagnostics += Added.inFull() + "\n";
      }
  }
  Result.Builds = true;
  return Result;
}

ArtifactDirs UnitSet::artifactDirs() const {
  return {.Cubins = Common.replays() ? &Tools.Artifacts : nullptr,
          .Ptx = &Tools.Artifacts,
          .Objects = &Tools.Artifacts};
}

Compilation UnitSet::compile(const Unit &Source, const Sources &Edited) {
  auto Built = compileDeviceCode(Source, Edited, Tools.Results, artifactDirs(),
                                 MostCompileSeconds);
  if (Built)
    return std::move(*Built);
  const std::string Why = toString(Built.takeError());
  noteFailure(ToolFailure::Kind::Compile,
              "a variant of '" + Source.Name + "' was dropped: " + Why);
  return {.Diagnostics = "error: " + Why};
}

Compilation UnitSet::linkInPlaceOf(size_t Unit, const Compilation &Own) {
  std::vector<const Compilation *> Parts = {&Own};
  const auto Linked = unitsInLinksOf(Unit);
  for (const size_t Other : drop_begin(Linked))
    Parts.push_back(&Untouched[Other]);
  return Tools.Nvlink.link(Units[Unit], Parts, /*Cubins=*/nullptr);
}

void UnitSet::enableScreening() {
  if (Assemblers.empty())
    for (const auto [Number, Source] : enumerate(Units))
      Assemblers.emplace_back(
          Source, Tools.Results, artifactDirs(),
          std::bind_front(&UnitSet::linkInPlaceOf, this, Number),
          MostCompileSeconds);
}

std::optional<Figures> UnitSet::screen(size_t Number, const Figures &Built,
                                       CapDirectives Cap) {
  // Its link would take the other units as they were written.
  if (Assemblers.empty() || Built.Used.PtxPath.empty() ||
      Built.Used.ImportsHash != Baseline.Kernels[Number].Used.ImportsHash)
    return std::nullopt;

  announce("trying caps on " + Details[Number].Name.Instance);
  std::optional<Resources> Used =
      Assemblers[Details[Number].UnitNumber].assemble(Built.Used, Cap);
  if (!Used)
    return std::nullopt;
  Used->AddedDynamicShared = Built.Used.AddedDynamicShared;
  Used->Cut = Built.Used.Cut;
  return figuresOf(Number, *Used);
}

std::string UnitSet::ptxOf(size_t Number, const Sources &Edited) {
  announce("screening variants of " + Units[Number].Name);
  // Whatever goes wrong here is met again, and reported, by the real compile.
  return expectedToOptional(compileToPtx(Units[Number], Edited, Tools.Results,
                                         MostCompileSeconds))
      .value_or("");
}

std::optional<Figures> UnitSet::assemble(size_t Number, StringRef Ptx) {
  const std::optional<Resources> Used =
      Assemblers.empty() ? std::nullopt
                         : Assemblers[Details[Number].UnitNumber].assemble(Ptx);
  return Used ? std::optional(figuresOf(Number, *Used)) : std::nullopt;
}

std::vector<Outcome> UnitSet::measure(ArrayRef<Sources> Edited) {
  struct Job {
    const Unit *Source;
    const Sources *Text;
    Compilation *Into;
  };
  std::vector<Job> Jobs;
  std::vector<std::vector<const Compilation *>> OfUnits(Edited.size());
  std::vector<Outcome> Outcomes(Edited.size());
  for (const auto [Variant, Text] : enumerate(Edited)) {
    for (const auto &[File, Contents] : Text)
      if (!Editable.contains(File) && Contents != Texts.at(File))
        Outcomes[Variant].Diagnostics =
            "error: '" + displayPath(File) + "' may not be edited";
    if (!Outcomes[Variant].Diagnostics.empty())
      continue;
    for (const auto [Number, Source] : enumerate(Units)) {
      Digest Changes;
      bool Differs = false;
      for (const auto &[File, Contents] : Text)
        if (Source.UserFiles.contains(File) && Contents != Texts.at(File)) {
          Changes.add(File).add(Contents);
          Differs = true;
        }
      if (!Differs) {
        OfUnits[Variant].push_back(&Untouched[Number]);
        continue;
      }
      const auto [Entry, IsNew] = Compiled.try_emplace({Number, Changes.hex()});
      OfUnits[Variant].push_back(&Entry->second);
      if (IsNew)
        Jobs.push_back({&Source, &Text, &Entry->second});
    }
  }

  const size_t Earlier = Compiled.size() - Jobs.size();
  forEachInParallel(Common.Jobs, Jobs.size(), [&](size_t Number) {
    const auto &[Source, Text, Into] = Jobs[Number];
    announce(formatv("compiling variant {0} of {1}", Earlier + Number + 1,
                     Source->Name));
    *Into = compile(*Source, *Text);
  });
  forEachInParallel(Links.empty() ? 1 : Common.Jobs, Outcomes.size(),
                    [&](size_t Variant) {
                      if (Outcomes[Variant].Diagnostics.empty())
                        Outcomes[Variant] = gather(OfUnits[Variant]);
                    });
  return Outcomes;
}

std::vector<Outcome>
UnitSet::measureWithFlags(ArrayRef<std::vector<std::string>> FlagSets) {
  std::vector<Compilation> Built(FlagSets.size() * Units.size());
  forEachInParallel(Common.Jobs, Built.size(), [&](size_t Number) {
    const Unit &Source = Units[Number % Units.size()];
    const std::vector<std::string> &Flags = FlagSets[Number / Units.size()];
    announce("compiling " + Source.Name + " with " + Flags.front());
    Built[Number] = Untouched[Number % Units.size()].Kernels.empty()
                        ? Untouched[Number % Units.size()]
                        : compile(Source.withFlags(Flags), {});
  });
  std::vector<Outcome> Outcomes;
  for (ArrayRef Rest = Built; !Rest.empty();
       Rest = Rest.drop_front(Units.size()))
    Outcomes.push_back(
        gather(to_vector(make_pointer_range(Rest.take_front(Units.size())))));
  return Outcomes;
}

std::optional<Resources> UnitSet::compileUnfused(size_t Number,
                                                 const Sources &Edited) {
  std::map<size_t, Compilation> Unfused;
  for (const size_t Part : unitsInLinksOf(Details[Number].UnitNumber))
    Unfused.try_emplace(Part);
  auto OfUnits =
      to_vector_of<const Compilation *>(make_pointer_range(Untouched));
  for (auto &[Part, Built] : Unfused) {
    Built = compile(Units[Part].withFlags({"-fmad=false"}), Edited);
    OfUnits[Part] = &Built;
  }
  const Outcome Result = gather(OfUnits);
  if (!Result.Builds || Result.Kernels[Number].Used.CubinPath.empty())
    return std::nullopt;
  return Result.Kernels[Number].Used;
}

Error UnitSet::checkHostBuild(const Sources &Edited) {
  return tryEachInParallel(
      Common.Jobs, Units.size(), [&](size_t Number) -> Error {
        const Unit &Source = Units[Number];
        if (none_of(make_first_range(Edited), [&](const std::string &File) {
              return Source.UserFiles.contains(File);
            }))
          return Error::success();
        announce("confirming " + Source.Name);
        auto After = compileWholeUnit(Source, Edited, Tools.Results);
        if (!After || After->Succeeded)
          return After.takeError();
        auto Before = compileWholeUnit(Source, {}, Tools.Results);
        if (!Before)
          return Before.takeError();
        if (!Before->Succeeded)
          return failure("'{0}' does not compile:\n{1}", Source.Name,
                         Before->Diagnostics);
        return failure(
            "the patch would break the host build of '{0}', so nothing "
            "was changed:\n{1}",
            Source.Name, After->Diagnostics);
      });
}

KernelReport UnitSet::describe(size_t Number) const {
  const InstanceDetail &Detail = Details[Number];
  const Unit &Source = Units[Detail.UnitNumber];

  KernelReport Entry;
  Entry.Name = Detail.Name.Instance;
  Entry.Signature = Detail.Name.Signature;
  Entry.Symbol = Detail.Symbol;
  Entry.Identity = Detail.Identity;
  Entry.Where = Detail.Where;
  Entry.DefinedAt = Detail.DefinedAt;
  if (!Base.Plan.Database.empty())
    Entry.Object = Source.Compiler.Flags.Output;
  Entry.Arch = Source.Arch.Real;
  Entry.Block = Instances[Number].Launch.Block;
  Entry.Before = Baseline.Kernels[Number];
  Entry.SpillCause =
      describeLooseBound(Instances[Number].Launch, *Entry.Before);
  Entry.MaxSpill = Common.MaxSpill;
  return Entry;
}

std::vector<size_t> UnitSet::selectedInstances() const {
  auto Precedes = [](const KernelReport &One, const KernelReport &Other) {
    return is_lt(compareKernels(One, Other));
  };
  std::map<KernelReport, size_t, decltype(Precedes)> Ordered;
  for (const auto [Number, Each] : enumerate(Instances)) {
    if (!Each.Selected)
      continue;
    const KernelReport Entry = describe(Number);
    size_t &Shown = Ordered.try_emplace(Entry, Number).first->second;
    if (Shown != Number && isShownRatherThan(Entry, describe(Shown)))
      Shown = Number;
  }
  const auto Numbers = make_second_range(Ordered);
  return {Numbers.begin(), Numbers.end()};
}

void UnitSet::noteFailure(ToolFailure::Kind Is, std::string Message) {
  // Tools tell of a full disk only in words.
  if (isOutOfSpace(Message))
    Is = ToolFailure::Kind::OutOfSpace;
  const std::scoped_lock Guard(FailuresLock);
  Failures.insert({std::move(Message), Is});
}

Report UnitSet::newReport() const {
  std::set<std::string> Warnings;
  for (const ToolFailure &Each : Failures)
    Warnings.insert(Each.Message);
  for (const auto [Each, Detail, Kernel] :
       zip(Instances, Details, Baseline.Kernels)) {
    if (!Each.Selected)
      continue;
    if (Units[Detail.UnitNumber].Debug)
      Warnings.emplace("these are the counts of a debug build (-G), not of an "
                       "optimised one");
    if (const Unit &Source = Units[Detail.UnitNumber]; Kernel.Used.Provisional)
      Warnings.emplace(
          Source.Compiler.optimisesInNvlink() && findNvvm(Source).empty()
              ? "some counts are provisional: a link with -dlto needs "
                "nvvm/lib64/libnvvm.so, which this toolkit lacks"
              : "some counts are provisional: the device link may raise them");
    if (!Kernel.Resident)
      Warnings.emplace("no occupancy for an architecture that this build of "
                       "regtrim does not know");
  }
  Report Result;
  Result.Kind = Base.Asked.Kind;
  Result.ReplayDevice = ReplayDevice;
  Result.Warnings = {Warnings.begin(), Warnings.end()};
  return Result;
}

} // namespace regtrim
