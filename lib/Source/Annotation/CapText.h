// Reads a cap from the tokens that spell it, through macros and guards.
#pragma once

#include "regtrim/Source/Annotation.h"

namespace clang {
class Token;
} // namespace clang

namespace regtrim {

using TokenRange = llvm::ArrayRef<RawToken>;

/// The leadingCall of \p Tokens, with its closing parenthesis.
TokenRange wholeCall(TokenRange Tokens);

/// The tokens of each argument of `name(a, b)`.
std::vector<TokenRange> argumentsOf(TokenRange Call);

bool isCapKeyword(llvm::StringRef Word);

/// Reads the words of a kernel's head, with the macros in force there.
class CapReader {
public:
  CapReader(const UnitText &Unit, const clang::FunctionDecl &Kernel);

  /// Whether \p Word gives an annotation in some build.
  bool mayGiveCap(llvm::StringRef Word) const;
  /// The first of \p Tokens, with its arguments if it takes some.
  TokenRange callAt(TokenRange Tokens) const;

  /// What \p Call expands to in this build.
  struct Expansion {
    Cap Given;
    bool HasOtherText = false;
  };
  /// Adds to \p Into what the macros on the way depend on.
  Expansion expand(TokenRange Call, Annotation &Into) const;

  /// Sets the Tuned and the Original of \p Into from \p Call, which gives
  /// nothing but an annotation.
  void read(TokenRange Call, Annotation &Into) const;
  /// Sets them from the \p Arguments of a call that is \p Whole.
  void readArguments(Cap Whole, llvm::ArrayRef<TokenRange> Arguments,
                     Annotation &Into) const;

  /// A cap with no arguments, if a call of \p Name is an annotation with the
  /// call's own arguments.
  std::optional<Cap> capCalled(llvm::StringRef Name) const;
  bool isGuard(llvm::StringRef Name) const {
    return conditionOfGuard(Name).has_value();
  }

private:
  std::optional<std::string> conditionOfGuard(llvm::StringRef Name) const;
  std::string substitute(TokenRange Call) const;
  void addConditions(llvm::StringRef Macro, Annotation &Into) const;

  llvm::StringRef textOf(const clang::Token &Token) const;

  const UnitText &Unit;
  const clang::SourceManager &SM;
  const clang::SourceLocation At;
};

} // namespace regtrim
