// Writes the HTML page. Its template gives the table of kernels, which shows
// even where scripts are blocked. The script draws the rest from the JSON.
#include "ExplainWording.h"
#include "ReportJson.h"
#include "ReportText.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Mustache.h"

using namespace llvm;

namespace regtrim {

extern const std::string_view PageTemplate, PageStyle, PageScript;

namespace {

/// Without a `<`, nothing in it can end its script element.
std::string embed(function_ref<void(raw_ostream &)> PrintJson) {
  std::string Json;
  raw_string_ostream Out(Json);
  PrintJson(Out);
  std::string Compact;
  for (const StringRef Line : split(Json, '\n'))
    Compact += join(split(Line.ltrim(), '<'), "\\u003c");
  return Compact;
}

/// A cell that sorts by its last number, and shows a change as `old → new`.
json::Value cellOf(const KernelReport &Kernel,
                   function_ref<int(const Figures &)> Of, StringRef Unit = "") {
  const int First = Of(Kernel.Before ? *Kernel.Before : *Kernel.After);
  const int Last = Kernel.After ? Of(*Kernel.After) : First;
  auto Show = [&](int Number) {
    return Number < 0 ? "?" : itostr(Number) + Unit.str();
  };
  return json::Object{
      {"key", itostr(Last)},
      {"text", (First == Last ? "" : Show(First) + " → ") + Show(Last)}};
}

json::Value rowOf(const KernelReport &Kernel, size_t Number,
                  const KernelExplanation *Explained) {
  json::Array Cells;
  for (const auto Figure : {&KeyFigures::Registers, &KeyFigures::SpillBytes,
                            &KeyFigures::StackBytes, &KeyFigures::Shared})
    Cells.push_back(cellOf(
        Kernel, [&](const Figures &Of) { return keyFiguresOf(Of).*Figure; }));
  auto Percent = [](const Figures &Of) {
    return Of.Resident ? std::lround(100 * Of.Resident->fraction()) : -1;
  };
  Cells.push_back(cellOf(Kernel, Percent, "%"));
  if (Explained)
    Cells.insert(Cells.begin() + 1, cellOf(Kernel, [&](const Figures &) {
                   return Explained->AtPeak ? Explained->AtPeak->Live : -1;
                 }));
  const Figures &Latest = Kernel.After ? *Kernel.After : *Kernel.Before;
  return json::Object{
      {"number", utostr(Number)},
      {"name", asUtf8(Kernel.Name)},
      {"place", asUtf8(displayPath(Kernel.Where.File) + ":" +
                       utostr(Kernel.Where.Line))},
      {"arch", Kernel.Arch},
      {"cells", std::move(Cells)},
      {"limit", Latest.Resident && Latest.Resident->fraction() < 1
                    ? join(Latest.Resident->LimitedBy, ", ")
                    : ""}};
}

/// The lines that the explanations show, by file and by number.
json::Object sourcesOf(const Explanation &Explained) {
  std::map<std::string, std::set<unsigned>> Shown;
  for (const KernelExplanation &Kernel : Explained.Kernels)
    for (const SourceSpan &Each : Kernel.Spans)
      for (unsigned Line = Each.First; Line <= Each.Last; ++Line)
        Shown[Each.File].insert(Line);
  json::Object Files;
  for (const auto &[File, Numbers] : Shown) {
    const std::vector<StringRef> Lines = linesOf(Explained.Texts.at(File));
    json::Object Texts;
    for (const unsigned Line : Numbers)
      if (Line <= Lines.size())
        Texts[utostr(Line)] = asUtf8(Lines[Line - 1]);
    Files[displayPath(File)] = std::move(Texts);
  }
  return Files;
}

json::Array messagesOf(const Report &Result) {
  json::Array Messages;
  auto Add = [&](StringRef Level, const std::string &Text) {
    Messages.push_back(json::Object{{"level", Level}, {"text", asUtf8(Text)}});
  };
  for (const std::string &Each :
       concat<const std::string>(Result.Errors, Result.Skipped))
    Add("error", Each);
  for (const std::string &Each : Result.Warnings)
    Add("warning", Each);
  for (const KernelReport &Kernel : Result.Kernels)
    for (const CompilerMessage &Each :
         (Kernel.After ? Kernel.After : Kernel.Before)->Used.Messages)
      Add("warning", Kernel.Name + " [" + Kernel.Arch + "]: " + Each.inFull());
  std::string Conclusion;
  raw_string_ostream Out(Conclusion);
  printConclusion(Result, Out);
  if (!Conclusion.empty())
    Add("note", StringRef(Conclusion).trim().str());
  return Messages;
}

void printPage(const Report &Result, const Explanation *Explained,
               ExplainDetail Shown, raw_ostream &Out) {
  json::Array Rows, Diffs;
  for (const auto [Number, Kernel] : enumerate(Result.Kernels))
    Rows.push_back(rowOf(Kernel, Number,
                         Explained ? &Explained->Kernels[Number] : nullptr));
  for (const FileChange &Each : Result.Changes)
    Diffs.push_back(sideBySide(Each));
  const json::Value Texts = json::Object{
      {"diffs", std::move(Diffs)},
      {"sources", Explained ? sourcesOf(*Explained) : json::Object()}};
  auto AddToKernel = [&](json::OStream &Json, size_t Number) {
    const std::optional<Figures> &Own = Result.Kernels[Number].Before;
    if (Explained)
      putExplanation(Json, Explained->Kernels[Number], Shown);
    else if (Own && Own->Resident)
      putSteps(Json, Own->Resident->Steps, Own->Resident->MaxWarps);
  };

  const json::Value Data = json::Object{
      {"command", Explained                             ? "explain"
                  : Result.Kind == Report::Command::Fix ? "fix"
                                                        : "report"},
      {"explains", Explained != nullptr},
      {"compiler", asUtf8(Result.Compiler)},
      {"archSource", asUtf8(Result.ArchSource)},
      {"replays", !Result.ReplayDevice.empty()},
      {"device", asUtf8(Result.ReplayDevice)},
      {"messages", messagesOf(Result)},
      {"rows", std::move(Rows)},
      {"style", StringRef(PageStyle)},
      {"script", StringRef(PageScript)},
      {"report",
       embed([&](raw_ostream &Json) { printJson(Result, Json, AddToKernel); })},
      {"texts", embed([&](raw_ostream &Json) { Json << Texts; })}};
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  mustache::MustacheContext Context(Memory, Saver);
  mustache::Template(PageTemplate, Context).render(Data, Out);
}

} // namespace

void printHtml(const Report &Result, raw_ostream &Out) {
  printPage(Result, nullptr, {}, Out);
}

void printHtml(const Explanation &Result, ExplainDetail Shown,
               raw_ostream &Out) {
  printPage(Result.Summary, &Result, Shown, Out);
}

} // namespace regtrim
