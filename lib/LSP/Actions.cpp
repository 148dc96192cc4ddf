// Checks that the sources are unchanged before it hands the editor an edit.
#include "Actions.h"

#include "Views.h"
#include "regtrim/LSP/Positions.h"
#include "regtrim/Output/Output.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

using Kind = Job::Kind;
using State = FunctionJob::State;

static constexpr StringLiteral RewriteKind = "refactor.rewrite";
static constexpr StringLiteral QuickFixKind = "quickfix";

static Error outdated() {
  return protocolError(
      lsp::ErrorCode::RequestFailed,
      "the sources have changed since this was measured: ask for "
      "the code actions again");
}

static bool admits(const json::Value &Context, StringRef Offered) {
  const json::Array *Only = valueAt(Context, {"only"}).getAsArray();
  return !Only || Only->empty() || any_of(*Only, [&](const json::Value &Each) {
    return Offered.starts_with(Each.getAsString().value_or("?"));
  });
}

json::Object Actions::actionFor(int64_t Number, const Offer &Patch) {
  json::Object Action{{"title", asUtf8(Patch.Title)}, {"kind", RewriteKind}};
  const bool Edits = !Editor.Can.ShowsPreviews;
  if (!Patch.Refusal.empty())
    Action["disabled"] = json::Object{{"reason", asUtf8(Patch.Refusal)}};
  else if (Edits && Editor.Can.ResolvesEdits && Editor.Can.TakesActions)
    Action["data"] = json::Object{{"offer", Number}};
  else if (Edits && Editor.Can.AppliesEdits)
    Action["command"] = commandOnOffer(Patch.Title, ApplyCommand, Number);
  else if (auto Found = Edits && Editor.Can.TakesActions
                            ? expectedToOptional(check(Number))
                            : std::nullopt)
    Action["edit"] = std::move(Found->Edit);
  else
    Action["command"] = commandOnOffer(Patch.Title, PreviewCommand, Number);
  return Action;
}

json::Value Actions::list(Document &File, unsigned Line,
                          const json::Value &Context) {
  json::Array All;
  if (!admits(Context, RewriteKind) && !admits(Context, QuickFixKind))
    return All;
  for (Document &Each : make_second_range(Files.Open))
    Each.Cursor.reset();
  File.Cursor = Line;

  const FunctionInFile *Function = File.functionAt(Line);
  if (!Function)
    return All;
  const bool HasDiagnostic =
      any_of(File.Figures.Diagnostics, [&](const LineDiagnostic &Each) {
        return Each.Line == Function->FirstLine;
      });
  for (const Kind Is : {Kind::Search, Kind::Refactor}) {
    const bool IsSearch = Is == Kind::Search;
    const StringRef Class =
        IsSearch && HasDiagnostic && admits(Context, QuickFixKind)
            ? QuickFixKind
            : RewriteKind;
    if ((IsSearch && !Function->IsKernel) || !admits(Context, Class))
      continue;
    auto AddCommand = [&](json::Value Command) {
      const json::Value Title = valueAt(Command, {"title"});
      All.push_back(json::Object{
          {"title", Title}, {"kind", Class}, {"command", std::move(Command)}});
    };
    // A copy, since check() drops the offers if the sources have changed.
    const FunctionJob Known = File.FunctionJobs[{Function->Id, Is}];
    for (const auto &[Number, Patch] : Known.Offers) {
      if (!Patch.Refusal.empty() && !Editor.Can.ShowsDisabled)
        continue;
      json::Object Action = actionFor(Number, Patch);
      Action["kind"] = Class;
      if (Editor.Can.ShowsPreferred)
        Action["isPreferred"] = IsSearch && Patch.Refusal.empty();
      All.push_back(std::move(Action));
      if (Patch.Refusal.empty() && !Editor.Can.ShowsPreviews &&
          Editor.Can.ShowsDocuments)
        AddCommand(
            commandOnOffer("Preview: " + Patch.Title, PreviewCommand, Number));
    }
    if (Known.Is != State::Done)
      AddCommand(commandAtLine((IsSearch ? "Search for fewer registers in "
                                         : "Measure the refactorings of ") +
                                   Function->Name,
                               IsSearch ? SearchCommand : RefactorCommand, File,
                               Line));
  }
  if (Editor.Can.TakesActions)
    return All;
  json::Array Commands;
  for (const json::Value &Each : All)
    if (const json::Value &Command = valueAt(Each, {"command"});
        Command != nullptr)
      Commands.push_back(Command);
  return Commands;
}

