// Who calls whom in one unit, and what each function or statement may do once
// its calls are followed. This is the one analysis of effects that passes use.
#pragma once

#include "regtrim/Analysis/OtherBuildEffects.h"
#include "clang/AST/Decl.h"

namespace regtrim {

/// Follows calls through every body in the unit, the toolkit's included.
class CallGraph {
public:
  using Functions = llvm::SetVector<const clang::FunctionDecl *>;

  explicit CallGraph(const UnitText &Unit) : Unit(Unit) {}

  /// The definitions that \p Root may run in this build, itself first.
  Functions reachableFrom(const clang::FunctionDecl &Root);
  Effects effectsOf(const clang::FunctionDecl &Root);
  /// The same for a function that may have no body.
  Effects effectsOfCalling(const clang::FunctionDecl &Callee);
  /// The same for a statement of any function in \p Context.
  Effects effectsOf(const clang::Stmt &Node, const clang::ASTContext &Context);
  /// The local variables that \p Node assigns. Its effects leave them out.
  llvm::ArrayRef<const clang::VarDecl *>
  localsWrittenBy(const clang::Stmt &Node, const clang::ASTContext &Context);

  /// Whether \p Node calls nothing but pure math and the headers that every
  /// CUDA file gets, so that no setting of the user's can choose other code.
  bool callsOnlyToolkit(const clang::Stmt &Node,
                        const clang::ASTContext &Context);

  /// A library function of numbers alone, such as sqrt or min, that gives one
  /// thread the same result whenever it asks, and does nothing else.
  bool isPureMath(const clang::FunctionDecl &Callee);

  struct CallSite {
    const clang::CallExpr *Call = nullptr;
    const clang::FunctionDecl *Caller = nullptr;
  };
  /// The direct calls, in the user's code, of anything that shares its text
  /// with \p Callee. Every instantiation thus gets the same answer.
  llvm::ArrayRef<CallSite> callsOf(const clang::FunctionDecl &Callee);
  /// The calls among those that are of this very instantiation. A generic
  /// lambda as written stands for all of its own.
  llvm::ArrayRef<CallSite> callsOfInstance(const clang::FunctionDecl &Callee);
  /// The device code that may call \p Definition, be it as a constructor,
  /// implicitly, through a pointer, or from inside the toolkit.
  Functions callersOf(const clang::FunctionDecl &Definition);
  /// Whether the user's code names \p Callee other than to call it.
  bool isAddressTaken(const clang::FunctionDecl &Callee);
  /// Whether device code may call \p Callee in a way that callsOf leaves out:
  /// through a pointer or a base class, from a range `for` or a member's
  /// default initialiser, or from inside the toolkit.
  bool hasUnlistedCalls(const clang::FunctionDecl &Callee);

private:
  struct Summary : OwnEffects {
    Functions CalleesInOtherBuilds;
  };
  Summary withOtherBuilds(OwnEffects Own, clang::SourceRange Text,
                          const clang::ASTContext &Context);
  const Summary &summaryOf(const clang::Stmt &Node,
                           const clang::ASTContext &Context);
  void findCalls(const clang::ASTContext &Context);
  void followDeviceCode(const clang::FunctionDecl &InUnit);
  const Summary &summaryOf(const clang::FunctionDecl &Definition);
  bool closesCycle(const clang::FunctionDecl &Node,
                   std::map<const clang::FunctionDecl *, bool> &Finished);

  const UnitText &Unit;
  std::optional<OtherBuildEffects> OtherBuilds;
  std::map<const clang::FunctionDecl *, Summary> Summaries;
  std::map<const clang::Stmt *, Summary> StatementSummaries;
  std::map<const clang::FunctionDecl *, Effects> Totals;
  std::optional<std::map<const clang::Decl *, std::vector<CallSite>>> Callers;
  std::map<const clang::Decl *, std::vector<CallSite>> InstanceCallers;
  llvm::DenseSet<const clang::CallExpr *> Listed;
  std::set<const clang::Decl *> AddressTaken, CalledUnlisted;
  Functions DeviceCode, IndirectCallers;
  std::optional<std::map<const clang::FunctionDecl *, Functions>> RunBy;
};

} // namespace regtrim
