// const: marks what is never modified.
//
//   float w = wind[i];    ->    const float w = wind[i];
//
// Legal when every use reads the value: then no overload, deduction or decltype
// can see the qualifier.
#include "ConstantHazards.h"
#include "clang/AST/ASTContext.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static bool isConst(const Local &Variable) {
  return Variable.Decl->getASTContext()
      .getBaseElementType(Variable.Decl->getType())
      .isConstQualified();
}

static bool canBeConst(const Local &Variable, Site &At) {
  const FunctionView &Function = At.Function;
  const QualType Type = Variable.Decl->getType();
  if (isConst(Variable) || !Variable.isInitialised() || Variable.Uses.empty() ||
      Type->isReferenceType() || !Variable.Decl->hasLocalStorage() ||
      Variable.Decl->hasAttrs() || At.refuseIfUntracked(Variable))
    return false;
  for (const Use &Each : Variable.Uses)
    if (Each.writes()) {
      At.refuse(Variable, Each.Offset, "is modified");
      return false;
    }
  if (const Use *Call = Function.firstQualifierSensitiveUse(Variable)) {
    At.refuse(Variable, Call->Offset, "could select another overload");
    return false;
  }
  const Expr *Initial =
      isa<ParmVarDecl>(Variable.Decl) ? nullptr : Variable.Decl->getInit();
  return !Initial || !refuseIfFoldingShows(Variable, *Initial, At);
}

/// Numbers only: `T* const` on every pointer would drown a signature.
static bool markParameter(const Local &Variable, Site &At, EditBuilder &Edits) {
  const auto &Parameter = cast<ParmVarDecl>(*Variable.Decl);
  const SourceText &Source = At.Function.source();
  const unsigned Begin = At.Function.Text.offsetOf(Parameter.getBeginLoc());
  const bool Plain = Parameter.getLocation().isFileID() &&
                     Begin < Variable.Offset &&
                     is_contained({"(", ","}, Source.tokenBefore(Begin).Text) &&
                     all_of(
                         Source.tokens({Begin, Variable.Offset}),
                         [](const RawToken &Each) {
                           return Each.isWord() || Each.Text == "::";
                         });
  if (!Plain || !Parameter.getType()->isArithmeticType() ||
      !canBeConst(Variable, At))
    return false;
  Edits.insert(Begin, "const ");
  return true;
}

/// Returns how many of the statement's variables it marked.
static size_t markDeclaration(ArrayRef<const Local *> Variables, Site &At,
                              EditBuilder &Edits) {
  SmallVector<const Local *> Values;
  size_t Pointers = 0;
  for (const Local *Variable : Variables) {
    if (!Variable->Piece ||
        Variable->Piece->Initialiser == Declarator::Style::None ||
        !canBeConst(*Variable, At))
      continue;
    if (!Variable->Piece->isIndirect()) {
      Values.push_back(Variable);
    } else if (all_of(Variables, [](const Local *Each) {
                 return Each->Piece->isIndirect();
               })) {
      const RawToken &Name = *Variable->Piece->Name;
      const bool TouchesStar = (&Name)[-1].End == Name.Begin;
      const bool StarOnType = TouchesStar && (&Name)[-2].End == Name.Begin - 1;
      Edits.insert(Name.Begin, StarOnType ? " const " : "const ");
      ++Pointers;
    }
  }
  if (!Values.empty() && Values.size() == Variables.size())
    Edits.insert(Values.front()->Statement->Begin, "const ");
  else
    for (const Local *Variable : Values)
      Edits.redeclare(*Variable, {"const " + Variable->Statement->typeAndName(
                                                 *Variable->Piece)});
  return Values.size() + Pointers;
}

void proposeConst(Site &At) {
  const FunctionView &Function = At.Function;
  EditBuilder Edits(Function);
  size_t Marked = 0;
  for (const Local &Variable : Function.Variables.all())
    if (isa<ParmVarDecl>(Variable.Decl))
      Marked += markParameter(Variable, At, Edits);
  for (const Block &Each : Function.Blocks.blocks())
    for (const Item &Statement : Each.Items)
      Marked +=
          markDeclaration(Function.Variables.declaredBy(Statement), At, Edits);
  At.propose("all", "const on " + counted(Marked, "variable"), Edits,
             {.IsDefault = true, .Repeats = true});
}

} // namespace regtrim
