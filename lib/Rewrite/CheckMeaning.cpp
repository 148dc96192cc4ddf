// Each name, call, conversion and operator that an edit keeps must resolve as
// it did, and what the edit writes anew must resolve as what it replaces.
#include "Correspondence.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

using Term = Meaning::Term;

class MeaningCheck {
public:
  MeaningCheck(const Correspondence &Edit, const Candidate &Change,
               std::vector<Objection> &Found)
      : Edit(Edit), Before(Edit.Before), After(Edit.After),
        Intent(Change.Intent),
        MovesToShared(Change.SharedBytes || Change.DynamicSharedBytes),
        Found(Found) {}

  void run() {
    for (const auto [Old, New] : zip(Before.Terms, Edit.NewTerm))
      if (New != None)
        compare(Old, After.Terms[New]);
      else if (Edit.isKept(Old.At) &&
               !(Old.IsPlainAssignment && !Edit.newOffsetOf(Old.First)))
        objectToKind(Old);
    checkNewTerms();
    for (const auto [New, Old] : zip(After.Declarations, Edit.OldVariable))
      if (Old != None)
        compare(Before.Declarations[Old], New);
    if (Before.ResultType != After.ResultType)
      Found.push_back(
          Edit.objection(0, "the function would return another type"));
    if (Before.CounterExpansions != After.CounterExpansions)
      Found.push_back(Edit.objection(0, "__COUNTER__ would count otherwise"));
  }

private:
  bool isChanged(int Variable) const {
    return !Edit.OldIsKept[Variable] ||
           any_of(Edit.NewVariables[Variable], [&](int New) {
             return After.Declarations[New].QualifiedType !=
                    Before.Declarations[Variable].QualifiedType;
           });
  }

  /// Blames the variables in \p Old whose declarations have changed.
  void object(const Term &Old, const Twine &Reason,
              std::vector<std::string> Variables = {}) {
    const Term &Whole = Old.NamesFunction &&
                                Old.Kind != Stmt::CXXConstructExprClass &&
                                Old.Parent != None
                            ? Before.Terms[Old.Parent]
                            : Old;
    for (const Term *Each = &Whole; Each != Before.Terms.data() + Whole.End;
         ++Each)
      if (Each->Variable != None && isChanged(Each->Variable))
        Variables.push_back(Before.Declarations[Each->Variable].Name);
    Found.push_back(
        Edit.objection(Old.At.Expansion, Reason, std::move(Variables)));
  }

  void objectToName(const Term &Old) {
    const std::string &Name = Before.Names[Old.Name];
    object(Old,
           "'" + Name +
               (Old.NamesFunction ? "' would call another function"
                                  : "' would name something else"),
           {Name});
    // Other objections to the expression around it only follow from this one.
    std::swap(Found.back(), Found[NameObjections++]);
  }

  void objectToKind(const Term &Old) {
    if (Old.Name != None)
      objectToName(Old);
    else
      object(Old, "an expression would become another operation");
  }

  bool namesTheSame(const Term &Old, const Term &New) const {
    if (New.Variable == None)
      return Old.Entity == New.Entity ||
             (Intent.ChangesArithmeticTypes && Old.NamesToolkitFunction &&
              New.NamesToolkitFunction);
    return Old.Variable != None &&
           Edit.OldVariable[New.Variable] == Old.Variable &&
           (Edit.NewIsKept[New.Variable] || !Edit.OldIsKept[Old.Variable] ||
            Intent.DividesVariables);
  }

  /// A kept token still bounds the term, and new text stands for removed text.
  bool hasSameOperands(const Term &Old, const Term &New) const {
    auto Agree = [&](unsigned OldEnd, unsigned NewEnd) {
      const std::optional<unsigned> Kept = Edit.newOffsetOf(OldEnd);
      return Kept ? *Kept == NewEnd : !Edit.oldOffsetOf(NewEnd);
    };
    return Old.IsLoose ||
           (Agree(Old.First, New.First) && Agree(Old.Last, New.Last));
  }

  /// The innermost control statement around \p Inner that both bodies have, and
  /// the part of it.
  static std::pair<int, unsigned> keptControlOf(const Term *Inner,
                                                const Meaning &In,
                                                ArrayRef<int> Counterparts) {
    while (Inner->Control != None && Counterparts[Inner->Control] == None)
      Inner = &In.Terms[Inner->Control];
    return {Inner->Control, Inner->Control == None ? 0 : Inner->Part};
  }

  /// What a `break`, a `continue` or a `case` belongs to.
  static int targetOf(const Term &Jump, const Meaning &In) {
    if (!is_contained({Stmt::BreakStmtClass, Stmt::ContinueStmtClass,
                       Stmt::CaseStmtClass, Stmt::DefaultStmtClass},
                      Jump.Kind))
      return None;
    int Around = Jump.Control;
    while (Around != None && In.Terms[Around].Kind == Stmt::IfStmtClass)
      Around = In.Terms[Around].Control;
    return Around;
  }

