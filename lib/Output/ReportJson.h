// The parts of a report's JSON that other outputs build on.
#pragma once

#include "regtrim/Output/Output.h"
#include "regtrim/Support/Json.h"

namespace regtrim {

/// An array with an object for each of \p Items, whose keys \p Put writes.
template <typename Range, typename Function>
void putEach(llvm::json::OStream &Out, llvm::StringRef Key, const Range &Items,
             Function Put) {
  Out.attributeArray(Key, [&] {
    for (const auto &Each : Items)
      Out.object([&] { Put(Each); });
  });
}

/// A whole document, with its version and the keys that \p Put writes.
void printDocument(llvm::raw_ostream &Stream,
                   llvm::function_ref<void(llvm::json::OStream &)> Put);

void putPlace(llvm::json::OStream &Out, const Location &Where);
void putResults(llvm::json::OStream &Out, const ResultsCheck &Check);
void putReplay(llvm::json::OStream &Out, const ReplayReport &Replay);
void putRuns(llvm::json::OStream &Out, const RunReport &Runs);
void putProgram(llvm::json::OStream &Out, const ProgramTimes &Program);

/// The keys that say what `fix` has made of a kernel.
void putPatched(llvm::json::OStream &Out, const KernelReport &Kernel);

/// A patch as rows for two columns: {file, hunks: [[{old, new}]]}. A side is
/// null, or {line, changed, parts}; the odd parts are the words that differ.
llvm::json::Value sideBySide(const FileChange &Change);

} // namespace regtrim
