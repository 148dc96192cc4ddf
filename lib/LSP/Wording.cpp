// Words figures, findings and patches for one line of an editor.
#include "Wording.h"

#include "regtrim/Core/FigureText.h"
#include "regtrim/Output/ExplainOutput.h"
#include "regtrim/Output/Output.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

/// How many instances of one kernel get a lens, or a summary.
static constexpr size_t MostInstances = 4;

static std::string labelOf(const KernelReport &Kernel) {
  return Kernel.Name + " [" + Kernel.Arch + "]";
}

static bool isHeavier(const KernelReport &One, const KernelReport &Other) {
  auto WeightOf = [](const KernelReport &Each) {
    return std::pair(Each.Before->Used.Registers,
                     Each.Before->Used.spillBytes());
  };
  return WeightOf(One) > WeightOf(Other);
}

std::string codeBlock(StringRef Text) {
  std::string Block;
  for (const StringRef Line : split(Text.trim(), '\n'))
    Block += "    " + join(split(Line, '\r'), " ") + "\n";
  return Block;
}

static std::string asText(const Report &Result) {
  std::string Text;
  raw_string_ostream Out(Text);
  printText(Result, Out);
  for (const std::string &Warning : Result.Warnings)
    Out << "warning: " << Warning << '\n';
  return Text;
}

static std::string lensTitle(const KernelReport &Kernel, bool NamesInstance) {
  return (NamesInstance ? Kernel.Name + ": " : "") +
         describeForEditor(keyFiguresOf(*Kernel.Before, Kernel.Block)) + " [" +
         Kernel.Arch + "]";
}

static void describeKernels(Report OnOneLine, unsigned Line,
                            FileFigures &Into) {
  std::vector<KernelReport> &Kernels = OnOneLine.Kernels;
  stable_sort(Kernels, isHeavier);
  const bool NamesDiffer = !all_equal(
      map_range(Kernels, [](const KernelReport &Each) { return Each.Name; }));
  for (const KernelReport &Each : ArrayRef(Kernels).take_front(MostInstances))
    Into.Lenses.push_back({Line, lensTitle(Each, NamesDiffer)});
  if (Kernels.size() > MostInstances)
    Into.Lenses.push_back(
        {Line, formatv("{0} more", Kernels.size() - MostInstances)});
  Into.Hovers.push_back({Line, codeBlock(asText(OnOneLine))});
}

/// The gate words spills and stack as growth, and fails on them.
static LineDiagnostic describeFinding(const Finding &Found,
                                      const KernelReport &Kernel) {
  LineDiagnostic Result = {Found.Where.Line, namesOfKernel(Kernel.Name).back(),
                           Found.Level, infoOf(Found.Broken).Name.str(),
                           Found.Message};
  if (Found.Broken == Rule::Spills || Found.Broken == Rule::Stack) {
    Result.Level = Found.Broken == Rule::Stack
                       ? Severity::Note
                       : std::min(Found.Level, Severity::Warning);
    Result.Message =
        describeLocalMemory(Found.Broken, keyFiguresOf(*Kernel.Before));
  }
  if (Found.Broken == Rule::CompilerWarning)
    Result.Level = std::min(Found.Level, Severity::Warning);
  Result.Message = labelOf(Kernel) + ": " + Result.Message;
  return Result;
}

LineDiagnostic describeFailure(StringRef Message, StringRef File) {
  LineDiagnostic Result = {1, "", Severity::Warning, "not-measured",
                           ("not measured: " + Message.trim()).str()};
  const StringRef Name = sys::path::filename(File);
  for (const StringRef Line : split(Message, '\n')) {
    if (!Line.contains("error"))
      continue;
    // file(12): error: from nvcc, and file:12:3: error: from the others.
    const auto [Before, After] = Line.split(Name);
    if (unsigned Number = 0;
        (Before.empty() || Before.ends_with("/")) &&
        !After.substr(1).take_while(isDigit).getAsInteger(10, Number)) {
      // The user is still typing, and clangd has said the same.
      Result.Level = Severity::Note;
      Result.Line = Number;
      Result.Message = ("not measured: " + After.split(": ").second).str();
      if (Line.contains("No such file") && Message.contains(HowToPassFlags))
        Result.Message += (". " + HowToPassFlags).str();
      break;
    }
  }
  return Result;
}

FileFigures describeInspection(FileInspection Found, StringRef File) {
  FileFigures Result = {.Functions = std::move(Found.Functions),
                        .MainFiles = std::move(Found.MainFiles),
                        .Inputs = std::move(Found.Inputs),
                        .ProjectInputs = std::move(Found.ProjectInputs),
                        .IsWhole = Found.IsWhole};
  Report &Measured = Found.Measured;
  Result.HasFailed = Measured.Kernels.empty() && !Measured.Errors.empty();
  for (const std::string &Each : Measured.Errors)
    Result.Diagnostics.push_back(describeFailure(Each, File));
  for (const Finding &Each : Found.Findings)
    Result.Diagnostics.push_back(
        describeFinding(Each, Measured.Kernels[*Each.Number]));
  std::map<unsigned, std::vector<KernelReport>> ByLine;
  for (KernelReport &Each : std::exchange(Measured.Kernels, {}))
    ByLine[std::max(Each.Where.Line, 1U)].push_back(std::move(Each));
  for (auto &[Line, Kernels] : ByLine) {
    Measured.Kernels = std::move(Kernels);
    describeKernels(Measured, Line, Result);
  }
  return Result;
}

