// Reads the tokens of an index macro, and of its arguments, as polynomials.
#pragma once

#include "regtrim/Analysis/Polynomial.h"
#include "regtrim/Source/UnitText.h"

namespace regtrim {

using Words = llvm::ArrayRef<std::string>;

/// A function-like macro, token by token.
struct MacroText {
  std::vector<std::string> Parameters, Body;
};

/// The arguments of the \p Call of a macro, which starts with its name.
std::vector<Words> argumentsOf(Words Call);

/// It takes every argument as if it were in parentheses, and every name for an
/// integer. So what it reads must be held against the real expansion.
class MacroAlgebra {
public:
  /// It sees the macros that are in force at \p Where.
  MacroAlgebra(const UnitText &Unit, const clang::ASTContext &Context,
               clang::SourceLocation Where)
      : Unit(Unit), Context(Context), Where(Where) {}

  std::optional<MacroText> definitionOf(llvm::StringRef Name) const;

  using Bindings = std::map<std::string, Polynomial>;
  /// Absent unless \p Code is sums and products of names, numbers and such
  /// macros.
  std::optional<Polynomial> read(Words Code, const Bindings &Parameters);

  /// The unknown for this \p Code, whose spaces do not count.
  Polynomial unknownFor(llvm::StringRef Code);
  const std::string &textOf(unsigned Unknown) const {
    return Unknowns[Unknown];
  }

private:
  std::optional<Polynomial> readSum(Words &Rest, const Bindings &Parameters);
  std::optional<Polynomial> readFactor(Words &Rest, const Bindings &Parameters);
  std::optional<Polynomial> readCall(const MacroText &Macro, Words &Rest,
                                     const Bindings &Parameters);

  const UnitText &Unit;
  const clang::ASTContext &Context;
  const clang::SourceLocation Where;
  std::vector<std::string> Unknowns;
  unsigned Depth = 0;
};

} // namespace regtrim