  bool runsTheSame(const Term &Old, const Term &New) const {
    auto Mapped = [&](int Index) {
      return Index == None ? None : Edit.NewTerm[Index];
    };
    const auto [Control, Part] = keptControlOf(&Old, Before, Edit.NewTerm);
    return std::pair(Mapped(Control), Part) ==
               keptControlOf(&New, After, Edit.OldTerm) &&
           Mapped(targetOf(Old, Before)) == targetOf(New, After);
  }

  void compare(const Term &Old, const Term &New) {
    if (!namesTheSame(Old, New))
      objectToName(Old);
    else if (Old.InOwnInitialiser != New.InOwnInitialiser)
      object(Old, "'" + Before.Names[Old.Name] +
                      "' is read in its own initialiser, which an assignment "
                      "would not do alike");
    else if (!hasSameOperands(Old, New))
      object(Old, "an operator would get other operands");
    else if (Old.Operation != New.Operation)
      object(Old, "an expression would get another value");
    else if (Old.Types != New.Types && !(Intent.ChangesArithmeticTypes &&
                                         Old.IsArithmetic && New.IsArithmetic))
      object(Old, "an expression would get another type");
    else if (!runsTheSame(Old, New))
      object(Old, "code would run under another condition");
  }

  void compare(const Meaning::Declaration &Old,
               const Meaning::Declaration &New) {
    if (Old.IsAutomatic && !New.IsAutomatic
            ? !MovesToShared && !Intent.MakesStatic
            : Old.Type != New.Type && !(Intent.ChangesArithmeticTypes &&
                                        Old.IsArithmetic && New.IsArithmetic))
      Found.push_back(Edit.objection(
          Old.At.Expansion, "'" + Old.Name + "' would get another type",
          {Old.Name}));
  }

  /// Where the kept text nearest above \p New stood.
  unsigned oldOffsetNear(unsigned New) const {
    const auto After = partition_point(
        Intent.Kept, [&](const KeptText &Each) { return Each.New <= New; });
    return After[-1].Old + After[-1].Size;
  }

  void checkNewTerms() {
    StringMap<std::set<std::pair<int, uint64_t>>> Removed;
    for (const Term &Old : Before.Terms)
      if (Old.Name != None && !Edit.isKept(Old.At))
        Removed[Before.Names[Old.Name]].emplace(Old.Variable, Old.Entity);
    for (const auto [New, Old] : zip(After.Terms, Edit.OldTerm)) {
      if (Old != None)
        continue;
      const bool InKeptText = Edit.oldPlaceOf(New.At).has_value();
      const std::string Name = New.Name == None ? "" : After.Names[New.Name];
      auto Object = [&](const Twine &Reason) {
        Found.push_back(Edit.objection(oldOffsetNear(New.At.Expansion), Reason,
                                       variablesIn(New)));
        if (InKeptText)
          Found.back().Offset =
              Before.BodyOffset + *Edit.oldOffsetOf(New.At.Expansion);
      };
      const int Variable =
          New.Variable == None ? None : Edit.OldVariable[New.Variable];
      const auto Namesakes = Removed.find(Name);
      const bool WasThere = Namesakes != Removed.end() &&
                            Namesakes->second.contains({Variable, New.Entity});
      if (New.CallsImplicitly && (InKeptText || !WasThere))
        Object("'" + Name + "' would be called where it was not");
      else if (InKeptText &&
               !(New.IsPlainAssignment && !Edit.oldOffsetOf(New.First)))
        Object("an expression would become another operation");
      else if (New.HidesBuiltIn && !WasThere)
        Object("the user's own '" + Name +
               "' hides the one that the edit needs");
      // What the edit declares for itself has no earlier meaning.
      else if (Namesakes != Removed.end() && !WasThere &&
               (New.Variable == None) == (Variable == None) &&
               !(Intent.ChangesArithmeticTypes && New.NamesToolkitFunction))
        Object("'" + Name + "' would name something else where it is moved to");
    }
  }

  std::vector<std::string> variablesIn(const Term &New) const {
    const Term &Whole =
        New.NamesFunction && New.Parent != None ? After.Terms[New.Parent] : New;
    std::vector<std::string> Names;
    for (const Term *Each = &Whole; Each != After.Terms.data() + Whole.End;
         ++Each)
      if (Each->Variable != None && !Edit.NewIsKept[Each->Variable])
        Names.push_back(After.Declarations[Each->Variable].Name);
    return Names;
  }

  const Correspondence &Edit;
  const Meaning &Before, &After;
  const EditIntent &Intent;
  const bool MovesToShared;
  std::vector<Objection> &Found;
  size_t NameObjections = 0;
};

} // namespace

void checkMeaning(const Correspondence &Edit, const Candidate &Change,
                  std::vector<Objection> &Into) {
  MeaningCheck(Edit, Change, Into).run();
}

} // namespace regtrim
