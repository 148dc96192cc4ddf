// Groups the guards of a file, and has each cap use the macro of its group.
#include "regtrim/Core/CapGuard.h"

#include "DirectiveText.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace llvm;

namespace regtrim {
namespace {

constexpr std::array Forms = {CapGuard::If, CapGuard::IfElse};

/// Where the #if branch that holds \p Guard ends. With \p ToChange, it is also
/// where a macro that the guard tests may change.
size_t reachOf(const CapGuard &Guard, StringRef Text, bool ToChange) {
  std::set<StringRef> Tested;
  for (StringRef Rest = Guard.Condition; ToChange && !Rest.empty();) {
    Rest = Rest.drop_until(isInWord);
    const StringRef Word = Rest.take_while(isInWord);
    if (!Word.empty() && !isDigit(Word.front()) && Word != "defined" &&
        !Word.starts_with("__CUDA") && !Word.starts_with("__NVCC"))
      Tested.insert(Word);
    Rest = Rest.drop_front(Word.size());
  }
  int Depth = 0;
  for (StringRef Rest = Text.substr(Guard.End); !Rest.empty();) {
    const size_t At = Text.size() - Rest.size();
    const DirectiveLine Each(takeLine(Rest));
    Depth += Each.ifNesting();
    const bool Redefines = is_contained({"define", "undef"}, Each.Keyword) &&
                           Tested.contains(Each.name());
    if (Depth < 0 || (!Depth && Each.Keyword.starts_with("el")) || Redefines ||
        ((Each.Keyword == "include" || Each.Rest.contains("pop_macro")) &&
         !Tested.empty()))
      return At;
  }
  return Text.size();
}

/// How many more #ifs there are in \p Text than #endifs.
int ifsOpenedIn(StringRef Text) {
  int Depth = 0;
  while (!Text.empty())
    Depth += DirectiveLine(takeLine(Text)).ifNesting();
  return Depth;
}

/// Where \p Name stands as a word.
std::vector<size_t> placesOf(StringRef Name, StringRef Text) {
  std::vector<size_t> Found;
  for (size_t At = Text.find(Name); !Name.empty() && At != StringRef::npos;
       At = Text.find(Name, At + 1))
    if ((!At || !isInWord(Text[At - 1])) &&
        Text.substr(At).take_while(isInWord) == Name)
      Found.push_back(At);
  return Found;
}

/// One guard in the place of the first of several.
struct SharedGuard : CapGuard {
  /// The one that tests the most comes first, and gives its names.
  std::vector<const CapGuard *> Members;
  bool MayTestMore = false;

  /// With a condition that holds only if that of \p Other does too.
  SharedGuard narrowedBy(const CapGuard &Other) const {
    SharedGuard Both = *this;
    std::vector<std::string> Terms = termsOf(Condition);
    const size_t Own = Terms.size();
    for (const std::string &Each : termsOf(Other.Condition))
      if (!is_contained(map_range(Terms, squeezed), squeezed(Each)))
        Terms.push_back(Each);
    if (Terms.size() > Own)
      Both.Condition = conditionFor({}, Terms);
    const bool TestsMore = GuardCondition(Both.Condition).Terms.size() >
                           GuardCondition(Condition).Terms.size();
    Both.Members.insert(TestsMore ? Both.Members.begin() : Both.Members.end(),
                        &Other);
    return Both;
  }
};

class GuardMerger {
public:
  GuardMerger(StringRef Original, StringRef Text)
      : Original(Original), Text(Text), Guards(readGuards(Text)) {
    for (const CapGuard &Each : Guards)
      Reaches.push_back(reachOf(Each, Text, /*ToChange=*/false));
  }

