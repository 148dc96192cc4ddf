// The annotated source and the tables that `explain` prints.
#include "ExplainWording.h"
#include "GateWording.h"
#include "ReportText.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {
namespace {

using FileLines = std::map<std::string, std::vector<StringRef>>;

class KernelPrinter {
public:
  KernelPrinter(const KernelExplanation &Kernel, const FileLines &Files,
                raw_ostream &Out)
      : Kernel(Kernel), OwnFile(Kernel.Kernel.Where.File), Files(Files),
        Out(Out) {}

  void print(ExplainDetail Shown) {
    for (const std::string &Each : Kernel.Caveats)
      printRow(Out, "note", Each);
    if (Kernel.AtPeak) {
      for (const SourceSpan &Each : Kernel.Spans)
        printSpan(Each);
      if (Shown.Instructions)
        printInstructions();
      printPeak(*Kernel.AtPeak);
      printSpills();
    } else {
      printRow(Out, "no live ranges", Kernel.WhyNoLiveRanges);
    }
    printStack();
    printCosts();
    printCurves();
    if (Kernel.Suggested)
      printSuggested(*Kernel.Suggested, Shown.AllRefusals);
  }

private:
  /// No byte of the source may steer a terminal.
  std::string sourceAt(const Location &Where) const {
    const auto File = Files.find(Where.File);
    if (File == Files.end() || Where.Line > File->second.size())
      return "";
    return join(map_range(split(File->second[Where.Line - 1], '\t'), onOneLine),
                "\t");
  }

  std::string barOf(int Live) const {
    constexpr int Width = 10;
    const int Filled =
        divideCeil(Width * Live, std::max(Kernel.AtPeak->Live, Live));
    return std::string(Filled, '#') + std::string(Width - Filled, ' ');
  }

  void printSpan(const SourceSpan &Span) {
    constexpr unsigned Context = 4;
    auto IsNearCode = [&](unsigned Line) {
      return any_of(
          seq_inclusive(Line - std::min(Line, Context), Line + Context),
          [&](unsigned Near) { return Kernel.lineAt({Span.File, Near}); });
    };
    const auto Lines = seq_inclusive(Span.First, Span.Last);
    if (none_of(Lines, [&](unsigned Each) {
          return Kernel.lineAt({Span.File, Each});
        }))
      return;
    Out << formatv("\nLive registers in {0}{1} (measured)\n",
                   Span.Function.empty() ? "" : Span.Function + ", ",
                   displayPath(Span.File));
    bool InGap = false;
    for (const unsigned Line : Lines) {
      const bool WasInGap = std::exchange(InGap, !IsNearCode(Line));
      if (InGap) {
        Out << (WasInGap ? "" : "                      ... |\n");
        continue;
      }
      const LineUse *Use = Kernel.lineAt({Span.File, Line});
      const std::string Margin =
          Use ? formatv("{0,-4} {1,3} {2}", Use->IsPeak ? "peak" : "",
                        Use->Live, barOf(Use->Live))
                    .str()
              : "";
      Out << StringRef(formatv("{0,-19} {1,5} | {2}", Margin, Line,
                               sourceAt({Span.File, Line}))
                           .str())
                 .rtrim()
          << '\n';
    }
  }

  void printInstructions() {
    Out << "\nMachine code, with live registers (measured)\n";
    const InlineChain *Last = nullptr;
    for (const MachineInstruction &Each : Kernel.Instructions) {
      if (!Each.Label.empty())
        Out << Each.Label << ":\n";
      if (!Each.Where.empty() && (!Last || *Last != Each.Where))
        Out << formatv("{0,9}// {1}: {2}\n", "",
                       describeChain(Each.Where, OwnFile),
                       StringRef(sourceAt(Each.Where.front())).trim());
      Last = &Each.Where;
      Out << formatv("{0,-4} {1,3}   {2:x-4}  {3}{4}\n",
                     Each.Offset == Kernel.AtPeak->Offset ? "peak" : "",
                     Each.Live, Each.Offset, Each.Text,
                     Each.IsSpill ? "  // spill" : "");
    }
  }

