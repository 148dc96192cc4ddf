#pragma once

#include "regtrim/Recording/Protocol.h"
#include "regtrim/Support/Child.h"

namespace regtrim {

/// Whatever answers requests. Its failures are in its replies.
class Player {
public:
  virtual ~Player() = default;
  virtual ReplayReply ask(const ReplayRequest &Request) = 0;
};

/// The replayer process. It is started on demand, and again after a failure.
class ReplayerProcess : public Player {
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
