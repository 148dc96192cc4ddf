// Joins the units that share an editable file, a link or a kernel.
#include "regtrim/Project/Groups.h"

#include "llvm/ADT/IntEqClasses.h"

using namespace llvm;

namespace regtrim {

std::set<std::string> filesToEdit(const CodeBase &Base,
                                  const std::set<FunctionId> &Kernels) {
  // A helper's slots need bounds on every kernel that runs it.
  std::set<FunctionId> Functions;
  for (const FunctionId &Id : functionsRunBy(Base.Index, Kernels))
    if (const FunctionInfo &Info = Base.Index.Functions.at(Id);
        Info.Editable.isLegal()) {
      Functions.insert(Id);
      Functions.insert(Info.Kernels.begin(), Info.Kernels.end());
    }
  std::set<std::string> Files;
  for (const FunctionId &Id : Kernels)
    for (const std::string &File : Base.Index.Kernels.at(Id).CapFiles)
      Files.insert(File);
  for (const FunctionId &Id : Functions) {
    const FunctionInfo &Info = Base.Index.Functions.at(Id);
    if (Info.Editable.isRefused())
      continue;
    Files.insert(Info.Where.File);
    if (const auto Found = Base.LaunchFiles.find(Id);
        Found != Base.LaunchFiles.end())
      Files.insert(Found->second.begin(), Found->second.end());
  }
  std::erase_if(Files, [&](const std::string &File) {
    return !Base.Units.reads(File) || Base.Policy.whyForbidden(File);
  });
  return Files;
}

std::vector<UnitGroup> independentGroups(const CodeBase &Base,
                                         const std::set<FunctionId> &Searched) {
  IntEqClasses Together(Base.Units.size());
  auto Join = [&](ArrayRef<size_t> Numbers) {
    for (const size_t Each : Numbers)
      Together.join(Numbers.front(), Each);
  };
  for (const std::string &File : filesToEdit(Base, Searched))
    Join(Base.Units.readersOf(File));
  for (const std::vector<size_t> &Linked : Base.Units.links())
    Join(Linked);
  // All the instances of a kernel are judged together, even if it is a
  // library's.
  std::map<FunctionId, size_t> FirstHome;
  for (const auto [Number, Each] : enumerate(Base.Units))
    for (const Instance &Kernel : Each.Instances)
      if (Kernel.Selected && Searched.contains(Kernel.Kernel))
        Together.join(
            FirstHome.try_emplace(Kernel.Kernel, Number).first->second, Number);

  Together.compress();
  std::vector<UnitGroup> Groups(Together.getNumClasses());
  for (const auto [Number, Each] : enumerate(Base.Units)) {
    if (!Each.Built)
      continue;
    UnitGroup &Own = Groups[Together[Number]];
    Own.Units.push_back(Number);
    Own.Weight += count_if(Each.Instances, [&](const Instance &Kernel) {
      return Kernel.Selected && Searched.contains(Kernel.Kernel);
    });
  }
  erase_if(Groups, [&](const UnitGroup &Each) {
    return none_of(Each.Units, [&](size_t Number) {
      return Base.Units[Number].hasSelected();
    });
  });
  stable_sort(Groups, [](const UnitGroup &One, const UnitGroup &Other) {
    return One.Weight > Other.Weight;
  });
  return Groups;
}

std::vector<size_t> unitsToEdit(const CodeBase &Base) {
  std::set<FunctionId> Kernels;
  for (const ProjectUnit &Each : Base.Units)
    for (const Instance &Kernel : Each.Instances)
      if (Kernel.Selected && !Kernel.Kernel.empty())
        Kernels.insert(Kernel.Kernel);
  std::vector<size_t> Numbers;
  for (const UnitGroup &Each : independentGroups(Base, Kernels))
    append_range(Numbers, Each.Units);
  sort(Numbers);
  return Numbers;
}

std::vector<UnitGroup> shareOf(std::vector<UnitGroup> Groups, Shard Part) {
  assert(Part.Index < Part.Count && "shards count from 0");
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
