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

void checkKindOfFunction(const Correspondence &Edit,
                         std::vector<Objection> &Into) {
  // They lay out the kernel's parameters, in the order of their first uses.
  // Builds are compared, and recordings replayed, with the same bytes there.
  if (Edit.Before.Captures != Edit.After.Captures)
    Into.push_back(Edit.objection(
        0, "the lambda would capture other variables, or in another order"));
  if (Edit.Before.IsConstexpr)
    checkStaysConstexpr(Edit, Into);
}

} // namespace regtrim