  void printPeak(const Peak &AtPeak) {
    Out << "\nPeak: " << describePeak(Kernel) << " (measured)\n";
    if (const int Spare = Kernel.WithLineInfo.Registers - AtPeak.Live;
        Spare > 0)
      printRow(Out, "not live",
               formatv("{0} of the {1} registers: ptxas reserves some, and "
                       "leaves gaps",
                       Spare, Kernel.WithLineInfo.Registers));
    Out << "\nWhat is live there (lines measured; kinds and names inferred)\n";
    printRow(Out, "by kind", describeKinds(AtPeak));
    printRow(Out, "64-bit",
             itostr(AtPeak.wideRegisters()) +
                 " of them hold halves of 64-bit values");
    if (AtPeak.IsInLoop)
      printRow(Out, "loop invariant",
               itostr(AtPeak.invariantRegisters()) +
                   " of them do not change in the loop around the peak");

    std::vector<std::array<std::string, 5>> Rows = {
        {"registers", "kind", "value", "produced at", "next used at"}};
    for (const LiveValue &Each : AtPeak.Values)
      Rows.push_back(
          {utostr(Each.Registers.size()),
           formatv("{0}{1}{2}", describeKind(Each.Kind),
                   Each.IsWide ? ", 64-bit" : "",
                   Each.IsInvariant ? ", invariant" : ""),
           Each.Name,
           Each.Produced.empty() ? "" : describeChain(Each.Produced, OwnFile),
           Each.NextUse.empty() ? "" : describeChain(Each.NextUse, OwnFile)});
    std::array<size_t, 5> Widths = {};
    for (const auto &Row : Rows)
      for (const auto [Width, Cell] : zip(Widths, Row))
        Width = std::max(Width, Cell.size());
    Out << '\n';
    for (const auto &Row : Rows) {
      std::string Line = std::string(Widths[0] - Row[0].size(), ' ') + Row[0];
      for (const auto [Width, Cell] : drop_begin(zip(Widths, Row)))
        Line += "  " + Cell + std::string(Width - Cell.size(), ' ');
      Out << "  " << onOneLine(StringRef(Line).rtrim()) << '\n';
    }
  }

  void printSpills() {
    auto Spilling = to_vector(make_filter_range(
        make_pointer_range(Kernel.Lines), [](const LineUse *Each) {
          return Each->SpillStores || Each->SpillLoads;
        }));
    if (Spilling.empty())
      return;
    stable_sort(Spilling, [](const LineUse *A, const LineUse *B) {
      return A->SpillStores + A->SpillLoads > B->SpillStores + B->SpillLoads;
    });
    Out << formatv("\nSpills ({0})\n",
                   Kernel.SpillsAreInferred ? "inferred" : "measured");
    for (const LineUse *Each : Spilling)
      printPlaced(Each->Where, formatv("{0} B stored, {1} B loaded",
                                       Each->SpillStores, Each->SpillLoads));
  }

  void printPlaced(const Location &Where, const std::string &Text) {
    printRow(Out, Where.Line ? describePlace(Where, OwnFile) + " " : "",
             onOneLine(Text));
  }

  void printStack() {
    const Resources &Used = Kernel.WithLineInfo;
    if (!Used.stackBytes())
      return;
    Out << formatv("\nStack frame of {0} B (causes inferred)\n",
                   Used.stackBytes());
    for (const StackCause &Each : Kernel.Stack)
      printPlaced(Each.Where, describeCause(Each));
    if (Used.spillBytes())
      printRow(Out, "",
               Kernel.Stack.empty() ? "all of it is for spills"
                                    : "the rest is for spills");
  }

  void printCosts() {
    MapVector<std::pair<StringRef, StringRef>, std::vector<std::string>> Places;
    for (const HiddenCost &Each : Kernel.Costs)
      Places[{Each.Message, Each.Remedy}].push_back(
          describePlace(Each.Where, OwnFile));
    if (!Places.empty())
      Out << "\nHidden costs (found in the PTX; causes inferred)\n";
    for (auto &[Cost, Where] : Places) {
      constexpr size_t MostPlaces = 8;
      if (const size_t Count = Where.size(); Count > MostPlaces) {
        Where.resize(MostPlaces);
        Where.back() = formatv("and {0} more", Count - MostPlaces + 1);
      }
      printRow(Out, Where.front() + " ", onOneLine(Cost.first));
      if (Where.size() > 1)
        printRow(Out, "", "also " + join(drop_begin(Where), ", "));
      printRow(Out, "", "remedy: " + onOneLine(Cost.second));
    }
  }

