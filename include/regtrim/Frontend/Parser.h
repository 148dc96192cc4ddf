// Parses a unit with Clang, with edited text in place of the files on disk.
#pragma once

#include "regtrim/Source/UnitText.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Toolchain/Unit.h"

#include <mutex>

namespace clang {
class ASTContext;

} // namespace clang

namespace regtrim {

struct ParseError {
  clang::SourceLocation Where;
  std::string Message;
  bool Fatal = false;
};

/// An #include of another build, as Unit::findOwnHeader takes it.
struct HeaderRequest {
  std::string Name, Includer;
};

/// Clang's reading of a unit. nvcc accepts more than Clang, so there may be
/// errors.
struct ParsedUnit {
  clang::ASTContext &Context;
  const UnitText &Text;
  llvm::ArrayRef<ParseError> Errors;
  llvm::ArrayRef<HeaderRequest> OtherIncludes;
};

enum class Side : char { Device, Host };

/// Parses units with Clang. Safe to use from several threads.
class Parser {
public:
  /// \p ResourceDirectory holds Clang's own headers in `include`, and
  /// regtrim's in `prelude`. Processes that name the same \p SharedDirectory
  /// use each other's precompiled headers.
  explicit Parser(std::string ResourceDirectory,
                  std::string SharedDirectory = "")
      : ResourceDirectory(std::move(ResourceDirectory)),
        SharedDirectory(std::move(SharedDirectory)) {}

  /// Parses \p Source with \p Texts in place of the files on disk, and calls
  /// \p Use while the AST exists. Fails if Clang cannot be started, or crashes.
  llvm::Error parse(const Unit &Source, Side Pass, const Sources &Texts,
                    llvm::function_ref<void(const ParsedUnit &)> Use);

private:
  /// The Clang command, less its input, that sees what nvcc's preprocessor
  /// does.
  std::vector<std::string> command(const Unit &Source, Side Pass) const;
  /// The CUDA headers are most of a parse, so they are precompiled.
  struct Precompiled {
    std::mutex Lock;
    std::optional<ScratchDirectory> Folder;
    std::string Path;
  };
  /// The file lasts as long as the result.
  llvm::Expected<std::shared_ptr<Precompiled>>
  precompiledFor(std::vector<std::string> Command, bool WithPrelude);

  const std::string ResourceDirectory, SharedDirectory;
  std::mutex HeadersLock;
  /// By command, the most recently used last.
  std::vector<std::pair<std::vector<std::string>, std::shared_ptr<Precompiled>>>
      Headers;
};

/// Closes up launches typed as `<< <grid, block>> >`, which only nvcc accepts.
/// No offset changes.
std::string repairLaunchBrackets(std::string Text);

} // namespace regtrim
