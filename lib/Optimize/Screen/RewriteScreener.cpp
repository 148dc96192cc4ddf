// Compiles batches of copies to PTX, and assembles each copy by itself.
#include "RewriteScreener.h"

#include "regtrim/Support/Files.h"
#include "regtrim/Support/Parallel.h"
#include "regtrim/Toolchain/Ptx.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

CopySource RewriteScreener::sourceOf(size_t Unit) {
  if (!Places.contains(Unit))
    Places[Unit] =
        findPlaces(*Files.Tools.Clang, Files.Units[Unit], Base, Files.Index);
  return {Base, Places.at(Unit), Files.Index};
}

std::map<size_t, RewriteScreener::Job>
RewriteScreener::jobsFor(const DraftedRewrite &One, size_t Number) {
  std::map<size_t, std::vector<size_t>> InstancesByUnit;
  for (const auto [Instance, Each, Built] :
       enumerate(Files.Instances, Measured.Kernels)) {
    if (!One.Affects.contains(Each.Kernel))
      continue;
    if (Built.Used.PtxPath.empty() || !Built.Used.LaterSymbols.empty())
      return {};
    InstancesByUnit[Files.Details[Instance].UnitNumber].push_back(Instance);
  }
  std::map<size_t, Job> Jobs;
  for (const auto &[Unit, Instances] : InstancesByUnit) {
    std::set<FunctionId> Kernels;
    for (const size_t Instance : Instances)
      Kernels.insert(Files.Instances[Instance].Kernel);
    std::vector<Edit> Edits = One.Edits;
    erase_if(Edits, [&](const Edit &Each) {
      return !Files.Units[Unit].UserFiles.contains(Each.File);
    });
    // The link of a copy would miss an edit in another unit.
    if (Edits.size() < One.Edits.size() &&
        Files.Units[Unit].Compiler.Flags.Relocatable)
      return {};
    auto Made = copyRewrite(sourceOf(Unit), Edits, Kernels, Number);
    if (!Made || any_of(Made->Functions,
                        [&](const auto &Id) { return Failed.contains(Id); }))
      return {};
    Job &Own = Jobs[Unit] = {.Made = std::move(*Made)};
    for (const size_t Instance : Instances) {
      const CopiedKernel Kernel(Files.Details[Instance].Name,
                                Files.Instances[Instance].Kernel, Own.Made,
                                sourceOf(Unit));
      if (!Kernel.exists())
        return {};
      Own.Instances.emplace(Instance, Kernel);
    }
  }
  return Jobs;
}

/// The batches do not depend on the number of cores, lest the figures do.
std::vector<RewriteScreener::Batch>
RewriteScreener::batchesFor(ArrayRef<DraftedRewrite> Rewrites) {
  constexpr size_t MostJobs = 12, MostBytes = 100'000;
  std::vector<Batch> Batches;
  std::map<size_t, size_t> Open; // By unit.
  for (const auto [Number, Each] : enumerate(Rewrites))
    for (auto &[Unit, Next] : jobsFor(Each, Number)) {
      if (!Open.contains(Unit) || Batches[Open[Unit]].Jobs.size() == MostJobs ||
          Batches[Open[Unit]].Bytes > MostBytes) {
        Open[Unit] = Batches.size();
        Batches.push_back({.Unit = Unit});
      }
      Batch &Into = Batches[Open[Unit]];
      for (const Edit &Insertion : Next.Made.Insertions)
        Into.Bytes += Insertion.Text.size() * Next.Instances.size();
      Into.Jobs.push_back(std::move(Next));
    }
  return Batches;
}

Sources RewriteScreener::textOf(const Batch &Together) {
  Sources Edited = withCopies(
      sourceOf(Together.Unit),
      map_to_vector(Together.Jobs, [](const Job &Each) { return &Each.Made; }));
  for (const auto &[File, Text] : Base)
    if (Text != Files.Texts.at(File))
      Edited.emplace(File, Text);
  const std::string Main = realPath(Files.Units[Together.Unit].File);
  if (!Base.contains(Main))
    return Edited;
  std::string &Text = Edited.emplace(Main, Base.at(Main)).first->second;
  for (const Job &Each : Together.Jobs)
    for (const auto &[Instance, Kernel] : Each.Instances)
      Text += Kernel.use(Instance);
  return Edited;
}

std::optional<Figures> RewriteScreener::assemble(const Batch &Together,
                                                 const Job &Own,
                                                 size_t Instance) {
  const std::string Symbol =
      Own.Instances.at(Instance).symbolAmong(kernelsIn(Together.Ptx));
  const std::optional<std::string> Ptx =
      Symbol.empty() ? std::nullopt
                     : onlyKernels(Together.Ptx, Symbol, std::nullopt);
  if (!Ptx)
    return std::nullopt;
  return Files.assemble(Instance, Own.Made.withoutSuffix(join(
                                      split(*Ptx, Symbol),
                                      Measured.Kernels[Instance].Used.Symbol)));
}

/// A helper is the likelier cause, and without it the kernel may still be
/// screened.
void RewriteScreener::noteFailure(const Batch &Together) {
  std::set<FunctionId> Kernels, Helpers;
  for (const Job &Each : Together.Jobs)
    for (const FunctionId &Id : Each.Made.Functions)
      (Files.Index.Kernels.contains(Id) ? Kernels : Helpers).insert(Id);
  Failed.merge(Helpers.empty() ? Kernels : Helpers);
}

std::vector<std::optional<Outcome>>
RewriteScreener::screen(ArrayRef<DraftedRewrite> Rewrites) {
  std::vector<Batch> Batches = batchesFor(Rewrites);
  forEachInParallel(Files.Common.Jobs, Batches.size(), [&](size_t Number) {
    Batch &Each = Batches[Number];
    if (!Wanted.isOutOfTime())
      Each.Ptx = Files.ptxOf(Each.Unit, textOf(Each));
  });

  struct Assembly {
    const Batch *In;
    const Job *Of;
    size_t Instance;
    std::optional<Figures> Got = {};
  };
  std::vector<Assembly> Assemblies;
  for (const Batch &Together : Batches)
    for (const Job &Each : Together.Jobs)
      for (const size_t Instance : make_first_range(Each.Instances))
        Assemblies.push_back({&Together, &Each, Instance});
  forEachInParallel(Files.Common.Jobs, Assemblies.size(), [&](size_t Number) {
    auto &[In, Of, Instance, Got] = Assemblies[Number];
    if (!Wanted.isOutOfTime())
      Got = assemble(*In, *Of, Instance);
  });

  std::vector<std::optional<Outcome>> Results(Rewrites.size());
  for (const Assembly &Each : Assemblies) {
    std::optional<Outcome> &Into = Results[Each.Of->Made.Number];
    if (!Into)
      Into = Measured;
    if (Each.Got)
      Into->Kernels[Each.Instance] = *Each.Got;
  }
  for (const Assembly &Each : Assemblies)
    if (!Each.Got)
      Results[Each.Of->Made.Number].reset();
  for (const Batch &Each : Batches)
    if (Each.Ptx.empty())
      noteFailure(Each);
  return Results;
}

} // namespace regtrim
