// A pattern is a name, a glob of names, or FILE:LINE.
#include "KernelSelector.h"

#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

Expected<KernelSelector> KernelSelector::create(CodeBase &Base) {
  KernelSelector Selector(Base);
  for (const std::string &Text : Base.Common.KernelPatterns) {
    if (Error Failed =
            GlobPattern::create(Text).moveInto(Selector.Globs.emplace_back()))
      return failure("--kernel '{0}': {1}", Text, toString(std::move(Failed)));
    Base.UnmatchedPatterns.insert(Text);
  }
  return Selector;
}

/// The file may be given by a path, or by the last parts of one.
static bool isLineIn(StringRef Pattern, const KernelAliases::Lines &Text) {
  const auto [File, Number] = Pattern.rsplit(':');
  unsigned Line = 0;
  return to_integer(Number, Line, 10) && Text.First.Line <= Line &&
         Line <= Text.Last &&
         (Text.First.File.ends_with(("/" + File).str()) ||
          Text.First.File == realPath(File));
}

bool KernelSelector::selects(const KernelAliases &Kernel) {
  bool Matches = Globs.empty();
  for (const auto [Glob, Text] : zip(Globs, Base.Common.KernelPatterns)) {
    // A label may hold what a glob takes for a wildcard.
    auto IsNamed = [&](StringRef Name) {
      return Name == Text || Glob.match(Name);
    };
    if (any_of(concat<const std::string>(Kernel.Short, Kernel.Long), IsNamed) ||
        any_of(Kernel.Places, std::bind_front(isLineIn, Text))) {
      Base.UnmatchedPatterns.erase(Text);
      Matches = true;
    }
  }
  return Matches;
}

void KernelSelector::offer(const KernelAliases &Kernel) {
  if (Globs.empty())
    return;
  Base.KernelNames.insert(Kernel.Short.begin(), Kernel.Short.end());
  if (Kernel.Places.empty())
    return;
  const Location &Where = Kernel.Places.front().First;
  Base.KernelNames.insert(displayPath(Where.File) + ":" + utostr(Where.Line));
}

} // namespace regtrim
