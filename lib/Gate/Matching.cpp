// Pairs old kernels with new ones by what they still have in common.
#include "regtrim/Gate/Matching.h"

#include "Resemblance.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {
namespace {

/// What two kernels may have in common, besides their architecture.
enum Trait : unsigned {
  Name = 1,
  Template = 2, ///< The name without template arguments.
  Parameters = 4,
  File = 8,
  FileName = 16,
  Object = 32,
  Counts = 64,
  /// Having spills or a stack. Small kernels have the same counts by chance.
  LocalMemory = 128
};

/// What all the builds of an unchanged declaration share.
constexpr unsigned Declaration = Name | Parameters | File;

/// For a declaration that has changed, from the best evidence to the worst.
constexpr unsigned Stages[] = {Name | File | Object,
                               Name | File,
                               Name | Parameters | FileName,
                               Name | FileName,
                               Name | Parameters,
                               Name,
                               Template | Parameters | File,
                               Template | Parameters};

/// For a kernel that resembles none.
constexpr unsigned LastStages[] = {LocalMemory | Counts | Parameters,
                                   LocalMemory | Counts};

/// Empty if \p Kernel lacks one of the traits.
std::vector<std::string> keyOf(const KernelRecord &Kernel, unsigned Traits) {
  if (Traits & LocalMemory && !Kernel.Used.SpillBytes &&
      !Kernel.Used.StackBytes)
    return {};
  // A lambda has been followed already, as far as its name goes.
  if (Traits & (Name | Template) && (Traits & Declaration) != Declaration &&
      runsLambda(Kernel))
    return {};
  std::vector<std::string> Key = {Kernel.Arch};
  const std::pair<Trait, StringRef> Texts[] = {
      {Name, Kernel.Name},
      {Template, StringRef(Kernel.Name).split('<').first},
      {Parameters, Kernel.Parameters},
      {File, Kernel.File},
      {FileName, sys::path::filename(Kernel.File)},
      {Object, Kernel.Object}};
  for (const auto &[Which, Text] : Texts)
    if (Traits & Which)
      Key.emplace_back(Text);
  if (Traits & Counts)
    Key.push_back(Kernel.counts());
  return Key;
}

struct Matcher {
  ArrayRef<KernelRecord> Old, New;
  std::vector<Coverage> Coverages; ///< By old kernel.
  std::vector<std::optional<size_t>> Was =
      std::vector<std::optional<size_t>>(New.size());
  std::vector<bool> Taken = std::vector<bool>(Old.size());

  /// Kernels that cannot be told apart, the heaviest first.
  struct Group {
    std::vector<size_t> Before, After;
  };

  /// Of the kernels that are not yet paired.
  std::map<std::vector<std::string>, Group> groupBy(unsigned Traits) const {
    // A kernel that the run did not look for may well be there as it was.
    const Coverage Needed = !(Traits & Name) ? Coverage::Covered
                            : Traits & File  ? Coverage::Outside
                                             : Coverage::Partly;
    std::map<std::vector<std::string>, Group> Groups;
    for (const auto [Number, Each] : enumerate(Old))
      if (!Taken[Number] && Coverages[Number] >= Needed)
        Groups[keyOf(Each, Traits)].Before.push_back(Number);
    for (const auto [Number, Each] : enumerate(New))
      if (!Was[Number])
        Groups[keyOf(Each, Traits)].After.push_back(Number);
    Groups.erase(std::vector<std::string>());
    for (Group &Each : make_second_range(Groups)) {
      std::ranges::stable_sort(Each.Before, std::greater(),
                               [&](size_t At) { return Old[At].weight(); });
      std::ranges::stable_sort(Each.After, std::greater(),
                               [&](size_t At) { return New[At].weight(); });
    }
    return Groups;
  }

  void pairBy(unsigned Traits) {
    // Among equals, one whose counts have not changed is the likeliest.
    for (const unsigned Stage : {Traits | Counts, Traits})
      for (const auto &[Key, Alike] : groupBy(Stage))
        for (const auto [From, To] : zip(Alike.Before, Alike.After)) {
          Taken[From] = true;
          Was[To] = From;
        }
  }

  /// \p Originals are the old kernels under their old names.
  void pairRenamed(ArrayRef<KernelRecord> Originals) {
    std::vector<const KernelRecord *> Gone, Added;
    for (const auto [Number, Each] : enumerate(Originals))
      if (!Taken[Number] && Coverages[Number] == Coverage::Covered)
        Gone.push_back(&Each);
    for (const auto [Number, Each] : enumerate(New))
      if (!Was[Number])
        Added.push_back(&Each);
    for (const auto &[From, To] :
         pairByResemblance(Gone, Added, [](KernelPair) { return true; })) {
      const size_t Number = Gone[From] - Originals.data();
      Taken[Number] = true;
      Was[Added[To] - New.data()] = Number;
    }
  }

  /// Builds with the same machine code are reported as one. So one that gets
  /// worse may split off from the others, or vanish into a heavier one.
  void pairSplitAndMerged(const Group &Builds) {
    if (Builds.Before.empty() || Builds.After.empty())
      return;
    const size_t Lightest = Builds.Before.back();
    for (const size_t To : Builds.After) {
      if (Was[To])
        continue;
      const auto Same = find_if(Builds.Before, [&](size_t From) {
        return Old[From].weight() == New[To].weight();
      });
      Was[To] = Same == Builds.Before.end() ? Lightest : *Same;
    }
    for (const size_t From : Builds.Before) {
      if (!Taken[From] && Coverages[From] == Coverage::Covered &&
          Old[From].weight() < New[Builds.After.back()].weight())
        Was[Builds.After.back()] = From;
      Taken[From] = true;
    }
  }
};

} // namespace

std::vector<std::optional<size_t>> matchKernels(ArrayRef<KernelRecord> Old,
                                                ArrayRef<KernelRecord> New,
                                                const Scope &Run) {
  const std::vector<KernelRecord> Renumbered = renumberLambdas(Old, New, Run);
  Matcher Work = {Renumbered, New};
  for (const KernelRecord &Each : Old)
    Work.Coverages.push_back(Run.coverageOf(Each));
  const auto Declarations = Work.groupBy(Declaration);
  Work.pairBy(Declaration | Object);
  Work.pairBy(Declaration);
  for (const auto &[Key, Builds] : Declarations)
    Work.pairSplitAndMerged(Builds);
  for (const unsigned Traits : Stages)
    Work.pairBy(Traits);
  Work.pairRenamed(Old);
  for (const unsigned Traits : LastStages)
    Work.pairBy(Traits);
  return std::move(Work.Was);
}

} // namespace regtrim
