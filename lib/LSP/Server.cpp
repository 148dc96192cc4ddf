// The server's loop, which waits for the editor and for the workers.
#include "regtrim/LSP/Server.h"

#include "Actions.h"
#include "Views.h"
#include "regtrim/LSP/Positions.h"
#include "regtrim/Support/Files.h"

#include <poll.h>
#include <unistd.h>

using namespace llvm;

namespace regtrim {
namespace {

using lsp::ErrorCode;

template <typename T> std::optional<T> decode(const json::Value &Raw) {
  T Value;
  json::Path::Root Errors;
  return fromJSON(Raw, Value, Errors) ? std::optional(Value) : std::nullopt;
}

json::Value capabilities(const Client::Abilities &Can) {
  using json::Array, json::Object;
  // Whole texts, so that a message that is lost spoils no later version.
  const int Full = static_cast<int>(lsp::TextDocumentSyncKind::Full);
  return Object{{"textDocumentSync",
                 Object{{"openClose", true}, {"change", Full}, {"save", true}}},
                {"codeLensProvider", Object{{"resolveProvider", false}}},
                {"inlayHintProvider", true},
                {"hoverProvider", true},
                {"codeActionProvider",
                 Can.TakesActions ? json::Value(Object{
                                        {"codeActionKinds",
                                         Array{"quickfix", "refactor.rewrite"}},
                                        {"resolveProvider", true}})
                                  : true},
                {"executeCommandProvider",
                 Object{{"commands", Array{SearchCommand, RefactorCommand,
                                           PreviewCommand, ApplyCommand}}}}};
}

/// Absent if \p Changes is malformed.
std::optional<std::string> changedText(std::string Text,
                                       const json::Value &Changes) {
  if (!Changes.getAsArray())
    return std::nullopt;
  for (const json::Value &Each : *Changes.getAsArray()) {
    const auto New = valueAt(Each, {"text"}).getAsString();
    const json::Value &Where = valueAt(Each, {"range"});
    const auto Part = decode<lsp::Range>(Where);
    if (!New || (Where != nullptr && !Part))
      return std::nullopt;
    const LineTable Lines(Text);
    const size_t Begin = Part ? Lines.offsetOf(Part->start) : 0;
    const size_t End = Part ? Lines.offsetOf(Part->end) : Text.size();
    if (End < Begin)
      return std::nullopt;
    Text.replace(Begin, End - Begin, *New);
  }
  return Text;
}

class Server {
public:
  Server(const ServerOptions &How, const ScratchDirectory &Precompiled,
         const ScratchDirectory &Previews)
      : Work(How, Editor, Files, Precompiled.path("")),
        CodeActions(Editor, Files, Work, realPath(Previews.path(""))) {}

  bool run() {
    while (!HasExited) {
      const Clock::time_point Wake = Work.advance();
      // What is waited for may have to be started.
      if (!retryPending())
        awaitInput(Wake);
    }
    return IsShutDown;
  }

private:
  struct Request {
    json::Value Id;
    std::string Method;
    json::Value Params;
    /// Of the document that a command is for, when it was given.
    std::optional<int64_t> Version = std::nullopt;
    bool IsRepeat = false;
  };

  void awaitInput(Clock::time_point Wake) {
    std::vector<pollfd> Watched = {{STDIN_FILENO, POLLIN, 0}};
    for (const int Each : Work.descriptors())
      Watched.push_back({Each, POLLIN, 0});
    const auto Wait =
        std::chrono::ceil<std::chrono::milliseconds>(Wake - Clock::now());
    if (poll(Watched.data(), Watched.size(),
             static_cast<int>(std::max<int64_t>(Wait.count(), 0))) <= 0)
      return;
    // The editor comes first: what it says may invalidate a result.
    if (std::string Bytes; Watched.front().revents) {
      HasExited = !readSome(STDIN_FILENO, Bytes);
      Reader.feed(Bytes);
      for (auto Body = Reader.next(); Body && !HasExited; Body = Reader.next())
        dispatch(*Body);
    }
    for (const pollfd &Each : drop_begin(Watched))
      if (Each.revents)
        Work.receive(Each.fd);
    retryPending();
  }

