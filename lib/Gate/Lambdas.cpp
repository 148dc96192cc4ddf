// Follows lambdas from one version to the next. The compiler numbers those of a
// function in order, so inserting one renames the kernels of all that follow.
#include "Resemblance.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {
namespace {

/// The kernel of one lambda. Several targets may each build it.
struct Lambda {
  std::vector<size_t> Builds;
  const KernelRecord *Heaviest = nullptr;
  std::string Unnumbered;
  const Lambda *Partner = nullptr;
};

/// In the order of their numbers.
std::vector<Lambda> lambdasIn(ArrayRef<KernelRecord> Kernels) {
  using Key = std::tuple<size_t, StringRef, StringRef, StringRef, StringRef>;
  std::map<Key, Lambda> Found;
  for (const auto [Number, Each] : enumerate(Kernels)) {
    if (!runsLambda(Each))
      continue;
    Lambda &Entry = Found[{Each.Name.size(), Each.Name, Each.Parameters,
                           Each.File, Each.Arch}];
    Entry.Builds.push_back(Number);
    Entry.Unnumbered = withoutLambdaNumbers(Each.Name);
    if (!Entry.Heaviest || Entry.Heaviest->weight() < Each.weight())
      Entry.Heaviest = &Each;
  }
  const auto Lambdas = make_second_range(Found);
  return {Lambdas.begin(), Lambdas.end()};
}

void join(Lambda &Old, Lambda &New) {
  Old.Partner = &New;
  New.Partner = &Old;
}

struct Group {
  std::vector<Lambda *> Before, After;
};

/// Keeps \p Count of \p Lambdas, in their order: the first by \p Precedes.
template <typename Order>
void keepFirst(std::vector<Lambda *> &Lambdas, size_t Count, Order Precedes) {
  std::ranges::stable_sort(Lambdas, Precedes, [](const Lambda *Each) {
    return Each->Heaviest->weight();
  });
  Lambdas.resize(Count);
  sort(Lambdas);
}

/// Nothing tells these lambdas apart, so they are paired in the way that hides
/// no regression: those that are gone were the heaviest, and those that are new
/// are the lightest.
void pairCautiously(Group Alike) {
  const size_t Count = std::min(Alike.Before.size(), Alike.After.size());
  keepFirst(Alike.Before, Count, std::less());
  keepFirst(Alike.After, Count, std::greater());
  for (const auto [Old, New] : zip(Alike.Before, Alike.After))
    join(*Old, *New);
}

class LambdaMatcher {
public:
  LambdaMatcher(ArrayRef<KernelRecord> Old, ArrayRef<KernelRecord> New,
                const Scope &Run)
      : Old(lambdasIn(Old)), New(lambdasIn(New)), Run(Run) {}

  ArrayRef<Lambda> match() {
    pairUnchanged();
    pairSimilar();
    pairTheRest(Coverage::Outside, [](const Lambda &Each) {
      return Each.Unnumbered + '\n' + Each.Heaviest->File;
    });
    pairTheRest(Coverage::Partly,
                [](const Lambda &Each) { return Each.Unnumbered; });
    pairTheRest(Coverage::Covered, [](const Lambda &Each) {
      return lambdaHostOf(*Each.Heaviest);
    });
    // The function around them has been renamed.
    pairTheRest(
        Coverage::Covered,
        [](const Lambda &Each) {
          return namesOfKernel(Each.Unnumbered)[1] + '\n' + Each.Heaviest->File;
        },
        /*OnlyWithoutBodies=*/true);
    return Old;
  }

private:
  using KeyFunction = function_ref<std::string(const Lambda &)>;

  /// Of the lambdas that are not yet paired. One that the run did not look for,
  /// as far as \p Needed says, may well be there as it was.
  std::vector<Group> groupBy(Coverage Needed, KeyFunction KeyOf) {
    std::map<std::pair<StringRef, std::string>, Group> Groups;
    for (Lambda &Each : Old)
      if (!Each.Partner && Run.coverageOf(*Each.Heaviest) >= Needed)
        Groups[{Each.Heaviest->Arch, KeyOf(Each)}].Before.push_back(&Each);
    for (Lambda &Each : New)
      if (!Each.Partner)
        Groups[{Each.Heaviest->Arch, KeyOf(Each)}].After.push_back(&Each);
    const auto Found = make_second_range(Groups);
    return {Found.begin(), Found.end()};
  }

