// The text of `report`, `verify` and `fix`.
#include "ReportText.h"
#include "regtrim/Core/ShortName.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace regtrim {

static std::string describeBlock(const BlockSize &Block) {
  return formatv(Block.known() ? "{0} threads, {1}"
                               : "unknown, assuming {0} threads: {1}",
                 Block.Threads, Block.Basis);
}

void printRow(raw_ostream &Out, StringRef Label, const Twine &Text) {
  Out << formatv("  {0,-15}{1}\n", Label, Text.str());
}

void printEdits(ArrayRef<EditEffect> Edits, raw_ostream &Out) {
  for (const EditEffect &Each : Edits) {
    const std::string Effect = Each.Without
                                   ? describeEdit(*Each.Without, Each.With)
                                   : "needed by another edit";
    printRow(Out, Each.Id.Pass, Each.Summary + ": " + Effect);
  }
}

void printCompilerOnly(const KernelReport &Kernel, raw_ostream &Out) {
  if (!Kernel.CapOnly)
    return;
  const auto &[Annotation, Result] = *Kernel.CapOnly;
  const auto &[Nearest, SpillFree, CapAlone] = Kernel.NotTaken;
  if (Annotation.empty() ? CapAlone.has_value()
                         : Nearest && Nearest->Summary == Annotation)
    return;
  printRow(Out, "compiler only",
           Annotation.empty()
               ? "as before: no cap alone does better"
               : describeInFull(Result) + ", with " + Annotation);
}

static void printRejected(const RejectedPatch &Patch, raw_ostream &Out) {
  const ResultsCheck &Check = Patch.Results;
  const bool IsFusion = Check.Found == ResultsCheck::Verdict::Contraction ||
                        Check.OnlyFusionIsUnknown;
  printRow(Out, "ruled out",
           describeInFull(Patch.Result) + ", with " + Patch.Summary);
  printRow(Out, "", "its results: " + describe(Check));
  if (Check.Found != ResultsCheck::Verdict::Differs)
    printRow(Out, "",
             IsFusion ? "--allow contraction accepts that"
                      : "--allow unchecked accepts that");
}

static void printAlternative(StringRef Label,
                             const std::optional<Alternative> &Build,
                             raw_ostream &Out) {
  if (Build)
    printRow(Out, Label,
             formatv("{0}, from {1}{2}{3}", describeWithSpills(Build->Result),
                     Build->Summary, Build->Advice.empty() ? "" : "; ",
                     Build->Advice));
}

void printNotTaken(const KernelReport &Kernel, raw_ostream &Out) {
  if (!Kernel.Note.empty())
    printRow(Out, Kernel.Edits.empty() ? "left alone" : "note", Kernel.Note);
  if (Kernel.Rejected)
    printRejected(*Kernel.Rejected, Out);
  printAlternative("nearest miss", Kernel.NotTaken.Nearest, Out);
  if (!Kernel.Advice.empty())
    printRow(Out, "what to try", Kernel.Advice);
  printAlternative("cap alone", Kernel.NotTaken.CapAlone, Out);
  printAlternative("within reach", Kernel.NotTaken.SpillFree, Out);
}

/// Says so if only a few spills make the kernel worse.
static void printSpillAdvice(const KernelReport &Kernel, raw_ostream &Out) {
  constexpr int FewBytes = 128;
  if (Kernel.Replay || Kernel.verdict() != Verdict::Worse)
    return;
  if (const int Stored = Kernel.After->Used.storedSpillBytes();
      Stored <= FewBytes &&
      compare(*Kernel.Before, *Kernel.After, Stored) != Verdict::Worse)
    printRow(
        Out, "note",
        formatv("only the spills are worse, and --max-spill {0} accepts them",
                Stored));
}

static void printFix(const KernelReport &Kernel, const Figures &Before,
                     const Figures &After, raw_ostream &Out) {
  const bool Edited = !Kernel.Edits.empty();
  printRow(Out, Edited ? "before" : "as written", describeInFull(Before));
  if (Edited || (Kernel.CapOnly && !Kernel.CapOnly->Annotation.empty()))
    printCompilerOnly(Kernel, Out);
  if (Edited)
    printRow(Out, "after", describeInFull(After));
  printEdits(Kernel.Edits, Out);
  if (Kernel.Results &&
      (Edited || Kernel.Results->By != ResultsCheck::Evidence::EqualCode))
    printRow(Out, "results", describe(*Kernel.Results));
  printNotTaken(Kernel, Out);
  if (Kernel.BudgetMet == false)
    printRow(Out, "budget", "NOT MET");
}

