// The answer of a check of legality: yes, or why not.
#pragma once

#include "llvm/ADT/Twine.h"

#include <optional>

namespace regtrim {

/// It does not convert to bool, so each test says which answer it means.
class [[nodiscard]] Legality {
public:
  bool isLegal() const { return !Reason; }
  bool isRefused() const { return Reason.has_value(); }
  const std::string &reason() const {
    assert(Reason && "only a refusal has a reason");
    return *Reason;
  }
  /// Where the cause is in the function's file, if the check has named a place.
  std::optional<unsigned> Offset;

private:
  Legality() = default;
  std::optional<std::string> Reason;

  friend Legality legal();
  friend Legality refused(const llvm::Twine &Why, std::optional<unsigned> At);
  template <typename Archive>
  friend void transferFields(Archive &Stream, Legality &Whole) {
    Stream(Whole.Reason, Whole.Offset);
  }
};

inline Legality legal() { return {}; }

inline Legality refused(const llvm::Twine &Why,
                        std::optional<unsigned> At = std::nullopt) {
  Legality Answer;
  Answer.Reason = Why.str();
  Answer.Offset = At;
  return Answer;
}

inline Legality refusedIf(bool Fails, const llvm::Twine &Why) {
  return Fails ? refused(Why) : legal();
}

} // namespace regtrim