  void dispatch(StringRef Body) {
    auto Message = parseMessage(Body);
    if (!Message)
      return Editor.reply(
          nullptr,
          protocolError(ErrorCode::ParseError, toString(Message.takeError())));
    json::Object *Keys = Message->getAsObject();
    const auto Method = valueAt(*Message, {"method"}).getAsString();
    const json::Value &Id = valueAt(*Message, {"id"});
    const bool HasId = Id.getAsNumber() || Id.getAsString();
    const json::Value &Params = valueAt(*Message, {"params"});
    if (Keys && !Method && (Keys->get("result") || Keys->get("error")))
      Editor.takeResponse(*Keys);
    else if (!Method || (!HasId && Keys->get("id")))
      Editor.reply(
          HasId ? Id : nullptr,
          protocolError(ErrorCode::InvalidRequest, "that is no request"));
    else if (!HasId)
      notice(*Method, Params);
    else if (Request Next = {Id, Method->str(), Params}; !tryToAnswer(Next))
      Pending.push_back(std::move(Next));
  }

  /// Returns whether it was answered.
  bool tryToAnswer(Request &Asked) {
    Answer Result = answer(Asked);
    Asked.IsRepeat = true;
    if (Result && !*Result)
      return false;
    if (Result)
      Editor.reply(Asked.Id, std::move(**Result));
    else
      Editor.reply(Asked.Id, Result.takeError());
    return true;
  }

  /// Returns whether any was answered.
  bool retryPending() {
    return Pending.remove_if([&](Request &Each) { return tryToAnswer(Each); });
  }

  Answer answer(Request &Asked) {
    const StringRef Method = Asked.Method;
    if (IsShutDown || (IsInitialized && Method == "initialize"))
      return protocolError(ErrorCode::InvalidRequest,
                           IsShutDown ? "the server has shut down"
                                      : "the server is initialized");
    if (Method == "initialize") {
      IsInitialized = true;
      Editor.learnAbilities(Asked.Params);
      return json::Object{{"capabilities", capabilities(Editor.Can)},
                          {"serverInfo", json::Object{{"name", "regtrim"}}}};
    }
    if (!IsInitialized)
      return protocolError(ErrorCode::ServerNotInitialized,
                           "initialize comes first");
    if (Method == "shutdown") {
      IsShutDown = true;
      for (const auto &[Uri, File] : std::exchange(Files.Open, {}))
        Work.closed(Uri, /*WasSaved=*/true);
      return json::Value(nullptr);
    }
    if (Method == "codeAction/resolve")
      return CodeActions.resolve(Asked.Params);
    if (Method == "workspace/executeCommand")
      return execute(Asked);
    if (is_contained({"textDocument/codeLens", "textDocument/inlayHint",
                      "textDocument/hover", "textDocument/codeAction"},
                     Method))
      return answerAbout(Method.split('/').second, Asked.Params);
    return protocolError(ErrorCode::MethodNotFound, "unknown method " + Method);
  }

  Answer execute(Request &Asked) {
    // Its line would mean another function.
    if (const Document *File = CodeActions.subjectOf(Asked.Params);
        File &&
        std::exchange(Asked.Version, File->Version).value_or(File->Version) !=
            File->Version)
      return protocolError(ErrorCode::ContentModified, "the file has changed");
    return CodeActions.execute(Asked.Params, Asked.IsRepeat);
  }

  Document *documentOf(const json::Value &Params) {
    return Files.find(
        valueAt(Params, {"textDocument", "uri"}).getAsString().value_or(""));
  }

