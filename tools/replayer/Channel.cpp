#include "Channel.h"

#include <cstdio>
#include <unistd.h>

namespace regtrim {

void send(const ReplayReply &Reply) {
  dprintf(STDIN_FILENO, "%s", encode(Reply).c_str());
}

void abandon(ReplayReply::Failure Kind, const std::string &Message) {
  send({.Failed = Kind, .Message = Message});
  _exit(1);
}

} // namespace regtrim
