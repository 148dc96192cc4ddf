// Which terms and declarations of an edited body are which of the original.
#pragma once

#include "regtrim/Rewrite/EditCheck.h"

namespace regtrim {

constexpr int None = Meaning::None;

class Correspondence {
public:
  Correspondence(const Meaning &Before, const Meaning &After,
                 const EditIntent &Intent);

  const Meaning &Before, &After;

  /// Absent for text that the edit removed, or wrote.
  std::optional<unsigned> newOffsetOf(unsigned Old) const;
  std::optional<unsigned> oldOffsetOf(unsigned New) const;
  std::optional<Meaning::Place> oldPlaceOf(Meaning::Place New) const;
  bool isKept(Meaning::Place Old) const;

  /// By the index of a term; Meaning::None if the other body has no such term.
  std::vector<int> NewTerm, OldTerm;
  /// By the index of a new declaration: the old one that it is, or else the one
  /// whose first kept use it has taken over.
  std::vector<int> OldVariable;
  /// By the index of a declaration: its name has stayed where it was declared.
  std::vector<bool> OldIsKept, NewIsKept;
  /// By the index of an old declaration: the new ones that stand for it.
  std::vector<llvm::SmallVector<int, 1>> NewVariables;

  Objection objection(unsigned Old, const llvm::Twine &Reason,
                      std::vector<std::string> Variables = {}) const {
    return {Before.BodyOffset + Old, Reason.str(), std::move(Variables)};
  }

private:
  void matchTerms();
  void matchDeclarations();

  llvm::ArrayRef<KeptText> ByNew;
  std::vector<KeptText> ByOld;
};

void checkMeaning(const Correspondence &Edit, const Candidate &Change,
                  std::vector<Objection> &Into);
void checkLifetimes(const Correspondence &Edit, std::vector<Objection> &Into);
void checkKindOfFunction(const Correspondence &Edit, const EditIntent &Intent,
                         std::vector<Objection> &Into);
void checkOtherBuilds(const Correspondence &Edit, const EditIntent &Intent,
                      std::vector<Objection> &Into);

} // namespace regtrim
