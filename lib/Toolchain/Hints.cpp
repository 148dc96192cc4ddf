// Compares after preprocessing, since a macro may spell or guard a hint.
#include "regtrim/Toolchain/Hints.h"

#include "regtrim/Support/Cache.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

static bool isLineMarkerOrUnroll(StringRef Line) {
  if (!Line.consume_front("#"))
    return false;
  Line = Line.ltrim();
  return (!Line.empty() && isDigit(Line.front())) ||
         (Line.consume_front("pragma") && Line.ltrim().starts_with("unroll"));
}

/// \p Text starts at a cap. Returns what follows it.
static StringRef afterCap(StringRef Text) {
  Text = Text.drop_until([](char Each) { return Each == '('; });
  for (int Depth = 0; !Text.empty();) {
    Depth += (Text.front() == '(') - (Text.front() == ')');
    Text = Text.drop_front();
    if (!Depth)
      break;
  }
  return Text;
}

Expected<std::string> hashWithoutHints(const Unit &Source,
                                       const Sources &Edited) {
  auto Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  auto Command = Source.commandWith(Edited, Scratch->path("tree"));
  if (!Command)
    return Command.takeError();
  Command->emplace_back("-E");
  if (Source.Compiler.IsClang)
    Command->emplace_back("--cuda-device-only");
  auto Process = Source.Compiler.run(*Command);
  if (!Process)
    return Process.takeError();
  if (!Process->Succeeded || Process->Output.empty())
    return failure("'{0}' cannot be preprocessed", Source.Name);

  std::string Code;
  for (const StringRef Line : split(Process->Output, '\n'))
    if (!isLineMarkerOrUnroll(Line.ltrim()))
      Code += (Line + "\n").str();
  Digest Words;
  for (StringRef Rest = Code; !(Rest = Rest.ltrim()).empty();) {
    if (Rest.starts_with("__attribute__((launch_bounds(") ||
        Rest.starts_with("__attribute__((maxnreg(")) {
      Rest = afterCap(Rest);
      continue;
    }
    const StringRef Word = Rest.take_until(isSpace);
    Words.add(Word);
    Rest = Rest.drop_front(Word.size());
  }
  return Words.hex();
}

} // namespace regtrim
