// What the body of one function means to the compiler, as plain values that
// outlive the parse: what each name finds, how operators group, which types
// they have, and how long objects live.
#pragma once

#include "regtrim/Analysis/FunctionView.h"

namespace regtrim {

/// Every offset here counts from the opening brace of the body.
struct Meaning {
  static constexpr int None = -1;

  /// Tells apart the tokens of a body with its macros expanded.
  struct Place {
    unsigned Token = 0;     ///< The token, or the macro whose text holds it.
    unsigned Expansion = 0; ///< The outermost macro call around it, or Token.
    uint64_t InMacros = 0;  ///< A hash of its offsets in macros' definitions.
    auto operator<=>(const Place &) const = default;
  };

  /// An expression, or a statement that steers control. Parentheses, built-in
  /// conversions and trivial copies only show in the types of the others.
  struct Term {
    Place At;
    clang::Stmt::StmtClass Kind = clang::Stmt::NoStmtClass;
    /// Hashes: of its operator or its value; of the types that it takes and
    /// gives, without qualifiers; and of what it names outside the function.
    uint64_t Operation = 0, Types = 0, Entity = 0;
    unsigned First = 0, Last = 0; ///< Its outermost tokens.
    int Parent = None;            ///< Among the terms, as are the next two.
    /// The `if`, loop or lambda around it, and which part of that it is in.
    int Control = None;
    unsigned Part = 0;
    int End = 0;         ///< One past the last term inside it.
    int Variable = None; ///< What it names, among the declarations.
    int Name = None;     ///< Among the names.
    bool IsArithmetic = false;
    bool IsPlainAssignment = false;
    /// It binds too loosely for its operands to be regrouped.
    bool IsLoose = false;
    bool NamesFunction = false, NamesToolkitFunction = false;
    /// It runs a constructor, an operator or a conversion of some class.
    bool CallsImplicitly = false;
    /// It names something of the user's that hides a name of CUDA's.
    bool HidesBuiltIn = false;
    bool InOwnInitialiser = false;
    /// It is in code that differs between architectures or instantiations.
    bool IsTargetSpecific = false;
    /// It is asm, or names something outside that is no constant.
    bool NeedsRunTime = false;
  };

  /// A parameter, or anything that the body declares and names.
  struct Declaration {
    std::string Name;
    int Parameter = None; ///< Its position, if it is one.
    Place At;
    uint64_t Type = 0, QualifiedType = 0;
    unsigned ScopeEnd = 0;
    Span Branch; ///< The innermost #if branch around it, or the body.
    bool IsArithmetic = false;
    bool IsAutomatic = false; ///< Neither static, shared nor a reference.
    /// Code that does not name it may use it.
    bool Escapes = false;
    bool HasDestructor = false;
    bool UsedInOtherBuilds = false;
    /// It is static or shared, or has no initialiser.
    bool NeedsRunTime = false;
  };

  /// A token at which another build has other text.
  struct Variation {
    unsigned Offset = 0;
    std::string Macro; ///< Empty for a directive.
    /// Other statements may stand there, and not only another value or type.
    bool ChangesStatements = false;
  };

  /// The function's name, with its template arguments.
  std::string Instance;
  unsigned BodyOffset = 0; ///< In the file.
  uint64_t ResultType = 0;
  /// It is declared so. A lambda is that only where it can be.
  bool IsConstexpr = false;
  bool IsOneStatement = false;
  /// The names, in order, if it is a lambda that can be launched.
  std::vector<std::string> Captures;
  unsigned CounterExpansions = 0; ///< Of `__COUNTER__`.
  std::vector<Term> Terms;        ///< Parents first.
  std::vector<Declaration> Declarations;
  std::vector<std::string> Names;
  /// From the start of each temporary that a reference keeps, to its end.
  std::map<unsigned, unsigned> KeptTemporaries;
  std::vector<Variation> Variations; ///< In order.
  /// See FunctionText::leadsToOtherElse.
  std::vector<Span> BeforeOtherElse;
};

Meaning meaningOf(const FunctionView &Function);

} // namespace regtrim
