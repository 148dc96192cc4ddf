// Edits to a set of sources, which can be amended and combined.
#pragma once

#include "regtrim/Core/Candidate.h"
#include "llvm/ADT/ArrayRef.h"

namespace regtrim {

/// Edits to a set of sources, kept apart by the function that they serve.
/// Functions are rewritten independently, so the versions from different
/// drafts can be combined without parsing again.
class Draft {
public:
  struct OwnedEdit {
    FunctionId Owner;
    Edit Change;
  };

  /// \p Base must outlive the draft and its copies.
  explicit Draft(const Sources &Base) : Base(&Base) {}

  /// Adds edits whose offsets refer to text(). They must not overlap each other
  /// or the earlier edits of another function.
  void amend(std::vector<OwnedEdit> Edits);

  /// Adds \p Other's edits for \p Function, which has none here.
  void adopt(const Draft &Other, const FunctionId &Function);

  /// The files that differ from the base, as they now read.
  Sources text() const;

  /// The same as a patch has them, with one guard for the caps of a file. Its
  /// offsets are not those that amend() takes.
  Sources finishedText() const;

  /// What makes text() of the base, in file order.
  std::vector<Edit> edits() const;

  /// The size of the patch.
  unsigned changedLines() const;

  bool empty() const { return Hunks.empty(); }

private:
  void amendOne(const OwnedEdit &Next);

  const Sources *Base;
  /// Against the base text, in file order.
  std::map<std::string, std::vector<OwnedEdit>> Hunks;
};

/// The bytes [Begin, End) of \p Text, with \p Edits made. They must be in
/// order, and all inside those bytes.
std::string withEdits(llvm::StringRef Text, size_t Begin, size_t End,
                      llvm::ArrayRef<Edit> Edits);

/// All of \p Texts, with the edits that were chosen for each function.
Sources withEdits(const Sources &Texts,
                  const std::map<FunctionId, Candidate> &Chosen);

} // namespace regtrim
