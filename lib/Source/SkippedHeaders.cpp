// The part of UnitText that reads the headers which only another build
// includes. All of their text counts as inactive.
#include "regtrim/Source/UnitText.h"

#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

/// The names that \p Include may have in other builds, each with its quotes or
/// its brackets.
std::vector<std::string> UnitText::headersNamedBy(const RawToken &Include,
                                                  const File &In) const {
  const ArrayRef<RawToken> Operand = ArrayRef(Include.Parts).drop_front();
  if (Operand.empty())
    return {};
  if (!Operand.front().isWord())
    return In.isInactive(Include.Begin) ? std::vector{spell(Operand)}
                                        : std::vector<std::string>();
  std::vector<std::string> Names;
  const NameSet Reached = expansionsOf(Operand.front().Text);
  for (const StringRef Macro : Reached.keys())
    for (const Definition &Each : definitionsOf(Macro))
      Names.push_back(join(Each.Body, ""));
  return Names;
}

void UnitText::readSkippedHeaders(HeaderFinder Find) {
  SourceManager &SM = PP.getSourceManager();
  StringSet<> Known;
  for (const File &Each : make_second_range(Files))
    Known.insert(Each.Source.path());
  // A new file has the highest number, and so gets its turn too.
  for (const auto &[Id, Includer] : Files)
    for (const RawToken &Line : Includer.Source.tokens()) {
      if (Line.Is != Directive::Include)
        continue;
      for (const std::string &Name : headersNamedBy(Line, Includer)) {
        const std::string Path = Find(Name, Includer.Source.path());
        if (Path.empty() || !Known.insert(Path).second)
          continue;
        // Opened as a file, one in UTF-16 would be a fatal error of the parse.
        auto Contents = MemoryBuffer::getFile(Path);
        if (!Contents)
          continue;
        const StringRef Text = (*Contents)->getBuffer();
        const FileID New =
            SM.createFileID(std::move(*Contents), SrcMgr::C_User, 0, 0,
                            SM.getComposedLoc(Id, Line.Begin));
        readDirectives(
            New,
            Files
                .emplace(
                    New,
                    File{.Source = {Path, Text, PP.getLangOpts()},
                         .Inactive = {{0, static_cast<unsigned>(Text.size())}},
                         .IsSkipped = true})
                .first->second);
      }
    }
}

} // namespace regtrim
