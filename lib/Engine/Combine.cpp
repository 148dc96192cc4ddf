#include "Combine.h"

#include "regtrim/Passes/Passes.h"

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
  return std::tie(One.Object, One.Symbol) <
         std::tie(Other.Object, Other.Symbol);
}

template <typename T> static void sortOut(std::vector<T> &Values) {
  sort(Values);
  Values.erase(unique(Values), Values.end());
}

template <typename T>
static void moveAll(std::vector<T> &From, std::vector<T> &Into) {
  std::ranges::move(From, std::back_inserter(Into));
}

Report combine(Report Whole, std::vector<Report> Parts) {
  std::set<std::string> Withheld;
  for (Report &Part : Parts) {
    moveAll(Part.Kernels, Whole.Kernels);
    moveAll(Part.Changes, Whole.Changes);
    moveAll(Part.Refusals, Whole.Refusals);
    moveAll(Part.Warnings, Whole.Warnings);
    moveAll(Part.Errors, Whole.Errors);
    moveAll(Part.Skipped, Whole.Skipped);
    for (const std::vector<std::string> &Names :
         make_second_range(Part.Withheld))
      Withheld.insert(Names.begin(), Names.end());
    Whole.Classes.merge(Part.Classes);
    Whole.MayContract |= Part.MayContract;
    Whole.CandidatesJudged += Part.CandidatesJudged;
    // Work that is timed is never divided.
    if (Parts.size() == 1) {
      Whole.ReplayDevice = std::move(Part.ReplayDevice);
      Whole.Runs = std::move(Part.Runs);
    }
  }
  for (const Pass &Each : allPasses())
    if (Withheld.contains(Each.Name.str()))
      Whole.Withheld[Each.Class].push_back(Each.Name.str());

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
  sortOut(Whole.Refusals);
  sortOut(Whole.Warnings);
  sortOut(Whole.Errors);
  sortOut(Whole.Skipped);
  return Whole;
}

} // namespace regtrim