  std::string run() {
    for (const CapGuard &Each : Guards)
      add(Each);
    for (SharedGuard &Each : Merged)
      for (const CapGuard *Member : Each.Members)
        moveUses(*Member, Each);
    for (const CapGuard &Each : Merged) {
      const CapGuard &Was = *find_if(
          Guards, [&](const CapGuard &Old) { return Old.Begin == Each.Begin; });
      const StringRef Lines = Text.slice(Was.Begin, Was.End);
      if (Each.Names == Was.Names && Each.Condition == Was.Condition)
        Changes.erase(Each.Begin);
      else if (Each.Names != CapGuard().Names)
        Changes[Each.Begin].second =
            Each.text(Lines.contains('\r') ? "\r\n" : "\n");
    }
    std::string Result = Text.str();
    for (const auto &[Begin, Change] : reverse(Changes))
      Result.replace(Begin, Change.first, Change.second);
    return Result;
  }

private:
  /// The calls that get the macro from \p Guard, and from no later one.
  std::vector<size_t> usesOf(const CapGuard &Guard, CapGuard::Form Is) const {
    std::vector<size_t> Uses = placesOf(Guard.Names[Is], Text);
    erase_if(Uses, [&](size_t At) {
      const CapGuard *Last = nullptr;
      for (const auto [Each, Reach] : zip(Guards, Reaches))
        if (Each.Names[Is] == Guard.Names[Is] && Each.Begin <= At && At < Reach)
          Last = &Each;
      return Last != &Guard || At < Guard.End;
    });
    return Uses;
  }

  std::string freeName(const std::string &Wanted) const {
    std::string Name = Wanted;
    for (unsigned Number = 2;
         any_of(Merged,
                [&](auto &Each) { return is_contained(Each.Names, Name); }) ||
         (Name != Wanted && !placesOf(Name, Text).empty());
         ++Number)
      Name = Wanted + "_" + utostr(Number);
    return Name;
  }

  void add(const CapGuard &Next) {
    Changes[Next.Begin] = {Next.End - Next.Begin, ""};
    const GuardCondition Asks(Next.Condition);
    // Earlier caps keep their builds. A policy's guard, which tests only the
    // compiler, must mean the same to the host as to the device.
    const bool MayTestMore =
        all_of(
            Next.Names,
            [&](StringRef Name) { return placesOf(Name, Original).empty(); }) &&
        (!Asks.Archs.empty() ||
         StringRef(Next.Condition).contains(ToolkitHasMaxNReg));
    auto IsInForce = [&](const SharedGuard &Each) {
      return Next.Begin <
             reachOf(Each.narrowedBy(Next), Text, /*ToChange=*/true);
    };
    auto Into = find_if(Merged, [&](const SharedGuard &Each) {
      return GuardCondition(Each.Condition) == Asks && IsInForce(Each);
    });
    // Outside its own #if, a term may be one that cannot be evaluated.
    if (Into == Merged.end() && MayTestMore)
      Into = find_if(Merged, [&](const SharedGuard &Each) {
        return Each.MayTestMore &&
               GuardCondition(Each.Condition).Archs == Asks.Archs &&
               !ifsOpenedIn(Text.slice(Each.End, Next.Begin)) &&
               IsInForce(Each);
      });
    if (Into == Merged.end()) {
      Merged.push_back({Next, {&Next}, MayTestMore});
      Merged.back().Names = {};
    } else {
      *Into = Into->narrowedBy(Next);
      Into->MayTestMore &= MayTestMore;
    }
  }

  void moveUses(const CapGuard &Next, CapGuard &Into) {
    for (const CapGuard::Form Is : Forms) {
      const std::string &Name = Next.Names[Is];
      const std::vector<size_t> Uses = usesOf(Next, Is);
      // Only other files can have used a macro that this one just defined.
      if (Uses.empty() && placesOf(Name, Original).size() != 2)
        continue;
      if (Into.Names[Is].empty())
        Into.Names[Is] = freeName(Name);
      for (const size_t At : Uses)
        Changes[At] = {Name.size(), Into.Names[Is]};
    }
  }

  const StringRef Original, Text;
  const std::vector<CapGuard> Guards;
  std::vector<size_t> Reaches;
  std::vector<SharedGuard> Merged;
  /// By offset, how many bytes go and what takes their place.
  std::map<size_t, std::pair<size_t, std::string>> Changes;
};

} // namespace

std::string mergeGuards(StringRef Original, StringRef Edited) {
  return GuardMerger(Original, Edited).run();
}

} // namespace regtrim
