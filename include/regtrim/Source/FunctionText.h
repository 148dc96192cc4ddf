#pragma once

#include "regtrim/Source/UnitText.h"
#include "clang/AST/Decl.h"

namespace regtrim {

/// The declaration whose text \p Function was made from.
const clang::FunctionDecl &writtenAs(const clang::FunctionDecl &Function);

/// Where one function is in its file, and what its text holds that this parse
/// does not show: other builds' branches and macro definitions.
class FunctionText {
public:
  /// \p Function must pass whyNotEditable.
  FunctionText(const clang::FunctionDecl &Function, const UnitText &Unit);

  /// Why the function's text cannot be edited, or empty.
  static std::string whyNotEditable(const clang::FunctionDecl &Function,
                                    const UnitText &Unit);

  const UnitText &unit() const { return Unit; }
  const SourceText &source() const { return File.Source; }
  Span whole() const { return Whole; }
  Span body() const { return Body; } ///< With its braces.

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
  bool isHidden(llvm::StringRef Name) const;
  /// The name is in the text, or in a macro that the text may expand.
  bool mentions(llvm::StringRef Name) const { return Mentioned.contains(Name); }
  /// A macro here stringifies or pastes its arguments.
  bool spellingMatters() const { return SpellingMatters; }

  bool isInactive(unsigned Offset) const { return File.isInactive(Offset); }
  /// The code here differs between architectures or instantiations.
  bool isUnseen(unsigned Offset) const;
  /// Another build may have other statements in \p Part.
  bool differsByBuild(Span Part) const;
  /// The innermost #if branch around \p Offset, or else the body.
  Span branchAround(unsigned Offset) const;
  /// The start of that branch, or 0.
  unsigned branchAt(unsigned Offset) const;
  bool changesMacros(Span Part) const;
  bool hasDirectiveInHead() const;
  /// Expanding \p Part involves a macro that varies by build.
  bool usesVaryingMacro(Span Part) const;

  /// Where a declaration at namespace scope can go, ahead of the function and
  /// its comment; absent if the function's head differs by build.
  std::optional<unsigned> fileScopeOffset() const;
  /// An #if around the function tests the architecture, so the host compiler
  /// may not see what is declared beside it.
  bool isInArchitectureBranch() const;

private:
  void findBranches();
  void findHiddenNames();
  void readMacroCall(llvm::ArrayRef<RawToken> From);
  bool mayTakeReference(const NameSet &Callees) const;
  void hideOtherHeads();
  void hide(llvm::ArrayRef<RawToken> Tokens);

  const clang::FunctionDecl &Function;
  const clang::SourceManager &SM;
  const UnitText &Unit;
  const UnitText::File &File;
  Span Whole, Body;
  std::vector<Span> Branches, Unseen;
  std::vector<unsigned> StatementMacros, VaryingMacros;
  NameSet Hidden, Mentioned;
  /// How the names start that another build may paste together.
  NameSet HiddenPrefixes;
  bool SpellingMatters = false;
};

} // namespace regtrim
