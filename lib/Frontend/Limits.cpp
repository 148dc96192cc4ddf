// Measures each device function against the limits of the search.
#include "regtrim/Frontend/Functions.h"
#include "regtrim/Frontend/UnitFacts.h"
#include "regtrim/Source/FunctionText.h"
#include "regtrim/Source/Lambdas.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

constexpr size_t MostTokens = 500'000;
constexpr size_t MostLevels = 6'000;
constexpr size_t MostInstantiations = 2'500;

/// Without recursion, which is what the limit protects.
static size_t levelsOf(const Stmt &Body) {
  size_t Levels = 0;
  for (std::vector<const Stmt *> Level = {&Body}; !Level.empty(); ++Levels)
    for (const Stmt *Node : std::exchange(Level, {}))
      copy_if(Node->children(), std::back_inserter(Level), std::identity());
  return Levels;
}

Legality checkSizes(const ParsedUnit &Parsed) {
  DenseMap<const FunctionDecl *, size_t> Instantiations;
  for (const FunctionDecl *Each : definitionsIn(Parsed, Within::UserFiles)) {
    // Clang takes any constexpr function, and any lambda, for device code.
    const FunctionDecl &Marked = qualifiedAs(*Each);
    const auto *Device = Marked.getAttr<CUDADeviceAttr>();
    if (!isKernel(Marked) && (!Device || Device->isImplicit()))
      continue;
    for (const auto &[Size, Limit, What] :
         {std::tuple(tokensIn(*Each->getBody(), Parsed.Text), MostTokens,
                     "tokens"),
          {levelsOf(*Each->getBody()), MostLevels,
           "terms or levels of nesting in one statement"},
          {++Instantiations[&writtenAs(*Each)], MostInstantiations,
           "instantiations"}})
      if (Size > Limit)
        return refused(formatv(
            "'{0}' at {1}:{2} has more than {3:N} {4}", Each->getNameAsString(),
            displayPath(locate(*Each).File), locate(*Each).Line, Limit, What));
  }
  return legal();
}

} // namespace regtrim
