// What the text that this parse does not see may do in another build: inactive
// #if branches, other definitions of macros and functions, and assertions. The
// same goes for a function that Clang rejects.
#pragma once

#include "regtrim/Analysis/OwnEffects.h"
#include "regtrim/Source/UnitText.h"

namespace regtrim {

/// There is no tree for such text, so it goes by tokens. A call is taken to be
/// of every function of that name, and of anything if there is none.
class OtherBuildEffects {
public:
  /// \p Defined holds the user's device functions.
  OtherBuildEffects(const UnitText &Unit, const clang::ASTContext &Context,
                    llvm::ArrayRef<const clang::FunctionDecl *> Defined);

  /// The effects of \p Range in other builds. A system header has none.
  OwnEffects of(clang::SourceRange Range);

private:
  using Tokens = llvm::ArrayRef<RawToken>;
  using Bodies = llvm::StringMap<std::vector<Tokens>>;
  /// What one question has found so far.
  struct Query {
    OwnEffects Found;
    llvm::DenseSet<const RawToken *> BodiesRead;
  };

  void findOtherBuilds(const UnitText::File &File);
  void index(const UnitText::File &File);
  bool leadsToOtherText(llvm::StringRef Word);
  bool mayChooseOtherCallee(Tokens From) const;
  bool isKeyword(llvm::StringRef Word) const;
  bool isTypeName(const RawToken &Token) const;
  bool callsWithoutName(Tokens Before) const;
  void read(Tokens Text, Query &Into) const;
  void readBodies(const Bodies &Table, llvm::StringRef Name, Query &Into) const;
  /// Returns whether the toolkit has something of that name.
  bool readLibraryCall(llvm::StringRef Name, OwnEffects &Into) const;
  bool readCall(llvm::StringRef Name, bool IsQualified, OwnEffects &Into) const;

  const UnitText &Unit;
  const clang::ASTContext &Context;
  /// By name; an operator by its first token, a constructor by its class.
  llvm::StringMap<std::vector<const clang::FunctionDecl *>> Functions;
  Bodies MacroBodies, ActiveBodies, InactiveBodies;
  NameSet DynamicSharedArrays, VolatileNames;
  /// The inactive tokens, but for those that are only for the other side: the
  /// host's or the device's, which is parsed on its own.
  llvm::DenseSet<const RawToken *> InOtherBuilds;
  llvm::StringMap<bool> LeadsToOtherText;
};

} // namespace regtrim
