// Reads the flags of nvcc, Clang and GCC.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <map>
#include <string>
#include <vector>

namespace regtrim {

/// Environment variables, by name.
using Variables = std::map<std::string, std::string>;

struct IncludeDirectory {
  std::string Path;
  bool IsSystem = false;
  auto operator<=>(const IncludeDirectory &) const = default;
};

/// The user's compiler flags, sorted by what regtrim must do with them. Flags
/// that choose an output or a phase are dropped, so nothing is written to the
/// user's build.
struct CompileFlags {
  std::vector<std::string> Common; ///< Passed to every compile as written.
  std::vector<std::string> Architecture; ///< Such as -arch and -gencode.
  std::vector<std::string> PreIncludes;  ///< The files of -include.
  std::string Language;                  ///< The value of -x.
  std::string Output;                    ///< The value of -o.
  bool Relocatable = false;
  bool LinkTimeOptimised = false;
  enum class Product : char { Other, Ptx, OptixIr };
  Product Makes = Product::Other;
  /// Bazel's extractor has taken out what Clang would not know.
  bool WereRewrittenForClangd = false;
  std::vector<std::string> OptionsFiles; ///< Those that were expanded.
  /// Where Architecture is from, as a report says it.
  std::string ArchitectureSource = "the compile command";

  /// Those without which nvcc might compile nothing at all.
  CompileFlags hostCompilerOnly() const;
  /// Takes out the files to compile and to link, \p Source among them.
  void dropInputs(llvm::StringRef Source, llvm::StringRef Directory);
  /// Those that the flags name, for a compiler that runs in \p Directory.
  std::vector<IncludeDirectory>
  includeDirectories(llvm::StringRef Directory) const;
  /// Makes them absolute, for a compiler that will not run in \p Directory.
  void resolveIncludePaths(llvm::StringRef Directory);
  /// The architectures of \p Later, if it has any, replace these.
  void append(const CompileFlags &Later);
};

/// Both expand options files, which are relative to \p Directory, and accept
/// joined, split and long forms alike.
llvm::Expected<CompileFlags>
parseNvccFlags(llvm::ArrayRef<std::string> Arguments,
               llvm::StringRef Directory = "");
/// A whole command of nvcc's: \p Arguments between those of $NVCC_PREPEND_FLAGS
/// and $NVCC_APPEND_FLAGS, which \p Environment may set.
llvm::Expected<CompileFlags>
parseNvccCommand(llvm::ArrayRef<std::string> Arguments,
                 llvm::StringRef Directory = "",
                 const Variables &Environment = {});
/// Also reads GCC's.
llvm::Expected<CompileFlags>
parseClangFlags(llvm::ArrayRef<std::string> Arguments,
                llvm::StringRef Directory = "");

/// \p Own as the environment for a compiler. It blanks the variables that
/// parseNvccCommand has read, which nvcc would otherwise apply again.
Variables compilerEnvironment(Variables Own = {});

/// Splits a line that `clang -###` printed, or a response file, into words.
std::vector<std::string> splitWords(llvm::StringRef Text);

} // namespace regtrim
