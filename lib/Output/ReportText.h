// The parts of a report's text that other outputs repeat.
#pragma once

#include "regtrim/Core/FigureText.h"
#include "regtrim/Output/Output.h"

namespace regtrim {

/// Escapes \p Text with character references, which are plain text in every
/// dialect of Markdown and in a table's cell.
std::string escapeMarkdown(llvm::StringRef Text);

void printRow(llvm::raw_ostream &Out, llvm::StringRef Label,
              const llvm::Twine &Text);
void printEdits(llvm::ArrayRef<EditEffect> Edits, llvm::raw_ostream &Out);
/// Prints nothing where printNotTaken() says the same.
void printCompilerOnly(const KernelReport &Kernel, llvm::raw_ostream &Out);

/// Prints why `fix` did not do more for \p Kernel, and what it could have done.
void printNotTaken(const KernelReport &Kernel, llvm::raw_ostream &Out);

/// What a patch edits and promises, and what more there is to try.
void printConclusion(const Report &Result, llvm::raw_ostream &Out);

/// Prints the rows that a replay adds to a kernel.
void printReplay(const ReplayReport &Replay, llvm::raw_ostream &Out);
void printRuns(const RunReport &Runs, llvm::raw_ostream &Out);
void printProgram(const ProgramTimes &Program, llvm::raw_ostream &Out);

} // namespace regtrim
