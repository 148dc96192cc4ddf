// Sorts the parts of a report, and drops those that repeat.
#include "regtrim/Measure/Combine.h"

#include "regtrim/Passes/Passes.h"
#include "regtrim/Toolchain/CudaCompiler.h"

using namespace llvm;

namespace regtrim {

std::weak_ordering compareKernels(const KernelReport &One,
                                  const KernelReport &Other) {
  auto KeyOf = [](const KernelReport &Each) {
    const Figures &Built = *Each.Before;
    return std::tuple<const Location &, const std::string &, int,
                      const std::string &, const std::string &, int, int, int>(
        Each.Where, Each.Signature, Architecture::named(Each.Arch).level(),
        Each.Arch, Built.Used.CodeHash, Built.Used.Registers, Built.Used.Shared,
        Built.Used.stackBytes());
  };
  return KeyOf(One) <=> KeyOf(Other);
}

bool isShownRatherThan(const KernelReport &One, const KernelReport &Other) {
  // Each file that includes a kernel launches it in its own way.
  auto KeyOf = [](const KernelReport &Each) {
    return std::tuple(Each.Before->FailedLaunches.empty(),
                      StringRef(Each.Object), StringRef(Each.Symbol));
  };
  return KeyOf(One) < KeyOf(Other);
}

template <typename T> static void sortAndUnique(std::vector<T> &Values) {
  sort(Values);
  Values.erase(unique(Values), Values.end());
}

template <typename T>
static void moveAll(std::vector<T> &From, std::vector<T> &Into) {
  std::ranges::move(From, std::back_inserter(Into));
}

Report combine(Report Whole, std::vector<Report> Parts) {
  std::map<Safety, std::set<std::string>> Withheld;
  for (Report &Part : Parts) {
    moveAll(Part.Kernels, Whole.Kernels);
    moveAll(Part.Changes, Whole.Changes);
    moveAll(Part.Refusals, Whole.Refusals);
    moveAll(Part.Warnings, Whole.Warnings);
    moveAll(Part.Errors, Whole.Errors);
    moveAll(Part.Skipped, Whole.Skipped);
    for (const auto &[Class, Names] : Part.Withheld)
      Withheld[Class].insert(Names.begin(), Names.end());
    Whole.Classes.merge(Part.Classes);
    Whole.MayContract |= Part.MayContract;
    Whole.CandidatesJudged += Part.CandidatesJudged;
    // Work that is timed is never divided.
    if (Parts.size() == 1) {
      Whole.ReplayDevice = std::move(Part.ReplayDevice);
      Whole.Runs = std::move(Part.Runs);
    }
  }
  for (const auto &[Class, Names] : Withheld)
    for (const Pass &Each : allPasses())
      if (Names.contains(Each.Name.str()))
        Whole.Withheld[Class].push_back(Each.Name.str());

  std::vector<KernelReport> &Kernels = Whole.Kernels;
  sort(Kernels, [](const KernelReport &One, const KernelReport &Other) {
    const std::weak_ordering Order = compareKernels(One, Other);
    return is_eq(Order) ? isShownRatherThan(One, Other) : is_lt(Order);
  });
  Kernels.erase(unique(Kernels,
                       [](const KernelReport &One, const KernelReport &Other) {
                         return is_eq(compareKernels(One, Other));
                       }),
                Kernels.end());
  std::ranges::sort(Whole.Changes, {}, &FileChange::File);
  sortAndUnique(Whole.Refusals);
  sortAndUnique(Whole.Warnings);
  sortAndUnique(Whole.Errors);
  sortAndUnique(Whole.Skipped);
  return Whole;
}

} // namespace regtrim
