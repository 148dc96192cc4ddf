// The blocks with which Kokkos launches a kernel. RAJA and AMReX need nothing
// of the kind, as their kernels state the size in __launch_bounds__.
#pragma once

#include "regtrim/Core/LaunchModel.h"
#include "regtrim/Frontend/Parser.h"
#include "regtrim/Source/AstQueries.h"

namespace regtrim {

class KokkosBlocks {
public:
  explicit KokkosBlocks(const ParsedUnit &Parsed) : Parsed(Parsed) {}

  /// Absent unless \p Kernel, which runs \p Body, is Kokkos's and its policy
  /// tells the size. That size is never proven.
  std::optional<BlockSize> of(const clang::FunctionDecl &Kernel,
                              const clang::FunctionDecl &Body);

private:
  std::vector<const clang::CXXConstructExpr *>
  policiesFor(const clang::FunctionDecl &Body, const clang::Decl &Policy);

  const ParsedUnit &Parsed;
  /// Where the user's code makes a policy, by the policy's class and by that of
  /// each lambda that it is passed with.
  std::optional<
      std::multimap<const clang::Decl *, const clang::CXXConstructExpr *>>
      Made;
};

} // namespace regtrim
