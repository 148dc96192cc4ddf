// Follows the choices of Kokkos 4's CUDA back end. Its kernels have a template
// argument such as ParallelFor<Functor, RangePolicy<...>, Cuda>.
#include "KokkosBlocks.h"

#include "regtrim/Source/AstQueries.h"
#include "regtrim/Source/Lambdas.h"
#include "clang/Lex/MacroInfo.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

/// Kokkos takes the smallest block, from this size on, that gives the best
/// occupancy. Registers are granted to four warps at a time, so this one does.
constexpr int64_t BestForOccupancy = 128;
constexpr int64_t ForReductions = 256;

static const ClassTemplateSpecializationDecl *
classAt(const TemplateArgumentList *Arguments, unsigned Index) {
  return Arguments && Index < Arguments->size() &&
                 Arguments->get(Index).getKind() == TemplateArgument::Type
             ? dyn_cast_or_null<ClassTemplateSpecializationDecl>(
                   Arguments->get(Index).getAsType()->getAsCXXRecordDecl())
             : nullptr;
}

/// Of a number, or of a list of them in braces. It is 0 unless all are
/// constant.
static int64_t productOf(const Expr &Numbers, const ASTContext &Context) {
  return constantProductOf(Numbers, /*Unknown=*/0, MostThreadsInBlock + 1,
                           Context);
}

static int64_t threadsOfTeam(const CXXConstructExpr &Policy,
                             const ASTContext &Context) {
  const Expr *Team = argumentNamed(Policy, "team_size");
  const Expr *Lanes = argumentNamed(Policy, "vector_length");
  // The parameter that takes Kokkos::AUTO has no name.
  if (!Team)
    return BestForOccupancy;
  return productOf(*Team, Context) * (Lanes ? productOf(*Lanes, Context) : 1);
}

static int64_t threadsOfTile(const CXXConstructExpr &Policy,
                             const ParsedUnit &Parsed) {
  if (const Expr *Tile = argumentNamed(Policy, "tile"))
    return productOf(*Tile, Parsed.Context);
  // Later versions have other default tiles.
  const SourceManager &SM = Parsed.Context.getSourceManager();
  const MacroInfo *Version =
      Parsed.Text.macroAt("KOKKOS_VERSION_MAJOR", Policy.getBeginLoc());
  const ValueDecl *Rank = nullptr;
  for (const NamedDecl *Each : Policy.getConstructor()->getParent()->lookup(
           &Parsed.Context.Idents.get("rank")))
    Rank = dyn_cast<ValueDecl>(Each);
  const auto *Constant = dyn_cast_or_null<VarDecl>(Rank);
  if (!Version || Version->getNumTokens() != 1 ||
      *SM.getCharacterData(Version->tokens().front().getLocation()) != '4' ||
      !Constant || !Constant->getAnyInitializer())
    return 0;
  // The tile is 16 long in one dimension and 2 in the others, up to this size.
  constexpr int64_t LargestTile = 256, MostRanks = 6;
  const int64_t Ranks =
      productOf(*Constant->getAnyInitializer(), Parsed.Context);
  return Ranks && Ranks <= MostRanks
             ? std::min(int64_t{8} << Ranks, LargestTile)
             : 0;
}

/// The call that makes the policy \p Given, or the variable that it names.
static const CXXConstructExpr *policyMadeBy(const Expr &Given) {
  const Expr *Value = Given.IgnoreUnlessSpelledInSource();
  if (const VarDecl *Variable = variableIn(*Value);
      Variable && !isa<ParmVarDecl>(Variable) && Variable->hasInit())
    Value = Variable->getInit()->IgnoreUnlessSpelledInSource();
  const auto *Call = dyn_cast<CXXConstructExpr>(Value);
  return Call && Call->getNumArgs() > 1 && !Call->isInstantiationDependent() &&
                 Call->getConstructor()->getParent()->getName().ends_with(
                     "Policy")
             ? Call
             : nullptr;
}

