// Reads the listings that nvdisasm prints.
#include "regtrim/MachineCode/Sass.h"
#include "regtrim/Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace regtrim {
namespace {

/// Takes the `/*01a0*/` off a line that holds an instruction.
std::optional<unsigned> takeOffset(StringRef &Line) {
  StringRef Rest = Line.ltrim();
  unsigned Offset = 0;
  if (!Rest.consume_front("/*") || Rest.consumeInteger(16, Offset) ||
      !Rest.consume_front("*/"))
    return std::nullopt;
  Line = Rest;
  return Offset;
}

std::optional<SassInstruction::Condition> parseGuard(StringRef Text) {
  const bool IsNegated = Text.consume_front("!");
  const unsigned First =
      Text.consume_front("U") ? FirstUniformPredicate : FirstPredicate;
  unsigned Number = 7; // PT
  Text.substr(1).getAsInteger(10, Number);
  return SassInstruction::Condition{First + std::min(Number, 7U), IsNegated};
}

/// Returns the labels that it names.
std::vector<std::string> parseText(StringRef Text, SassInstruction &Into) {
  Text = Text.trim(" \t{};");
  auto [Rest, Annotation] = Text.split("(*\"");
  Into.Text = Rest.rtrim();
  if (Rest.consume_front("@")) {
    Into.Guard = parseGuard(Rest.split(' ').first);
    Rest = Rest.split(' ').second.ltrim();
  }
  const auto [Mnemonic, Operands] = Rest.split(' ');
  Into.Opcode = Mnemonic.split('.').first;
  Into.Modifiers = Mnemonic.drop_front(Into.Opcode.size());
  for (const StringRef Each : split(Operands, ','))
    if (!Each.trim().empty())
      Into.Operands.emplace_back(Each.trim());

  std::vector<std::string> Labels;
  if (Annotation.consume_front("BRANCH_TARGETS "))
    for (const StringRef Each : split(Annotation.split('"').first, ','))
      Labels.emplace_back(Each.trim());
  else if (Operands.contains("`(") &&
           (Into.isCall() || Into.Opcode == "BRA" || Into.Opcode == "JMP"))
    Labels.emplace_back(Operands.split("`(").second.rsplit(')').first);
  return Labels;
}

/// Reads `"a.cu", line 6`, up to any `inlined at`.
Location parsePlace(StringRef Text, UserFileOf UserFile) {
  const std::string File = takeString(Text);
  unsigned Line = 0;
  if (Text.consume_front(", line "))
    Text.consumeInteger(10, Line);
  return {UserFile(File), Line};
}

class SassParser {
public:
  /// Everything but the registers.
  void readLines(StringRef Text, UserFileOf UserFile) {
    StringSet<> FunctionNames;
    InlineChain Where;
    std::string Label;
    bool InPlaces = false;
    for (StringRef Line : split(Text, '\n')) {
      Line = Line.trim();
      if (Line.consume_front("//## File \".nv_debug_ptx_txt")) {
        readPtxLine(Line);
      } else if (Line.consume_front("//## File ")) {
        // Each call that it is inlined through gets a line of its own.
        if (!std::exchange(InPlaces, true))
          Where.clear();
        if (Location Place = parsePlace(Line, UserFile);
            !Place.File.empty() && Place.Line)
          Where.push_back(std::move(Place));
      } else if (const auto Offset = takeOffset(Line)) {
        InPlaces = false;
        addInstruction(*Offset, Line, Where, std::exchange(Label, ""));
      } else if (Line.consume_front(".type") &&
                 Line.consume_back(",@function")) {
        FunctionNames.insert(Line.trim());
      } else if (Line.consume_back(":") && !Line.starts_with(".text.")) {
        Listing.Labels[Line] = Listing.Code.size();
        if (!FunctionNames.contains(Line)) {
          Label = Label.empty() ? Line : StringRef(Label);
          continue;
        }
        Label = describeFunction(Line);
        FunctionNumbers[Line] = Listing.Functions.size();
        Listing.Functions.push_back(
            {.Symbol = Line.str(),
             .Name = Label,
             .Begin = Listing.Code.size(),
             .IsInternal =
                 Line.contains("$__cuda_") || Line.contains("$__internal_")});
        InPadding = false;
        if (!InPlaces)
          Where.clear();
      }
    }
  }

  /// Returns how many instructions it has found marks for.
  size_t readRanges(StringRef Text) {
    // For each column of the table: its first register, and where that is.
    std::vector<std::pair<unsigned, size_t>> Columns;
    size_t Next = 0;
    for (const StringRef Whole : split(Text, '\n')) {
      auto [Line, Table] = Whole.split("// |");
      const auto Cells = to_vector(split(Table, '|'));
      if (Table.contains("GPR")) {
        Columns.clear();
        for (const StringRef Cell : Cells)
          Columns.emplace_back(firstRegisterOf(Cell.trim()), StringRef::npos);
      } else if (Table.contains('#')) {
        for (const auto [Column, Cell] : zip(Columns, Cells))
          if (Column.first < RegisterCount)
            Column.second = Cell.find('0');
      } else if (const auto Offset = takeOffset(Line);
                 Offset && !Table.empty() && !Columns.empty()) {
        while (Next < Listing.Code.size() &&
               Listing.Code[Next].Offset < *Offset)
          ++Next;
        if (Next == Listing.Code.size())
          break;
        for (const auto [Column, Cell] : zip(Columns, Cells))
          readMarks(Cell.substr(Column.second), Column.first,
                    Listing.Code[Next]);
        ++Next;
      }
    }
    return Next;
  }