static StringRef describeVerdict(Verdict Change) {
  if (Change == Verdict::Identical)
    return "identical machine code";
  return Change == Verdict::Same ? "different code, no better and no worse"
                                 : nameOf(Change);
}

/// Each kernel's name, as short as it can be while it tells the kernel from the
/// others.
static std::vector<std::string> namesOf(ArrayRef<KernelReport> Kernels) {
  std::map<StringRef, std::set<StringRef>> Overloads;
  std::map<std::pair<Location, std::string>, std::set<StringRef>>
      ShortenedAlike;
  for (const KernelReport &Each : Kernels) {
    Overloads[Each.Name].insert(Each.Signature);
    ShortenedAlike[{Each.Where, shortName(Each.Name)}].insert(Each.Name);
  }
  std::vector<std::string> Names;
  for (const KernelReport &Each : Kernels) {
    const std::string Short = shortName(Each.Name);
    Names.push_back(Overloads[Each.Name].size() > 1 ? Each.Signature
                    : ShortenedAlike[{Each.Where, Short}].size() > 1 ? Each.Name
                                                                     : Short);
  }
  return Names;
}

static void printHeading(const KernelReport &Kernel, StringRef Name,
                         Report::Command Kind, raw_ostream &Out) {
  Out << formatv("\n{0}:{1}: {2} [{3}]", displayPath(Kernel.Where.File),
                 Kernel.Where.Line, Name, Kernel.Arch);
  if (Kind == Report::Command::Verify)
    Out << ": " << describeVerdict(Kernel.verdict());
  Out << '\n';
}

static void printRows(const KernelReport &Kernel, Report::Command Kind,
                      bool BuiltTwice, raw_ostream &Out) {
  if (!Kernel.Identity.Label.empty())
    printRow(Out, "label", formatv("{0}", json::Value(Kernel.Identity.Label)));
  if (Kernel.DefinedAt)
    printRow(Out, "defined at",
             formatv("{0}:{1}", displayPath(Kernel.DefinedAt->File),
                     Kernel.DefinedAt->Line));
  if (BuiltTwice && !Kernel.Object.empty())
    printRow(Out, "built as", Kernel.Object);
  if (Kind == Report::Command::Fix && Kernel.Before && Kernel.After) {
    printFix(Kernel, *Kernel.Before, *Kernel.After, Out);
  } else {
    if (Kernel.Before)
      printRow(Out, Kind == Report::Command::Report ? "uses" : "before",
               describeInFull(*Kernel.Before));
    printCompilerOnly(Kernel, Out);
    if (Kernel.After)
      printRow(Out, "after", describeInFull(*Kernel.After));
    if (Kernel.Results)
      printRow(Out, "results", describe(*Kernel.Results));
    printSpillAdvice(Kernel, Out);
  }
  if (!Kernel.SpillCause.empty())
    printRow(Out, "why it spills", Kernel.SpillCause);
  if (const auto &Latest = Kernel.After ? Kernel.After : Kernel.Before) {
    printRow(Out, "limited by", describeLimit(*Latest, Kernel.Block));
    for (const std::string &Failure : Latest->FailedLaunches)
      printRow(Out, "cannot start", Failure);
    for (const CompilerMessage &Each : Latest->Used.Messages)
      printRow(Out, Each.Source, Each.textWithAdvice());
  }
  std::string Block = describeBlock(Kernel.Block);
  if (Kernel.BlockBefore && Kernel.BlockBefore->Threads != Kernel.Block.Threads)
    Block += formatv(" (before: {0})", describeBlock(*Kernel.BlockBefore));
  printRow(Out, "block size", Block);
  if (!Kernel.SmallGrid.empty())
    printRow(Out, "small grid", Kernel.SmallGrid);
  if (Kernel.Replay)
    printReplay(*Kernel.Replay, Out);
}

