// An object that other code may reach must live through all the code that it
// lived through, and a destructor must run between the same two statements.
#include "Correspondence.h"

using namespace llvm;

namespace regtrim {
namespace {

/// Where the kept code on either side of a place in the old body has gone.
class KeptCode {
public:
  explicit KeptCode(const Correspondence &Edit) {
    for (const auto [Old, New] : zip(Edit.Before.Terms, Edit.NewTerm))
      if (New != Meaning::None)
        Terms.push_back({Old.At.Token, Edit.After.Terms[New].At.Token,
                         Edit.After.Terms[New].At.Token});
    std::ranges::sort(Terms, {}, &Entry::Old);
    for (size_t Index = 1; Index < Terms.size(); ++Index) {
      Terms[Index].Latest =
          std::max(Terms[Index].Latest, Terms[Index - 1].Latest);
      Entry &Back = Terms[Terms.size() - 1 - Index];
      Back.Earliest = std::min(Back.Earliest, (&Back)[1].Earliest);
    }
  }

  bool endsEarlier(unsigned OldEnd, unsigned NewEnd) const {
    const auto Next = firstAfter(OldEnd);
    return Next != Terms.begin() && Next[-1].Latest > NewEnd;
  }
  bool endsLater(unsigned OldEnd, unsigned NewEnd) const {
    const auto Next = firstAfter(OldEnd);
    return Next != Terms.end() && Next->Earliest <= NewEnd;
  }

private:
  struct Entry {
    unsigned Old;
    /// The new offsets: the largest up to here, and the least from here on.
    unsigned Latest, Earliest;
  };
  std::vector<Entry>::const_iterator firstAfter(unsigned Old) const {
    return std::ranges::upper_bound(Terms, Old, {}, &Entry::Old);
  }

  std::vector<Entry> Terms;
};

} // namespace

void checkLifetimes(const Correspondence &Edit, std::vector<Objection> &Into) {
  const KeptCode Code(Edit);
  for (const auto [Old, Successors] :
       zip(Edit.Before.Declarations, Edit.NewVariables)) {
    if (!Old.Escapes || Old.Parameter != Meaning::None)
      continue;
    auto Object = [&](StringRef What) {
      Into.push_back(Edit.objection(
          Old.At.Expansion, "'" + Old.Name + "' would " + What, {Old.Name}));
    };
    const unsigned End = Successors.empty()
                             ? 0
                             : Edit.After.Declarations[Successors[0]].ScopeEnd;
    if (Successors.size() != 1)
      Object("not be one object, though other code may have its address");
    else if (Code.endsEarlier(Old.ScopeEnd, End))
      Object("not live as long, though other code may have its address");
    else if (Old.HasDestructor && Code.endsLater(Old.ScopeEnd, End))
      Object("be destroyed later");
  }

  for (const auto [Begin, OldEnd] : Edit.Before.KeptTemporaries) {
    const auto Found =
        Edit.After.KeptTemporaries.find(Edit.newOffsetOf(Begin).value_or(0));
    if (Found != Edit.After.KeptTemporaries.end()
            ? !Code.endsEarlier(OldEnd, Found->second)
            : !Edit.newOffsetOf(Begin) && Edit.Before.KeptTemporaries.size() ==
                                              Edit.After.KeptTemporaries.size())
      continue;
    // The variable that holds the reference is the last one declared above.
    std::vector<std::string> Holder;
    for (const Meaning::Declaration &Each : Edit.Before.Declarations)
      if (Each.At.Token < Begin)
        Holder = {Each.Name};
    Into.push_back(Edit.objection(
        Begin, "a temporary that a reference keeps would not live as long",
        Holder));
  }
}

} // namespace regtrim
