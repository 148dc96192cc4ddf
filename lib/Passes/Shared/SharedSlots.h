// The places in shared memory that `shared` and `shared-dynamic` move values
// to.
#pragma once

#include "SharedValues.h"

namespace regtrim {

/// Refuses a function that can keep nothing in shared memory.
Legality checkFitForSlots(const PassContext &Ctx);

struct SharedSpace {
  int Bytes = 0; ///< Of static shared memory.
  /// Refused if some kernel can have no more of that.
  Legality MayGrow = legal();
  int Threads = 0;    ///< 0 if per-thread slots cannot be sized.
  std::string Extent; ///< Threads, as code.
};

/// Refuses and drops the arrays that another build may make longer.
void dropResizable(std::vector<SharedValue> &Values, PassContext &Ctx);

/// What every kernel that runs the function can afford.
std::optional<SharedSpace> findSharedSpace(PassContext &Ctx);

/// Redeclares variables in shared memory, and redirects their uses.
class SlotWriter {
public:
  SlotWriter(const FunctionView &Function, const SharedSpace &Space);

  /// Into a static variable of its own.
  void move(const SharedValue &Value, bool NextIsUniform);
  /// Into \p Bytes at \p Offset of the byte array \p Buffer.
  void moveInto(const Local &Array, llvm::StringRef Buffer, int Offset,
                int Bytes);

  EditBuilder Edits;

private:
  void moveScalar(const Local &Variable, llvm::StringRef Type);
  /// \p Text declares the array anew, with the thread as its last index.
  void moveArray(const Local &Variable, std::string Text);
  void moveUniform(const Local &Variable, llvm::StringRef Type,
                   bool NextIsUniform);
  std::string zeroingLoops(const Local &Variable);
  void spellOutUpdates(const Local &Variable);
  void spellOut(const Use &Write, llvm::StringRef Subscript);

  const FunctionView &Function;
  const SharedSpace &Space;
  const std::string Slot;
  std::vector<std::string> Counters;
};

} // namespace regtrim
