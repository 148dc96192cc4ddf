// Offers patches as code actions, and previews and applies them.
#pragma once

#include "Scheduler.h"

namespace regtrim {

/// Absent if it is not known yet; the question is then put again.
using Answer = llvm::Expected<std::optional<llvm::json::Value>>;

/// Code actions and commands. An action names its offer and holds no edit, so
/// that the sources can be checked at the moment that it is chosen. Only an
/// editor that can neither resolve an action nor apply an edit gets the edit at
/// once.
class Actions {
public:
  Actions(Client &Editor, Documents &Files, Scheduler &Work,
          std::string PreviewDirectory)
      : Editor(Editor), Files(Files), Work(Work),
        PreviewDirectory(std::move(PreviewDirectory)) {}

  /// \p Line counts from 1, and \p Context is the request's.
  llvm::json::Value list(Document &File, unsigned Line,
                         const llvm::json::Value &Context);
  Answer resolve(const llvm::json::Value &Action);
  Answer execute(const llvm::json::Value &Params, bool IsRepeat);
  /// The document that a command names, or null.
  const Document *subjectOf(const llvm::json::Value &Params);
  /// Stops the work that execute() is waiting for.
  void abandon(const llvm::json::Value &Params);

private:
  struct Checked {
    const Offer *Patch;
    llvm::json::Value Edit;
    std::vector<std::string> Uris; ///< For each of its changes.
  };
  /// Fails unless the offer is for the sources as they are now.
  llvm::Expected<Checked> check(int64_t Number);
  llvm::json::Object actionFor(int64_t Number, const Offer &Patch);
  Answer requestJob(Job::Kind Is, const llvm::json::Value &Where,
                    bool IsRepeat);
  Answer preview(int64_t Number);
  llvm::Error showDiff(int64_t Number, const Offer &Patch,
                       const std::string &Diff);
  llvm::Error apply(int64_t Number);

  Client &Editor;
  Documents &Files;
  Scheduler &Work;
  const std::string PreviewDirectory;
};

} // namespace regtrim
