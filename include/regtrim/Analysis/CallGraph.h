#pragma once

#include "regtrim/Core/ProjectIndex.h"
#include "clang/AST/Decl.h"
#include "llvm/ADT/SetVector.h"

namespace regtrim {

/// Whether \p Function is the compiler's, or from a system header.
bool isToolkits(const clang::FunctionDecl &Function);

/// Whether \p Call goes through a pointer or to a virtual function.
bool isIndirect(const clang::CallExpr &Call);

/// Follows calls through every body in the unit, the toolkit's included.
class CallGraph {
public:
  using Functions = llvm::SetVector<const clang::FunctionDecl *>;

  /// The definitions that \p Root may run, itself first.
  Functions reachableFrom(const clang::FunctionDecl &Root);
  Effects effectsOf(const clang::FunctionDecl &Root);
  Effects effectsOf(const clang::Stmt &Node);

  /// A toolkit function of numbers alone, such as sqrt or min.
  bool isPureMath(const clang::FunctionDecl &Callee);

  struct CallSite {
    const clang::CallExpr *Call = nullptr;
    const clang::FunctionDecl *Caller = nullptr;
  };
  /// The direct calls, in the user's code, of anything that shares its text
  /// with \p Callee. Every instantiation thus gets the same answer.
  llvm::ArrayRef<CallSite> callsOf(const clang::FunctionDecl &Callee);
  /// Those of them that call this very instantiation. A generic lambda as
  /// written stands for all of its own.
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

  /// What one body or statement does itself.
  struct Summary {
    Effects Does;
    Functions Callees;
    /// Those that name a function of the user's.
    std::vector<const clang::CallExpr *> DirectCalls;
    /// It reaches memory that no pointer was passed for.
    bool UsesGlobals = false;
    bool CallsIndirectly = false;
  };

private:
  void findCalls(const clang::FunctionDecl &InUnit);
  void followDeviceCode(const clang::FunctionDecl &InUnit);
  const Summary &summaryOf(const clang::FunctionDecl &Definition);
  bool closesCycle(const clang::FunctionDecl &Node,
                   std::map<const clang::FunctionDecl *, bool> &Finished);

  std::map<const clang::FunctionDecl *, Summary> Summaries;
  std::map<const clang::FunctionDecl *, Effects> Totals;
  std::optional<std::map<const clang::Decl *, std::vector<CallSite>>> Callers;
  std::map<const clang::Decl *, std::vector<CallSite>> InstanceCallers;
  llvm::DenseSet<const clang::CallExpr *> Listed;
  std::set<const clang::Decl *> AddressTaken, CalledUnlisted;
  Functions DeviceCode, IndirectCallers;
  std::optional<std::map<const clang::FunctionDecl *, Functions>> RunBy;
};

} // namespace regtrim
