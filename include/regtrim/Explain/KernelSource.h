// What the source of a kernel says at each line. nvcc gives one line for a
// whole statement, so a statement is the finest that an instruction can be
// placed.
#pragma once

#include "regtrim/Core/Explanation.h"
#include "regtrim/MachineCode/Dataflow.h"
#include "regtrim/MachineCode/Symbol.h"
#include "llvm/ADT/ArrayRef.h"

namespace regtrim {

struct ParsedUnit;

/// An expression statement, a declaration, a condition, or the like.
struct StatementFacts {
  enum class Scalar : char { Integer, Real, Pointer, Other };

  /// Memory that it reads or writes, other than local variables.
  struct Access {
    std::string Text; ///< `in[i]`, or `in[...]` if that is long.
    std::string Base; ///< The last name in the pointer: `data` for `p.data[i]`.
    bool IsRead = false;
  };
  /// A local variable, or a part of one, that it gives a value other than a
  /// literal.
  struct Target {
    std::string Variable;
    std::string Text; ///< `x`, `v[]` or `s.x`.
    Scalar Type = Scalar::Other;
    int Bytes = 0;
    /// In Accesses, if the value is just what that one reads.
    std::optional<size_t> Copies;
    bool IsUpdate = false; ///< As by `+=` or `++`.
  };
  /// A local variable or a parameter that may need a place in memory.
  struct Object {
    std::string Name;
    Location Where;
    int Bytes = 0;
    bool IsParameter = false;
  };

  Location Where;
  unsigned LastLine = 0;
  bool IsReturn = false;
  std::vector<Access> Accesses;
  std::vector<Target> Targets;
  std::vector<Object> Objects;
  std::set<std::string> Mentions; ///< The local variables that it may read.
  std::set<std::string> Callees;
  /// What makes it compute in double though no variable in it is one, or empty.
  std::string DoubleCause;
};

/// One instantiation of a kernel, and the user's functions that it may run.
struct KernelSource {
  std::vector<SourceSpan> Functions; ///< The kernel first, if it is the user's.
  std::vector<ParameterField> Parameters;
  std::vector<StatementFacts> Statements;
  std::map<Location, std::vector<size_t>> StatementsByLine;

  std::vector<const StatementFacts *> at(const Location &Where) const;
};

/// One for each of \p Kernels; it is empty if Clang does not find the kernel.
std::vector<KernelSource> readKernelSources(const ParsedUnit &Parsed,
                                            llvm::ArrayRef<KernelName> Kernels);

} // namespace regtrim
