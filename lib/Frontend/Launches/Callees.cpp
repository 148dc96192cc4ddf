// A macro may choose a kernel's name, and a scope or a type among its
// namesakes.
#include "Callees.h"

#include "regtrim/Source/AstQueries.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static bool isNamedBySetting(const DeclRefExpr &Ref, const FixedValues &Fixed,
                             const UnitText &Unit) {
  const ASTContext &Context = Ref.getDecl()->getASTContext();
  const SourceManager &SM = Context.getSourceManager();
  SourceLocation Loc = Ref.getLocation();
  // `##` has made it, from any of the words around.
  if (SM.isWrittenInScratchSpace(SM.getSpellingLoc(Loc)))
    return Fixed.Unit.textMayDiffer(Loc);
  for (; Loc.isMacroID(); Loc = SM.getImmediateMacroCallerLoc(Loc))
    if (!SM.isMacroArgExpansion(Loc) &&
        Unit.isConfigurable(
            Lexer::getImmediateMacroName(Loc, SM, Context.getLangOpts())))
      return true;
  return false;
}

/// \p Followed holds the variables of type `auto` that have been met.
static bool typeMayDiffer(const Expr &Value, FixedValues &Fixed,
                          DenseSet<const Decl *> &Followed) {
  auto Varies = [&](const ValueDecl *Named) {
    const auto *Variable = dyn_cast<VarDecl>(Named);
    if (Variable && Variable->getType()->getContainedAutoType())
      return !Variable->hasInit() ||
             (Followed.insert(Variable).second &&
              typeMayDiffer(*Variable->getInit(), Fixed, Followed));
    if (const auto *Function = dyn_cast<FunctionDecl>(Named))
      return Fixed.Unit.textMayDiffer(Function->getReturnTypeSourceRange()) &&
             !Function->getASTContext().getSourceManager().isInSystemHeader(
                 Function->getLocation());
    const auto *Declared = dyn_cast<DeclaratorDecl>(Named);
    return Declared && !Fixed.hasFixedType(*Declared);
  };
  return Fixed.Unit.textMayDiffer(Value.getSourceRange()) ||
         anyNode(Value, [&](const Stmt &Node) {
           if (const auto *Member = dyn_cast<MemberExpr>(&Node))
             return Varies(Member->getMemberDecl());
           const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
           return Ref && Varies(Ref->getDecl());
         });
}

std::set<std::string> otherCallees(const DeclRefExpr &Ref, const CallExpr *Call,
                                   ArrayRef<const FunctionDecl *> Kernels,
                                   FixedValues &Fixed, const UnitText &Unit) {
  const auto &Named = cast<FunctionDecl>(*Ref.getDecl());

  const bool MayBeAny = isNamedBySetting(Ref, Fixed, Unit);
  auto ArgumentsChoose = [&](const FunctionDecl &Rival) {
    DenseSet<const Decl *> Followed;
    return Call &&
           (!Ref.hasQualifier() ||
            Rival.getDeclContext()->Equals(Named.getDeclContext())) &&
           any_of(Call->arguments(), [&](const Expr *Each) {
             return typeMayDiffer(*Each, Fixed, Followed);
           });
  };
  std::set<std::string> Names;
  for (const FunctionDecl *Rival : Kernels) {
    if (declaresSameEntity(Rival, &writtenAs(Named)) ||
        (Call && Rival->getMinRequiredArguments() > Call->getNumArgs()))
      continue;
    if (MayBeAny || (Rival->getDeclName() == Named.getDeclName() &&
                     (!Fixed.isFixedName(Ref) || ArgumentsChoose(*Rival))))
      Names.insert(Rival->getNameAsString());
  }
  return Names;
}

} // namespace regtrim
