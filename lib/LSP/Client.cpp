// Writes JSON-RPC messages, and matches responses with their requests.
#include "Client.h"

#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

const json::Value &valueAt(const json::Value &Root, ArrayRef<StringRef> Keys) {
  static const json::Value Null = nullptr;
  const json::Value *Found = &Root;
  for (const StringRef Key : Keys) {
    const json::Object *Members = Found->getAsObject();
    Found = Members ? Members->get(Key) : nullptr;
    if (!Found)
      return Null;
  }
  return *Found;
}

Error protocolError(lsp::ErrorCode Code, const Twine &Message) {
  return make_error<lsp::LSPError>(Message.str(), Code);
}

void Client::learnAbilities(const json::Value &Initialize) {
  const json::Value &All = valueAt(Initialize, {"capabilities"});
  auto Has = [&](ArrayRef<StringRef> Keys) {
    return valueAt(All, Keys) == true;
  };
  const json::Array *Resolved = valueAt(All, {"textDocument", "codeAction",
                                              "resolveSupport", "properties"})
                                    .getAsArray();
  const json::Array *Formats =
      valueAt(All, {"textDocument", "hover", "contentFormat"}).getAsArray();
  Can = {
      .RefreshesLenses = Has({"workspace", "codeLens", "refreshSupport"}),
      .RefreshesHints = Has({"workspace", "inlayHint", "refreshSupport"}),
      .ShowsProgress = Has({"window", "workDoneProgress"}),
      .ShowsDocuments = Has({"window", "showDocument", "support"}),
      .ChecksVersions = Has({"workspace", "workspaceEdit", "documentChanges"}),
      .ResolvesEdits = Has({"textDocument", "codeAction", "dataSupport"}) &&
                       Resolved && is_contained(*Resolved, "edit"),
      .ShowsDisabled = Has({"textDocument", "codeAction", "disabledSupport"}),
      .TakesActions = valueAt(All, {"textDocument", "codeAction",
                                    "codeActionLiteralSupport"}) != nullptr,
      .AppliesEdits = Has({"workspace", "applyEdit"}),
      .ShowsPreferred =
          Has({"textDocument", "codeAction", "isPreferredSupport"}),
      // The editor lists the format that it prefers first.
      .ShowsMarkdown =
          Formats && !Formats->empty() && Formats->front() == "markdown",
      .ChecksDiagnosticVersions =
          Has({"textDocument", "publishDiagnostics", "versionSupport"}),
      .ShowsPreviews =
          valueAt(Initialize, {"initializationOptions", "preview"}) == true};
}

void Client::send(json::Object Message) {
  Message["jsonrpc"] = "2.0";
  std::string Body;
  raw_string_ostream(Body) << json::Value(std::move(Message));
  Out << "Content-Length: " << Body.size() << "\r\n\r\n" << Body;
  Out.flush();
}

void Client::reply(const json::Value &Id, Expected<json::Value> Result) {
  if (Result)
    return send(json::Object{{"id", Id}, {"result", std::move(*Result)}});
  auto Fail = [&](lsp::ErrorCode Code, StringRef Message) {
    send(json::Object{{"id", Id},
                      {"error", json::Object{{"code", static_cast<int>(Code)},
                                             {"message", asUtf8(Message)}}}});
  };
  handleAllErrors(
      Result.takeError(),
      [&](const lsp::LSPError &Known) { Fail(Known.code, Known.message); },
      [&](const ErrorInfoBase &Other) {
        Fail(lsp::ErrorCode::RequestFailed, Other.message());
      });
}

void Client::notify(StringRef Method, json::Value Params) {
  send(json::Object{{"method", Method}, {"params", std::move(Params)}});
}

void Client::call(StringRef Method, json::Value Params, Continuation Then) {
  json::Object Message{{"id", ++Counter}, {"method", Method}};
  if (Params != nullptr)
    Message["params"] = std::move(Params);
  if (Then)
    Awaited[Counter] = std::move(Then);
  send(std::move(Message));
}

void Client::takeResponse(const json::Object &Message) {
  const auto Entry = Awaited.extract(Message.getInteger("id").value_or(0));
  const json::Value *Result = Message.get("result");
  if (Entry)
    Entry.mapped()(Result && !Message.get("error") ? *Result : false);
}

void Client::tell(lsp::MessageType Kind, const Twine &Text) {
  notify("window/showMessage",
         json::Object{{"type", static_cast<int>(Kind)},
                      {"message", asUtf8(("regtrim: " + Text).str())}});
}

void Client::log(const Twine &Text) {
  notify("window/logMessage",
         json::Object{{"type", static_cast<int>(lsp::MessageType::Log)},
                      {"message", asUtf8(Text.str())}});
}

void Client::refreshLenses() {
  if (Can.RefreshesLenses)
    call("workspace/codeLens/refresh", nullptr);
}

void Client::refreshHints() {
  if (Can.RefreshesHints)
    call("workspace/inlayHint/refresh", nullptr);
}

void Client::sendProgress(const std::string &Token, json::Object Value) {
  notify("$/progress",
         json::Object{{"token", Token}, {"value", std::move(Value)}});
}

std::string Client::beginProgress(const Twine &Title) {
  std::string Token = "regtrim-" + itostr(++Counter);
  if (!Can.ShowsProgress)
    return Token;
  Begun[Token] = false;
  call("window/workDoneProgress/create", json::Object{{"token", Token}},
       [this, Token, Text = asUtf8(Title.str())](const json::Value &Result) {
         if (Result == false)
           return;
         sendProgress(Token, json::Object{{"kind", "begin"},
                                          {"title", Text},
                                          {"cancellable", true}});
         if (Begun.contains(Token))
           Begun[Token] = true;
         else
           sendProgress(Token, json::Object{{"kind", "end"}});
       });
  return Token;
}

void Client::reportProgress(const std::string &Token, StringRef Activity) {
  if (Begun.contains(Token) && Begun[Token])
    sendProgress(
        Token, json::Object{{"kind", "report"}, {"message", asUtf8(Activity)}});
}

void Client::endProgress(const std::string &Token) {
  if (const auto Entry = Begun.extract(Token); Entry && Entry.mapped())
    sendProgress(Token, json::Object{{"kind", "end"}});
}

} // namespace regtrim