static void printPatchSummary(const Report &Result, raw_ostream &Out) {
  if (Result.Runs) {
    Out << '\n';
    printRuns(*Result.Runs, Out);
  }
  if (Result.Changes.empty()) {
    Out << (!Result.Errors.empty() ? "\nThe patch is withheld.\n"
            : Result.hasFinding()  ? "\nNothing was changed.\n"
                                   : "\nNothing to change.\n");
    return;
  }
  Out << "\nThe patch edits "
      << (Result.OutputFile.empty() ? "" : "a copy of ");
  interleaveComma(Result.Changes, Out, [&](const FileChange &Each) {
    Out << displayPath(Each.File);
  });
  if (!Result.OutputFile.empty())
    Out << ", which is " << Result.OutputFile;
  if (!Result.ReplayDevice.empty())
    Out << ". Its times and outputs are those of the recorded launches.\n";
  else
    Out << (Result.Runs ? ".\n"
                        : ". Not timed: fewer registers can be slower, so "
                          "measure it with --replay or --run.\n");
  if (Result.Classes.contains(Safety::Assumptions))
    Out << "It rests on assumptions, which its comments state: check them.\n";
  if (Result.Classes.contains(Safety::Rounding))
    Out << "It may change floating-point results.\n";
  else if (Result.MayContract)
    Out << "It may change the last bits of results: see each kernel's results "
           "above.\n";
}

void printText(const Report &Result, raw_ostream &Out, TextAdditions More) {
  SetVector<StringRef> Architectures;
  std::map<std::tuple<Location, StringRef, StringRef>, unsigned> Builds;
  auto BuildsOf = [&](const KernelReport &Kernel) -> unsigned & {
    return Builds[{Kernel.Where, Kernel.Signature, Kernel.Arch}];
  };
  for (const KernelReport &Kernel : Result.Kernels) {
    ++BuildsOf(Kernel);
    Architectures.insert(Kernel.Arch);
  }
  if (Result.Kernels.empty()) {
    Out << "No kernels to work on.\n";
    return;
  }
  Out << formatv("{0}, {1} (from {2}){3}{4}\n", Result.Compiler,
                 join(Architectures, ", "), Result.ArchSource,
                 Result.ReplayDevice.empty() ? "" : ", replayed on ",
                 Result.ReplayDevice);
  if (!Result.Database.empty())
    Out << "Compile commands from " << Result.Database << '\n';
  for (const auto [Number, Kernel, Name] :
       enumerate(Result.Kernels, namesOf(Result.Kernels))) {
    printHeading(Kernel, Name, Result.Kind, Out);
    if (More.BeforeRows)
      More.BeforeRows(Number);
    printRows(Kernel, Result.Kind, /*BuiltTwice=*/BuildsOf(Kernel) > 1, Out);
    if (More.AfterRows)
      More.AfterRows(Number);
  }
  printConclusion(Result, Out);
}

void printConclusion(const Report &Result, raw_ostream &Out) {
  if (Result.Kind == Report::Command::Fix)
    printPatchSummary(Result, Out);
  for (const auto &[Class, Passes] : Result.Withheld)
    Out << formatv("With {0}--allow {1} there are more passes to try: {2}.\n",
                   Result.Kind == Report::Command::Fix ? "" : "fix ",
                   nameOf(Class), join(Passes, ", "));
  if (Result.Program)
    printProgram(*Result.Program, Out);
}

void printRefusals(const Report &Result, raw_ostream &Out) {
  // Every pass has the same reason to leave out a function that is not edited.
  MapVector<std::pair<Location, StringRef>, SetVector<StringRef>,
            std::map<std::pair<Location, StringRef>, unsigned>>
      PassesByReason;
  for (const Refusal &Each : Result.Refusals)
    PassesByReason[{Each.Where, Each.Reason}].insert(Each.Pass);
  for (const auto &[Said, Passes] : PassesByReason)
    Out << formatv("{0}:{1}: refused: {2} [{3}]\n",
                   displayPath(Said.first.File), Said.first.Line, Said.second,
                   join(Passes, ", "));
}

} // namespace regtrim