  /// An editor that cannot be told to ask again gets its answer late.
  Answer answerAbout(StringRef Topic, const json::Value &Params) {
    Document *File = documentOf(Params);
    if (!valueAt(Params, {"textDocument", "uri"}).getAsString())
      return protocolError(ErrorCode::InvalidParams, "no file is named");
    // An editor may ask about a file that it has not opened.
    if (!File)
      return json::Value(nullptr);
    if (Topic == "codeLens")
      return File->awaitsLenses() && !Editor.Can.RefreshesLenses
                 ? Answer(std::nullopt)
                 : lensesOf(*File);
    const auto Point = decode<lsp::Position>(valueAt(Params, {"position"}));
    const auto Part = decode<lsp::Range>(valueAt(Params, {"range"}));
    if (Topic == "hover" ? !Point : !Part)
      return protocolError(ErrorCode::InvalidParams, "no position in the file");
    if (Topic == "hover")
      return hoverOf(*File, *Point, Editor.Can);
    if (Topic == "inlayHint")
      return File->Due && !Editor.Can.RefreshesHints ? Answer(std::nullopt)
                                                     : hintsOf(*File, *Part);
    return CodeActions.list(*File, static_cast<unsigned>(Part->start.line) + 1,
                            valueAt(Params, {"context"}));
  }

  void notice(StringRef Method, const json::Value &Params) {
    HasExited |= Method == "exit";
    if (!IsInitialized || IsShutDown)
      return;
    Document *File = documentOf(Params);
    if (Method == "$/cancelRequest")
      cancel(valueAt(Params, {"id"}));
    else if (Method == "window/workDoneProgress/cancel")
      Work.cancel(valueAt(Params, {"token"}).getAsString().value_or(""));
    else if (Method == "textDocument/didOpen")
      open(valueAt(Params, {"textDocument"}));
    else if (File && Method == "textDocument/didChange")
      change(*File, Params);
    else if (File && Method == "textDocument/didSave")
      Work.saved(*File);
    else if (File && Method == "textDocument/didClose")
      close(*File);
  }

  void cancel(const json::Value &Id) {
    Pending.remove_if([&](const Request &Each) {
      if (Each.Id != Id)
        return false;
      CodeActions.abandon(Each.Params);
      Editor.reply(Id, protocolError(ErrorCode::RequestCancelled, "cancelled"));
      return true;
    });
  }

  void open(const json::Value &Item) {
    const auto Uri = valueAt(Item, {"uri"}).getAsString();
    const auto Text = valueAt(Item, {"text"}).getAsString();
    if (!Uri || !Text)
      return Editor.log("a didOpen has no URI or no text");
    const auto Parsed = expectedToOptional(lsp::URIForFile::fromURI(*Uri));
    const StringRef Language =
        valueAt(Item, {"languageId"}).getAsString().value_or("");
    Document &File = Files.Open[Uri->str()] = {
        .Uri = Uri->str(),
        .Spelled = Parsed ? Parsed->file().str() : "",
        .IsCuda = Language.starts_with("cuda"),
        .Text = Text->str(),
        .Version = valueAt(Item, {"version"}).getAsInteger().value_or(0),
        .Touched = Clock::now()};
    Work.opened(File);
  }

  void change(Document &File, const json::Value &Params) {
    auto Text = changedText(File.Text, valueAt(Params, {"contentChanges"}));
    // The version stays behind, so an editor refuses any edit until the next.
    if (Text) {
      File.Version = valueAt(Params, {"textDocument", "version"})
                         .getAsInteger()
                         .value_or(File.Version + 1);
      File.replaceText(std::move(*Text));
    } else {
      Editor.log("a didChange is malformed");
    }
    Work.changed(File);
  }

  void close(Document &File) {
    File.Figures.Diagnostics.clear();
    publishDiagnostics(Editor, File);
    const bool WasSaved = expectedToOptional(readFile(File.Path)) == File.Text;
    const std::string Uri = File.Uri;
    Files.Open.erase(Uri);
    Work.closed(Uri, WasSaved);
  }

  MessageReader Reader;
  Client Editor = Client(outs());
  Documents Files;
  Scheduler Work;
  Actions CodeActions;
  std::list<Request> Pending;
  bool IsInitialized = false, IsShutDown = false, HasExited = false;
};

} // namespace

Expected<bool> serveEditor(const ServerOptions &How) {
  auto Precompiled = ScratchDirectory::create();
  if (!Precompiled)
    return Precompiled.takeError();
  auto Previews = ScratchDirectory::create();
  if (!Previews)
    return Previews.takeError();
  return Server(How, *Precompiled, *Previews).run();
}

} // namespace regtrim