  void pairUnchanged() {
    pairTheRest(Coverage::Outside, [](const Lambda &Each) -> std::string {
      const KernelRecord &Kernel = *Each.Heaviest;
      // Lambdas whose bodies are unknown get keys that no other has.
      if (Kernel.Identity.Body.empty())
        return formatv("{0}", &Each);
      return formatv("{0}\n{1}\n{2}\n{3}", Each.Unnumbered, Kernel.File,
                     Kernel.Identity.Body, Kernel.Identity.Label);
    });
  }

  void pairSimilar() {
    auto RecordsOf = [](ArrayRef<Lambda *> Lambdas) {
      return map_to_vector(Lambdas, std::mem_fn(&Lambda::Heaviest));
    };
    for (const Group &All :
         groupBy(Coverage::Outside, [](const Lambda &) { return ""; })) {
      const auto Coverages = map_to_vector(All.Before, [&](const Lambda *Each) {
        return Run.coverageOf(*Each->Heaviest);
      });
      auto WasLookedFor = [&](KernelPair Both) {
        const Lambda &From = *All.Before[Both.first];
        const Lambda &To = *All.After[Both.second];
        return Coverages[Both.first] >=
               (From.Unnumbered != To.Unnumbered           ? Coverage::Covered
                : From.Heaviest->File != To.Heaviest->File ? Coverage::Partly
                                                           : Coverage::Outside);
      };
      for (const auto &[From, To] : pairByResemblance(
               RecordsOf(All.Before), RecordsOf(All.After), WasLookedFor))
        join(*All.Before[From], *All.After[To]);
    }
  }

  void pairTheRest(Coverage Needed, KeyFunction KeyOf,
                   bool OnlyWithoutBodies = false) {
    auto WithCounts = [&](const Lambda &Each) {
      return KeyOf(Each) + ' ' + Each.Heaviest->counts();
    };
    // One whose counts have not changed is the likeliest.
    for (const KeyFunction Stage : {KeyFunction(WithCounts), KeyOf})
      for (const Group &Alike : groupBy(Needed, Stage))
        if (!haveOtherLabels(Alike) &&
            (!OnlyWithoutBodies || none_of(Alike.Before, hasBody)))
          pairCautiously(Alike);
  }

  static bool hasBody(const Lambda *Each) {
    return !Each->Heaviest->Identity.Body.empty();
  }

  /// Whether their labels show that none of the old lambdas is a new one.
  static bool haveOtherLabels(const Group &Alike) {
    std::set<StringRef> Labels;
    for (const Lambda *Each : Alike.Before)
      Labels.insert(Each->Heaviest->Identity.Label);
    return !Labels.contains("") &&
           none_of(Alike.After, [&](const Lambda *Each) {
             const StringRef Label = Each->Heaviest->Identity.Label;
             return Label.empty() || Labels.contains(Label);
           });
  }

  std::vector<Lambda> Old, New;
  const Scope &Run;
};

} // namespace

std::vector<KernelRecord> renumberLambdas(ArrayRef<KernelRecord> Old,
                                          ArrayRef<KernelRecord> New,
                                          const Scope &Run) {
  std::vector<KernelRecord> Renumbered = Old;
  LambdaMatcher Matcher(Old, New, Run);
  const KernelRecord Gone;
  for (const Lambda &Each : Matcher.match())
    for (const size_t Number : Each.Builds) {
      const KernelRecord &Now = Each.Partner ? *Each.Partner->Heaviest : Gone;
      Renumbered[Number].Name = Now.Name;
      Renumbered[Number].Parameters = Now.Parameters;
      Renumbered[Number].File = Now.File;
    }
  return Renumbered;
}

} // namespace regtrim
