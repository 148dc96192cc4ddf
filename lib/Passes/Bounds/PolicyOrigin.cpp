// Follows a policy, and the numbers that it is made from, back through local
// variables whose every use is known.
#include "PolicyOrigin.h"

#include "regtrim/Analysis/FixedValues.h"
#include "regtrim/Analysis/Uses.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

constexpr StringRef SetScratchSize = "set_scratch_size";

bool isNamed(const NamedDecl *Named, StringRef Name) {
  return Named && Named->getIdentifier() && Named->getName() == Name;
}

bool setsScratchSize(const Stmt &Node) {
  const auto *Call = dyn_cast<CXXMemberCallExpr>(&Node);
  return Call && isNamed(Call->getMethodDecl(), SetScratchSize);
}

/// Whether \p Host has \p Name where its AST does not: in another build's text,
/// or in a branch that this instantiation discards.
bool hidesMentionOf(StringRef Name, const FunctionDecl &Host,
                    const UnitText &Unit) {
  const SourceManager &SM = Host.getASTContext().getSourceManager();
  DenseSet<unsigned> Seen;
  auto Note = [&](const NamedDecl *Named, SourceLocation Loc) {
    if (isNamed(Named, Name))
      Seen.insert(SM.getFileOffset(SM.getFileLoc(Loc)));
  };
  forEachNode(*Host.getBody(), [&](const Stmt &Node) {
    if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
      Note(Ref->getDecl(), Ref->getLocation());
    if (const auto *Member = dyn_cast<MemberExpr>(&Node))
      Note(Member->getMemberDecl(), Member->getMemberLoc());
    for (const VarDecl *Each : variablesOf(Node))
      Note(Each, Each->getLocation());
  });
  const auto [File, Text] = Unit.textOf(Host.getBody()->getSourceRange());
  return !File || any_of(File->Source.tokens(Text), [&](const RawToken &Each) {
    return Each.isWord() && Unit.expansionsOf(Each.Text).contains(Name) &&
           (!Seen.contains(Each.Begin) ||
            (Each.Text != Name && Unit.mayDiffer(Each.Text)));
  });
}

/// Whether the AST around \p Launch has its initialiser and all of its uses.
bool isInFullView(const VarDecl &Variable, const PolicyCall &Launch,
                  const UnitText &Unit) {
  return Variable.isLocalVarDecl() && Variable.hasLocalStorage() &&
         Variable.getIdentifier() && Variable.hasInit() &&
         !Variable.getType()->isReferenceType() &&
         Variable.getParentFunctionOrMethod() == &Launch.Around &&
         !anyNode(
             *Variable.getInit(),
             [&](const Stmt &Node) { return variableIn(Node) == &Variable; }) &&
         !hidesMentionOf(Variable.getName(), Launch.Around, Unit);
}

/// How often \p Node names \p Variable as in `p.set_scratch_size(...);` or
/// `p = p.set_scratch_size(...);`.
int usesForScratch(const Stmt &Node, const VarDecl &Variable) {
  const auto *Statement = dyn_cast<Expr>(&Node);
  if (!Statement)
    return 0;
  auto IsVariable = [&](const Expr *Each) {
    return variableIn(withoutScratchSizes(*Each)) == &Variable;
  };
  const auto *Assignment =
      dyn_cast<CXXOperatorCallExpr>(Statement->IgnoreImplicit());
  if (Assignment && Assignment->getOperator() == OO_Equal)
    return all_of(Assignment->arguments(), IsVariable) ? 2 : 0;
  return IsVariable(Statement);
}

/// Whether each use of \p Variable launches it or sets its scratch sizes.
bool isOnlyLaunched(const VarDecl &Variable, const Stmt &Body) {
  int Others = 0;
  forEachNode(Body, [&](const Stmt &Node) {
    Others += variableIn(Node) == &Variable;
    if (const auto *Block = dyn_cast<CompoundStmt>(&Node))
      for (const Stmt *Each : Block->body())
        Others -= usesForScratch(*Each, Variable);
    const auto *Call = dyn_cast<CallExpr>(&Node);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    if (Callee && StringRef(Callee->getQualifiedNameAsString())
                      .starts_with("Kokkos::parallel_"))
      Others -=
          static_cast<int>(count_if(Call->arguments(), [&](const Expr *Each) {
            return variableIn(withoutScratchSizes(*Each)) == &Variable;
          }));
  });
  return !Others;
}

