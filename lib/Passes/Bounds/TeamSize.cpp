// The size shows through the team's own members, through a sum over the team,
// through threadIdx, and through an atomic that each thread of the team makes.
#include "TeamSize.h"

#include "regtrim/Analysis/CallGraph.h"
#include "regtrim/Source/Lambdas.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static bool onlySpreadsOverTeam(const KernelToCap &Kernel) {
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
           Names.contains("parallel_scan") || Names.contains("threadIdx") ||
           Names.contains("blockDim");
  });
}

/// As `TeamThreadRange(...)` and `PerTeam(...)` do, unlike
/// `ThreadVectorRange(...)`.
static bool dividesTeam(const Expr &Range) {
  const auto *Call = dyn_cast<CallExpr>(Range.IgnoreUnlessSpelledInSource());
  const FunctionDecl *Maker = Call ? Call->getDirectCallee() : nullptr;
  return Maker && is_contained({"Kokkos::TeamThreadRange",
                                "Kokkos::TeamVectorRange", "Kokkos::PerTeam"},
                               Maker->getQualifiedNameAsString());
}

/// \p IsSpread: the work of \p Node is done once for the team, and not by each
/// thread.
static bool callShowsSize(const Stmt &Node, bool IsSpread, CallGraph &Calls) {
  // The built-in indices were looked for by name.
  if (isa<PseudoObjectExpr>(Node))
    return false;
  const auto *Call = dyn_cast<CallExpr>(&Node);
  const auto *Construct = dyn_cast<CXXConstructExpr>(&Node);
  const FunctionDecl *Callee = Call        ? Call->getDirectCallee()
                               : Construct ? Construct->getConstructor()
                                           : nullptr;
  if ((Call && !Callee) || isa<AsmStmt>(Node))
    return true;
  const std::string Name = Callee ? Callee->getQualifiedNameAsString() : "";
  if (StringRef(Name).starts_with("Kokkos::")) {
    if (!IsSpread && (StringRef(Name).contains_insensitive("atomic") ||
                      StringRef(Name).contains("printf")))
      return true;
    IsSpread |= Call && Call->getNumArgs() && dividesTeam(*Call->getArg(0));
  } else if (Callee) {
    const Effects Does = Calls.effectsOfCalling(*Callee);
    if (Does.ReadsLaunch || Does.ReadsThread ||
        (!IsSpread && (Does.Communicates || Does.Prints)))
      return true;
  }
  return any_of(Node.children(), [&](const Stmt *Child) {
    return Child && callShowsSize(*Child, IsSpread, Calls);
  });
}

bool ignoresTeamSize(const KernelToCap &Kernel) {
  CallGraph Calls(Kernel.Unit);
  return onlySpreadsOverTeam(Kernel) &&
         !callShowsSize(*Kernel.Decl.getBody(), /*IsSpread=*/false, Calls);
}

} // namespace regtrim
