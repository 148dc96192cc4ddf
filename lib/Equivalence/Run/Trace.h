// How one thread computed its values from the inputs, so that the solver can
// work out which inputs would send it another way.
#pragma once

#include "Memory.h"

namespace regtrim::emu {

class Trace {
public:
  /// Thirty-two bits of a node's value: twice its number, plus one for the high
  /// half. 0 stands for bits that no input changes.
  using Half = uint32_t;

  struct Argument {
    std::array<Half, 2> From = {};
    uint64_t Bits = 0; ///< Without its modifiers.
  };

  /// An arithmetic instruction, a load of an input, or a LaunchRegister.
  struct Node {
    const Instruction *Step = nullptr; ///< Null for a register.
    std::array<Argument, 3> Args;
    uint64_t Bits = 0;
    uint64_t Place = 0; ///< A load's address, or the register's number.

    bool isInput() const { return !Step || Step->Does == Op::Load; }
  };

  /// A guard, a condition or a store that the thread came to.
  struct Decision {
    uint32_t At = 0;
    uint32_t Decider = 0; ///< Its node; 0 if no input changes it.
    bool Holds = false;
    bool IsGuard = false;
  };

  struct GlobalAccess {
    uint64_t Address = 0;
    Type Of = Type::U32;
    bool IsStore = false;
  };

  Trace(const Program &Code, const Launch &Shape, uint32_t Thread);

  void noteGuard(const Instruction &Step, uint32_t At, bool Holds);
  void noteArithmetic(const Instruction &Step, uint32_t At,
                      std::array<uint64_t, 3> Args, uint64_t Bits);
  void noteLoad(const Access &At, uint64_t Base, uint64_t Bits, bool IsInput);
  void noteStore(const Access &At);
  /// For a result that the trace cannot explain.
  void forget(const Operand &Result) { define(Result, {}); }

  const uint32_t Thread;
  std::vector<Node>
      Nodes; ///< Each after those that it uses. The first is void.
  std::vector<Decision> Decisions;
  std::vector<GlobalAccess> Accesses;
  /// By instruction, the node of the address that it last accessed.
  std::vector<uint32_t> AddressNodes;

private:
  std::array<Half, 2> halvesOf(const Operand &Which) const;
  void define(const Operand &Result, std::array<Half, 2> As);
  std::array<Half, 2> add(const Node &New);

  std::vector<Half> Registers;
  /// Words that the thread has stored or loaded, by their address.
  llvm::DenseMap<uint64_t, Half> Words;
};

} // namespace regtrim::emu