PolicyOrigin originOf(const Expr &Given, const PolicyCall &Launch,
                      const UnitText &Unit) {
  const Stmt &Body = *Launch.Around.getBody();
  const Expr &Node = *Given.IgnoreImplicit()->IgnoreParens();
  if (setsScratchSize(Node))
    return {originOf(*cast<CXXMemberCallExpr>(Node).getImplicitObjectArgument(),
                     Launch, Unit)
                .Made};
  if (const auto *Cast = dyn_cast<CXXFunctionalCastExpr>(&Node))
    return originOf(*Cast->getSubExpr(), Launch, Unit);
  if (const VarDecl *Variable = variableIn(Node)) {
    if (!isInFullView(*Variable, Launch, Unit) ||
        !isOnlyLaunched(*Variable, Body))
      return {};
    PolicyOrigin Found = originOf(*Variable->getInit(), Launch, Unit);
    Found.MayGetScratch |= anyNode(Body, [&](const Stmt &Use) {
      return setsScratchSize(Use) &&
             variableIn(withoutScratchSizes(cast<Expr>(Use))) == Variable;
    });
    return Found;
  }
  // The constructor of a derived class may do anything.
  const auto *Call = dyn_cast<CXXConstructExpr>(&Node);
  if (!Call ||
      !is_contained(
          {"Kokkos::TeamPolicy", "Kokkos::MDRangePolicy"},
          Call->getConstructor()->getParent()->getQualifiedNameAsString()))
    return {};
  return Call->getNumArgs() == 1 ? originOf(*Call->getArg(0), Launch, Unit)
                                 : PolicyOrigin{Call, /*MayGetScratch=*/false};
}

} // namespace

const Expr &policyOf(const PolicyCall &Launch) {
  return *Launch.Call.getArg(Launch.Position - 1);
}

const Expr &withoutScratchSizes(const Expr &Given) {
  const Expr &Node = *Given.IgnoreUnlessSpelledInSource();
  return setsScratchSize(Node)
             ? withoutScratchSizes(
                   *cast<CXXMemberCallExpr>(Node).getImplicitObjectArgument())
             : Node;
}

PolicyOrigin originOfPolicy(const PolicyCall &Launch, const UnitText &Unit) {
  PolicyOrigin Found = originOf(policyOf(Launch), Launch, Unit);
  // An #if may give the constructor other arguments, or a call after it.
  if (Found.Made && Unit.mayGainTerms(Found.Made->getSourceRange()))
    return {};
  Found.MayGetScratch |= hidesMentionOf(SetScratchSize, Launch.Around, Unit);
  return Found;
}

std::optional<uint64_t> fixedSizeOf(const Expr &Value, const PolicyCall &Launch,
                                    const UnitText &Unit) {
  ASTContext &Context = Launch.Around.getASTContext();
  FixedValues Fixed(Unit, Context);
  if (Expr::EvalResult Result; Value.EvaluateAsInt(Result, Context))
    return Result.Val.getInt().isStrictlyPositive() && Fixed.isFixed(Value)
               ? std::optional(Result.Val.getInt().getLimitedValue())
               : std::nullopt;
  const VarDecl *Variable = variableIn(*Value.IgnoreParenImpCasts());
  if (!Variable || !isInFullView(*Variable, Launch, Unit) ||
      !Fixed.hasFixedType(*Variable) ||
      Value.IgnoreParenImpCasts()->getExprLoc().isMacroID() ||
      Unit.mayGainTerms(Value.getSourceRange()))
    return std::nullopt;
  const ParentMap Parents(Launch.Around.getBody());
  const bool MayChange =
      anyNode(*Launch.Around.getBody(), [&](const Stmt &Node) {
        const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
        return Ref && Ref->getDecl() == Variable &&
               classifyUse(*Ref, Parents).How != Access::Read;
      });
  return MayChange ? std::nullopt
                   : fixedSizeOf(*Variable->getInit(), Launch, Unit);
}

} // namespace regtrim
