// What the text that this parse does not see may do in another build: inactive
// #if branches, other definitions of macros and functions, and assertions.
#pragma once

#include "regtrim/Analysis/OwnEffects.h"
#include "regtrim/Analysis/UnitText.h"

namespace regtrim {

/// There is no tree for such text, so it goes by tokens. A call is taken to be
/// of every function of that name, and of anything if there is none.
class OtherBuildEffects {
public:
  /// \p Defined holds the user's device functions.
  OtherBuildEffects(const UnitText &Unit, const clang::ASTContext &Context,
                    llvm::ArrayRef<const clang::FunctionDecl *> Defined);

  /// Nothing, for text outside the user's files.
  OwnEffects of(clang::SourceRange Range);

private:
  using Tokens = llvm::ArrayRef<RawToken>;
  void index(const UnitText::File &File);
  bool isInOtherBuild(const UnitText::File &File, unsigned Offset) const;
  bool leadsToOtherText(llvm::StringRef Word);
  bool isKeyword(llvm::StringRef Word) const;
  void read(Tokens Text, NameSet &Seen, OwnEffects &Into) const;
  void readCall(llvm::StringRef Name, bool IsQualified, OwnEffects &Into) const;

  const UnitText &Unit;
  const clang::ASTContext &Context;
  /// By name; an operator by its first token, a constructor by its class.
  llvm::StringMap<std::vector<const clang::FunctionDecl *>> Functions;
  /// Every definition of each macro, and the inactive ones of functions.
  llvm::StringMap<std::vector<Tokens>> MacroBodies, FunctionBodies;
  NameSet DynamicSharedArrays;
  /// Where the inactive branches start that only choose between host and
  /// device. Each side is parsed on its own.
  std::set<std::pair<const UnitText::File *, unsigned>> OtherSide;
  llvm::StringMap<bool> LeadsToOtherText;
};

} // namespace regtrim
