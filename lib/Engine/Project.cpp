#include "Project.h"

#include "regtrim/Support/Files.h"
#include "regtrim/Support/Parallel.h"
#include "regtrim/Toolchain/Occupancy.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

void Project::announce(const Twine &Activity) {
  const std::scoped_lock Guard(ProgressLock);
  if (Common.Progress)
    Common.Progress(Activity.str());
}

/// The symbol of a file-local kernel depends on the file's path and text.
static const Resources *findKernel(const KernelTable &Kernels,
                                   const Project::Detail &Wanted) {
  if (const auto Found = Kernels.find(Wanted.Symbol); Found != Kernels.end())
    return &Found->second;
  for (const auto &[Symbol, Used] : Kernels)
    if (demangleKernel(Symbol).Signature == Wanted.Name.Signature)
      return &Used;
  return nullptr;
}

Figures Project::figuresOf(size_t Number, const Resources &Used) const {
  const Detail &Facts = Details[Number];
  return {Used,
          computeOccupancy(Units[Facts.UnitNumber].Arch.level(), Used,
                           Facts.Block.Threads,
                           Facts.DynamicShared + Used.AddedDynamicShared)};
}

Outcome Project::gather(ArrayRef<const Compilation *> OfUnits) const {
  Outcome Result;
  for (const Compilation *Built : OfUnits) {
    if (!Built->Succeeded)
      return {false, 0, Built->Diagnostics};
    Result.Warnings += countWarnings(Built->Diagnostics);
    Result.Diagnostics += Built->Diagnostics + "\n";
  }
  for (const auto [Number, Each] : enumerate(Details)) {
    const Resources *Used = findKernel(OfUnits[Each.UnitNumber]->Kernels, Each);
    if (!Used)
      return {false, 0, "error: the kernel " + Each.Name.Instance + " is gone"};
    Result.Kernels.push_back(figuresOf(Number, *Used));
  }
  Result.Builds = true;
  return Result;
}

Compilation Project::compile(const Unit &Source, const Sources &Edited) const {
  Compilation Built;
  if (Error Failed =
          compileDeviceCode(Compiler, Source, Edited, Results,
                            {shelf(), PtxShelf ? &*PtxShelf : nullptr})
              .moveInto(Built))
    Built.Diagnostics = "error: " + toString(std::move(Failed));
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
    Assemblers.emplace_back(Compiler, Source, Results, shelf());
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
  for (const auto [Variant, Text] : enumerate(Edited))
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

  const size_t Earlier = Compiled.size() - Jobs.size();
  forEachInParallel(Common.Jobs, Jobs.size(), [&](size_t Number) {
    const auto &[Source, Text, Into] = Jobs[Number];
    announce(formatv("compiling variant {0} of {1}", Earlier + Number + 1,
                     Source->File));
    *Into = compile(*Source, *Text);
  });
  std::vector<Outcome> Outcomes;
  Outcomes.reserve(OfUnits.size());
  for (const std::vector<const Compilation *> &Built : OfUnits)
    Outcomes.push_back(gather(Built));
  return Outcomes;
}

std::vector<Outcome>
Project::measureWithFlags(ArrayRef<std::vector<std::string>> FlagSets) {
  std::vector<Compilation> Built(FlagSets.size() * Units.size());
  forEachInParallel(Common.Jobs, Built.size(), [&](size_t Number) {
    const Unit &Source = Units[Number % Units.size()];
    const std::vector<std::string> &Flags = FlagSets[Number / Units.size()];
    announce("compiling " + Source.File + " with " + Flags.front());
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
  const Resources *Used = findKernel(Built.Kernels, Details[Number]);
  return Used ? std::optional(*Used) : std::nullopt;
}

KernelReport Project::describe(size_t Number) const {
  const Detail &Facts = Details[Number];
  const Unit &Source = Units[Facts.UnitNumber];
  const auto Function = Index.Functions.find(Instances[Number].Kernel);
  KernelReport Entry;
  Entry.Name = Facts.Name.Instance;
  Entry.Signature = Facts.Name.Signature;
  Entry.Symbol = Facts.Symbol;
  Entry.Where = Function == Index.Functions.end()
                    ? Location{realPath(Source.File), 0}
                    : Function->second.Where;
  Entry.Arch = Source.Arch.Real;
  Entry.Block = Facts.Block;
  Entry.Before = Baseline.Kernels[Number];
  return Entry;
}

std::vector<size_t> Project::selectedInstances() const {
  std::map<std::tuple<Location, std::string, int, std::string, std::string>,
           size_t>
      Ordered;
  for (const auto [Number, Each] : enumerate(Instances))
    if (const KernelReport Entry = describe(Number); Each.Selected)
      Ordered.try_emplace({Entry.Where, Entry.Signature,
                           Units[Details[Number].UnitNumber].Arch.level(),
                           Entry.Arch, Baseline.Kernels[Number].Used.CodeHash},
                          Number);
  const auto Numbers = make_second_range(Ordered);
  return {Numbers.begin(), Numbers.end()};
}

Report Project::newReport(Report::Command Kind) const {
  Report Result;
  Result.Kind = Kind;
  Result.Compiler = "nvcc " + Compiler.Version;
  Result.ArchSource = Architectures.Source;
  Result.ReplayDevice = ReplayDevice;
  Result.Errors = Errors;
  Result.Warnings = ParseWarnings;
  if (any_of(Units, std::mem_fn(&Unit::Debug)))
    Result.Warnings.emplace_back(
        "these are the counts of a debug build (-G), not of an optimised one");
  if (any_of(Baseline.Kernels,
             [](const Figures &Each) { return Each.Used.Provisional; }))
    Result.Warnings.emplace_back(
        "some counts are provisional: the device link may raise them");
  if (any_of(Baseline.Kernels,
             [](const Figures &Each) { return !Each.Resident; }))
    Result.Warnings.emplace_back("no occupancy for an architecture that this "
                                 "build of regtrim does not know");
  return Result;
}

} // namespace regtrim
