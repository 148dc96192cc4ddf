// Scans and compiles the units as they are on disk.
#include "regtrim/Project/UnitList.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

bool ProjectUnit::hasSelected() const {
  return any_of(Instances, std::mem_fn(&Instance::Selected));
}

bool ProjectUnit::dependsOnLink() const {
  // A call through a pointer may reach any function of the program.
  return Built && (CallsOut || any_of(make_second_range(Built->Kernels),
                                      std::mem_fn(&Resources::Provisional)));
}

void UnitList::addEntries(const BuildPlan &Plan, ArrayRef<size_t> Numbers) {
  const size_t Known = Units.size();
  for (const size_t Number : Numbers) {
    const BuildEntry &Each = Plan.Entries[Number];
    assert(Each.Problem.empty() != Each.Architectures.empty() &&
           "an entry has either architectures or a problem");
    MainFiles.insert(Each.Real);
    ProjectUnit Next = {Each.Source, Number, Each.Real, Each.Problem};
    Next.Source.IsLibrary = std::bind_front(&BuildPlan::isLibrary, &Plan);
    if (!Each.Problem.empty())
      Units.push_back(Next);
    for (const Architecture &Arch : Each.Architectures)
      Units.emplace_back(Next).Source.Arch = Arch;
  }
  Tools.Status.runStage(Common.Jobs, Units.size() - Known, [&](size_t Offset) {
    ProjectUnit &Each = Units[Known + Offset];
    Tools.Status.announce("scanning " + Each.Source.Name);
    if (Each.Problem.empty())
      Each.Problem =
          toString(Tools.Scans.scan(Each.Source).moveInto(Each.Source));
  });
  for (const size_t Number : seq(Known, Units.size()))
    for (const std::string &File : Units[Number].Source.UserFiles)
      Readers[File].push_back(Number);
}

void UnitList::compile(function_ref<bool(size_t)> IsNeeded) {
  std::vector<ProjectUnit *> Needed;
  for (const auto [Number, Each] : enumerate(Units))
    if (Each.Problem.empty() && !Each.Built && IsNeeded(Number))
      Needed.push_back(&Each);
  Tools.Status.runStage(Common.Jobs, Needed.size(), [&](size_t Number) {
    ProjectUnit &Each = *Needed[Number];
    const Unit &Source = Each.Source;
    Tools.Status.announce("compiling " + Source.Name + " for " +
                          Source.Arch.Real);
    auto Built = compileDeviceCode(
        Source, {}, Tools.Results,
        {.Cubins = Common.replays() ? &Tools.Artifacts : nullptr,
         .Ptx = KeepsPtx ? &Tools.Artifacts : nullptr,
         .Objects = &Tools.Artifacts},
        Common.MostCompileSeconds);
    if (!Built)
      Each.Problem =
          formatv("'{0}': {1}", Source.Name, toString(Built.takeError()));
    else if (!Built->Succeeded)
      Each.Problem = formatv("'{0}' does not compile for {1}:\n{2}",
                             Source.Name, Source.Arch.Real, Built->Diagnostics);
    else
      Each.Built = std::move(*Built);
  });
}

size_t UnitList::addLink(std::vector<size_t> Numbers) {
  Links.push_back(std::move(Numbers));
  return Links.size() - 1;
}

ArrayRef<size_t> UnitList::readersOf(const std::string &File) const {
  const auto Found = Readers.find(File);
  return Found == Readers.end() ? ArrayRef<size_t>() : ArrayRef(Found->second);
}

bool UnitList::isMainFile(const std::string &File) const {
  return MainFiles.contains(File);
}

std::vector<size_t> UnitList::selected() const {
  std::set<size_t> Numbers, Linked;
  for (const auto [Number, Each] : enumerate(Units))
    if (Each.hasSelected()) {
      Numbers.insert(Number);
      if (Each.Link && Linked.insert(*Each.Link).second)
        Numbers.insert(Links[*Each.Link].begin(), Links[*Each.Link].end());
    }
  return {Numbers.begin(), Numbers.end()};
}

std::vector<std::string> UnitList::errors() const {
  // One message for a file, however many architectures it fails for.
  std::set<size_t> Reported;
  std::set<std::string> Messages;
  for (const ProjectUnit &Each : Units)
    if (const std::string &Fault =
            Each.Problem.empty() ? Each.LinkFailure : Each.Problem;
        Each.IsRequested && !Fault.empty() &&
        Reported.insert(Each.EntryNumber).second)
      Messages.insert(Fault);
  return {Messages.begin(), Messages.end()};
}

void UnitList::requireParses(Report &Measured) const {
  for (const ProjectUnit &Each : Units)
    for (const std::string &Gap : {Each.WhyUnparsed, Each.LostLaunch})
      if (Each.IsRequested && Each.Problem.empty() && !Gap.empty() &&
          !is_contained(Measured.Errors, Gap)) {
        erase(Measured.Warnings, Gap);
        Measured.Errors.push_back(Gap);
      }
}

} // namespace regtrim
