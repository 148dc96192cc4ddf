#pragma once

#include "regtrim/Support/Cache.h"
#include "regtrim/Support/Memo.h"
#include "regtrim/Support/Process.h"

namespace regtrim {

/// What tools say of themselves and of their flags, asked once and then kept
/// for as long as the tool's file and the environment stay the same.
class ToolAnswers {
public:
  explicit ToolAnswers(const Cache &Results) : Results(Results) {}

  llvm::Expected<ProcessResult> ask(llvm::ArrayRef<std::string> Command,
                                    llvm::StringRef Directory = "");
  /// For an answer that depends on the machine, which may share its cache.
  llvm::Expected<ProcessResult>
  askThisMachine(llvm::ArrayRef<std::string> Command,
                 llvm::StringRef Directory = "");

private:
  llvm::Expected<ProcessResult> answer(llvm::ArrayRef<std::string> Command,
                                       llvm::StringRef Directory,
                                       const Cache &Store);

  struct Answer {
    ProcessResult Result;
    std::string Failure;
  };
  const Cache &Results;
  Memo<Answer> Known;
};

/// The variables through which flags reach a compiler past its command.
std::string flagsInEnvironment();
/// Those, and the ones that decide which tools and headers it finds.
std::string toolEnvironment();

} // namespace regtrim