/// Those that are passed beside the lambda \p Body, or else the last before it
/// in its function, or else all.
std::vector<const CXXConstructExpr *>
KokkosBlocks::policiesFor(const FunctionDecl &Body, const Decl &Policy) {
  struct Finder : ConstDynamicRecursiveASTVisitor {
    std::multimap<const Decl *, const CXXConstructExpr *> Found;
    std::set<const VarDecl *> Assigned;
    bool isAssigned(const Expr &Given) const {
      const VarDecl *Variable =
          variableIn(*Given.IgnoreUnlessSpelledInSource());
      return Variable && Assigned.contains(Variable);
    }
    bool VisitCXXConstructExpr(const CXXConstructExpr *Call) override {
      if (policyMadeBy(*Call) == Call)
        Found.emplace(Call->getConstructor()->getParent()->getCanonicalDecl(),
                      Call);
      return true;
    }
    bool VisitCallExpr(const CallExpr *Call) override {
      if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Call);
          Operator && Operator->getOperator() == OO_Equal)
        Assigned.insert(variableIn(*Operator->getArg(0)));
      for (const Expr *Each : Call->arguments())
        if (const CXXRecordDecl *Class = Each->getType()->getAsCXXRecordDecl();
            Class && Class->isLambda())
          for (const Expr *Other : Call->arguments())
            if (const CXXConstructExpr *Beside = policyMadeBy(*Other);
                Beside && !isAssigned(*Other))
              Found.emplace(Class, Beside);
      return true;
    }
  };
  if (!Made) {
    Finder Visitor;
    Visitor.ShouldVisitTemplateInstantiations = true;
    traverseUserCode(Visitor, Parsed.Context);
    Made = std::move(Visitor.Found);
  }
  const auto Range = make_second_range(
      make_range(Made->equal_range(Policy.getCanonicalDecl())));
  std::vector<const CXXConstructExpr *> All(Range.begin(), Range.end());
  std::vector<const CXXConstructExpr *> Passed;
  for (const CXXConstructExpr *Each : make_second_range(
           make_range(Made->equal_range(cast<Decl>(Body.getParent())))))
    if (is_contained(All, Each))
      Passed.push_back(Each);
  if (!Passed.empty())
    return Passed;
  const SourceManager &SM = Parsed.Context.getSourceManager();
  if (const FunctionDecl *Around = functionAround(Body))
    for (const CXXConstructExpr *Each : reverse(All))
      if (SM.isPointWithin(Each->getBeginLoc(), Around->getLocation(),
                           beginOf(Body)))
        return {Each};
  return All;
}

std::optional<BlockSize> KokkosBlocks::of(const FunctionDecl &Kernel,
                                          const FunctionDecl &Body) {
  const auto *Driver = classAt(Kernel.getTemplateSpecializationArgs(), 0);
  const auto *Policy =
      Driver ? classAt(&Driver->getTemplateArgs(), 1) : nullptr;
  if (!Policy ||
      !StringRef(Kernel.getQualifiedNameAsString()).starts_with("Kokkos::"))
    return std::nullopt;
  const bool Reduces = Driver->getName() == "ParallelReduce";
  const StringRef Kind = Policy->getName();
  int64_t Threads = 0;
  if (Kind == "RangePolicy")
    Threads = Reduces ? ForReductions : BestForOccupancy;
  else if (Kind == "TeamPolicy")
    for (const CXXConstructExpr *Each : policiesFor(Body, *Policy))
      Threads = std::max(Threads, threadsOfTeam(*Each, Parsed.Context));
  else if (Kind == "MDRangePolicy")
    for (const CXXConstructExpr *Each : policiesFor(Body, *Policy))
      Threads = std::max(Threads, threadsOfTile(*Each, Parsed));
  if (Kind == "MDRangePolicy" && Reduces)
    Threads = std::max<int64_t>(PowerOf2Ceil(Threads), ForReductions);
  if (!Threads || Threads > MostThreadsInBlock)
    return std::nullopt;
  return BlockSize{BlockSize::Source::SomeLaunches, static_cast<int>(Threads),
                   ("Kokkos chooses it at run time, and takes that many for "
                    "this " +
                    Kind)
                       .str()};
}

} // namespace regtrim
