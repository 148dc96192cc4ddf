// What an editor asks about one file, and about one function in it.
#pragma once

#include "regtrim/Gate/Gate.h"
#include "regtrim/Optimize/FixOptions.h"
#include "regtrim/Project/Options.h"

namespace regtrim {

/// By real path, Digest().add(text).hex() of the text that was read.
using FileHashes = std::map<std::string, std::string>;

/// The paths and the --kernel patterns of a request for some kernels.
struct KernelChoice {
  std::vector<std::string> Paths, Patterns;
};

/// A kernel, or a function that one runs.
struct FunctionInFile {
  FunctionId Id;
  std::string Name;
  unsigned FirstLine = 0, LastLine = 0; ///< Of its name and its closing brace.
  bool IsKernel = false;
  KernelChoice Kernels; ///< Those that run it.
};

struct InspectOptions {
  /// Reads only the units of the file and of Includers, which is quick in any
  /// project, but sees no launch in another unit.
  bool OwnUnitsOnly = false;
  /// Sources that may include the file. Without a database, a header is
  /// compiled through those that do, and through those beside it.
  std::vector<std::string> Includers;
  KernelSettings Budget;
};

struct FileInspection {
  Report Measured; ///< Only the kernels in the file.
  /// Spills, stack frames, budgets and launches, less what the settings waive.
  std::vector<Finding> Findings;
  std::vector<FunctionInFile> Functions;
  std::vector<std::string> MainFiles; ///< Of the units that read the file.
  FileHashes Inputs, ProjectInputs;   ///< Of those units, and of all.
  bool IsWhole = true;                ///< No unit was left out.
};

/// \p File is a real path. That it has no kernel is no failure.
llvm::Expected<FileInspection> inspectFile(const std::string &File,
                                           const Options &Common,
                                           const InspectOptions &How);

/// The default variant of one pass, forced on one function.
struct Refactoring {
  std::string Pass;
  Report Result;       ///< As `fix` gives it, for the kernels that run it.
  std::string Refusal; ///< Why it has no changes; otherwise empty.
};

/// Calls \p Use for each pass that edits the function, or says why it does not.
llvm::Error refactorFunction(const FunctionInFile &Function, Options Common,
                             FixOptions Fix,
                             llvm::function_ref<void(Refactoring)> Use);

} // namespace regtrim
