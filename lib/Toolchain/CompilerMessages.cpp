// A message names a function, or a line of PTX, or nothing.
#include "regtrim/Toolchain/CompilerMessages.h"

#include "regtrim/MachineCode/Symbol.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace regtrim {
namespace {

struct LoggedMessage {
  std::string Source;
  StringRef Text;
  unsigned PtxLine = 0;
};

/// Absent for the figures, and for the notes that only repeat a flag.
std::optional<LoggedMessage> parseLine(StringRef Line) {
  if (!Line.starts_with("ptxas") && !Line.starts_with("nvlink"))
    return std::nullopt;
  // "ptxas warning : ..." or "ptxas FILE, line 47; warning : ...".
  auto [Head, Text] = Line.split(" : ");
  const StringRef Level = Head.trim().rsplit(' ').second;
  Text = Text.trim();
  const bool IsNote = Level == "info" && (Text.starts_with("(C") ||
                                          Text.starts_with("Potential") ||
                                          Text.starts_with("Advisory"));
  if (!IsNote && Level != "warning")
    return std::nullopt;
  LoggedMessage Found = {
      (Head.split(' ').first + (IsNote ? " note" : " warning")).str(), Text};
  Head.rsplit(", line ").second.take_while(isDigit).getAsInteger(10,
                                                                 Found.PtxLine);
  return Found;
}

bool isInSymbol(char Each) {
  return isAlnum(Each) || Each == '_' || Each == '$';
}

/// The symbol in \p Text, which is in quotes or follows "entry" or "function".
StringRef symbolIn(StringRef Text, function_ref<bool(StringRef)> IsFunction) {
  for (const StringRef Lead : {"'", "entry ", "function "})
    for (StringRef Rest = Text; !(Rest = Rest.split(Lead).second).empty();)
      if (const StringRef Word = Rest.take_while(isInSymbol); IsFunction(Word))
        return Word;
  return "";
}

/// The kernel that holds a line of \p Ptx; empty for any other function.
StringRef kernelAtLine(StringRef Ptx, unsigned Number) {
  StringRef Kernel;
  for (const StringRef Line : split(Ptx, '\n')) {
    if (!Number--)
      break;
    if (Line.contains(".entry ") || Line.contains(".func "))
      Kernel = Line.split(".entry ").second.take_while(isInSymbol);
  }
  return Kernel;
}

/// For each function with no code of its own, the kernels that have a copy.
std::map<StringRef, std::set<StringRef>> findCopies(StringRef Log) {
  std::map<StringRef, std::set<StringRef>> Holders;
  StringRef Kernel;
  for (const StringRef Line : split(Log, '\n'))
    if (Line.contains("Compiling entry function"))
      Kernel = Line.split('\'').second.take_while(isInSymbol);
    else if (const StringRef Name =
                 Line.split("Function properties for ").second.trim();
             !Name.empty() && Line.starts_with("ptxas"))
      Holders[Name].insert(Kernel);
  return Holders;
}

CompilerMessage messageOf(const LoggedMessage &Logged, StringRef Symbol) {
  auto Naming = [&](StringRef Name) {
    const StringRef Text = Logged.Text;
    return Symbol.empty()
               ? Text.str()
               : join_items(
                     "", StringRef(Text.begin(), Symbol.begin() - Text.begin()),
                     Name, StringRef(Symbol.end(), Text.end() - Symbol.end()));
  };
  // The user has never seen those lines.
  const Regex PtxLine(" in around line [0-9]+");
  std::string Kind = Regex(R"(^(\(C[0-9]+\) )?(Potential Performance Loss: )?)")
                         .sub("", PtxLine.sub("", Naming("")));
  for (const StringRef Reason :
       {" due to ", " to maintain ", " to allow ", ";"})
    Kind = StringRef(Kind).split(Reason).first.str();
  erase_if(Kind, [](char Each) { return isDigit(Each) || Each == '\''; });
  SmallVector<StringRef> Words;
  SplitString(Kind, Words);
  return {.Source = Logged.Source,
          .Text = PtxLine.sub("", Naming(demangleKernel(Symbol.str()).Bare)),
          .Kind = join(Words, " ")};
}

} // namespace

void addMessages(StringRef Log, const MessageContext &Context,
                 KernelTable &Kernels) {
  const auto Copies = findCopies(Log);
  for (const StringRef Line : split(Log, '\n')) {
    const std::optional<LoggedMessage> Logged = parseLine(Line);
    if (!Logged)
      continue;
    const StringRef Named = symbolIn(Logged->Text, [&](StringRef Word) {
      return Kernels.contains(Word.str()) || Copies.contains(Word) ||
             Context.Functions.contains(Word.str());
    });
    // nvlink's other messages are about the files that regtrim gave it.
    if (Named.empty() && Line.starts_with("nvlink"))
      continue;
    const StringRef Subject =
        Named.empty() ? kernelAtLine(Context.Ptx, Logged->PtxLine) : Named;
    auto IsAbout = [&](const std::string &Kernel) {
      if (Subject.empty())
        return !Logged->Text.contains("setmaxnreg") ||
               !Context.KeepSetmaxnreg.contains(Kernel);
      if (Kernel == Subject || Context.Functions.contains(Subject.str()))
        return Kernel == Subject ||
               calleesOf(Context.Functions, Kernel).contains(Subject.str());
      return Copies.contains(Subject) && Copies.at(Subject).contains(Kernel);
    };
    const CompilerMessage Message = messageOf(*Logged, Named);
    for (auto &[Symbol, Used] : Kernels)
      if (IsAbout(Symbol))
        append_range(Used.Messages, newMessages(Used.Messages, {Message}));
  }
}

} // namespace regtrim
