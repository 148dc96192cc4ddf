// The tools and caches that all work on one code base shares. Each of them is
// safe to use from several threads.
#pragma once

#include "regtrim/Project/Options.h"
#include "regtrim/Support/Progress.h"
#include "regtrim/Toolchain/Linker.h"
#include "regtrim/Toolchain/Scanner.h"

namespace regtrim {

class Parser;

struct Services {
  static llvm::Expected<std::unique_ptr<Services>>
  create(const Options &Common);
  Services(const Options &Common, ScratchDirectory Folder);
  ~Services();

  const Cache Results;
  ToolAnswers Answers;
  Scanner Scans;
  const std::unique_ptr<Parser> Clang;
  Linker Nvlink;
  Progress Status;
  /// Holds relocatable code for links and, with a replay, runnable code.
  const ScratchDirectory Artifacts;
};

} // namespace regtrim
