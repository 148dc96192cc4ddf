#include "regtrim/Project/Groups.h"

#include "llvm/ADT/IntEqClasses.h"

using namespace llvm;

namespace regtrim {

std::vector<UnitGroup> independentGroups(const CodeBase &Base,
                                         const std::set<FunctionId> &Searched) {
  IntEqClasses Together(Base.Members.size());
  auto Join = [&](ArrayRef<size_t> Numbers) {
    for (const size_t Each : Numbers)
      Together.join(Numbers.front(), Each);
  };
  for (const std::string &File : Base.filesAtStake(Searched))
    Join(Base.Readers.at(File));
  for (const std::vector<size_t> &Linked : Base.Links)
    Join(Linked);
  // All the instances of a kernel are judged together, even if it is a
  // library's.
  std::map<FunctionId, size_t> FirstHome;
  for (const auto [Number, Each] : enumerate(Base.Members))
    for (const Instance &Kernel : Each.Instances)
      if (Kernel.Selected && Searched.contains(Kernel.Kernel))
        Together.join(
            FirstHome.try_emplace(Kernel.Kernel, Number).first->second, Number);

  Together.compress();
  std::vector<UnitGroup> Groups(Together.getNumClasses());
  for (const auto [Number, Each] : enumerate(Base.Members)) {
    if (!Each.Built)
      continue;
    UnitGroup &Own = Groups[Together[Number]];
    Own.Members.push_back(Number);
    Own.Weight += count_if(Each.Instances, [&](const Instance &Kernel) {
      return Kernel.Selected && Searched.contains(Kernel.Kernel);
    });
  }
  erase_if(Groups, [&](const UnitGroup &Each) {
    return none_of(Each.Members, [&](size_t Number) {
      return Base.Members[Number].hasSelected();
    });
  });
  stable_sort(Groups, [](const UnitGroup &One, const UnitGroup &Other) {
    return One.Weight > Other.Weight;
  });
  return Groups;
}

std::vector<UnitGroup> shareOf(std::vector<UnitGroup> Groups, Shard Part) {
  std::vector<size_t> Loads(Part.Count);
  std::vector<UnitGroup> Share;
  for (UnitGroup &Each : Groups) {
    const auto Lightest = min_element(Loads);
    *Lightest += Each.Weight;
    if (Lightest == Loads.begin() + Part.Index)
      Share.push_back(std::move(Each));
  }
  return Share;
}

} // namespace regtrim
