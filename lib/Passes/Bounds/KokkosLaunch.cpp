// Kokkos picks the block of a range, and of a team of size AUTO, within the
// bounds. A tile or a team of a stated size must fit in them.
#include "KokkosLaunch.h"

#include "regtrim/Analysis/FixedValues.h"
#include "regtrim/Source/Lambdas.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

using Policy = KokkosLaunch::Policy;

/// A reduction starts from this block size, and no default tile is larger.
constexpr int UsualBlock = 256;

bool hasMember(const CXXRecordDecl &Class, StringRef Name) {
  return !Class.lookup(&Class.getASTContext().Idents.get(Name)).empty() ||
         any_of(Class.bases(), [&](const CXXBaseSpecifier &Base) {
           return hasMember(*Base.getType()->getAsCXXRecordDecl(), Name);
         });
}

/// The classes among the policy's arguments.
std::vector<const CXXRecordDecl *> traitsOf(const CXXRecordDecl *Class) {
  std::vector<const CXXRecordDecl *> Traits;
  if (const auto *Made =
          dyn_cast_or_null<ClassTemplateSpecializationDecl>(Class))
    for (const TemplateArgument &Pack : Made->getTemplateArgs().asArray())
      if (Pack.getKind() == TemplateArgument::Pack)
        for (const TemplateArgument &Each : Pack.pack_elements())
          if (const auto *Trait = Each.getAsType()->getAsCXXRecordDecl())
            Traits.push_back(Trait);
  return Traits;
}

bool runsKernel(const KernelToCap &Kernel, const PolicyCall &Launch,
                ArrayRef<const CXXRecordDecl *> Traits) {
  if (cast<CXXMethodDecl>(Kernel.Decl).getParent()->isLambda())
    return true;
  const CXXRecordDecl *Tag = tagOf(Kernel.Decl);
  const ParmVarDecl *Last = Kernel.Decl.parameters().empty()
                                ? nullptr
                                : Kernel.Decl.parameters().back();
  const bool Reduces = Last && Last->getType()->isLValueReferenceType() &&
                       !Last->getType()->getPointeeType().isConstQualified();
  return (Launch.Callee != "parallel_for" || !Reduces) &&
         (Launch.Callee != "parallel_reduce" || Reduces) &&
         (Tag ? any_of(
                    Traits,
                    [&](auto *Each) { return declaresSameEntity(Each, Tag); })
              : all_of(Traits, [](const CXXRecordDecl *Each) {
                  return StringRef(Each->getQualifiedNameAsString())
                      .starts_with("Kokkos::");
                }));
}

bool setsScratchSize(const Stmt &Node) {
  const auto *Call = dyn_cast<CXXMemberCallExpr>(&Node);
  const CXXMethodDecl *Method = Call ? Call->getMethodDecl() : nullptr;
  return Method && Method->getIdentifier() &&
         Method->getName() == "set_scratch_size";
}

/// How often \p Node, as `p.set_scratch_size(...);` or `p =
/// p.set_scratch_size(...);`, names \p Variable.
int usesForScratch(const Stmt &Node, const VarDecl &Variable) {
  const auto *Statement = dyn_cast<Expr>(&Node);
  if (!Statement)
    return 0;
  auto IsVariable = [&](const Expr &Each) {
    return variableIn(withoutScratchSizes(Each)) == &Variable;
  };
  const auto *Assignment =
      dyn_cast<CXXOperatorCallExpr>(Statement->IgnoreImplicit());
  if (Assignment && Assignment->getOperator() == OO_Equal)
    return IsVariable(*Assignment->getArg(0)) &&
                   IsVariable(*Assignment->getArg(1))
               ? 2
               : 0;
  return IsVariable(*Statement);
}

