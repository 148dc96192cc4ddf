// Follows a value back through variables, calls and stores to where it is made.
#pragma once

#include "regtrim/Analysis/FunctionView.h"
#include "clang/AST/Expr.h"

namespace regtrim {

/// Tells what the compiler may learn about a value by inlining. It ignores the
/// order of statements, and what the condition of a branch tells.
class Origins {
public:
  enum class Standard : char {
    Strict,
    /// A sum that starts as a constant is known only at run time if one of its
    /// terms is. A variable whose address escapes, and an array that starts as
    /// zeros, go by the stores seen.
    Lenient,
  };
  explicit Origins(const FunctionView &Function,
                   Standard Strictness = Standard::Strict)
      : Start(Function.Decl), Calls(Function.Calls), Unit(Function.Text.unit()),
        Strictness(Strictness) {}

  /// An expression, and the function that evaluates it.
  struct Value {
    const clang::Expr *Node = nullptr;
    const clang::FunctionDecl *In = nullptr;
  };

  struct Definitions {
    /// The initialiser, or each caller's argument.
    std::vector<Value> Initial;
    /// The right sides of `=`, to the whole or to a part, and of `+=` and its
    /// like.
    std::vector<Value> Assigned, Added;
    bool Modified = false;
    /// Other code can write it.
    bool Escapes = false;
  };
  /// \p Variable is a parameter or has local storage. The result is a copy, as
  /// following it may scan a function around a lambda, which adds to the lists.
  Definitions definitionsOf(const clang::VarDecl &Variable);

  /// Calls \p Follows on \p Address, a pointer or an lvalue. Where that returns
  /// true, it goes on to what the address is made from: operands, arguments,
  /// what a variable is set to, and the objects that a method is called on.
  void forEachSource(Value Address, llvm::function_ref<bool(Value)> Follows);

  /// Calls \p Visit on \p Pointer, and on each address that it may be copied or
  /// offset from, through local variables and the callers' arguments.
  void
  forEachAddressBehind(Value Pointer,
                       llvm::function_ref<void(const clang::Expr &)> Visit);
  /// Whether \p Variable is one of those addresses.
  bool derivesFrom(Value Pointer, const clang::VarDecl &Variable);

  /// An array or a struct on some thread's stack that \p Place, an lvalue or a
  /// pointer, may lie in; or null.
  const clang::VarDecl *privateObjectOf(Value Place);

  /// Whether \p Given depends on the launch or on memory that the host can
  /// write, whichever way control has gone, so that no compiler can fold it.
  bool isKnownOnlyAtRunTime(Value Given);

  struct Inputs {
    /// The variables and the functions that may bring a constant.
    std::set<const clang::Decl *> Found;
    /// The methods whose objects have been followed.
    std::set<const clang::FunctionDecl *> Methods;
  };
  void collectInputs(Value Given, Inputs &Into);

  /// The user's functions that may be inlined into one kernel with this one.
  const CallGraph::Functions &inlinedTogether();

private:
  /// A variable, a function for its result, or a method's body for its object.
  using Subject = llvm::PointerUnion<const clang::Decl *, const clang::Stmt *>;
  bool assuming(Subject Key, llvm::function_ref<bool()> Check);
  bool follows(CallGraph::CallSite Site, const clang::FunctionDecl &Callee);
  std::vector<CallGraph::CallSite> callsInto(const clang::FunctionDecl &Callee);
  std::vector<Value> objectsOf(const clang::FunctionDecl &Method);
  bool isKnownOnlyAtRunTime(const clang::VarDecl &Variable);
  bool returnsRunTimeValue(const clang::FunctionDecl &Function);
  void scanBody(const clang::FunctionDecl &Function);
  bool mayBeSetInAnotherBuild(const clang::VarDecl &Variable);

  /// The assignments, and the calls like memset, that write a variable's parts
  /// or the memory that it leads to.
  llvm::ArrayRef<Value> storesInto(const clang::VarDecl &Variable);
  static Value storedBy(Value Store);
  /// Where other code gets to write it too, and so may leave a constant there.
  std::vector<Value> untracedStoresInto(const clang::VarDecl &Variable);
  struct Stores {
    std::map<const clang::Decl *, std::vector<Value>> Seen, Untraced;
    std::vector<Value> IndirectCalls;
  };
  Stores &stores();
  void noteStores(Value Site, Stores &Into);
  struct Owners {
    std::set<const clang::Decl *> Named;
    /// The globals that a helper names, and so might hand out.
    std::set<const clang::Decl *> Guessed;
  };
  void collectOwners(Value Place, Owners &Into);

  const clang::FunctionDecl &Start;
  CallGraph &Calls;
  const UnitText &Unit;
  const Standard Strictness;
  CallGraph::Functions Together;
  /// A lambda's calls are listed under the function that defines it, which may
  /// be host code.
  llvm::DenseSet<const clang::Stmt *> InLambdas;
  std::optional<Stores> AllStores;
  std::map<const clang::Decl *, NameSet> InactiveNames;
  std::set<const clang::VarDecl *> Summed;
  std::set<const clang::FunctionDecl *> Scanned;
  std::map<const clang::VarDecl *, Definitions> Defined;
  llvm::SetVector<Subject> Unfoldable;
  llvm::DenseSet<Subject> Foldable;
};

/// The element, member or pointee whose value \p Node loads; or null.
const clang::Expr *loadedFromMemory(const clang::Expr &Node);

/// An array, or a class with one among its members.
bool holdsArray(clang::QualType Type);
/// A pointer or a reference, or an array or a class with one inside.
bool holdsPointer(clang::QualType Type);

} // namespace regtrim