Expected<Actions::Checked> Actions::check(int64_t Number) {
  auto Find = [&]() -> std::pair<Document *, const Offer *> {
    for (Document &File : make_second_range(Files.Open))
      for (const FunctionJob &Each : make_second_range(File.FunctionJobs))
        if (const auto Found = Each.Offers.find(Number);
            Found != Each.Offers.end() && Found->second.Refusal.empty())
          return {&File, &Found->second};
    return {};
  };
  const auto [Owner, Patch] = Find();
  if (!Owner || !Work.confirm(*Owner))
    return outdated();

  json::Array Versioned;
  json::Object Plain;
  std::vector<std::string> Uris;
  for (const FileChange &Each : Patch->Changes) {
    const Document *Holder = Files.holderOf(Each.File, *Owner);
    if (Holder ? Holder->Text != Each.Before
               : expectedToOptional(readFile(Each.File)) != Each.Before)
      return outdated();
    auto Edits = editsBetween(Each.Before, Each.After);
    if (!Edits)
      return failure("cannot edit '{0}': {1}", displayPath(Each.File),
                     toString(Edits.takeError()));
    auto Closed = lsp::URIForFile::fromFile(Each.File);
    if (!Closed)
      return Closed.takeError();
    Uris.push_back(Holder ? Holder->Uri : Closed->uri().str());
    Plain[Uris.back()] = *Edits;
    Versioned.push_back(json::Object{
        {"textDocument",
         json::Object{{"uri", Uris.back()},
                      {"version", Holder ? json::Value(Holder->Version)
                                         : json::Value(nullptr)}}},
        {"edits", *Edits}});
  }
  return Checked{Patch,
                 Editor.Can.ChecksVersions
                     ? json::Object{{"documentChanges", std::move(Versioned)}}
                     : json::Object{{"changes", std::move(Plain)}},
                 std::move(Uris)};
}

Answer Actions::resolve(const json::Value &Action) {
  const auto Number = valueAt(Action, {"data", "offer"}).getAsInteger();
  if (!Number)
    return Action;
  auto Found = check(*Number);
  if (!Found)
    return Found.takeError();
  json::Value Resolved = Action;
  (*Resolved.getAsObject())["edit"] = std::move(Found->Edit);
  return Resolved;
}

Error Actions::apply(int64_t Number) {
  if (!Editor.Can.AppliesEdits)
    return failure("this editor does not let a server apply edits");
  auto Found = check(Number);
  if (!Found)
    return Found.takeError();
  Editor.call("workspace/applyEdit",
              json::Object{{"label", asUtf8(Found->Patch->Title)},
                           {"edit", std::move(Found->Edit)}},
              [this](const json::Value &Result) {
                if (valueAt(Result, {"applied"}) != true)
                  Editor.tell(lsp::MessageType::Warning,
                              "the editor did not apply the patch");
              });
  return Error::success();
}

/// For an editor that knows nothing of regtrim.
Error Actions::showDiff(int64_t Number, const Offer &Patch,
                        const std::string &Diff) {
  const std::string Path =
      PreviewDirectory + "/regtrim-" + itostr(Number) + ".diff";
  if (Error Failed = replaceFile(Path, Patch.Summary + "\n" + Diff))
    return Failed;
  auto Uri = lsp::URIForFile::fromFile(Path);
  if (!Uri)
    return Uri.takeError();
  if (Editor.Can.ShowsDocuments)
    Editor.call("window/showDocument",
                json::Object{{"uri", *Uri}, {"takeFocus", true}});
  if (!Editor.Can.AppliesEdits) {
    Editor.tell(lsp::MessageType::Info,
                Patch.Title + ". The patch is in " + Path);
    return Error::success();
  }
  Editor.call(
      "window/showMessageRequest",
      json::Object{{"type", static_cast<int>(lsp::MessageType::Info)},
                   {"message", asUtf8(Patch.Title)},
                   {"actions", json::Array{json::Object{{"title", "Apply"}}}}},
      [this, Number](const json::Value &Chosen) {
        if (valueAt(Chosen, {"title"}) == "Apply")
          if (Error Failed = apply(Number))
            Editor.tell(lsp::MessageType::Error, toString(std::move(Failed)));
      });
  return Error::success();
}