/// Whether every use of \p Variable is as the policy of a launch, or sets its
/// scratch sizes.
bool isOnlyLaunched(const VarDecl &Variable, const PolicyCall &Launch,
                    const UnitText &Unit) {
  int Others = 0;
  forEachNode(*Launch.Around.getBody(), [&](const Stmt &Node) {
    Others += variableIn(Node) == &Variable;
    if (const auto *Block = dyn_cast<CompoundStmt>(&Node))
      for (const Stmt *Each : Block->body())
        Others -= usesForScratch(*Each, Variable);
    const auto *Call = dyn_cast<CallExpr>(&Node);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    if (Callee && StringRef(Callee->getQualifiedNameAsString())
                      .starts_with("Kokkos::parallel_"))
      Others -= count_if(Call->arguments(), [&](const Expr *Each) {
        return variableIn(withoutScratchSizes(*Each)) == &Variable;
      });
  });
  return !Others &&
         !Unit.inactiveNamesIn(Launch.Around.getBody()->getSourceRange())
              .contains(Variable.getName());
}

/// The call that made the policy, if nothing has changed it since; or null.
const CXXConstructExpr *constructionOf(const Expr &Given,
                                       const PolicyCall &Launch,
                                       const UnitText &Unit) {
  const Expr *Node = Given.IgnoreImplicit()->IgnoreParens();
  if (setsScratchSize(*Node))
    return constructionOf(
        *cast<CXXMemberCallExpr>(Node)->getImplicitObjectArgument(), Launch,
        Unit);
  if (const auto *Cast = dyn_cast<CXXFunctionalCastExpr>(Node))
    return constructionOf(*Cast->getSubExpr(), Launch, Unit);
  if (const VarDecl *Variable = variableIn(*Node))
    return Variable->isLocalVarDecl() && Variable->getInit() &&
                   isOnlyLaunched(*Variable, Launch, Unit)
               ? constructionOf(*Variable->getInit(), Launch, Unit)
               : nullptr;
  const auto *Call = dyn_cast<CXXConstructExpr>(Node);
  return Call && Call->getNumArgs() == 1
             ? constructionOf(*Call->getArg(0), Launch, Unit)
             : Call;
}

/// Null if the call leaves the parameter to its default, or has no such.
const Expr *argumentFor(const CXXConstructExpr &Call, StringRef Prefix) {
  for (const auto [Parameter, Argument] :
       zip(Call.getConstructor()->parameters(), Call.arguments()))
    if (Parameter->getName().starts_with(Prefix) &&
        !isa<CXXDefaultArgExpr>(Argument))
      return Argument;
  return nullptr;
}

bool isAuto(const Expr *Argument) {
  const CXXRecordDecl *Class = Argument->getType()->getAsCXXRecordDecl();
  return Class && Class->getName() == "AUTO_t";
}

/// Of a number, or of a list of them. Unless every build has the same, it is
/// the size of the largest block.
int productOf(const Expr &Numbers, const KernelToCap &Kernel) {
  ASTContext &Context = Kernel.Decl.getASTContext();
  if (const auto *List = dyn_cast<InitListExpr>(Numbers.IgnoreImplicit())) {
    int Product =
        List->getNumInits() && !List->hasArrayFiller() ? 1 : MostThreadsInBlock;
    for (const Expr *Each : List->inits())
      Product =
          std::min(Product * productOf(*Each, Kernel), MostThreadsInBlock);
    return Product;
  }
  Expr::EvalResult Value;
  if (!Numbers.EvaluateAsInt(Value, Context) ||
      !Value.Val.getInt().isStrictlyPositive() ||
      !FixedValues(Kernel.Unit, Context).isFixed(Numbers))
    return MostThreadsInBlock;
  return static_cast<int>(
      Value.Val.getInt().getLimitedValue(MostThreadsInBlock));
}

