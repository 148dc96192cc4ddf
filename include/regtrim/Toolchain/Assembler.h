// Runs ptxas alone, on the PTX of a kernel with another register cap.
#pragma once

#include "regtrim/Toolchain/Compile.h"

#include <mutex>

namespace regtrim {

/// Tries caps with ptxas alone, which takes a tenth of the time of a compile.
/// nvcc's front end also reads a cap, so the figures are only close to those of
/// a compile. Safe to use from several threads.
class Assembler {
public:
  /// Gives relocatable code the counts of its link, which takes ObjectPath.
  using LinkStep = std::function<Compilation(const Compilation &)>;

  /// Files are kept in \p Keep, which like the others must outlive the
  /// assembler.
  Assembler(const Unit &Source, const Cache &Results, ArtifactDirs Keep,
            LinkStep Link, double MostSeconds)
      : Source(Source), Results(Results), Keep(Keep), Link(std::move(Link)),
        MostSeconds(MostSeconds) {}

  /// The kernel of \p Compiled under \p Cap. Absent if its PTX was not kept, or
  /// ptxas has anything to say about it.
  std::optional<Resources> assemble(const Resources &Compiled,
                                    CapDirectives Cap);
  /// The one kernel in \p Ptx. That and its cubin are kept, for
  /// screening caps and for counting what it executes.
  std::optional<Resources> assemble(llvm::StringRef Ptx);

private:
  void findCommand();
  llvm::Expected<KernelTable> run(const std::string &Key, llvm::StringRef Ptx,
                                  bool KeepsPtx);
  /// Empty if anything goes wrong.
  const KernelTable &kernelsOf(llvm::StringRef Ptx, bool KeepsPtx);

  const Unit &Source;
  const Cache &Results;
  const ArtifactDirs Keep;
  const LinkStep Link;
  const double MostSeconds; ///< For one run of ptxas.
  std::once_flag FoundCommand;
  std::vector<std::string> Command; ///< Without its input and output.
  Memo<KernelTable> Assemblies;     ///< By the hash of the command and the PTX.
};

} // namespace regtrim