  void printCurves() {
    const Figures &Now = *Kernel.Kernel.Before;
    if (!Now.Resident)
      return;
    Out << "\nOccupancy steps, as registers: occupancy (calculated; [] marks "
           "this kernel, * its block size)\n";
    for (const OccupancyCurve &Each : Kernel.Curves) {
      const auto Present =
          count_if(Each.Steps,
                   [&](const OccupancyStep &Step) {
                     return Step.Registers >= Now.Used.Registers;
                   }) -
          1;
      std::string Text = Present < 0 ? "[cannot start]" : "";
      for (const auto [Number, Step] : enumerate(Each.Steps))
        // One step down, and all the steps up.
        if (std::cmp_greater_equal(Number + 1, Present))
          Text += formatv(std::cmp_equal(Number, Present) ? "{0}[{1}: {2}]"
                                                          : "{0}{1}: {2}",
                          Text.empty() ? "" : "  ", Step.Registers,
                          percent(Step.Warps, Now.Resident->MaxWarps));
      printRow(Out,
               formatv("{0} threads{1}", Each.Threads,
                       Each.Threads == Kernel.Kernel.Block.Threads ? " *" : "")
                   .str(),
               Text);
    }
  }

  void printSuggested(const SuggestedFix &Suggested, bool AllRefusals) {
    const KernelReport &Fixed = Suggested.Fixed;
    const std::optional<Occupancy> &Resident = Kernel.Kernel.Before->Resident;
    Out << "\nEdits (measured by recompiling"
        << (Kernel.Kernel.Replay ? "" : "; not timed") << ")\n";
    if (const auto Next = Resident ? Resident->nextStep() : std::nullopt)
      printRow(
          Out, "next step",
          formatv("{0} at {1} registers: {2}",
                  percent(Next->Warps, Resident->MaxWarps), Next->Registers,
                  Suggested.ReachesNextStep ? "regtrim fix reaches it"
                                            : "regtrim fix does not reach it"));
    printEdits(Fixed.Edits, Out);
    if (Fixed.After)
      printRow(Out, "after", describeInFull(*Fixed.After));
    if (Fixed.CapOnly && !Fixed.CapOnly->Annotation.empty())
      printCompilerOnly(Fixed, Out);
    printNotTaken(Fixed, Out);

    MapVector<StringRef, std::vector<const Refusal *>> ByPass;
    for (const Refusal &Each : Suggested.Refusals)
      ByPass[Each.Pass].push_back(&Each);
    for (const auto &[Pass, Refusals] : ByPass)
      for (const Refusal *Each :
           ArrayRef(Refusals).take_front(AllRefusals ? Refusals.size() : 1)) {
        const size_t Others = AllRefusals ? 0 : Refusals.size() - 1;
        printRow(
            Out, "refused",
            onOneLine(formatv("{0}, {1}: {2}{3}", Pass,
                              describePlace(Each->Where, OwnFile), Each->Reason,
                              Others
                                  ? formatv(" ({0} more with -v)", Others).str()
                                  : "")
                          .str()));
      }
  }

  const KernelExplanation &Kernel;
  const StringRef OwnFile;
  const FileLines &Files;
  raw_ostream &Out;
};

} // namespace

void printText(const Explanation &Result, ExplainDetail Shown,
               raw_ostream &Out) {
  FileLines Files;
  for (const auto &[File, Text] : Result.Texts)
    Files[File] = linesOf(Text);
  auto PrintVerdict = [&](size_t Number) {
    for (const std::string &Sentence : verdictOn(Result.Kernels[Number]))
      Out << "  " << onOneLine(Sentence) << '\n';
    Out << '\n';
  };
  auto PrintDetails = [&](size_t Number) {
    KernelPrinter(Result.Kernels[Number], Files, Out).print(Shown);
  };
  printText(Result.Summary, Out,
            {.BeforeRows = PrintVerdict, .AfterRows = PrintDetails});
}

} // namespace regtrim
