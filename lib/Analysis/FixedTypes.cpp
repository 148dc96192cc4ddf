#include "regtrim/Analysis/FixedTypes.h"

#include "regtrim/Analysis/Origins.h"
#include "regtrim/Source/Spelling.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

bool holdsIntegerPower(const Expr &Root) {
  return anyNode(Root, [](const Stmt &Node) {
    const auto *Call = dyn_cast<CallExpr>(&Node);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    return Callee && Callee->getIdentifier() && Callee->getName() == "pow" &&
           Call->getNumArgs() == 2 &&
           Call->getType()->isSpecificBuiltinType(BuiltinType::Float) &&
           Call->getArg(1)->getType()->isIntegerType();
  });
}

FixedTypes::FixedTypes(const FunctionView &Function) : Function(Function) {
  forEachNode(*writtenAs(Function.Decl).getBody(), [&](const Stmt &Node) {
    const auto *Value = dyn_cast<Expr>(&Node);
    if (Value && Value->isTypeDependent() && Value->getBeginLoc().isValid())
      Dependent.push_back(Function.Text.coverOf(Value->getSourceRange()));
  });
}

/// Whether no build can redefine the word at \p Type.
bool FixedTypes::isSpelledAlike(SourceLocation Type) const {
  const SourceManager &SM = Function.Context.getSourceManager();
  const UnitText &Unit = Function.Text.unit();
  const auto [Id, Offset] = SM.getDecomposedExpansionLoc(Type);
  const UnitText::File *File = Unit.fileOf(Id);
  return !File || !Unit.mayDiffer(File->Source.tokenAt(Offset).Text);
}

bool FixedTypes::holdFor(const ValueDecl &Named) const {
  const auto *Declared = dyn_cast<DeclaratorDecl>(&Named);
  const auto *Callee = dyn_cast<FunctionDecl>(&Named);
  if (!Declared || (Callee && isToolkits(*Callee)))
    return true;
  if (const Local *Own = Function.Variables.find(&Named)) {
    // Another build may declare it otherwise.
    if (Function.Text.branchAt(Own->Offset) ||
        (Own->Hidden &&
         Function.Text.unit().isDeclaredInInactiveCode(Own->name())))
      return false;
  } else if (Named.getIdentifier() &&
             Function.Text.unit().isDeclaredInInactiveCode(Named.getName())) {
    return false;
  }
  const QualType Type = Callee ? Callee->getReturnType() : Named.getType();
  const auto *Variable = dyn_cast<VarDecl>(&Named);
  if (Type->getContainedAutoType()) {
    if (!Variable || !Variable->hasInit())
      return false;
    if (Deduced.try_emplace(Variable, false).second) {
      const bool Holds = !holdsIntegerPower(*Variable->getInit()) &&
                         holdBelow(*Variable->getInit());
      Deduced[Variable] = Holds;
    }
    if (!Deduced[Variable])
      return false;
  }
  return !typeVariesByBuild(Type, Function) &&
         isSpelledAlike(Declared->getTypeSpecStartLoc());
}

bool FixedTypes::holdBelow(const Stmt &Node) const {
  if (isa<PseudoObjectExpr, SubstNonTypeTemplateParmExpr>(Node))
    return true;
  if (const auto *Value = dyn_cast<Expr>(&Node);
      Value && typeVariesByBuild(Value->getType(), Function))
    return false;
  if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
    return holdFor(*Ref->getDecl());
  // Another build may set the macro to an integer.
  if (const auto *Literal = dyn_cast<FloatingLiteral>(&Node))
    return !Function.Text.unit().mayDiffer(
        objectMacroOf(*Literal, Function.Context));
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(&Node))
    return holdBelow(*Element->getBase());
  if (const auto *Member = dyn_cast<MemberExpr>(&Node);
      Member && !holdFor(*Member->getMemberDecl()))
    return false;
  if (const auto *Cast = dyn_cast<ExplicitCastExpr>(&Node);
      Cast &&
      !isSpelledAlike(Cast->getTypeInfoAsWritten()->getTypeLoc().getBeginLoc()))
    return false;
  return all_of(Node.children(),
                [&](const Stmt *Child) { return !Child || holdBelow(*Child); });
}

bool FixedTypes::holdIn(const Expr &Node) const {
  const Span Text = Function.Text.coverOf(Node.getSourceRange());
  return !Function.Text.differsByBuild(Text) &&
         !Function.Text.usesVaryingMacro(Text) &&
         none_of(Dependent, [&](Span Each) { return Each.overlaps(Text); }) &&
         holdBelow(Node);
}

} // namespace regtrim
