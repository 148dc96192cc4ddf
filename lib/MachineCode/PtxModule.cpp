#include "regtrim/MachineCode/PtxModule.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {
namespace {

/// A file's number, a line and a column.
using Position = std::array<unsigned, 3>;

Position takePosition(StringRef Text) {
  Position Parts = {};
  for (unsigned &Each : Parts) {
    Text = Text.ltrim();
    Text.consumeInteger(10, Each);
  }
  return Parts;
}

/// The name in the first line of a definition, or empty for any other line.
StringRef definedSymbol(StringRef Line) {
  if (!Line.starts_with(".") || Line.starts_with(".extern"))
    return "";
  StringRef Rest = Line.split(".entry ").second;
  if (Rest.empty())
    Rest = Line.split(".func ").second.ltrim();
  if (Rest.starts_with("("))
    Rest = Rest.split(')').second.ltrim();
  return Rest.take_until(
      [](char Each) { return Each == '(' || isSpace(Each); });
}

PtxInstruction parseInstruction(StringRef Text) {
  PtxInstruction Step;
  if (Text.starts_with("@"))
    Text = getToken(Text).second;
  std::tie(Step.Opcode, Text) = getToken(Text);
  SplitString(Text, Step.Operands, ", \t\n[]{}()");
  if (Step.is("call"))
    for (const StringRef Each : Step.Operands)
      if (!Each.starts_with("retval")) {
        Step.Callee = Each.starts_with("%") ? "" : Each;
        break;
      }
  return Step;
}

} // namespace

std::string takeString(StringRef &Text) {
  std::string Plain;
  Text = Text.split('"').second;
  while (!Text.empty() && !Text.consume_front("\"")) {
    unsigned Code = 0;
    if (Text.consume_front("\\") && !Text.take_front(3).getAsInteger(8, Code)) {
      Plain += static_cast<char>(Code);
      Text = Text.substr(3);
    } else {
      Plain += Text.take_front();
      Text = Text.substr(1);
    }
  }
  return Plain;
}

PtxModule::PtxModule(StringRef Text, UserFileOf UserFile) {
  StringRef Symbol;
  const char *Opening = nullptr;
  for (const StringRef Line : split(Text, '\n')) {
    StringRef Rest = Line.ltrim();
    if (Rest.consume_front(".file")) {
      const unsigned Number = takePosition(Rest).front();
      // Clang may give the directory apart.
      std::string Path = takeString(Rest);
      if (const std::string Name = takeString(Rest); !Name.empty())
        Path = Name.starts_with("/") ? Name : (Twine(Path) + "/" + Name).str();
      if (std::string Real = UserFile(Path); !Real.empty())
        UserFiles[Number] = std::move(Real);
    } else if (const StringRef Named = definedSymbol(Line); !Named.empty()) {
      Symbol = Named;
      Opening = nullptr;
    } else if (Line == "{" && !Opening) {
      Opening = Line.end();
    } else if (Line == "}" && Opening) {
      // Inline assembly may close a brace there too, so the last one counts.
      Bodies[Symbol] = StringRef(Opening, Line.begin() - Opening);
    }
  }
}

PtxFunction PtxModule::parse(StringRef Symbol) const {
  PtxFunction Function = {Symbol};
  // A `.loc` names its caller only if that has changed.
  std::map<Position, Position> Callers;
  InlineChain Where;
  auto Locate = [&](StringRef Directive) {
    Position At = takePosition(Directive);
    if (!At[1])
      return;
    if (const StringRef Call = Directive.split("inlined_at").second;
        !Call.empty())
      Callers[At] = takePosition(Call);
    Where.clear();
    for (std::set<Position> Seen; At[1] && Seen.insert(At).second;
         At = Callers[At])
      if (const auto File = UserFiles.find(At[0]); File != UserFiles.end())
        Where.push_back({File->second, At[1]});
  };

  for (StringRef Rest = Bodies.lookup(Symbol);
       !(Rest = Rest.ltrim(" \t\n{}")).empty();) {
    auto [Line, Later] = Rest.split('\n');
    if (Line.starts_with(".loc") && !Line.starts_with(".local")) {
      Locate(Line.drop_front(4));
    } else if (Line.starts_with(".local") && Line.contains("__local_depot")) {
      Line.split('[').second.split(']').first.getAsInteger(10,
                                                           Function.LocalBytes);
    } else if (!Line.starts_with("//") && !Line.starts_with(".") &&
               !Line.split("//").first.rtrim().ends_with(":")) {
      std::tie(Line, Later) = Rest.split(';');
      Function.Code.push_back(parseInstruction(Line));
      Function.Code.back().Where = Where;
    }
    Rest = Later;
  }
  return Function;
}

std::vector<PtxFunction> PtxModule::reachableFrom(StringRef Symbol) const {
  std::vector<PtxFunction> Functions;
  SetVector<StringRef> Symbols;
  Symbols.insert(Symbol);
  while (Functions.size() < Symbols.size()) {
    Functions.push_back(parse(Symbols[Functions.size()]));
    for (const PtxInstruction &Each : Functions.back().Code)
      if (Bodies.contains(Each.Callee))
        Symbols.insert(Each.Callee);
  }
  return Functions;
}

} // namespace regtrim
