// The edits that the passes propose, and their reasons where they refuse.
#pragma once

#include "regtrim/Core/BlockCut.h"
#include "regtrim/Core/EditIntent.h"

#include <compare>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace regtrim {

/// Names the text of one function, the same in every instantiation,
/// architecture and translation unit, and before and after any edit.
using FunctionId = std::string;

/// File contents by real path.
using Sources = std::map<std::string, std::string>;

struct Location {
  std::string File; ///< A real path.
  unsigned Line = 0;
  auto operator<=>(const Location &) const = default;
};

/// Replaces the bytes [Begin, End) of a file.
struct Edit {
  std::string File;
  unsigned Begin = 0;
  unsigned End = 0;
  std::string Text;
  auto operator<=>(const Edit &) const = default;
};

/// What an edit promises. The user must allow any but the first.
enum class Safety : char {
  Safe, ///< The same stores. The check of results sees to their last bits.
  Assumptions, ///< The same, under a fact that is stated beside the edit.
  Rounding     ///< Floating-point results may change.
};

/// As `--allow` spells it.
inline const char *nameOf(Safety Class) {
  return Class == Safety::Safe       ? "safe"
         : Class == Safety::Rounding ? "rounding"
                                     : "assumptions";
}

/// How a pass's edits read, from the most natural to the least.
enum class EditStyle : char {
  Directive, ///< An annotation or a pragma.
  Plain,     ///< Code that the file's author might have written.
  Notation,  ///< It replaces the author's notation.
  Contrived  ///< Guards, volatile slots or asm, which only steer the compiler.
};

/// The least that it takes to tell whether a pass's edit pays.
enum class JudgedBy : char {
  Figures, ///< The compiler's, and counts over the machine code.
  Counts,  ///< What the two builds execute on the CPU.
  Timing
};

/// Opens the comment on the array that guards a split, which no code may write.
constexpr const char *ZeroComment = "// All zeros";

/// One variant of one pass.
struct Step {
  std::string Pass;
  std::string Variant;
  auto operator<=>(const Step &) const = default;
};

/// A register cap as ptxas sees it. What is 0 is not stated.
struct CapDirectives {
  int Threads = 0, MinBlocks = 0, Registers = 0;
  bool SpillsToShared = false;
};

/// A legal change to one function. The candidates of a pass exclude each other.
struct Candidate {
  Step Id;
  std::string Summary;
  std::vector<Edit> Edits; ///< All or nothing.
  /// What --force takes. The first candidate so marked wins.
  bool IsDefault = false;
  /// Takes out what the pass wrote earlier, so that it can be tuned anew.
  bool Undoes = false;
  /// Legal only if each kernel that runs the function has __launch_bounds__.
  bool NeedsBoundedBlock = false;
  /// Gives the kernel __launch_bounds__ in every build, for the sake of those.
  bool BoundsBlock = false;
  /// Changes only the kernel's annotations, and leaves the rest to nvcc.
  bool IsAnnotation = false;
  /// The register count that the annotation enforces, or 0.
  int RegisterCap = 0;
  CapDirectives Directives = {};
  /// An estimate of the registers that are live where it edits.
  int Pressure = 0;
  /// The static shared memory that it adds.
  int SharedBytes = 0;
  /// The dynamic shared memory that it adds to each launch of the kernel.
  int DynamicSharedBytes = 0;
  BlockCut Cut = {}; ///< What it does to the blocks of those launches.
  int Parts = 1;     ///< How many kernels it makes of this one.
  /// It may pay at any occupancy, as by taking an array off the stack.
  bool SavesWork = false;
  /// It gains little by itself, and is tried together with these passes.
  std::vector<std::string> PreparesFor = {};
  /// Applying the step again may find more to do.
  bool Repeats = false;
  /// What it promises, where that is less than its pass does.
  Safety Class = Safety::Safe;
  EditIntent Intent = {};
};

/// Why a pass left something alone.
struct Refusal {
  Location Where;
  std::string Pass;
  std::string Reason;
  std::string Variable; ///< The local variable concerned, if any.
  auto operator<=>(const Refusal &) const = default;
};

/// What the passes have to say about one state of the sources.
struct Proposals {
  std::map<FunctionId, std::vector<Candidate>> Candidates;
  std::map<FunctionId, std::vector<Refusal>> Refusals;
  std::set<FunctionId> BoundedKernels; ///< Those with __launch_bounds__.
};

} // namespace regtrim
