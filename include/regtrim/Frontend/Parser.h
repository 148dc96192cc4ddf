#pragma once

#include "regtrim/Analysis/UnitText.h"
#include "regtrim/Toolchain/Unit.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace regtrim {

struct ParseError {
  clang::SourceLocation Where;
  std::string Message;
  bool Fatal = false;
};

/// Clang's reading of a unit. nvcc accepts more than Clang, so there may be
/// errors.
struct ParsedUnit {
  clang::ASTContext &Context;
  const UnitText &Text;
  llvm::ArrayRef<ParseError> Errors;
};

enum class Side : char { Device, Host };

struct ParserSetup {
  /// Holds Clang's own headers in `include`, and regtrim's in `prelude`.
  std::string ResourceDirectory;
  int CudaVersion = 0;
};

/// Parses \p Source with \p Texts in place of the files on disk, and calls
/// \p Use while the AST exists. Fails if Clang cannot be started.
llvm::Error parseUnit(const ParserSetup &Setup, const Unit &Source, Side Pass,
                      const Sources &Texts,
                      llvm::function_ref<void(const ParsedUnit &)> Use);

/// The Clang command that sees what nvcc's preprocessor sees.
std::vector<std::string> clangCommand(const ParserSetup &Setup,
                                      const Unit &Source, Side Pass);

/// Closes up launches typed as `<< <grid, block>> >`, which only nvcc accepts.
/// No offset changes.
std::string repairLaunchBrackets(std::string Text);

} // namespace regtrim
