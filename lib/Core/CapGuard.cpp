// Reads and writes the guards as lines of text.
#include "regtrim/Core/CapGuard.h"

#include "DirectiveText.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {
namespace {

constexpr StringLiteral Comment =
    "// Keeps register caps out of the builds that they may not suit.";

/// Reads the guard whose comment starts at \p Begin, unless it has been
/// changed by more than a formatter.
std::optional<CapGuard> readGuard(StringRef Text, size_t Begin) {
  StringRef Rest = Text.substr(Begin);
  takeLine(Rest);
  CapGuard Read = {DirectiveLine(takeLine(Rest)).Rest.str()};
  erase(Read.Condition, '\r');
  for (StringRef Line; DirectiveLine(Line).Keyword != "endif";) {
    Line = takeLine(Rest);
    const DirectiveLine Each(Line);
    if (Each.Keyword.empty())
      return std::nullopt;
    if (Each.Keyword != "define")
      continue;
    Read.Names[Each.Rest.contains("otherwise")] = Each.name();
    Read.Define = Line.take_front(Each.Keyword.end() - Line.begin());
  }
  if (StringRef Later = Rest; takeLine(Later).trim().empty())
    Rest = Later;
  Read.Begin = Text.take_front(Begin).rtrim(" \t").size();
  Read.End = Text.size() - Rest.size();
  if (squeezed(Text.slice(Begin, Read.End)) != squeezed(Read.text("\n")))
    return std::nullopt;
  return Read;
}

} // namespace

std::string CapGuard::text(StringRef Newline) const {
  auto Branch = [&](StringRef OfIf, StringRef OfIfElse) {
    std::string Lines;
    if (!Names[If].empty())
      Lines += (Define + " " + Names[If] + "(...)" + OfIf + "\n").str();
    if (!Names[IfElse].empty())
      Lines += (Define + " " + Names[IfElse] + "(tuned, otherwise) " +
                OfIfElse + "\n")
                   .str();
    return Lines;
  };
  const std::string Lines =
      (Comment + "\n#if " + Condition + "\n" + Branch(" __VA_ARGS__", "tuned") +
       "#else\n" + Branch("", "otherwise") + "#endif\n\n")
          .str();
  return join(split(Lines, '\n'), Newline);
}

std::vector<CapGuard> readGuards(StringRef Text) {
  std::vector<CapGuard> Found;
  for (size_t At = Text.find(Comment); At != StringRef::npos;
       At = Text.find(Comment, At + 1))
    if (auto Read = readGuard(Text, At))
      Found.push_back(std::move(*Read));
  return Found;
}

std::string conditionFor(const std::set<int> &Archs,
                         ArrayRef<std::string> Terms) {
  std::vector<std::string> All, Choices;
  for (const int Arch : Archs)
    Choices.push_back("__CUDA_ARCH__ == " + itostr(Arch));
  if (!Archs.empty())
    All = {"defined(__CUDA_ARCH__)", Archs.size() == 1
                                         ? Choices.front()
                                         : "(" + join(Choices, " || ") + ")"};
  for (const std::string &Each : Terms)
    if (!is_contained(All, Each))
      All.push_back(Each);

  constexpr size_t LongestLine = 68;
  std::string Text;
  size_t LineStart = 0;
  for (const std::string &Term : All) {
    if (!Text.empty() && Text.size() - LineStart + Term.size() > LongestLine) {
      Text += " && \\\n";
      LineStart = Text.size();
      Text += "    ";
    } else if (!Text.empty()) {
      Text += " && ";
    }
    Text += Term;
  }
  return Text;
}

/// Empty unless \p Term is a choice of architectures.
static std::set<int> archsIn(StringRef Term) {
  std::set<int> Archs;
  for (StringRef Choice : split(Term.trim("()"), "||")) {
    int Arch = 0;
    if (!Choice.consume_front("__CUDA_ARCH__==") || !to_integer(Choice, Arch))
      return {};
    Archs.insert(Arch);
  }
  return Archs;
}

GuardCondition::GuardCondition(StringRef Text) {
  for (const std::string &Term : termsOf(Text)) {
    const std::string Plain = squeezed(Term);
    if (Archs.empty() && !archsIn(Plain).empty())
      Archs = archsIn(Plain);
    else if (!is_contained({squeezed(ToolkitHasMaxNReg),
                            std::string("defined(__CUDA_ARCH__)"),
                            std::string()},
                           Plain))
      Terms.insert(Plain);
  }
}

} // namespace regtrim
