// What a lambda, and a constexpr function, demand of an edit beyond its
// meaning.
#include "Correspondence.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

/// Another build may evaluate the function as a constant, under C++14's rules.
static void checkStaysConstexpr(const Correspondence &Edit,
                                std::vector<Objection> &Into) {
  auto Object = [&](const Twine &What, std::vector<std::string> Variables) {
    Into.push_back(Edit.objection(0, "a constexpr function cannot have " + What,
                                  std::move(Variables)));
  };
  if (Edit.Before.IsOneStatement && !Edit.After.IsOneStatement)
    Object("more than one statement in C++11", {});
  for (const auto [New, Old] : zip(Edit.After.Declarations, Edit.OldVariable))
    if (New.NeedsRunTime &&
        (Old == None || !Edit.Before.Declarations[Old].NeedsRunTime))
      Object("'" + New.Name + "' in memory, or without a value", {New.Name});
  DenseSet<uint64_t> Used;
  for (const Meaning::Term &Old : Edit.Before.Terms)
    Used.insert(Old.Entity);
  for (const auto [New, Old] : zip(Edit.After.Terms, Edit.OldTerm))
    if (Old == None && New.NeedsRunTime &&
        (!New.Entity || !Used.contains(New.Entity)))
      Object(New.Name == None ? "asm"
                              : "a use of '" + Edit.After.Names[New.Name] + "'",
             {});
}

/// The variables whose definitions hold the first use of a capture, and move.
static std::vector<std::string> movedFirstUsers(const Meaning &Before,
                                                const EditIntent &Intent) {
  std::vector<std::string> Names;
  for (const std::string &Capture : Before.Captures) {
    const auto First = find_if(Before.Terms, [&](const Meaning::Term &Each) {
      return Each.Name != None && Each.Variable == None &&
             Before.Names[Each.Name] == Capture;
    });
    if (First == Before.Terms.end())
      continue;
    for (const KeptText &Run : Intent.Kept) {
      const Span Text = {Run.Old, Run.Old + Run.Size};
      if (!Run.Moved || !Text.contains(First->At.Expansion))
        continue;
      for (const Meaning::Declaration &Each : Before.Declarations)
        if (Text.contains(Each.At.Expansion))
          Names.push_back(Each.Name);
      // The target of an assignment.
      for (const Meaning::Term &Each : Before.Terms)
        if (Each.Variable != None && Each.At.Expansion == Text.Begin)
          Names.push_back(Before.Declarations[Each.Variable].Name);
    }
  }
  return Names;
}

void checkKindOfFunction(const Correspondence &Edit, const EditIntent &Intent,
                         std::vector<Objection> &Into) {
  // They lay out the kernel's parameters, in the order of their first uses.
  // Builds are compared, and recordings replayed, with the same bytes there.
  if (Edit.Before.Captures != Edit.After.Captures)
    Into.push_back(Edit.objection(
        0, "the lambda would capture other variables, or in another order",
        movedFirstUsers(Edit.Before, Intent)));
  if (Edit.Before.IsConstexpr)
    checkStaysConstexpr(Edit, Into);
}

} // namespace regtrim
