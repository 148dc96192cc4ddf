#include "Bench.h"

#include "regtrim/Support/Parallel.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

bool Bench::has(ArrayRef<Plan> Plans) {
  bool All = true;
  for (const Plan &Steps : Plans) {
    if (Trials.contains(Steps))
      continue;
    All = false;
    if (!is_contained(Queue, Steps))
      Queue.push_back(Steps);
  }
  return All;
}

static bool sharesKernel(const Trial &A, const Trial &B) {
  return any_of(A.Affects, [&](const FunctionId &Each) {
    return B.Affects.contains(Each);
  });
}

void Bench::run() {
  const std::vector<Plan> Queued = std::exchange(Queue, {});
  std::vector<Trial *> Fresh;
  Fresh.reserve(Queued.size());
  for (const Plan &Steps : Queued)
    Fresh.push_back(&Trials[Steps]);
  forEachInParallel(Given.Jobs, Queued.size(), [&](size_t Index) {
    Trial &Next = *Fresh[Index];
    if (!Queued[Index].empty() && Given.Wanted.isOutOfTime())
      return;
    std::optional<Plan> Steps = Book.complete(Queued[Index]);
    if (!Steps)
      return;
    Next.Steps = std::move(*Steps);
    const Draft Text = Book.draftOf(Next.Steps);
    Next.ChangedLines = Text.changedLines();
    Next.Result = Given.Baseline;
    Next.Clean = true;
    if (!Text.empty())
      for (const FunctionId &Function : make_first_range(Next.Steps))
        for (const FunctionId &Kernel :
             Given.Index.Functions.at(Function).Kernels)
          Next.Affects.insert(Kernel);
  });

  std::vector<std::vector<Trial *>> Batches;
  for (Trial *Next : Fresh) {
    if (Next->Affects.empty())
      continue;
    const auto Room = find_if(Batches, [&](const std::vector<Trial *> &Batch) {
      return none_of(
          Batch, [&](const Trial *Each) { return sharesKernel(*Each, *Next); });
    });
    (Room == Batches.end() ? Batches.emplace_back() : *Room).push_back(Next);
  }
  // In waves, so that a deadline is noticed.
  const size_t Wave = Given.Wanted.Deadline ? Given.Jobs : Batches.size();
  for (ArrayRef Rest = Batches; !Rest.empty();
       Rest = Rest.drop_front(std::min(Wave, Rest.size())))
    measure(Rest.take_front(Wave));
}

void Bench::measure(ArrayRef<std::vector<Trial *>> Batches) {
  for (const std::vector<Trial *> &Batch : Batches)
    for (Trial *Each : Batch)
      Each->Clean = false;
  if (Batches.empty() || Given.Wanted.isOutOfTime())
    return;
  std::vector<Sources> Texts;
  for (const std::vector<Trial *> &Batch : Batches) {
    Plan Together;
    for (const Trial *Each : Batch)
      Together.insert(Each->Steps.begin(), Each->Steps.end());
    Texts.push_back(Book.draftOf(Together).text());
  }

  std::vector<std::vector<Trial *>> Halves;
  const std::vector<Outcome> Results = Given.Evaluate(Texts);
  for (const auto &[Batch, Result] : zip(Batches, Results)) {
    const bool Clean =
        Result.Builds && Result.Warnings <= Given.Baseline.Warnings;
    if (!Clean && Batch.size() > 1) {
      const auto Middle = Batch.begin() + (std::ssize(Batch) / 2);
      Halves.emplace_back(Batch.begin(), Middle);
      Halves.emplace_back(Middle, Batch.end());
      continue;
    }
    for (Trial *Each : Batch) {
      Each->Clean = Clean;
      Each->Result.Diagnostics = Result.Diagnostics;
      for (const auto [Index, Kernel] : enumerate(Given.Instances))
        if (Clean && Each->Affects.contains(Kernel.Kernel))
          Each->Result.Kernels[Index] = Result.Kernels[Index];
    }
  }
  measure(Halves);
}

Round Bench::commit(const Plan &Steps) {
  Round Result;
  Result.Edited = Book.draftOf(Steps).text();
  Result.Measured = Result.Edited.empty()
                        ? Given.Baseline
                        : Given.Evaluate(Result.Edited).front();
  return Result;
}

AppliedStep Bench::describe(const Plan &Steps, const Step &Id) {
  AppliedStep Described = {Id};
  for (const auto &[Function, Own] : Steps) {
    const auto Position = find(Own, Id);
    if (Position == Own.end())
      continue;
    const FunctionInfo &Info = Given.Index.Functions.at(Function);
    for (const Candidate &Done :
         Book.appliedBy({Own.begin(), Position + 1}, Function))
      for (const FunctionId &Kernel : Info.Kernels) {
        Described.Replaces |= Done.IsAnnotation || Done.Undoes;
        std::string &Text = Described.Summaries[Kernel];
        Text += (Text.empty() ? "" : "; ") + Done.Summary +
                (Kernel == Function ? "" : " in " + Info.Name);
      }
  }
  return Described;
}

} // namespace regtrim
