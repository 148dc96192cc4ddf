// Sends requests, replies and notifications to the editor.
#pragma once

#include "regtrim/LSP/Framing.h"
#include "llvm/Support/LSP/Protocol.h"

#include <map>

namespace regtrim {

/// The editor: what it can do, and the ways to talk to it.
class Client {
public:
  /// What it said in `initialize`.
  struct Abilities {
    bool RefreshesLenses = false, RefreshesHints = false;
    bool ShowsProgress = false, ShowsDocuments = false;
    bool ChecksVersions = false, ResolvesEdits = false, ShowsDisabled = false;
    bool TakesActions = false; ///< Otherwise it takes only commands.
    bool AppliesEdits = false, ShowsPreferred = false, ShowsMarkdown = false;
    bool ChecksDiagnosticVersions = false;
    bool ShowsPreviews = false; ///< It handles regtrim/preview.
  };
  using Continuation = std::function<void(const llvm::json::Value &)>;

  explicit Client(llvm::raw_ostream &Out) : Out(Out) {}
  void learnAbilities(const llvm::json::Value &Initialize);

  void reply(const llvm::json::Value &Id,
             llvm::Expected<llvm::json::Value> Result);
  void notify(llvm::StringRef Method, llvm::json::Value Params);
  /// \p Then gets the result, which is false after an error.
  void call(llvm::StringRef Method, llvm::json::Value Params,
            Continuation Then = nullptr);
  void takeResponse(const llvm::json::Object &Message);

  void tell(llvm::lsp::MessageType Kind, const llvm::Twine &Text);
  void log(const llvm::Twine &Text);
  /// Has the editor ask again.
  void refreshLenses();
  void refreshHints();

  /// Returns the token, by which the editor may cancel the work.
  std::string beginProgress(const llvm::Twine &Title);
  void reportProgress(const std::string &Token, llvm::StringRef Activity);
  void endProgress(const std::string &Token);

  Abilities Can;

private:
  void send(llvm::json::Object Message);
  void sendProgress(const std::string &Token, llvm::json::Object Value);

  llvm::raw_ostream &Out;
  int64_t Counter = 0;
  std::map<int64_t, Continuation> Awaited;
  /// The work in progress, and whether the editor has accepted its token.
  std::map<std::string, bool> Begun;
};

/// The value at a path of keys, or null.
const llvm::json::Value &valueAt(const llvm::json::Value &Root,
                                 llvm::ArrayRef<llvm::StringRef> Keys);

llvm::Error protocolError(llvm::lsp::ErrorCode Code,
                          const llvm::Twine &Message);

} // namespace regtrim
