// The replayer's side of its socket, which is its standard input.
#pragma once

#include "regtrim/Recording/Protocol.h"

namespace regtrim {

void send(const ReplayReply &Reply);

/// Replies and exits with nothing unwound: freeing anything would wait for a
/// hung kernel, and after a fault the context is of no more use.
[[noreturn]] void abandon(ReplayReply::Failure Kind,
                          const std::string &Message);

} // namespace regtrim
