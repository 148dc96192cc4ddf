// Builds lenses, hints, hovers and diagnostics.
#include "Views.h"

#include "regtrim/LSP/Positions.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

static json::Value command(StringRef Title, StringRef Command,
                           json::Object Argument) {
  return json::Object{{"title", asUtf8(Title)},
                      {"command", Command},
                      {"arguments", json::Array{std::move(Argument)}}};
}

json::Value commandAtLine(StringRef Title, StringRef Command,
                          const Document &File, unsigned Line) {
  return command(Title, Command,
                 json::Object{{"uri", File.Uri}, {"line", Line - 1}});
}

json::Value commandOnOffer(StringRef Title, StringRef Command, int64_t Number) {
  return command(Title, Command, json::Object{{"offer", Number}});
}

static int indexOf(unsigned Line) { return static_cast<int>(Line) - 1; }

json::Value lensesOf(const Document &File) {
  const LineTable Lines(File.Text);
  json::Array Lenses;
  auto Add = [&](unsigned Line, json::Value Command) {
    Lenses.push_back(
        json::Object{{"range", Lines.rangeInLine(indexOf(Line), "")},
                     {"command", std::move(Command)}});
  };
  for (const auto &[Line, Title] : File.Figures.Lenses)
    Add(Line, commandAtLine(File.IsCurrent ? Title : "out of date: " + Title,
                            SearchCommand, File, Line));
  for (const FunctionInFile &Each : File.Figures.Functions)
    if (const auto Found = File.FunctionJobs.find({Each.Id, Job::Kind::Search});
        Found != File.FunctionJobs.end())
      for (const auto &[Number, Patch] : Found->second.Offers)
        if (Patch.Refusal.empty())
          Add(Each.FirstLine,
              commandOnOffer(Patch.Title, PreviewCommand, Number));
  return Lenses;
}

json::Value hintsOf(const Document &File, lsp::Range Shown) {
  const LineTable Lines(File.Text);
  json::Array Hints;
  for (const Hint &Each : File.Live.Hints) {
    const int Line = indexOf(Each.Line);
    if (Shown.start.line <= Line && Line <= Shown.end.line)
      Hints.push_back(
          json::Object{{"position", Lines.rangeOf(Lines.line(Line)).end},
                       {"label", Each.Label},
                       {"tooltip", asUtf8(Each.Tooltip)},
                       {"paddingLeft", true}});
  }
  return Hints;
}

/// Undoes the only Markdown that hovers have: indented code, bold names and
/// numbered characters.
static std::string asPlainText(StringRef Markdown) {
  std::string Text;
  for (StringRef Line : split(Markdown.rtrim(), '\n')) {
    if (Line.consume_front("    "))
      Text += std::exchange(Line, "");
    while (!Line.empty())
      if (unsigned Code = 0;
          Line.consume_front("&#") && !Line.consumeInteger(10, Code)) {
        Text += static_cast<char>(Code);
        Line.consume_front(";");
      } else if (!Line.consume_front("**")) {
        Text += Line.take_front();
        Line = Line.substr(1);
      }
    Text += '\n';
  }
  return Text;
}

json::Value hoverOf(const Document &File, lsp::Position Where,
                    const Client::Abilities &Can) {
  if (!File.IsCurrent)
    return nullptr;
  for (const LineText &Each :
       concat<const LineText>(File.Live.Hovers, File.Figures.Hovers))
    if (indexOf(Each.Line) == Where.line)
      return json::Object{
          {"contents",
           json::Object{
               {"kind", Can.ShowsMarkdown ? "markdown" : "plaintext"},
               {"value", asUtf8(Can.ShowsMarkdown ? Each.Text
                                                  : asPlainText(Each.Text))}}}};
  return nullptr;
}

void publishDiagnostics(Client &Editor, const Document &File) {
  using Level = lsp::DiagnosticSeverity;
  const LineTable Lines(File.Text);
  json::Array All;
  for (const LineDiagnostic &Each : File.Figures.Diagnostics)
    All.push_back(json::Object{
        {"range", Lines.rangeInLine(indexOf(Each.Line), Each.Word)},
        {"severity",
         static_cast<int>(Each.Level == Severity::Error ? Level::Error
                          : Each.Level == Severity::Warning
                              ? Level::Warning
                              : Level::Information)},
        {"source", "regtrim"},
        {"code", Each.Code},
        {"message", asUtf8(Each.Message)}});
  json::Object Params{{"uri", File.Uri}, {"diagnostics", std::move(All)}};
  if (Editor.Can.ChecksDiagnosticVersions)
    Params["version"] = File.Version;
  Editor.notify("textDocument/publishDiagnostics", std::move(Params));
}

} // namespace regtrim
