// The replayer's side of its socket, which is its standard input.
#pragma once

#include "regtrim/Recording/Protocol.h"

#include <cstdio>
#include <unistd.h>

namespace regtrim {

inline void send(const ReplayReply &Reply) {
  dprintf(STDIN_FILENO, "%s", encode(Reply).c_str());
}

/// Replies and exits with nothing unwound: freeing anything would wait for a
/// hung kernel, and after a fault the context is of no more use.
[[noreturn]] inline void replyAndExit(ReplayReply::Failure Kind,
                                      const std::string &Message) {
  send({.Failed = Kind, .Message = Message});
  _exit(1);
}

} // namespace regtrim
