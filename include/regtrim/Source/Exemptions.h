// The comments by which a user keeps regtrim from editing some code.
#pragma once

#include "regtrim/Source/SourceText.h"

#include <optional>

namespace regtrim {

/// The lines of a file that its `regtrim: off`, `on` and `ignore` comments keep
/// from being edited. They follow from the tokens alone, so every build agrees.
class Exemptions {
public:
  struct Part : Span {
    unsigned Line = 0; ///< Of the comment.
    std::string Reason;
    /// The comment is mistyped. As its meaning is unknown, it covers the file.
    bool IsMistake = false;
  };

  /// \p Text must outlive this.
  explicit Exemptions(const std::string &Text);

  llvm::ArrayRef<Part> parts() const { return Parts; }
  /// The part that holds all of \p Code, or null.
  const Part *covering(Span Code) const;
  /// A part that \p Changed, a new text for the file, alters or moves; or null.
  const Part *disturbedBy(const std::string &Changed) const;

private:
  llvm::StringRef Text;
  std::vector<Part> Parts;
};

} // namespace regtrim
