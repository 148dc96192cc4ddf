// Pairs up the two bodies, and runs each check of an edit on them.
#include "Correspondence.h"

using namespace llvm;

namespace regtrim {

Correspondence::Correspondence(const Meaning &Before, const Meaning &After,
                               const EditIntent &Intent)
    : Before(Before), After(After), ByNew(Intent.Kept), ByOld(Intent.Kept) {
  assert(!ByNew.empty() && "an edit keeps at least the braces of the body");
  std::ranges::sort(ByOld, {}, &KeptText::Old);
  matchTerms();
  matchDeclarations();
}

static std::optional<unsigned> translate(ArrayRef<KeptText> Runs,
                                         unsigned Offset,
                                         unsigned KeptText::*From,
                                         unsigned KeptText::*To) {
  const KeptText *Run = partition_point(Runs, [&](const KeptText &Each) {
    return Each.*From + Each.Size <= Offset;
  });
  if (Run == Runs.end() || Offset < Run->*From)
    return std::nullopt;
  return Run->*To + (Offset - Run->*From);
}

std::optional<unsigned> Correspondence::newOffsetOf(unsigned Old) const {
  return translate(ByOld, Old, &KeptText::Old, &KeptText::New);
}

std::optional<unsigned> Correspondence::oldOffsetOf(unsigned New) const {
  return translate(ByNew, New, &KeptText::New, &KeptText::Old);
}

std::optional<Meaning::Place>
Correspondence::oldPlaceOf(Meaning::Place New) const {
  const auto Token = oldOffsetOf(New.Token),
             Expansion = oldOffsetOf(New.Expansion);
  if (!Token || !Expansion)
    return std::nullopt;
  return Meaning::Place{*Token, *Expansion, New.InMacros};
}

bool Correspondence::isKept(Meaning::Place Old) const {
  return newOffsetOf(Old.Token) && newOffsetOf(Old.Expansion);
}

/// Removes the first entry for \p Wanted, and returns its index or None.
template <typename Key>
static int takeFirst(std::multimap<Key, int> &Waiting, const Key &Wanted) {
  const auto [Found, End] = Waiting.equal_range(Wanted);
  return Found == End ? None : Waiting.extract(Found).mapped();
}

void Correspondence::matchTerms() {
  NewTerm.assign(Before.Terms.size(), None);
  OldTerm.assign(After.Terms.size(), None);
  // A pack or a generic lambda makes several terms of one token, in order.
  std::multimap<std::pair<Meaning::Place, int>, int> Waiting;
  for (const auto [Index, Each] : enumerate(Before.Terms))
    Waiting.emplace(std::pair(Each.At, Each.Kind), Index);
  for (const auto [Index, Each] : enumerate(After.Terms))
    if (const auto At = oldPlaceOf(Each.At))
      if (const int Old = takeFirst(Waiting, {*At, Each.Kind}); Old != None) {
        OldTerm[Index] = Old;
        NewTerm[Old] = static_cast<int>(Index);
      }
}

void Correspondence::matchDeclarations() {
  OldVariable.assign(After.Declarations.size(), None);
  OldIsKept.assign(Before.Declarations.size(), false);
  NewIsKept.assign(After.Declarations.size(), false);
  using Key = std::tuple<int, Meaning::Place, StringRef>;
  std::multimap<Key, int> Waiting;
  for (const auto [Index, Each] : enumerate(Before.Declarations))
    Waiting.emplace(Key(Each.Parameter, Each.At, Each.Name), Index);
  for (const auto [Index, Each] : enumerate(After.Declarations))
    if (const auto At = oldPlaceOf(Each.At)) {
      const int Old = takeFirst(Waiting, {Each.Parameter, *At, Each.Name});
      OldVariable[Index] = Old;
      if (Old != None)
        OldIsKept[Old] = NewIsKept[Index] = true;
    }

  for (const auto [Each, Old] : zip(After.Terms, OldTerm))
    if (Old != None && Each.Variable != None &&
        OldVariable[Each.Variable] == None)
      OldVariable[Each.Variable] = Before.Terms[Old].Variable;
  // One that no kept text names goes by its own name.
  StringMap<int> Redeclared;
  for (const auto [Index, Each] : enumerate(Before.Declarations))
    if (!OldIsKept[Index]) {
      const auto [Entry, IsNew] = Redeclared.try_emplace(Each.Name, Index);
      Entry->second = IsNew ? Entry->second : None;
    }
  NewVariables.resize(Before.Declarations.size());
  for (const auto [Index, Each, Old] :
       enumerate(After.Declarations, OldVariable)) {
    if (const auto Found = Redeclared.find(Each.Name);
        Old == None && Found != Redeclared.end())
      Old = Found->second;
    if (Old != None)
      NewVariables[Old].push_back(static_cast<int>(Index));
  }
}

std::vector<Objection> checkEdit(const Meaning &Before, const Meaning &After,
                                 const Candidate &Change) {
  assert(Before.Instance == After.Instance && "both are of one instantiation");
  const Correspondence Edit(Before, After, Change.Intent);
  std::vector<Objection> Found;
  checkMeaning(Edit, Change, Found);
  checkLifetimes(Edit, Found);
  checkOtherBuilds(Edit, Change.Intent, Found);
  checkKindOfFunction(Edit, Change.Intent, Found);
  return Found;
}

} // namespace regtrim
