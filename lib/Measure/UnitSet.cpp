#include "regtrim/Measure/UnitSet.h"

#include "regtrim/Measure/Combine.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Parallel.h"
#include "regtrim/Toolchain/KernelLookup.h"
#include "regtrim/Toolchain/Occupancy.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

static ProjectIndex indexOf(const CodeBase &Base, ArrayRef<size_t> Members) {
  ProjectIndex Own;
  for (const size_t Number : Members)
    for (const FunctionId &Id : Base.Members[Number].Kernels)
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
static double patienceAfter(ArrayRef<Compilation> Originals) {
  constexpr double Allowance = 60, Factor = 20;
  double Slowest = 0;
  for (const Compilation &Each : Originals)
    Slowest = std::max(Slowest, Each.Seconds);
  return Allowance + (Factor * Slowest);
}

Project::Project(const CodeBase &Base, ArrayRef<size_t> Members, unsigned Jobs)
    : Base(Base), Common(Base.Common), Clang(Base.Clang), Results(Base.Results),
      Index(indexOf(Base, Members)), Shelf(Base.Shelf), Members(Members) {
  Common.Jobs = Jobs;
  std::map<size_t, size_t> UnitOf;
  std::map<size_t, Link> Used;
  for (const auto [Number, Original] : enumerate(Members)) {
    const CodeBase::Member &Each = Base.Members[Original];
    UnitOf[Original] = Number;
    Units.push_back(Each.Source);
    Untouched.push_back(*Each.Built);
    append_range(Instances, Each.Instances);
    for (const Detail &Facts : Each.Details)
      Details.emplace_back(Facts).UnitNumber = Number;
    if (!is_contained(Architectures.List, Each.Source.Arch))
      Architectures.List.push_back(Each.Source.Arch);
    if (Each.Link)
      Used[*Each.Link].Served.push_back(Number);
  }
  if (!Common.MostCompileSeconds)
    Common.MostCompileSeconds = patienceAfter(Untouched);
  for (auto &[Number, Each] : Used) {
    for (const size_t Original : Base.Links[Number])
      if (UnitOf.contains(Original))
        Each.Units.push_back(UnitOf[Original]);
    // A unit may be here only to be linked with another.
    if (Each.Units.size() == Base.Links[Number].size())
      Links.push_back(std::move(Each));
  }
  gatherBaseline();
}

Error Project::readTexts() {
  for (const Unit &Each : Units) {
    for (const std::string &File : Each.UserFiles)
      if (!Texts.contains(File))
        if (Error Failed = Each.read(File).moveInto(Texts[File]))
          return Failed;
    if (!Each.isUnchanged())
      return failure("'{0}' or one of its headers changed while regtrim ran",
                     Each.Name);
  }
  const std::set<size_t> Own(Members.begin(), Members.end());
  for (const std::string &File : make_first_range(Texts))
    if (all_of(Base.Readers.at(File),
               [&](size_t Each) { return Own.contains(Each); }) &&
        Base.whyFrozen(File).empty())
      Editable.insert(File);
  return Error::success();
}

bool Project::isFirstOfItsCommand(const Unit &Source) const {
  const size_t Number = &Source - Units.data();
  return !Number || Base.Members[Members[Number]].EntryNumber !=
                        Base.Members[Members[Number - 1]].EntryNumber;
}

void Project::gatherBaseline() {
  Baseline =
      gather(to_vector_of<const Compilation *>(make_pointer_range(Untouched)));
}

Figures Project::figuresOf(size_t Number, const Resources &Used) const {
  const Architecture &Arch = Units[Details[Number].UnitNumber].Arch;
  const LaunchModel &Launch = Instances[Number].Launch;
  Figures Result = regtrim::figuresOf(Arch.level(), Used, Launch);
  // Only targets such as sm_90a and sm_100f have the instruction.
  Result.SetsRegisterCount =
      Launch.SetsRegisterCount && !isDigit(Arch.Real.back());
  return Result;
}

Outcome Project::gather(ArrayRef<const Compilation *> OfUnits) const {
  Outcome Result;
  std::deque<KernelLookup> Lookups;
  for (const Compilation *Built : OfUnits) {
    if (!Built->Succeeded)
      return {false, 0, Built->Diagnostics};
    Result.Warnings += countWarnings(Built->Diagnostics);
    Result.Diagnostics += Built->Diagnostics + "\n";
    Lookups.emplace_back(Built->Kernels);
  }
  std::deque<Compilation> Linked;
  std::vector<const KernelTable *> Settled(Units.size());
  for (const Link &Each : Links) {
    const auto Parts = map_to_vector(
        Each.Units, [&](size_t Number) { return OfUnits[Number]; });
    Linked.push_back(Base.Nvlink.link(Units[Each.Units.front()], Parts));
    if (!Linked.back().Succeeded)
      return {false, 0, Linked.back().Diagnostics};
    for (const size_t Number : Each.Served)
      Settled[Number] = &Linked.back().Kernels;
  }
  for (const auto [Number, Each] : enumerate(Details)) {
    const auto *Own =
        Lookups[Each.UnitNumber].find(Each.Symbol, Each.Name.Signature);
    if (!Own)
      return {false, 0, "error: the kernel " + Each.Name.Instance + " is gone"};
    const KernelTable *AsLinked = Settled[Each.UnitNumber];
    const Resources *Used = AsLinked ? &AsLinked->at(Own->first) : &Own->second;
    if (Used->Provisional && Baseline.Builds &&
        !Baseline.Kernels[Number].Used.Provisional)
      return {false, 0, "error: " + Each.Name.Instance + " no longer links"};
    Result.Kernels.push_back(figuresOf(Number, *Used));
  }
  Result.Builds = true;
  return Result;
}

Compilation Project::compile(const Unit &Source, const Sources &Edited) const {
  Compilation Built;
  if (Error Failed =
          compileDeviceCode(
              Source, Edited, Results,
              {shelf(), PtxShelf ? &*PtxShelf : nullptr, &*Base.Objects},
              Common.MostCompileSeconds)
              .moveInto(Built)) {
    const std::string Why = toString(std::move(Failed));
    Built.Diagnostics = "error: " + Why;
    warn("a variant of '" + Source.Name + "' was dropped: " + Why);
  }
  return Built;
}

void Project::keepPtx() {
  auto Folder = expectedToOptional(ScratchDirectory::create());
  if (PtxShelf || !Folder)
    return;
  PtxShelf.emplace(std::move(*Folder));
  std::set<size_t> Searched;
  for (const auto [Each, Facts] : zip(Instances, Details))
    if (Each.Selected)
      Searched.insert(Facts.UnitNumber);
  for (const Unit &Source : Units)
    Assemblers.emplace_back(Source, Results, shelf(),
                            Common.MostCompileSeconds);
  forEachInParallel(Common.Jobs, Units.size(), [&](size_t Number) {
    if (!Searched.contains(Number))
      return;
    if (Compilation Again = compile(Units[Number], {}); Again.Succeeded)
      Untouched[Number] = std::move(Again);
  });
  gatherBaseline();
}

std::optional<Figures> Project::screen(size_t Number, const Figures &Built,
                                       CapDirectives Cap) {
  if (Built.Used.PtxPath.empty())
    return std::nullopt;
  announce("trying caps on " + Details[Number].Name.Instance);
  std::optional<Resources> Used =
      Assemblers[Details[Number].UnitNumber].assemble(Built.Used, Cap);
  if (!Used)
    return std::nullopt;
  Used->AddedDynamicShared = Built.Used.AddedDynamicShared;
  return figuresOf(Number, *Used);
}

std::vector<Outcome> Project::measure(ArrayRef<Sources> Edited) {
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
Project::measureWithFlags(ArrayRef<std::vector<std::string>> FlagSets) {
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

std::optional<Resources> Project::compileUnfused(size_t Number,
                                                 const Sources &Edited) const {
  const Compilation Built = compile(
      Units[Details[Number].UnitNumber].withFlags({"-fmad=false"}), Edited);
  const auto *Found =
      KernelLookup(Built.Kernels)
          .find(Details[Number].Symbol, Details[Number].Name.Signature);
  return Found ? std::optional(Found->second) : std::nullopt;
}

KernelReport Project::describe(size_t Number) const {
  const Detail &Facts = Details[Number];
  const Unit &Source = Units[Facts.UnitNumber];

  KernelReport Entry;
  Entry.Name = Facts.Name.Instance;
  Entry.Signature = Facts.Name.Signature;
  Entry.Symbol = Facts.Symbol;
  Entry.Identity = Facts.Identity;
  Entry.Where = Facts.Where;
  Entry.DefinedAt = Facts.DefinedAt;
  if (!Base.Plan.Database.empty())
    Entry.Object = Source.Compiler.Flags.Output;
  Entry.Arch = Source.Arch.Real;
  Entry.Block = Instances[Number].Launch.Block;
  Entry.Before = Baseline.Kernels[Number];
  return Entry;
}

std::vector<size_t> Project::selectedInstances() const {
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

void Project::warn(std::string Mishap) const {
  const std::scoped_lock Guard(MishapsLock);
  Mishaps.insert(std::move(Mishap));
}

Report Project::newReport() const {
  std::set<std::string> Warnings = Mishaps;
  for (const auto [Each, Facts, Kernel] :
       zip(Instances, Details, Baseline.Kernels)) {
    if (!Each.Selected)
      continue;
    if (Units[Facts.UnitNumber].Debug)
      Warnings.emplace("these are the counts of a debug build (-G), not of an "
                       "optimised one");
    if (Kernel.Used.Provisional)
      Warnings.emplace(
          "some counts are provisional: the device link may raise them");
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