static std::string describeUse(const LineUse &Use) {
  std::string Text =
      formatv("{0} live{1}", Use.Live, Use.IsPeak ? ", peak" : "");
  if (const int Spills = Use.SpillStores + Use.SpillLoads)
    Text += formatv(", spills {0} B", Spills);
  return Text;
}

LiveRegisters describePressure(const Explanation &Found, StringRef File) {
  std::vector<const KernelExplanation *> Kernels;
  append_range(Kernels, make_pointer_range(Found.Kernels));
  stable_sort(Kernels, [](const auto *One, const auto *Other) {
    return isHeavier(One->Kernel, Other->Kernel);
  });
  std::map<unsigned, std::vector<std::string>> Summaries, Uses;
  std::map<unsigned, LineUse> Most;
  for (const KernelExplanation *Each : Kernels) {
    const KernelReport &Kernel = Each->Kernel;
    std::set<unsigned> Summarised;
    if (Kernel.Where.File == File)
      Summarised.insert(std::max(Kernel.Where.Line, 1U));
    for (const LineUse &Use : Each->Lines) {
      if (Use.Where.File != File)
        continue;
      if (Use.IsPeak)
        Summarised.insert(Use.Where.Line);
      LineUse &Shown = Most.try_emplace(Use.Where.Line, Use).first->second;
      if (Use.Live > Shown.Live)
        Shown = Use;
      std::string Text =
          formatv("{0}: {1} of {2} registers live at most, in "
                  "{3} instructions",
                  labelOf(Kernel), Use.Live, Each->WithLineInfo.Registers,
                  Use.Instructions);
      if (Each->WithLineInfo.Registers != Kernel.Before->Used.Registers)
        Text += formatv(" (with line information; {0} registers without)",
                        Kernel.Before->Used.Registers);
      if (Uses[Use.Where.Line].size() < MostInstances)
        Uses[Use.Where.Line].push_back(std::move(Text));
    }
    for (const unsigned Line : Summarised)
      if (Summaries[Line].size() < MostInstances)
        Summaries[Line].push_back(summariseInMarkdown(*Each));
  }

  LiveRegisters Result;
  for (const auto &[Line, Texts] : Summaries)
    Result.Hovers.push_back({Line, join(Texts, "\n\n---\n\n")});
  for (const auto &[Line, Use] : Most) {
    const std::string Tooltip = join(Uses[Line], "\n");
    Result.Hints.push_back({Line, describeUse(Use), Tooltip});
    if (!Summaries.contains(Line))
      Result.Hovers.push_back({Line, codeBlock(Tooltip)});
  }
  return Result;
}

/// A pass's summary is a noun phrase, such as "6 chunks in 1 loop".
static std::string describeEdit(const EditEffect &Edit) {
  const StringRef Verb =
      StringSwitch<StringRef>(Edit.Id.Pass)
          .Case("reroll", "re-roll")
          .Case("split", Edit.Id.Variant == "remove" ? "" : "split into")
          .Case("bounds", "use")
          .Case("collapse-index", "write")
          .Case("narrow", "compute")
          .Cases({"const", "restrict", "params", "scope"}, "put")
          .Cases({"shared", "shared-dynamic", "pin"}, "keep")
          .Default("");
  return Verb.empty() ? Edit.Id.Pass + " (" + Edit.Summary + ")"
                      : (Verb + " " + Edit.Summary).str();
}

static Offer describePatch(const Report &Fixed) {
  std::vector<KernelReport> Kernels = Fixed.Kernels;
  stable_sort(Kernels, isHeavier);
  std::ranges::stable_partition(
      Kernels, [](const KernelReport &Each) { return !Each.Edits.empty(); });
  const KernelReport &Shown = Kernels.front();
  std::vector<std::string> Edits;
  for (const KernelReport &Kernel : Kernels)
    for (const EditEffect &Each : Kernel.Edits)
      if (std::string Text = describeEdit(Each); !is_contained(Edits, Text))
        Edits.push_back(std::move(Text));
  std::string Title =
      join(Edits, ", ") + ": " + describeChange(*Shown.Before, *Shown.After);
  Title.front() = toUpper(Title.front());
  if (Kernels.size() > 1)
    Title += " in " + labelOf(Shown);
  const auto Worse = find_if(drop_begin(Kernels), [](const KernelReport &Each) {
    return Each.verdict() == Verdict::Worse;
  });
  if (Worse != Kernels.end())
    Title += "; worse in " + labelOf(*Worse);
  if (Fixed.Classes.contains(Safety::Assumptions))
    Title += "; rests on assumptions";
  if (Fixed.Classes.contains(Safety::Rounding))
    Title += "; changes rounding";
  return {Title, asText(Fixed), "", Fixed.Changes};
}

Offer describeSearch(const Report &Fixed) {
  if (!Fixed.Changes.empty() && Fixed.Errors.empty())
    return describePatch(Fixed);
  SetVector<StringRef> Reasons;
  Reasons.insert_range(concat<const std::string>(Fixed.Errors, Fixed.Skipped));
  for (const KernelReport &Each : Fixed.Kernels)
    if (!Each.Note.empty())
      Reasons.insert(Each.Note);
  return {.Title = "Use fewer registers",
          .Refusal =
              Reasons.empty() ? "nothing to change" : join(Reasons, "; ")};
}

Offer describeRefactoring(const Refactoring &Tried) {
  if (!Tried.Result.Changes.empty())
    return describePatch(Tried.Result);
  Offer Refused = {.Title = Tried.Pass,
                   .Refusal = Tried.Refusal.empty() ? "nothing to change"
                                                    : Tried.Refusal};
  Refused.Title.front() = toUpper(Refused.Title.front());
  return Refused;
}

} // namespace regtrim