/// Whether the body only spreads loops over its team, so that the size of the
/// team cannot show in the results.
bool ignoresTeamSize(const KernelToCap &Kernel) {
  const SourceRange Body = Kernel.Decl.getBody()->getSourceRange();
  const auto [File, Text] = Kernel.Unit.textOf(Body);
  const StringRef Team =
      Kernel.Decl.getParamDecl(!!tagOf(Kernel.Decl))->getName();
  const auto Tokens = File ? File->Source.tokens(Text) : ArrayRef<RawToken>();
  return !Tokens.empty() && none_of(Tokens, [&](const RawToken &Each) {
    if (Each.Text == Team)
      return !is_contained({"league_rank", "league_size", "team_barrier",
                            "team_scratch", "team_shmem"},
                           (&Each)[2].Text) &&
             !(&Each)[-2].Text.ends_with("Range") &&
             !is_contained({"PerTeam", "PerThread"}, (&Each)[-2].Text);
    const NameSet Names = Kernel.Unit.expansionsOf(Each.Text);
    return Names.contains(Team) || Names.contains("parallel_reduce") ||
           Names.contains("parallel_scan");
  });
}

/// Whether \p Policy gets a scratch size on the way from its construction.
bool getsScratchSize(const Expr &Policy, const PolicyCall &Launch) {
  const Expr &Node = *Policy.IgnoreUnlessSpelledInSource();
  if (const VarDecl *Variable = variableIn(Node))
    return getsScratchSize(*Variable->getInit(), Launch) ||
           anyNode(*Launch.Around.getBody(), [&](const Stmt &Use) {
             return setsScratchSize(Use) &&
                    variableIn(withoutScratchSizes(cast<Expr>(Use))) ==
                        Variable;
           });
  if (const auto *Cast = dyn_cast<CXXFunctionalCastExpr>(&Node))
    return getsScratchSize(*Cast->getSubExpr(), Launch);
  if (const auto *Copy = dyn_cast<CXXConstructExpr>(&Node))
    return Copy->getNumArgs() == 1 && getsScratchSize(*Copy->getArg(0), Launch);
  return true;
}

/// For a policy whose construction is known.
bool mayHaveScratch(const KernelToCap &Kernel, const PolicyCall &Launch) {
  const CXXRecordDecl &Class = *cast<CXXMethodDecl>(Kernel.Decl).getParent();
  const NameSet Names =
      Kernel.Unit.activeNamesIn(Launch.Around.getBody()->getSourceRange());
  return hasMember(Class, "team_shmem_size") ||
         hasMember(Class, "shmem_size") ||
         getsScratchSize(policyOf(Launch), Launch) ||
         any_of(Names.keys(), [&](StringRef Name) {
           return Kernel.Unit.variesByBuild(Name) &&
                  Kernel.Unit.expansionsOf(Name).contains("set_scratch_size");
         });
}

void readTeam(const KernelToCap &Kernel, const PolicyCall &Launch,
              KokkosLaunch &Into) {
  const CXXConstructExpr *Made =
      constructionOf(policyOf(Launch), Launch, Kernel.Unit);
  const Expr *Team = Made ? argumentFor(*Made, "team_size") : nullptr;
  const Expr *Lanes = Made ? argumentFor(*Made, "vector_length") : nullptr;
  if (Team && !isAuto(Team)) {
    const int LaneCount =
        Lanes && !isAuto(Lanes) ? productOf(*Lanes, Kernel) : 1;
    const uint64_t Threads =
        std::min(productOf(*Team, Kernel) * LaneCount, MostThreadsInBlock);
    Into.Sizes = {static_cast<int>(
        Launch.Callee == "parallel_for"
            ? alignTo(Threads, WarpSize)
            : PowerOf2Ceil(std::max<uint64_t>(Threads, WarpSize)))};
  } else {
    Into.Sizes = Made ? std::vector{UsualBlock, UsualBlock / 2}
                      : std::vector{MostThreadsInBlock};
    if (Launch.Callee == "parallel_for" && !ignoresTeamSize(Kernel))
      Into.Reorders = "Kokkos::AUTO may then give it teams of another size";
  }
  // Room for one large block limits the registers too.
  Into.MayHaveScratch = !Made || mayHaveScratch(Kernel, Launch);
  for (const int Larger : {384, 512, 640, 768, 896, 1024})
    if (Into.MayHaveScratch && Larger > Into.Sizes.front())
      Into.Sizes.push_back(Larger);
}

