// Links relocatable device code.
// A compilation database does not say what is linked with what, so that is
// worked out from the targets and from the symbols of relocatable code.
#include "LoadSteps.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace regtrim {
namespace {

bool isLinked(const ProjectUnit &Each) {
  const Unit &Source = Each.Source;
  return Source.Compiler.Flags.LinkTimeOptimised
             ? Source.Compiler.optimisesInNvlink() && !findNvvm(Source).empty()
             : Source.Compiler.Flags.Relocatable;
}

struct LinkFinder {
  const CodeBase &Base;
  std::map<size_t, LinkSymbols> Symbols = {};
  /// By architecture, and then by target or by symbol.
  using Table =
      std::map<std::pair<std::string, std::string>, std::vector<size_t>>;
  Table Targets = {}, Definers = {};

  std::pair<std::string, std::string> targetOf(size_t Number) const {
    const ProjectUnit &Each = Base.Units[Number];
    return {Each.Source.Arch.Real,
            Base.Plan.Entries[Each.EntryNumber].target()};
  }

  void add(size_t Number) {
    const ProjectUnit &Each = Base.Units[Number];
    const LinkSymbols &Own = Symbols[Number] =
        expectedToOptional(readLinkSymbols(Each.Built->ObjectPath))
            .value_or(LinkSymbols());
    Targets[targetOf(Number)].push_back(Number);
    for (const std::string &Symbol : Own.Defined)
      Definers[{Each.Source.Arch.Real, Symbol}].push_back(Number);
  }

  /// The one unit that can be meant to give \p Symbol to \p User.
  std::optional<size_t> providerOf(const std::string &Symbol,
                                   size_t User) const {
    const auto Target = targetOf(User);
    const auto Found = Definers.find({Target.first, Symbol});
    if (Found == Definers.end())
      return std::nullopt;
    auto Near = filter_to_vector(
        Found->second, [&](size_t Each) { return targetOf(Each) == Target; });
    if (Near.empty())
      append_range(Near, Found->second);
    const bool AreAlike = all_equal(map_range(
        Near, [&](size_t Each) { return Base.Units[Each].Built->ObjectPath; }));
    return AreAlike ? std::optional(Near.front()) : std::nullopt;
  }

  /// \p Units with those that define what they need.
  std::vector<size_t> complete(std::vector<size_t> Units) const {
    StringSet<> Defined;
    for (const size_t Each : Units)
      Defined.insert_range(Symbols.at(Each).Defined);
    for (size_t Next = 0; Next < Units.size(); ++Next)
      for (const std::string &Symbol : Symbols.at(Units[Next]).Needed)
        if (!Defined.contains(Symbol))
          if (const auto Provider = providerOf(Symbol, Units[Next])) {
            Units.push_back(*Provider);
            Defined.insert_range(Symbols.at(*Provider).Defined);
          }
    sort(Units);
    return Units;
  }

  Compilation link(ArrayRef<size_t> Units) const {
    const auto Parts = map_to_vector(
        Units, [&](size_t Each) { return &*Base.Units[Each].Built; });
    return Base.Tools->Nvlink.link(Base.Units[Units.front()].Source, Parts);
  }
};

/// Keeps nvlink's \p Log of a failed link with the unit that needed it.
void noteFailure(StringRef Log, ProjectUnit &Unit) {
  // Its scratch files mean nothing to the user, and differ from run to run.
  const Regex ScratchFile("( in|, first defined in) '/[^']*\\.cubin'");
  std::vector<std::string> Complaints;
  for (const StringRef Line : split(Log, '\n')) {
    if (Line.trim().empty() || Line.starts_with("nvlink info") ||
        Line.contains("elfLink fatbinary error"))
      continue;
    std::string &Text = Complaints.emplace_back(Line);
    while (ScratchFile.match(Text))
      Text = ScratchFile.sub("", Text);
  }
  // A library that the build links may define what is missing here.
  auto IsUnresolved = [](StringRef Line) {
    return Line.contains("Undefined reference to") ||
           Line.contains("Unresolved extern");
  };
  const bool LacksOnlySymbols =
      any_of(Complaints, IsUnresolved) &&
      all_of(Complaints, [&](StringRef Line) {
        return IsUnresolved(Line) || Line.contains(" warning :");
      });
  (LacksOnlySymbols ? Unit.Unresolved : Unit.LinkFailure) =
      formatv("the device code of '{0}' does not link for {1}{2}:\n{3}",
              Unit.Source.Name, Unit.Source.Arch.Real,
              LacksOnlySymbols ? " with the files that regtrim knows" : "",
              join(Complaints, "\n"));
}

} // namespace

void linkUnits(CodeBase &Base) {
  auto NeedsOthers = [&](size_t Number) {
    return Base.Units[Number].dependsOnLink() && isLinked(Base.Units[Number]);
  };
  // An edit to one unit may also change the kernels of those that call it.
  const bool Edits = Base.Asked.Kind == Report::Command::Fix;
  if (none_of(seq(Base.Units.size()), [&](size_t Number) {
        return Edits ? Base.Units[Number].Built && isLinked(Base.Units[Number])
                     : Base.Units[Number].IsInShard && NeedsOthers(Number);
      }))
    return;
  Base.Units.compile(
      [&](size_t Number) { return isLinked(Base.Units[Number]); });

  Base.Tools->Status.announce("linking device code");
  LinkFinder Finder = {Base};
  for (const auto [Number, Each] : enumerate(Base.Units))
    if (Each.Built && isLinked(Each))
      Finder.add(Number);
  struct Attempt {
    std::optional<size_t> Link;
    std::string Log;
  };
  std::map<std::vector<size_t>, Attempt> Tried;
  auto Try = [&](const std::vector<size_t> &Start) -> const Attempt & {
    const auto [Known, IsNew] = Tried.try_emplace(Start);
    if (!IsNew)
      return Known->second;
    std::vector<size_t> Units = Finder.complete(Start);
    const Compilation Linked = Finder.link(Units);
    Known->second.Log = Linked.Diagnostics;
    if (Linked.Succeeded)
      Known->second.Link = Base.Units.addLink(std::move(Units));
    return Known->second;
  };
  for (const auto [Number, Each] : enumerate(Base.Units)) {
    if (!NeedsOthers(Number) || !(Edits || Each.IsInShard))
      continue;
    Each.Link = Try(Finder.Targets.at(Finder.targetOf(Number))).Link;
    // What passes for one target may be several programs.
    if (!Each.Link)
      Each.Link = Try({Number}).Link;
    if (!Each.Link)
      noteFailure(Try({Number}).Log, Each);
  }
}

} // namespace regtrim
