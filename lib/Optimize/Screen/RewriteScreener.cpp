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
    Places[Unit] = findPlaces(*Files.Tools.Clang, Files.Units[Unit], Base);
  return {Base, Places.at(Unit), Files.Index};
}

std::map<size_t, RewriteScreener::Job>
RewriteScreener::jobsFor(const DraftedRewrite &One, size_t Number) {
  std::map<size_t, Job> Jobs;
  for (const auto [Instance, Each, Built] :
       enumerate(Files.Instances, Measured.Kernels)) {
    if (!One.Affects.contains(Each.Kernel))
      continue;
    // A launcher of lambdas has no text of its own to copy.
    if (Built.Used.PtxPath.empty() || !Built.Used.LaterSymbols.empty() ||
        !Files.Index.Functions.at(Each.Kernel).IsKernel)
      return {};
    Jobs[Files.Details[Instance].UnitNumber].Instances.push_back(Instance);
  }
  for (auto &[Unit, Own] : Jobs) {
    std::set<FunctionId> Kernels;
    for (const size_t Instance : Own.Instances)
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
    if (!Made || any_of(make_first_range(Made->Texts),
                        [&](const auto &Id) { return Failed.contains(Id); }))
      return {};
    Own.Rewrite = Number;
    Own.Made = std::move(*Made);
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
      for (const std::string &Text : make_second_range(Next.Made.Texts))
        Into.Bytes += Text.size() * Next.Instances.size();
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
  // Nothing launches a copy, so only this has it compiled.
  const std::string Main = realPath(Files.Units[Together.Unit].File);
  if (!Base.contains(Main))
    return Edited;
  std::string &Text = Edited.emplace(Main, Base.at(Main)).first->second;
  for (const Job &Each : Together.Jobs)
    for (const size_t Instance : Each.Instances)
      Text += formatv("\nvoid *use{0}{1} = (void *)&{2};\n", Instance,
                      Each.Made.Suffix,
                      join(split(Each.Made.nameOf(Files.Details[Instance].Name),
                                 "(anonymous namespace)::"),
                           ""));
  return Edited;
}

std::optional<Figures> RewriteScreener::assemble(const Batch &Together,
                                                 const Job &Own,
                                                 size_t Instance) {
  const std::string Name = Own.Made.nameOf(Files.Details[Instance].Name);
  for (const std::string &Symbol : kernelsIn(Together.Ptx))
    if (demangleKernel(Symbol).Instance == Name)
      if (auto Ptx = onlyKernels(Together.Ptx, Symbol, std::nullopt))
        return Files.assemble(Instance, Own.Made.withoutSuffix(*Ptx));
  return std::nullopt;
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
      for (const size_t Instance : Each.Instances)
        Assemblies.push_back({&Together, &Each, Instance});
  forEachInParallel(Files.Common.Jobs, Assemblies.size(), [&](size_t Number) {
    auto &[In, Of, Instance, Got] = Assemblies[Number];
    if (!Wanted.isOutOfTime())
      Got = assemble(*In, *Of, Instance);
  });

  std::vector<std::optional<Outcome>> Results(Rewrites.size());
  for (const Assembly &Each : Assemblies) {
    std::optional<Outcome> &Into = Results[Each.Of->Rewrite];
    if (!Into)
      Into = Measured;
    if (Each.Got)
      Into->Kernels[Each.Instance] = *Each.Got;
  }
  for (const Assembly &Each : Assemblies)
    if (!Each.Got) {
      Results[Each.Of->Rewrite].reset();
      if (Each.In->Ptx.empty())
        Failed.insert(Files.Instances[Each.Instance].Kernel);
    }
  return Results;
}

} // namespace regtrim
