// Where each value in the machine code comes from, and where it goes.
#pragma once

#include "regtrim/MachineCode/Blocks.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallBitVector.h"

namespace regtrim {

/// A scalar in a kernel's parameters.
struct ParameterField {
  unsigned Offset = 0, Bytes = 0;
  std::string Text; ///< `p.data`
  std::string Name; ///< `data`
  bool IsPointer = false;
};

/// A register at an instruction that writes it, or at one that reads it.
struct Touch {
  size_t Step = 0;
  unsigned Register = 0;
  auto operator<=>(const Touch &) const = default;
};

class Dataflow {
public:
  /// All must outlive it.
  Dataflow(const SassListing &Listing, const BlockGraph &Graph,
           llvm::ArrayRef<ParameterField> Parameters, unsigned ParameterOffset);

  /// The instructions whose write the register may hold just before Read.Step.
  llvm::SmallVector<size_t, 2> writersOf(Touch Read) const;
  llvm::ArrayRef<size_t> readersOf(Touch Written) const;
  /// The write that computed the value, looking through moves and spills. Of
  /// several, it is the last that is not a constant.
  std::optional<Touch> originOf(llvm::ArrayRef<size_t> Writers,
                                unsigned Register) const;
  /// The reads of the value, looking through moves and spills.
  std::vector<Touch> usesOf(Touch Written) const;

  /// It writes an immediate or a parameter as it is.
  bool isUniform(Touch Written) const;
  /// The parameter that it reads, or null.
  const ParameterField *parameterOf(Touch Written) const;

  /// Has a bit for each parameter, and a last one for any other pointer.
  using Pointers = llvm::SmallBitVector;
  /// Those that an instruction's result, or its address, is computed from.
  const Pointers &basesOf(size_t Step) const { return Bases[Step]; }
  /// Those in whose addresses its result takes part.
  const Pointers &indexedBy(size_t Step) const { return Indexed[Step]; }

private:
  /// The read whose value a move or a reload passes on.
  std::optional<Touch> sourceOf(Touch Written) const;
  const ParameterField *parameterAt(unsigned Offset) const;
  llvm::ArrayRef<size_t> writersAtEntry(size_t Block, unsigned Register) const;
  std::optional<size_t> lastWriter(size_t Begin, size_t End,
                                   unsigned Register) const;
  void findReaders();
  void findPointers();

  const std::vector<SassInstruction> &Code;
  const BlockGraph &Graph;
  const llvm::ArrayRef<ParameterField> Parameters;
  const unsigned ParameterOffset;
  std::vector<std::vector<size_t>> Writers; ///< By register, in order.
  /// By word of the stack frame, the spills to it, in order.
  std::map<unsigned, std::vector<Touch>> Spills;
  mutable std::map<std::pair<size_t, unsigned>, std::vector<size_t>> AtEntry;
  std::map<Touch, std::vector<size_t>> Readers;
  std::map<Touch, std::vector<Touch>> Copies; ///< By the read that they copy.
  std::vector<Pointers> Bases, Indexed;
};

} // namespace regtrim
