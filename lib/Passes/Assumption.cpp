#include "Assumption.h"

#include "clang/Basic/Builtins.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

std::string listed(ArrayRef<const Local *> Variables) {
  SetVector<StringRef> Names;
  for (const Local *Each : Variables)
    Names.insert(Each->name());
  const std::string Last = Names.pop_back_val().str();
  return Names.empty() ? Last : join(Names, ", ") + " and " + Last;
}

std::string asComment(const Twine &Sentence) {
  constexpr size_t LongestLine = 76;
  const std::string Words = Sentence.str();
  SmallVector<std::string> Lines = {"//"};
  for (const StringRef Word : split(Words, ' ')) {
    if (Lines.back().size() + Word.size() >= LongestLine)
      Lines.push_back("//");
    Lines.back() += (" " + Word).str();
  }
  return join(Lines, "\n");
}

bool isAssumption(const clang::Stmt &Node) {
  const auto *Call = dyn_cast<clang::CallExpr>(&Node);
  return Call && Call->getBuiltinCallee() == clang::Builtin::BI__builtin_assume;
}

} // namespace regtrim
