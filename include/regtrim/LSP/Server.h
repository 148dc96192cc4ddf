// The language server only talks. All that compiles or parses runs in worker
// processes, so that a crash costs one answer and cancelling is a signal.
#pragma once

#include "regtrim/Optimize/FixOptions.h"
#include "regtrim/Project/Options.h"

namespace regtrim {

struct ServerOptions {
  Options Common;
  FixOptions Fix;
  /// Starts a process that calls runWorker with these same options.
  std::vector<std::string> WorkerCommand;
  /// The pause in typing after which a file is measured.
  unsigned DelayMilliseconds = 300;
  /// Asking for the code actions in a function starts a search for them.
  bool SearchesAtCursor = true;
};

/// Serves standard input and output. Returns whether the client ended the
/// session with `shutdown`.
llvm::Expected<bool> serveEditor(const ServerOptions &How);

/// Does the job on standard input.
llvm::Error runWorker(const ServerOptions &How);

} // namespace regtrim
