// Finds and reads a compilation database.
#include "regtrim/Toolchain/Database.h"

#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Json.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

static constexpr StringLiteral FileName = "compile_commands.json";

Expected<std::string> databaseAt(StringRef Path) {
  if (!sys::fs::exists(Path))
    return failure("-p: there is no directory '{0}'", Path);
  if (!sys::fs::is_directory(Path))
    return absolutePath(Path);
  if (std::string File = resolveIn(Path, FileName); sys::fs::exists(File))
    return File;
  return failure("there is no {0} in '{1}': configure CMake with "
                 "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON, or build under Bear",
                 FileName, Path);
}

std::string findDatabase(StringRef Path) {
  const std::string Start = realPath(Path);
  for (StringRef Up = Start; !Up.empty(); Up = sys::path::parent_path(Up))
    for (const StringRef Folder : {".", "build"})
      if (std::string File = resolveIn(resolveIn(Up, Folder), FileName);
          sys::fs::is_regular_file(File))
        return File;
  return "";
}

// LLVM's tokenizer drops empty words, and backslashes between quotes.
std::vector<std::string> splitCommand(StringRef Command) {
  std::vector<std::string> Words;
  bool InWord = false;
  char Quote = 0;
  for (size_t At = 0; At < Command.size(); ++At) {
    const char Next = Command[At];
    if (!Quote && isSpace(Next)) {
      InWord = false;
      continue;
    }
    if (!std::exchange(InWord, true))
      Words.emplace_back();
    const bool Escapes =
        Next == '\\' && Quote != '\'' && At + 1 < Command.size() &&
        (!Quote || StringRef("\"\\$`").contains(Command[At + 1]));
    if (Escapes)
      Words.back() += Command[++At];
    else if (Quote ? Next == Quote : Next == '"' || Next == '\'')
      Quote = Quote ? '\0' : Next;
    else
      Words.back() += Next;
  }
  return Words;
}

static Expected<CompileCommand> readEntry(const json::Value &Entry,
                                          StringRef Folder) {
  const json::Object *Keys = Entry.getAsObject();
  const auto Directory = Keys ? Keys->getString("directory") : std::nullopt;
  const auto File = Keys ? Keys->getString("file") : std::nullopt;
  if (!Directory || !File)
    return failure("needs a \"directory\" and a \"file\"");
  CompileCommand Command;
  Command.Directory = resolveIn(Folder, *Directory);
  Command.File = resolveIn(Command.Directory, *File);
  json::Path::Root Errors;
  if (const json::Value *Words = Keys->get("arguments")) {
    if (!fromJSON(*Words, Command.Arguments, Errors))
      return failure("has \"arguments\" that are not a list of strings");
  } else if (const auto Line = Keys->getString("command")) {
    Command.Arguments = splitCommand(*Line);
  } else {
    return failure("needs a \"command\" or \"arguments\"");
  }
  return Command;
}

Expected<std::vector<CompileCommand>> readDatabase(StringRef File) {
  auto Text = readFile(File);
  if (!Text)
    return Text.takeError();
  const std::string Name = displayPath(File);
  auto Document = parseJson(*Text);
  if (!Document)
    return failure("'{0}' is not JSON: {1}", Name,
                   toString(Document.takeError()));
  if (!Document->getAsArray())
    return failure("'{0}' is not a list of compile commands", Name);
  std::vector<CompileCommand> Commands;
  for (const auto [Number, Entry] : enumerate(*Document->getAsArray())) {
    auto Command = readEntry(Entry, sys::path::parent_path(File));
    // Ninja writes an empty command for each phony target.
    if (Command && !Command->Arguments.empty())
      Commands.push_back(std::move(*Command));
    const json::Object *Keys = Entry.getAsObject();
    const std::string Fault = toString(Command.takeError());
    if (!Fault.empty() && Keys &&
        Keys->getString("file").value_or("").ends_with(".cu"))
      return failure("entry {0} of '{1}' {2}", Number + 1, Name, Fault);
  }
  return Commands;
}

} // namespace regtrim
