// All that is kept of the first parse of a unit.
#pragma once

#include "regtrim/Core/KernelIdentity.h"
#include "regtrim/Frontend/Indexer.h"
#include "regtrim/Support/Cache.h"

namespace regtrim {

/// A lambda or a function object of the user's that a kernel may be built from.
struct Callable {
  std::string Type; ///< As it stands in a demangled name.
  std::string Tag;  ///< Likewise, the class that selects this call operator.
  Location Where;
  /// Its lines, from that of the call which a lambda is written in.
  unsigned FirstLine = 0, LastLine = 0;
  bool IsLambda = false;
  KernelIdentity Identity;
  /// The qualified name of the function that a lambda is written in, or of the
  /// class of a function object, without template arguments.
  std::string Owner;
};

/// Whether the kernel called \p Instance has \p Type among its template
/// arguments.
bool hasArgument(llvm::StringRef Instance, llvm::StringRef Type);

/// Lambdas first, and the innermost of them first.
std::vector<Callable> findCallables(const ParsedUnit &Parsed);

/// The hash of each kernel's body, for its KernelIdentity.
std::map<FunctionId, std::string> hashKernelBodies(const ParsedUnit &Parsed);

/// The first `<<<` in the user's active text that an error has kept out of the
/// AST.
std::optional<Location> findLostLaunch(const ParsedUnit &Parsed);

/// Refuses a unit with a device function that is too large to search for edits.
Legality checkSizes(const ParsedUnit &Parsed);

/// By the place of a function's name: a hash of the template arguments and the
/// types of each of its instantiations.
using Instantiations = std::map<Location, std::set<std::string>>;

/// Those of the templates in the user's files.
Instantiations findInstantiations(const ParsedUnit &Parsed);

struct UnitFacts {
  UnitSummary Summary;
  std::vector<Callable> Callables;
  std::map<FunctionId, std::string> KernelBodies;
  Instantiations Templates;
  std::optional<Location> LostLaunch;
  /// The words in the user's text that this parse skipped: by file, each once,
  /// with its line.
  using Words =
      std::map<std::string, std::vector<std::pair<std::string, unsigned>>>;
  Words Skipped;
  /// The unit's fingerprint does not cover the headers that these lead to.
  std::vector<HeaderRequest> OtherIncludes;
  std::string StateOfOtherIncludes;
  bool HasErrors = false;
  /// The error at which Clang gave up on the rest of the unit, or empty.
  std::string Fatal;

  Legality Searchable = legal();
};

/// Parses the device side of \p Source as it is on disk, unless \p Results has
/// the answer of this very program.
llvm::Expected<UnitFacts> readUnit(Parser &Clang, const Unit &Source,
                                   const Cache &Results);

} // namespace regtrim