Answer Actions::preview(int64_t Number) {
  auto Found = check(Number);
  if (!Found)
    return Found.takeError();
  const Offer &Patch = *Found->Patch;
  std::string Diff;
  raw_string_ostream Out(Diff);
  printPatch(Patch.Changes, Out);
  json::Array Sides;
  for (const auto [Uri, Each] : zip(Found->Uris, Patch.Changes))
    Sides.push_back(
        json::Object{{"uri", Uri},
                     {"before", asUtf8(withoutByteOrderMark(Each.Before))},
                     {"after", asUtf8(withoutByteOrderMark(Each.After))}});
  json::Value Preview = json::Object{{"offer", Number},
                                     {"title", asUtf8(Patch.Title)},
                                     {"summary", asUtf8(Patch.Summary)},
                                     {"diff", asUtf8(Diff)},
                                     {"files", std::move(Sides)}};
  if (Editor.Can.ShowsPreviews)
    Editor.notify("regtrim/preview", Preview);
  else if (Error Failed = showDiff(Number, Patch, Diff))
    return Failed;
  return Preview;
}

static std::pair<Document *, const FunctionInFile *>
locate(Documents &Files, const json::Value &Where) {
  Document *File =
      Files.find(valueAt(Where, {"uri"}).getAsString().value_or(""));
  const int64_t Line = valueAt(Where, {"line"}).getAsInteger().value_or(-1);
  return {File, File && Line >= 0 && Line < INT_MAX
                    ? File->functionAt(static_cast<unsigned>(Line) + 1)
                    : nullptr};
}

Answer Actions::requestJob(Kind Is, const json::Value &Where, bool IsRepeat) {
  const auto [File, Function] = locate(Files, Where);
  if (!File)
    return protocolError(lsp::ErrorCode::InvalidParams,
                         "that file is not open");
  if (!IsRepeat)
    Work.resume(*File);
  if (File->awaitsProject())
    return std::nullopt;
  if (!File->IsCurrent || !File->Figures.IsWhole)
    return failure("the file could not be measured");
  if (!Function || (Is == Kind::Search && !Function->IsKernel))
    return failure("regtrim edits no {0} at that line",
                   Is == Kind::Search ? "kernel" : "device function");
  FunctionJob &Known = File->FunctionJobs[{Function->Id, Is}];
  if (Known.Is == State::Cancelled && IsRepeat)
    return protocolError(lsp::ErrorCode::RequestCancelled, "cancelled");
  const auto Usable =
      count_if(make_second_range(Known.Offers),
               [](const Offer &Each) { return Each.Refusal.empty(); });
  // A worker may have crashed, and the cache makes a second try short.
  if (Known.Is == State::Unasked || Known.Is == State::Cancelled ||
      (Known.Is == State::Done && !Usable && !IsRepeat))
    Known.Is = State::Requested;
  Known.IsAwaited = true;
  if (Known.Is != State::Done)
    return std::nullopt;

  if (Is == Kind::Search && Usable)
    return preview(Known.Offers.begin()->first);
  if (Usable)
    Editor.tell(lsp::MessageType::Info,
                formatv("the code actions of {0} now have {1} refactoring{2}",
                        Function->Name, Usable, Usable == 1 ? "" : "s"));
  else
    Editor.tell(lsp::MessageType::Info,
                "no patch for " + Function->Name + ": " +
                    (Known.Offers.empty()
                         ? "no pass applies"
                         : Known.Offers.begin()->second.Refusal));
  return json::Value(nullptr);
}

static const json::Value &argumentOf(const json::Value &Params) {
  const json::Value &All = valueAt(Params, {"arguments"});
  const json::Array *List = All.getAsArray();
  return List && !List->empty() ? List->front() : All;
}

Answer Actions::execute(const json::Value &Params, bool IsRepeat) {
  const json::Value &Command = valueAt(Params, {"command"});
  const json::Value &Argument = argumentOf(Params);
  if (Command == SearchCommand || Command == RefactorCommand)
    return requestJob(Command == SearchCommand ? Kind::Search : Kind::Refactor,
                      Argument, IsRepeat);
  const auto Number = valueAt(Argument, {"offer"}).getAsInteger();
  if (!Number || (Command != PreviewCommand && Command != ApplyCommand))
    return protocolError(lsp::ErrorCode::InvalidParams,
                         "no such command, or not its argument");
  if (Command == PreviewCommand)
    return preview(*Number);
  if (Error Failed = apply(*Number))
    return Failed;
  return json::Value(nullptr);
}

const Document *Actions::subjectOf(const json::Value &Params) {
  return locate(Files, argumentOf(Params)).first;
}

void Actions::abandon(const json::Value &Params) {
  if (const auto [File, Function] = locate(Files, argumentOf(Params)); Function)
    Work.cancel(*File, Function->Id,
                valueAt(Params, {"command"}) == SearchCommand ? Kind::Search
                                                              : Kind::Refactor);
}

} // namespace regtrim
