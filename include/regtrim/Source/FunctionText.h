// Where one function is in its file, and which parts of it differ between
// builds.
#pragma once

#include "regtrim/Core/Legality.h"
#include "regtrim/Source/UnitText.h"
#include "clang/AST/Decl.h"

namespace regtrim {

/// Edits and diffs take only LF for the end of a line.
Legality checkLineEndings(llvm::StringRef Text);

/// The declaration whose text \p Function was made from.
const clang::FunctionDecl &writtenAs(const clang::FunctionDecl &Function);
/// Whether it has a prototype, or an explicit instantiation or specialisation.
bool hasOtherDeclarations(const clang::FunctionDecl &Function);

/// Its offsets count from the start of the file.
class FunctionText {
public:
  /// \p Function must pass checkEditable.
  FunctionText(const clang::FunctionDecl &Function, const UnitText &Unit);

  static Legality checkEditable(const clang::FunctionDecl &Function,
                                const UnitText &Unit);

  const UnitText &unit() const { return Unit; }
  const SourceText &source() const { return File.Source; }
  clang::ASTContext &context() const { return Function.getASTContext(); }
  Span whole() const { return Whole; }
  Span body() const { return Body; } ///< With its braces.
  /// Whether the text of the body holds \p Part, be it in a comment.
  bool bodyHolds(llvm::StringRef Part) const {
    return source().text(Body).contains(Part);
  }
  unsigned bodyTokens() const { return source().tokens(Body).size(); }

  /// Where the token at \p Loc is, or the macro call that produces it.
  unsigned offsetOf(clang::SourceLocation Loc) const;
  /// The text that holds \p Range, widened to whole macro calls.
  Span coverOf(clang::SourceRange Range) const;
  /// The text that is exactly \p Range, if it is not part of a macro call.
  std::optional<Span> exactSpanOf(clang::SourceRange Range) const;
  /// The same, or a part of a macro's argument whose spelling does not matter.
  std::optional<Span> writtenSpanOf(clang::SourceRange Range) const;
  /// The token at \p Loc if the body spells it, perhaps as a macro's argument.
  const RawToken *spelledToken(clang::SourceLocation Loc) const;

  /// Another build may do anything with this name.
  bool hasUnknownUses(llvm::StringRef Name) const;
  /// The name is in the text, or in a macro that the text may expand.
  bool mentions(llvm::StringRef Name) const { return Mentioned.contains(Name); }
  /// A macro here stringifies or pastes its arguments.
  bool spellingMatters() const { return SpellingMatters; }

  bool isInactive(unsigned Offset) const { return File.isInactive(Offset); }
  /// The code here differs between architectures or instantiations.
  bool isTargetSpecific(unsigned Offset) const;
  /// Another build may have other statements in \p Part.
  bool differsByBuild(Span Part) const;
  /// The innermost #if branch around \p Offset, or else the body.
  Span branchAround(unsigned Offset) const;
  /// The start of that branch, or 0 outside any #if.
  unsigned branchAt(unsigned Offset) const;
  /// From the brace that ends an `if` to each `else` that another build gives
  /// it.
  llvm::ArrayRef<Span> leadsToOtherElse() const { return BeforeOtherElse; }
  bool changesMacros(Span Part) const;
  bool hasDirectiveInHead() const;
  /// Expanding \p Part involves a macro that varies by build.
  bool usesVaryingMacro(Span Part) const;
  /// Whether \p Node has a lambda that is large enough to be edited by itself.
  bool holdsOwnLambda(const clang::Stmt &Node) const;

  /// Where a declaration at namespace scope can go, ahead of the function and
  /// its comment; absent if the function's head differs by build.
  std::optional<unsigned> fileScopeOffset() const;
  /// An #if around the function tests the architecture, so the host compiler
  /// may not see what is declared beside it.
  bool isInArchitectureBranch() const;
  /// The words of its head in any build, with what they expand to.
  NameSet wordsOfHead() const;
  /// Its head says `constexpr` in some build.
  bool mayBeConstexpr() const;
  /// Another build may compile it without its `__device__` or `__global__`.
  bool qualifierMayVanish() const;

private:
  void findBranches();
  void findUnknownUses();
  void readMacroCall(llvm::ArrayRef<RawToken> From);
  bool mayTakeReference(const NameSet &Callees) const;
  void readOtherHeads();
  void readOtherCallees(const clang::CallExpr &Call);
  void addUnknownUses(llvm::ArrayRef<RawToken> Tokens);

  const clang::FunctionDecl &Function;
  const clang::SourceManager &SM;
  const UnitText &Unit;
  const UnitText::File &File;
  Span Whole, Body;
  std::vector<Span> Branches, TargetSpecific, BeforeOtherElse;
  std::vector<unsigned> StatementMacros, VaryingMacros;
  NameSet UnknownUses, Mentioned;
  /// How the names start that another build may paste together.
  NameSet UnknownPrefixes;
  bool SpellingMatters = false;
};

} // namespace regtrim
