// Clang drops a statement that it cannot make sense of. A launch that goes that
// way is one that no gate has judged.
#include "regtrim/Frontend/UnitFacts.h"
#include "regtrim/Source/AstQueries.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// Lists where the `<<<` of each launch in the AST is written.
struct LaunchFinder : ConstDynamicRecursiveASTVisitor {
  const SourceManager &SM;
  std::set<FileIDAndOffset> Found;

  explicit LaunchFinder(const SourceManager &SM) : SM(SM) {}

  bool VisitCUDAKernelCallExpr(const CUDAKernelCallExpr *Call) override {
    if (const CallExpr *Shape = Call->getConfig();
        Shape && !Shape->containsErrors())
      Found.insert(SM.getDecomposedSpellingLoc(Shape->getBeginLoc()));
    return true;
  }
};

} // namespace

std::optional<Location> findLostLaunch(const ParsedUnit &Parsed) {
  if (Parsed.Errors.empty())
    return std::nullopt;
  LaunchFinder Finder(Parsed.Context.getSourceManager());
  traverseUserCode(Finder, Parsed.Context);
  for (const auto &[Id, File] : Parsed.Text.files())
    for (const RawToken &Token : File.Source.tokens())
      if (Token.Text == "<<<" && !File.isInactive(Token.Begin) &&
          File.Source.tokenBefore(Token.Begin).Text != "operator" &&
          !Finder.Found.contains({Id, Token.Begin}))
        return File.Source.locate(Token.Begin);
  return std::nullopt;
}

} // namespace regtrim
