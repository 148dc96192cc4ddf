// The connection to whatever runs kernels: the replayer, or a test's stand-in.
#pragma once

#include "regtrim/Recording/Protocol.h"
#include "regtrim/Support/Child.h"

namespace regtrim {

/// Answers requests, and reports its failures in its replies.
class ReplayBackend {
public:
  virtual ~ReplayBackend() = default;
  virtual ReplayReply ask(const ReplayRequest &Request) = 0;
};

/// The replayer process. It is started on demand, and again after a failure.
class ReplayerProcess : public ReplayBackend {
public:
  explicit ReplayerProcess(std::vector<std::string> Command)
      : Command(std::move(Command)) {}
  ReplayerProcess(const ReplayerProcess &) = delete;
  ~ReplayerProcess() override { stop(); }

  ReplayReply ask(const ReplayRequest &Request) override;

private:
  llvm::Error start();
  void stop();
  ReplayReply exchange(const ReplayRequest &Request);

  std::vector<std::string> Command;
  std::optional<Child> Process;
  int Socket = -1;
};

} // namespace regtrim