  /// Fails if a jump leads nowhere.
  Expected<SassListing> finish() {
    StringMap<size_t> &Labels = Listing.Labels;
    for (const auto [Each, Named] : zip(Listing.Code, LabelsNamed)) {
      if (Each.isCall() && !Named.empty() &&
          !FunctionNumbers.contains(Named.front()) &&
          Labels.contains(Named.front())) {
        // ptxas writes some jumps as calls.
        Each.Opcode = "BRA";
        Each.Reads &= RegisterSet().set() << FirstPredicate;
        Each.Writes.reset();
      }
      if (Each.isCall()) {
        // A call through a pointer names the kernel, as its base.
        if (Named.size() == 1 && FunctionNumbers.lookup(Named.front()))
          Each.Callee = FunctionNumbers[Named.front()];
        continue;
      }
      for (const std::string &Label : Named) {
        if (!Labels.contains(Label) || Labels[Label] >= Listing.Code.size())
          return failure("cannot follow '{0}'", Each.Text);
        Each.Targets.push_back(Labels[Label]);
      }
      const bool Leaves =
          !Named.empty() || Each.Opcode == "EXIT" || Each.Opcode == "RET";
      const bool HasCondition =
          Each.Guard || (Each.Opcode == "BRA" && Each.Operands.size() > 1) ||
          (Each.Opcode == "EXIT" && !Each.Operands.empty());
      Each.FallsThrough = !Leaves || HasCondition;
    }
    return std::move(Listing);
  }

private:
  static unsigned firstRegisterOf(StringRef File) {
    return File == "GPR"     ? 0
           : File == "UGPR"  ? FirstUniform
           : File == "PRED"  ? FirstPredicate
           : File == "UPRED" ? FirstUniformPredicate
                             : RegisterCount;
  }

  static void readMarks(StringRef Marks, unsigned First,
                        SassInstruction &Into) {
    for (const auto [Number, Mark] :
         enumerate(Marks.take_front(RegisterCount - First))) {
      if (Mark == 'v' || Mark == 'x')
        Into.Reads.set(First + Number);
      if (Mark == '^' || Mark == 'x')
        Into.Writes.set(First + Number);
    }
  }

  /// Reads `.123", line 6`. A link gives each module's text such a suffix.
  void readPtxLine(StringRef Text) {
    const auto [Module, Number] = Text.split("\", line ");
    OwnModule = OwnModule.value_or(Module);
    if (Module != OwnModule || Number.getAsInteger(10, PtxLine))
      PtxLine = 0;
  }

  void addInstruction(unsigned Offset, StringRef Text, const InlineChain &Where,
                      std::string Label) {
    if (Listing.Functions.empty() || InPadding)
      return;
    SassInstruction Next;
    std::vector<std::string> Named = parseText(Text, Next);
    // A jump to itself ends the code, and what follows only pads it.
    InPadding =
        Next.Opcode == "BRA" && !Next.Guard && !Listing.Code.empty() &&
        is_contained({"EXIT", "RET", "BRA"}, Listing.Code.back().Opcode) &&
        Named.size() == 1 && Named.front() == Label &&
        none_of(LabelsNamed, [&](const auto &Earlier) {
          return is_contained(Earlier, Label);
        });
    if (InPadding)
      return;
    Next.Offset = Offset;
    Next.Label = std::move(Label);
    Next.Function = Listing.Functions.size() - 1;
    if (!Listing.Functions.back().IsInternal) {
      Next.Where = Where;
      Next.PtxLine = PtxLine;
    }
    Listing.Code.push_back(std::move(Next));
    LabelsNamed.push_back(std::move(Named));
    Listing.Functions.back().End = Listing.Code.size();
  }

  SassListing Listing;
  std::vector<std::vector<std::string>> LabelsNamed; ///< By instruction.
  StringMap<size_t> FunctionNumbers;
  bool InPadding = false;
  std::optional<StringRef> OwnModule;
  unsigned PtxLine = 0;
};

} // namespace

Expected<SassListing> parseSass(StringRef WithLines, UserFileOf UserFile) {
  SassParser Reader;
  Reader.readLines(WithLines, UserFile);
  return Reader.finish();
}

Expected<SassListing> parseSass(const Disassembly &Printed,
                                UserFileOf UserFile) {
  SassParser Reader;
  Reader.readLines(Printed.WithLines, UserFile);
  if (!Reader.readRanges(Printed.WithRanges))
    return failure("it has printed no live ranges");
  auto Listing = Reader.finish();
  if (Listing)
    for (SassInstruction &Each : Listing->Code)
      Each.IsSpill = Printed.Spills.contains(Each.Offset);
  return Listing;
}

} // namespace regtrim
