// A parse shows one build. For the others, an edit must leave in place all the
// text that differs by build, and all that such text may depend on.
#include "Correspondence.h"

using namespace llvm;

namespace regtrim {

using Variation = Meaning::Variation;

/// Such text stays. Only a type may be written anew, with the same macro.
static void checkVariationsStay(const Correspondence &Edit,
                                std::vector<Objection> &Into) {
  NameSet Rewritten;
  for (const Variation &Each : Edit.After.Variations)
    if (!Edit.oldOffsetOf(Each.Offset))
      Rewritten.insert(Each.Macro);
  DenseSet<unsigned> InRemovedCode;
  for (const Meaning::Term &Each : Edit.Before.Terms) {
    if (Edit.isKept(Each.At))
      continue;
    InRemovedCode.insert_range(ArrayRef{Each.At.Token, Each.At.Expansion});
    if (Each.IsTargetSpecific)
      Into.push_back(Edit.objection(Each.At.Expansion,
                                    "it would change code that differs between "
                                    "architectures or instantiations"));
  }
  for (const Variation &Each : Edit.Before.Variations)
    if (!Edit.newOffsetOf(Each.Offset) &&
        (Each.ChangesStatements || InRemovedCode.contains(Each.Offset) ||
         !Rewritten.contains(Each.Macro)))
      Into.push_back(Edit.objection(
          Each.Offset, "it would replace text that differs between builds"));
}

static size_t countBefore(ArrayRef<unsigned> Sorted, unsigned Offset) {
  return lower_bound(Sorted, Offset) - Sorted.begin();
}

namespace {

/// Where some of the variations are, in each of the two bodies.
class VariationOffsets {
public:
  VariationOffsets(const Correspondence &Edit, bool OnlyStatements) {
    for (const Variation &Each : Edit.Before.Variations)
      if (const auto Kept = Edit.newOffsetOf(Each.Offset);
          Kept && (Each.ChangesStatements || !OnlyStatements)) {
        Old.push_back(Each.Offset);
        New.push_back(*Kept);
      }
    sort(New);
  }

  /// Whether what has gone from \p From to \p To is on another side of one.
  bool isPassedBy(unsigned From, unsigned To) const {
    return countBefore(Old, From) != countBefore(New, To);
  }
  bool isIn(const KeptText &Run) const {
    return countBefore(Old, Run.Old) != countBefore(Old, Run.Old + Run.Size);
  }

private:
  std::vector<unsigned> Old, New;
};

} // namespace

void checkOtherBuilds(const Correspondence &Edit, const EditIntent &Intent,
                      std::vector<Objection> &Into) {
  checkVariationsStay(Edit, Into);
  for (const auto [Was, Is] :
       zip(Edit.Before.BeforeOtherElse, Edit.After.BeforeOtherElse))
    if (Edit.newOffsetOf(Was.Begin) != Is.Begin)
      Into.push_back(Edit.objection(
          Was.Begin, "it would part an `if` from another build's `else`"));

  const VariationOffsets Statements(Edit, /*OnlyStatements=*/true),
      All(Edit, /*OnlyStatements=*/false);
  for (const KeptText &Run : Intent.Kept)
    if (Run.Moved && (Statements.isPassedBy(Run.Old, Run.New) || All.isIn(Run)))
      Into.push_back(Edit.objection(
          Run.Old,
          "it would move code that differs between builds, or past it"));

  for (const auto [Variable, Successors] :
       zip(Edit.Before.Declarations, Edit.NewVariables)) {
    if (!Variable.UsedInOtherBuilds)
      continue;
    const Meaning::Declaration *Now =
        Successors.size() == 1 ? &Edit.After.Declarations[Successors[0]]
                               : nullptr;
    if (!Now || Now->QualifiedType != Variable.QualifiedType ||
        Now->IsAutomatic != Variable.IsAutomatic ||
        All.isPassedBy(Variable.At.Token, Now->At.Token) ||
        All.isPassedBy(Variable.ScopeEnd, Now->ScopeEnd))
      Into.push_back(Edit.objection(Variable.At.Expansion,
                                    "another build may use '" + Variable.Name +
                                        "' as it is declared now",
                                    {Variable.Name}));
  }

  for (const Meaning::Term &Use : Edit.After.Terms)
    if (Use.Variable != Meaning::None && !Edit.NewIsKept[Use.Variable])
      if (const Meaning::Declaration &Added =
              Edit.After.Declarations[Use.Variable];
          !Added.Branch.contains(Use.At.Expansion))
        Into.push_back(Edit.objection(
            Edit.oldOffsetOf(Use.At.Expansion).value_or(0),
            "another build would not declare '" + Added.Name + "'",
            {Added.Name}));
}

} // namespace regtrim
