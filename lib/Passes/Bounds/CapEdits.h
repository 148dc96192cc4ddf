// Writes a cap in the shortest form that leaves other builds as they were.
#pragma once

#include "regtrim/Core/CapGuard.h"
#include "regtrim/Passes/Caps.h"
#include "regtrim/Source/Annotation.h"

namespace regtrim {

/// Replaces \p Old by \p Text, whose lines end as the file's do.
Edit editIn(const SourceText &Source, Span Old, llvm::StringRef Text);

/// The condition that tells the measured compiler from HIP and from a CPU's.
std::string nvidiaTerm(const TargetFacts &Target);

/// Names the guards that one edit uses in a file, and defines them.
class GuardWriter {
public:
  GuardWriter(const UnitText::File &File, const KernelToCap &Kernel)
      : File(File), Kernel(Kernel) {}

  /// Text that is \p Tuned under \p Condition, and else \p Otherwise.
  std::string choose(const std::string &Condition, llvm::StringRef Tuned,
                     llvm::StringRef Otherwise);
  /// Defines all that choose() has used, unless that is nothing.
  void define(unsigned Offset, std::vector<Edit> &Into) const;

private:
  std::string nameFor(const std::string &Condition, CapGuard::Form Is) const;

  const UnitText::File &File;
  const KernelToCap &Kernel;
  std::vector<CapGuard> Used;
};

/// By the value of __CUDA_ARCH__.
using CapsByArch = std::map<int, Cap>;

class CapWriter {
public:
  /// Both must outlive this.
  CapWriter(const KernelToCap &Kernel, const Annotation &Present)
      : Kernel(Kernel), Present(Present) {}

  /// Gives the measured builds \p Wanted. Empty if they have that already.
  std::vector<Edit> tune(const CapsByArch &Wanted) const;
  /// Gives \p Plain to the builds that have no cap. Empty if that conflicts
  /// with the cap of one that was not measured.
  std::vector<Edit> boundEveryBuild(const Cap &Plain) const;

  /// All that is known to tell the measured builds from others.
  std::vector<std::string> measuredTerms() const;

private:
  using Branches = std::vector<Annotation::Branch>;
  bool holdsWhenMeasured(const GuardCondition &Condition) const;
  const Cap &presentOn(int Arch) const;
  Branches otherBranches() const;
  bool coversProject() const;
  bool macroSparesHip(const Cap &New) const;
  std::vector<std::string> termsFor(const Cap &New) const;
  std::vector<std::string> argumentsFor(const Branches &Tuned,
                                        const Cap &Original,
                                        GuardWriter &Guards) const;
  std::vector<Edit> write(const Branches &Tuned, const Cap &Original) const;

  const KernelToCap &Kernel;
  const Annotation &Present;
};

} // namespace regtrim
