// Splits PTX into functions and statements, and follows its line information.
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

bool declaresVariable(StringRef Line) {
  auto [Word, Rest] = getToken(Line);
  if (is_contained({".visible", ".extern", ".weak", ".common"}, Word))
    Word = getToken(Rest).first;
  return Line.starts_with(".") &&
         is_contained({".global", ".const", ".shared"}, Word);
}

StringRef nameOfVariable(StringRef Declaration) {
  return Declaration.split('=')
      .first.split('[')
      .first.rtrim()
      .rsplit(' ')
      .second;
}

/// Takes `name:` off the front of \p Text, if it is there.
StringRef takeLabel(StringRef &Text) {
  const StringRef Name = Text.take_while([](char Each) {
    return isAlnum(Each) || StringRef("_$%").contains(Each);
  });
  StringRef Rest = Text.substr(Name.size()).ltrim(" \t");
  if (Name.empty() || !Rest.consume_front(":"))
    return "";
  Text = Rest;
  return Name;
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
  const char *Start = nullptr, *Opening = nullptr;
  unsigned LineNumber = 0, OpeningLine = 0;
  for (const StringRef Line : split(Text, '\n')) {
    ++LineNumber;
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
      Start = Line.begin();
      Opening = nullptr;
    } else if (declaresVariable(Line)) {
      Variables.push_back(Line.split(';').first);
    } else if (Line == "{" && Start && !Opening) {
      Opening = Line.end();
      OpeningLine = LineNumber;
    } else if (Line == "}" && Opening) {
      // Inline assembly may close a brace there too, so the last one counts.
      Definitions[Symbol] = {.Head = StringRef(Start, Opening - 1 - Start),
                             .Body = StringRef(Opening, Line.begin() - Opening),
                             .FirstLine = OpeningLine};
    }
  }
}

void PtxModule::import(const PtxModule &Other) {
  StringMap<StringRef> Own;
  for (const StringRef Each : Variables)
    if (!Each.starts_with(".extern"))
      Own[nameOfVariable(Each)] = Each;
  // The compiler's own names, such as $str, mean something else in each module.
  std::vector<StringRef> Ambiguous;
  for (const StringRef Each : Other.Variables) {
    const StringRef Name = nameOfVariable(Each);
    // Of two declarations, the later counts.
    if (!Own.contains(Name))
      Variables.insert(Each.starts_with(".extern") ? Variables.begin()
                                                   : Variables.end(),
                       Each);
    else if (!Each.starts_with(".extern") && Each != Own[Name])
      Ambiguous.push_back(Name);
  }
  auto IsAmbiguous = [&](StringRef Text) {
    return any_of(Ambiguous,
                  [&](StringRef Name) { return Text.contains(Name); });
  };
  if (any_of(Other.Variables, [&](StringRef Each) {
        return IsAmbiguous(Each.split('=').second);
      }))
    return;
  for (const auto &[Symbol, Each] : Other.Definitions)
    if (!IsAmbiguous(Each.Body))
      Definitions.try_emplace(
          Symbol, Definition{Each.Head, Each.Body, /*IsImported=*/true});
}

std::vector<PtxStatement> PtxModule::statementsOf(StringRef Symbol) const {
  const Definition Function = Definitions.lookup(Symbol);
  // A `.loc` names its caller only if that has changed.
  std::map<Position, Position> Callers;
  InlineChain Where;
  auto Locate = [&](StringRef Directive) {
    Position At = takePosition(Directive);
    if (!At[1] || Function.IsImported)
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

  auto LineOf = [Line = Function.FirstLine,
                 Counted = Function.Body.begin()](StringRef Text) mutable {
    Line +=
        std::count(std::exchange(Counted, Text.begin()), Text.begin(), '\n');
    return Line;
  };

  using Kind = PtxStatement::Kind;
  std::vector<PtxStatement> Statements;
  for (StringRef Rest = Function.Body; !(Rest = Rest.ltrim()).empty();) {
    if (Rest.starts_with("//")) {
      Rest = Rest.split('\n').second;
    } else if (Rest.starts_with("/*")) {
      Rest = Rest.split("*/").second;
    } else if (Rest.starts_with(".loc") && !Rest.starts_with(".local")) {
      Locate(Rest.split('\n').first.drop_front(4));
      Rest = Rest.split('\n').second;
    } else if (Rest.consume_front("{")) {
      Statements.push_back({Kind::Open});
    } else if (Rest.consume_front("}")) {
      Statements.push_back({Kind::Close});
    } else if (const StringRef Label = takeLabel(Rest); !Label.empty()) {
      Statements.push_back({Kind::Label, Label});
    } else {
      const auto [Text, Later] = Rest.split(';');
      if (!Text.empty())
        Statements.push_back(
            {Text.starts_with(".") ? Kind::Directive : Kind::Instruction,
             Text.rtrim(), Where, Function.IsImported ? 0 : LineOf(Text)});
      Rest = Later;
    }
  }
  return Statements;
}

PtxFunction PtxModule::parse(StringRef Symbol) const {
  PtxFunction Function = {Symbol};
  for (PtxStatement &Each : statementsOf(Symbol))
    if (Each.Is == PtxStatement::Kind::Instruction) {
      Function.Code.push_back(parseInstruction(Each.Text));
      Function.Code.back().Where = std::move(Each.Where);
    } else if (Each.Text.starts_with(".local") &&
               Each.Text.contains("__local_depot")) {
      Each.Text.split('[').second.split(']').first.getAsInteger(
          10, Function.LocalBytes);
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
      if (Definitions.contains(Each.Callee))
        Symbols.insert(Each.Callee);
  }
  return Functions;
}

} // namespace regtrim
