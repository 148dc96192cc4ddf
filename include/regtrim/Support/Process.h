// Runs a tool to its end, and collects what it prints.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <map>
#include <string>

namespace regtrim {

struct ProcessResult {
  bool Succeeded = false;
  std::string Output;
  std::string Messages; ///< Standard error.
  double Seconds = 0;
};

/// Runs \p Command, which no shell interprets, in \p Directory if there is one.
/// Fails only if the program cannot be started, is killed, runs out of disk
/// space, or outlasts \p MostSeconds, unless that is 0; any other unsuccessful
/// exit is a result. It has a $TMPDIR of its own, which goes when it ends, and
/// neither it nor what it starts outlives regtrim. \p Environment is set on top
/// of regtrim's. Thread-safe.
llvm::Expected<ProcessResult>
runProcess(llvm::ArrayRef<std::string> Command, llvm::StringRef Directory = "",
           double MostSeconds = 0,
           std::map<std::string, std::string> Environment = {});

/// Whether \p Message, of a tool or of regtrim, tells of a full disk, a quota
/// or a limit on the size of files.
bool isOutOfSpace(llvm::StringRef Message);

} // namespace regtrim