void readTiles(const KernelToCap &Kernel, const PolicyCall &Launch,
               KokkosLaunch &Into) {
  const CXXConstructExpr *Made =
      constructionOf(policyOf(Launch), Launch, Kernel.Unit);
  const Expr *Tile = Made ? argumentFor(*Made, "tile") : nullptr;
  const int Threads = Tile   ? productOf(*Tile, Kernel)
                      : Made ? UsualBlock
                             : MostThreadsInBlock;
  if (Launch.Callee != "parallel_for") {
    Into.Sizes = {
        std::max(UsualBlock, static_cast<int>(PowerOf2Ceil(Threads)))};
    return;
  }
  // A bound above the tile only widens the choice of caps.
  Into.Sizes = {static_cast<int>(alignTo(Threads, WarpSize))};
  for (const int Larger : {256, 384, 320, 448})
    if (Larger > Threads)
      Into.Sizes.push_back(Larger);
}

/// A reduction needs shared memory for each thread's value, in each block.
Legality readReduction(const KernelToCap &Kernel, KokkosLaunch &Into) {
  constexpr int64_t MostBytes = 64;
  const ASTContext &Context = Kernel.Decl.getASTContext();
  int64_t Bytes = 0;
  for (const ParmVarDecl *Each : Kernel.Decl.parameters()) {
    const QualType Type = Each->getType();
    if (Type->isPointerType())
      return refused("it reduces an array, which may leave no room for more "
                     "blocks");
    if (!Type->isLValueReferenceType() ||
        Type->getPointeeType().isConstQualified())
      continue;
    Bytes += Context.getTypeSizeInChars(Type->getPointeeType()).getQuantity();
    if (!Type->getPointeeType()->isIntegerType())
      Into.Reorders = "Kokkos derives the blocks of its reduction from the "
                      "bounds, and so the order of its sums";
  }
  return refusedIf(Bytes > MostBytes, "the value that it reduces may leave no "
                                      "room for more blocks");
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

Legality readKokkosLaunch(const KernelToCap &Kernel, const PolicyCall &Launch,
                          KokkosLaunch &Into) {
  if (!Launch.Position || Kernel.Decl.param_empty())
    return refused("its launch has no policy");
  const QualType Type = policyOf(Launch).getType();
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  const std::vector<const CXXRecordDecl *> Traits = traitsOf(Class);
  Into.RunsKernel = runsKernel(Kernel, Launch, Traits);
  if (!Into.RunsKernel)
    return legal();
  for (const CXXRecordDecl *Each : Traits)
    if (const auto *Bounds = dyn_cast<ClassTemplateSpecializationDecl>(Each);
        Bounds && Bounds->getName() == "LaunchBounds") {
      const TemplateArgumentList &Given = Bounds->getTemplateArgs();
      Into.BoundThreads = Given[0].getAsIntegral().getExtValue();
      Into.BoundBlocks = Given[1].getAsIntegral().getExtValue();
    }
  if (Launch.Callee != "parallel_for")
    if (Legality Fits = readReduction(Kernel, Into); Fits.isRefused())
      return Fits;

  const CXXRecordDecl &Body = *cast<CXXMethodDecl>(Kernel.Decl).getParent();
  const StringRef Name = Class ? Class->getName() : "";
  if (Name == "TeamPolicy") {
    Into.Is = Policy::Team;
    readTeam(Kernel, Launch, Into);
    return legal();
  }
  if (Name == "MDRangePolicy") {
    Into.Is = Policy::MDRange;
    readTiles(Kernel, Launch, Into);
    return legal();
  }
  Into.Sizes = {UsualBlock};
  if (Launch.Callee == "parallel_for")
    append_values(Into.Sizes, 128, 192);
  if (Type->isIntegerType())
    return refusedIf(hasMember(Body, "execution_space") ||
                         hasMember(Body, "device_type"),
                     "its class chooses where its bare count is run");
  return refusedIf(Name != "RangePolicy", "its policy takes no LaunchBounds");
}

} // namespace regtrim
